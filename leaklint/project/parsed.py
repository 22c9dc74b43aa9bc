"""Syntax trees that are kept, so that a module is parsed once while its content stays the same."""

import copy

from leaklint.sources import Source

# In bytes of code, whose tree takes about 30 times as many.
_ROOM_FOR_MODULES = 4_000_000
_ROOM_FOR_OTHERS = 200_000


class _Shelf:
    """Sources by real path, with their digests. Those that were used longest ago make room."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._kept: dict[str, tuple[str, Source]] = {}

    def take(self, path: str, digest: str = "") -> Source | None:
        if path not in self._kept:
            return None
        kept_digest, source = self._kept.pop(path)
        self._room += len(source.content)
        return source if kept_digest == digest else None

    def put(self, source: Source, digest: str) -> None:
        self._kept[source.path] = digest, source
        self._room -= len(source.content)
        while self._room < 0:
            self.take(next(iter(self._kept)))


_modules = _Shelf(_ROOM_FOR_MODULES)
_others = _Shelf(_ROOM_FOR_OTHERS)


def kept(real: str, digest: str, *, is_module: bool) -> Source | None:
    """`is_module` says that other files are likely to ask for it too."""
    module, other = _modules.take(real, digest), _others.take(real, digest)
    if source := module or other:
        keep(source, digest, is_module=is_module or module is not None)
    return source


def keep(source: Source, digest: str, *, is_module: bool) -> None:
    if not source.is_notebook:
        (_modules if is_module else _others).put(source, digest)


def named(source: Source, path: str) -> Source:
    """The same tree, under the path that the user gave."""
    if path == source.path:
        return source
    twin = copy.copy(source)
    twin.path = path
    twin.problems = [problem._replace(path=path) for problem in source.problems]
    return twin
