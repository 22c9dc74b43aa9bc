"""Locating the user's own modules, below the project root and nowhere else."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable
from functools import lru_cache

from leaklint.sources import Source, UnreadableFileError, read_source


class ModuleFinder:
    def __init__(self, root: str, is_library: Callable[[str], bool]) -> None:
        self._root = os.path.realpath(root)
        self._is_library = is_library
        self._found: dict[tuple[str, int, str], str | None] = {}
        self._search_paths: dict[tuple[int, str], list[str]] = {}
        self._sources: dict[str, Source | None] = {}

    def may_be_local(self, name: str, level: int) -> bool:
        top = name.partition(".")[0]
        return bool(level) or not (top in sys.stdlib_module_names or self._is_library(top))

    @staticmethod
    def version_of(path: str) -> tuple[int, int] | None:
        """What changes when a file does; None if it is no regular file."""
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return None
        return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None

    def locate(self, name: str, level: int, importer: str) -> str | None:
        """The file of a module, or the folder of a package that has no `__init__.py`."""
        if not self.may_be_local(name, level):
            return None
        key = (name, level, importer)
        if key not in self._found:
            if (level, importer) not in self._search_paths:
                self._search_paths[level, importer] = self._folders(level, importer)
            self._found[key] = self._search(name, self._search_paths[level, importer])
        return self._found[key]

    def submodule(self, package: str, name: str) -> str | None:
        if os.path.basename(package) == "__init__.py":
            package = os.path.dirname(package)
        return self._search(name, [package])

    def read(self, path: str) -> Source | None:
        """None for a folder, and for a file that cannot be read: its own check reports that."""
        if path not in self._sources:
            version = self.version_of(path)
            try:
                self._sources[path] = _read(path, version) if version else None
            except (OSError, UnreadableFileError):
                self._sources[path] = None
        return self._sources[path]

    def _folders(self, level: int, importer: str) -> list[str]:
        folder = os.path.dirname(os.path.realpath(importer))
        if level:
            return [os.path.normpath(os.path.join(folder, *[os.pardir] * (level - 1)))]
        # Scripts are run from their own folder or from one above it, up to the root.
        folders = []
        while self._is_inside(folder):
            folders += [folder, os.path.join(folder, "src")]
            if folder == self._root:
                break
            folder = os.path.dirname(folder)
        return folders

    def _is_inside(self, path: str) -> bool:
        return path == self._root or path.startswith(self._root.rstrip(os.sep) + os.sep)

    def _search(self, name: str, folders: list[str]) -> str | None:
        parts = name.split(".") if name else []
        for folder in folders:
            base = os.path.join(folder, *parts)
            # astroid is slow to import, so it is asked only where there is something to find.
            if not (os.path.isfile(base + ".py") or os.path.isdir(base)):
                continue
            path = _resolve(os.path.basename(base), os.path.dirname(base))
            if path and self._is_inside(os.path.realpath(path)):
                return path
        return None


def _resolve(name: str, folder: str) -> str | None:
    """Which of a package, a module and a bare folder of this name Python would import."""
    from astroid import modutils

    base = os.path.join(folder, name)
    try:
        location = modutils.file_info_from_modpath([name], [folder]).location
    except ImportError:
        location = None
    # astroid's answers stay cached, and may also name a built-in or a compiled module.
    candidates = [os.path.join(base, "__init__.py"), base + ".py"]
    if location in candidates and os.path.isfile(location):
        return str(location)
    return next(filter(os.path.isfile, candidates), base if os.path.isdir(base) else None)


@lru_cache(maxsize=128)
def _read(path: str, version: tuple[int, int]) -> Source:
    return read_source(path)
