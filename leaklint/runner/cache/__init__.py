"""Results of earlier runs, each good for as long as every fact that it rests on holds.

Whatever is wrong with the cache, a run only takes longer.
"""

import os

from leaklint.errors import ConfigurationError
from leaklint.project.facts import Fact
from leaklint.project.index import Project
from leaklint.runner.cache import storage
from leaklint.runner.cache.encoding import Kept, decode, encode
from leaklint.settings import SettingsFinder

__all__ = ["Cache", "Kept"]


class Cache:
    """A file for each project root, read on first use and written once, by the main process."""

    def __init__(self, project: Project, finder: SettingsFinder, folder: str | None) -> None:
        self._project = project
        self._finder = finder
        self._folder = folder
        self._by_root: dict[str, dict[str, Kept] | None] = {}
        self._changed: dict[str, None] = {}
        self._holds: dict[Fact, bool] = {}

    def get(self, purpose: object, path: str) -> Kept | None:
        """`purpose` tells apart the things that are worked out for one file."""
        entries = self._entries(path)
        kept = entries.get(key := _key(purpose, path)) if entries else None
        if not entries or kept is None or not all(map(self._still_holds, kept.facts)):
            return None
        entries[key] = entries.pop(key)  # the last to make room
        return kept

    def put(self, purpose: object, path: str, kept: Kept) -> None:
        entries = self._entries(path)
        # A pipe has no content to compare.
        if entries is not None and os.path.isfile(path):
            entries.pop(key := _key(purpose, path), None)
            entries[key] = kept
            self._changed[self._finder.root_of(path)] = None

    def save(self) -> None:
        if self._folder is not None and self._changed:
            for root in self._changed:
                entries = self._by_root[root] or {}
                storage.write(self._folder, root, encode(entries, storage.LARGEST_FILE))
            storage.make_room(self._folder)

    def _entries(self, path: str) -> dict[str, Kept] | None:
        if self._folder is None:
            return None
        root = self._finder.root_of(path)
        if root not in self._by_root:
            self._by_root[root] = None
            if storage.is_outside(self._folder, root):
                self._by_root[root] = decode(storage.read(self._folder, root))
        return self._by_root[root]

    def _still_holds(self, fact: Fact) -> bool:
        if fact not in self._holds:
            self._holds[fact] = self._holds_now(fact)
        return self._holds[fact]

    def _holds_now(self, fact: Fact) -> bool:
        if fact.question != "settings":
            return self._project.holds(fact)
        try:
            return self._finder.digest_for(fact.path) == fact.answer
        except ConfigurationError:  # of a module that the file may no longer import
            return False


def _key(purpose: object, path: str) -> str:
    """Results spell their paths as the user did, from the working directory."""
    return f"{purpose} {os.getcwd()!r} {path}"
