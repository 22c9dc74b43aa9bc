"""The programs of a project that may write a file of some name, going by their text."""

import os
import re
from collections.abc import Callable
from functools import cached_property

from leaklint.project.skimming import ANY, mentioned_files, short_lines
from leaklint.sources.discovery import find_files

# A name may be kept in one of these, below the root.
_SETTINGS_FOLDERS = ("", "config", "configs", "conf")
_SETTINGS_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
_LARGEST_SETTINGS = 100_000


class Survey:
    """One reading of every program below `root`."""

    def __init__(self, root: str, content_of: Callable[[str], bytes]) -> None:
        self._root = root
        self._content_of = content_of
        self._by_name: dict[str, list[str]] = {}
        self._open_ended: dict[str, bytes] = {}
        self._modules: list[bytes] = []
        for path in map(
            os.path.realpath, find_files([root], root=root)[0] if _is_a_project(root) else ()
        ):
            content = content_of(path)
            for name in mentioned_files(content).written:
                self._by_name.setdefault(name, []).append(path)
                if name == ANY:
                    self._open_ended[path] = b"\n".join(short_lines(content))
            if path.endswith(".py"):
                self._modules.append(content)

    def may_write(self, name: str) -> list[str]:
        found = set(self._by_name.get(name, ()))
        clues = self._clues_to(os.fsencode(name)) if self._open_ended else []
        for path, text in self._open_ended.items():
            if (
                any(all(word in text for word in clue) for clue in clues)
                or (os.fsencode(os.path.basename(path)),) in clues
            ):
                found.add(path)
        return sorted(found)

    def _clues_to(self, name: bytes) -> list[tuple[bytes, ...]]:
        """A text with all the words of any clue may spell the name."""
        stem, suffix = os.path.splitext(name)
        # `f"{part}.csv"`, in a loop over the names of the parts
        clues = [(name,), *((stem + quote, b"}" + suffix) for quote in (b'"', b"'", b'\\"'))]
        for text in (*self._modules, *self._settings):
            for line in text.split(b"\n") if name in text else ():
                if name in line:
                    # `CLEAN = "clean.csv"`, `clean: clean.csv` or `cmd: python tidy.py clean.csv`
                    clues += [(key,) for key in re.findall(rb"^\W*(\w+)[\"']?\s*[:=]", line)]
        for text in self._settings:
            if name in text:
                clues += [(script,) for script in re.findall(rb"[\w-]+\.py\b", text)]
        return clues

    @cached_property
    def _settings(self) -> list[bytes]:
        texts = []
        for below in _SETTINGS_FOLDERS:
            folder = os.path.join(self._root, below)
            try:
                names = sorted(os.listdir(folder))
            except OSError:
                continue
            paths = [os.path.join(folder, n) for n in names if n.endswith(_SETTINGS_SUFFIXES)]
            texts += [t for t in map(self._content_of, paths) if len(t) < _LARGEST_SETTINGS]
        return texts


def _is_a_project(root: str) -> bool:
    """A stray script's root may be the home folder, which is far too large to read."""
    import tempfile

    folders = (os.path.expanduser("~"), tempfile.gettempdir(), os.path.dirname(root))
    return root not in map(os.path.realpath, folders)
