"""The programs of a project that may write a file of some name, going by their text."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from leaklint.project.skimming import ANY, Skim, lines_with, only_reads
from leaklint.sources.discovery import find_files

# A name may be kept in one of these, below the root.
_SETTINGS_FOLDERS = ("", "config", "configs", "conf")
_SETTINGS_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
_LARGEST_SETTINGS = 100_000


class Survey:
    """One reading of every program below `root`."""

    def __init__(
        self,
        root: str,
        content_of: Callable[[str], bytes],
        skim: Callable[[str], Skim],
        unsaved: Iterable[str],
    ) -> None:
        self._root = root
        self._content_of = content_of
        self._by_name: dict[str, list[str]] = {}
        self._open_ended: dict[str, bytes] = {}
        """Those that write a file whose name is not on that line."""
        self._modules: dict[str, bytes] = {}
        self._lines: dict[bytes, list[tuple[str, bytes]]] = {}
        paths = find_files([root], root=root)[0] if _is_a_project(root) else ()
        inside = [path for path in unsaved if path.startswith(os.path.join(root, ""))]
        for path in {*map(os.path.realpath, paths), *inside}:
            written, text = skim(path)
            for name in written:
                self._by_name.setdefault(name, []).append(path)
                if name == ANY:
                    self._open_ended[path] = text
            if path.endswith(".py"):
                self._modules[path] = text

    def may_write(self, name: str) -> list[str]:
        found = set(self._by_name.get(name, ()))
        if self._open_ended and name:
            found.update(self._may_spell(os.fsencode(name)))
        return sorted(found)

    def _may_spell(self, name: bytes) -> Iterator[str]:
        stem, suffix = os.path.splitext(name)
        # `f"{part}.csv"` in a loop over the names of the parts, and NumPy's `save("X", X)`
        quoted = [stem + quote for quote in (b'"', b"'", b'\\"')]
        if suffix in (b".npy", b".npz"):
            yield from (
                p for p, line in self._lines_with(b"save") if any(q in line for q in quoted)
            )
        whole = re.compile(rb"(?<![\w-])" + re.escape(name) + rb"(?![\w-])")
        for path, line in self._lines_with(suffix or name):
            text = self._open_ended.get(path)
            if name in line and whole.search(line) and not only_reads(line):
                yield from [path] if text else []
                yield from self._users_of(path, line)
            elif text and b"}" + suffix in line and any(word in text for word in quoted):
                yield path

    def _users_of(self, path: str, line: bytes) -> Iterator[str]:
        """`CLEAN = "clean.csv"`, `clean: clean.csv` or `cmd: python tidy.py clean.csv`."""
        key = re.match(rb"\W*(\w+)[\"']?\s*[:=]", line)
        module = b"" if path in self._settings else os.fsencode(_module_name(path))
        writers = self._open_ended.items()
        if key and not path.endswith(".ipynb"):
            for other, text in writers:
                if module in text and _has_word(text, key[1]) and _imports(text, module):
                    yield other
        if path.endswith(("dvc.yaml", "params.yaml")):
            yield from (o for o, _ in writers if os.fsencode(_module_name(o)) in self._commands)

    def _lines_with(self, word: bytes) -> list[tuple[str, bytes]]:
        if word not in self._lines:
            texts = (self._modules | self._settings | self._open_ended).items()
            self._lines[word] = [
                (path, line)
                for path, text in texts
                for line in lines_with(text, [word])
                if not line.lstrip(b' \t"').startswith(b"#")
            ]
        return self._lines[word]

    @cached_property
    def _commands(self) -> bytes:
        return self._settings.get(os.path.join(self._root, "dvc.yaml"), b"")

    @cached_property
    def _settings(self) -> dict[str, bytes]:
        texts = {}
        for below in _SETTINGS_FOLDERS:
            folder = os.path.join(self._root, below)
            try:
                names = sorted(os.listdir(folder))
            except OSError:
                continue
            for path in (os.path.join(folder, n) for n in names if n.endswith(_SETTINGS_SUFFIXES)):
                if len(text := self._content_of(path)) < _LARGEST_SETTINGS:
                    texts[path] = text
        return texts


def _has_word(text: bytes, word: bytes) -> bool:
    # A pattern that starts with the word is many times faster than one that starts with `\b`.
    return re.search(rb"%s\b(?<!\w%s)" % ((re.escape(word),) * 2), text) is not None


def _imports(text: bytes, module: bytes) -> bool:
    """Settings, which have no module, need no import. One may spread over several lines."""
    return not module or any(
        (b"import" in line or line.strip(b" \t\r,") == module) and _has_word(line, module)
        for line in lines_with(text, [module])
    )


def _module_name(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "__init__" else name


def _is_a_project(root: str) -> bool:
    """A stray script's root may be the home folder, which is far too large to read."""
    temporary = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    folders = (os.path.expanduser("~"), "/tmp", temporary, os.path.dirname(root))
    return root not in map(os.path.realpath, folders)
