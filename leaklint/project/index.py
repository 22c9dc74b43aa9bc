"""The one door to the files of a run. It notes every answer that a result comes to depend on."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from leaklint.project.facts import Fact, Question
from leaklint.project.parsed import keep, kept, named
from leaklint.sources import Source, UnreadableFileError, parse_source, read_source
from leaklint.sources.refusals import MAX_FILE_BYTES

if TYPE_CHECKING:
    from leaklint.project.skimming import Skim
    from leaklint.project.writers import Survey

_T = TypeVar("_T")
Memory = dict[Hashable, tuple[Any, set[Fact]]]


class Project:
    """The files as they are during one run: each question is put to the disk once.

    `buffers` holds unsaved texts by path. They stand in for files, which need not exist.
    `lasting` is handed from run to run by a process that lives on, such as the server.
    """

    def __init__(
        self, buffers: Mapping[str, bytes | str] | None = None, lasting: Memory | None = None
    ) -> None:
        self._lasting = {} if lasting is None else lasting
        self._buffers = {os.path.realpath(path): text for path, text in (buffers or {}).items()}
        self._facts: dict[tuple[Question, str], Fact] = {}
        self._noted: set[Fact] = set()
        self._surveys: dict[str, Survey] = {}
        self._remembered: Memory = {}

    def kind(self, path: str) -> str:
        """`file`, `folder`, or nothing."""
        return self._ask("kind", path)

    def real(self, path: str) -> str:
        """An absolute path without its links."""
        return self._ask("real", path)

    def entries(self, folder: str) -> list[str]:
        """The names in a folder."""
        return self._ask("entries", folder).splitlines()

    def content(self, path: str) -> bytes:
        """Of a file that is no program. Empty if it cannot be read."""
        self._ask("content", path)
        return self._bytes(path)

    def may_write(self, root: str, name: str) -> list[str]:
        """The programs below `root` whose text suggests that they write a file of this name."""
        return self._ask("writers", os.path.join(root, name)).splitlines()

    def module(self, real: str) -> Source | None:
        """None for a folder, and for a file that cannot be read: its own check reports that."""
        try:
            return self._parsed(real, is_module=True)
        except UnreadableFileError:
            return None

    def source(self, path: str) -> Source:
        """A file that is to be checked, under that spelling of its path."""
        real = self.real(os.path.join(os.getcwd(), path))
        if os.path.splitext(real)[1] != os.path.splitext(path)[1]:  # the suffix says how to read it
            self._ask("content", real)
            return read_source(path)
        in_package = os.path.exists(os.path.join(os.path.dirname(real), "__init__.py"))
        source = self._parsed(real, is_module=in_package)
        # Else it is a pipe, or has a fault that `read_source` puts into words.
        return named(source, path) if source else read_source(path)

    def note(self, fact: Fact) -> None:
        """For a question that is not put to the project."""
        self._noted.add(fact)

    def note_content(self, real: str) -> None:
        """For a module that was read earlier, and is used again."""
        self._ask("content", real)

    def holds(self, fact: Fact) -> bool:
        """Whether an answer from an earlier run is still the answer."""
        return self._ask(fact.question, fact.path) == fact.answer

    @contextmanager
    def noting(self) -> Iterator[set[Fact]]:
        """Gathers the facts that are asked for within."""
        outer, self._noted = self._noted, set()
        try:
            yield self._noted
        finally:
            outer |= self._noted
            self._noted = outer

    def once(self, key: Hashable, work: Callable[[], _T], memory: Memory | None = None) -> _T:
        """Work that many files share. Each of them comes to depend on what it read."""
        memory = self._remembered if memory is None else memory
        if key not in memory:
            # As `noting` does, which would double the time of a look-up.
            outer, self._noted = self._noted, set()
            try:
                memory[key] = work(), self._noted
            finally:
                outer |= self._noted
                self._noted = outer
        result: _T
        result, facts = memory[key]
        self._noted |= facts
        return result

    def lasting(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """As `once`, and also for later runs while its facts hold. For plain data only."""
        if key in self._lasting and not all(map(self.holds, self._lasting[key][1])):
            del self._lasting[key]
        return self.once(key, work, self._lasting)

    def _ask(self, question: Question, path: str) -> str:
        fact = self._facts.get((question, path))
        if fact is None:
            if question == "content":
                answer = _digest(self._content(path))
            elif question == "entries":
                answer = "\n".join(_entries(path))
            elif question == "writers":
                answer = "\n".join(self._writers(*os.path.split(path)))
            else:
                answer = self._kind(path) if question == "kind" else os.path.realpath(path)
            fact = self._facts[question, path] = Fact(question, path, answer)
        self._noted.add(fact)
        return fact.answer

    def _parsed(self, real: str, *, is_module: bool) -> Source | None:
        fact = self._facts.get(("content", real))
        source = fact and kept(real, fact.answer, is_module=is_module)
        if fact and source:
            self._noted.add(fact)
            return source
        # The fact is of the bytes that are parsed, even if the file changes during the run.
        content = self._content(real)
        fact = self._facts["content", real] = Fact("content", real, _digest(content))
        self._noted.add(fact)
        source = kept(real, fact.answer, is_module=is_module)
        if source is None and content is not None:
            keep(source := parse_source(content, real), fact.answer, is_module=is_module)
        return source

    def _content(self, real: str) -> bytes | str | None:
        if real in self._buffers:
            return self._buffers[real]
        try:
            status = os.stat(real)
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
                return None
            with open(real, "rb") as file:
                return file.read()
        except (OSError, ValueError):
            return None

    def _bytes(self, real: str) -> bytes:
        content = self._content(real) or b""
        return content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content

    def _writers(self, root: str, name: str) -> list[str]:
        if root not in self._surveys:
            from leaklint.project.writers import Survey

            self._surveys[root] = Survey(root, self._bytes, self._skim, self._buffers)
        return self._surveys[root].may_write(name)

    def _skim(self, real: str) -> Skim:
        """A survey at each keystroke reads only the files that were saved since the last."""
        from leaklint.project.skimming import skim

        try:
            status = os.stat(real)
        except (OSError, ValueError):
            status = None
        if status is None or real in self._buffers:
            return skim(self._bytes(real), real)
        key, stamp = ("skim", real), (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        if key not in self._lasting or self._lasting[key][0][0] != stamp:
            self._lasting[key] = (stamp, skim(self._bytes(real), real)), set()
        found: Skim = self._lasting[key][0][1]
        return found

    def _kind(self, path: str) -> str:
        if path in self._buffers:
            return "file"
        try:
            mode = os.stat(path).st_mode
        except (OSError, ValueError):
            holds_buffer = any(real.startswith(path + os.sep) for real in self._buffers)
            return "folder" if holds_buffer else ""
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else ""


def _entries(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name != "__pycache__")
    except (OSError, ValueError):
        return []


def _digest(content: bytes | str | None) -> str:
    import hashlib

    if isinstance(content, str):
        content = content.encode("utf-8", "surrogatepass")
    return "" if content is None else hashlib.sha256(content).hexdigest()[:32]
