"""Locating the user's own modules, below the project root and the source roots alone."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache, partial

from leaklint.domain.extensions import Extensions
from leaklint.project.index import Memory, Project
from leaklint.project.installed import Installed
from leaklint.project.search_path import Additions, additions, may_add
from leaklint.sources import Source


class ModuleFinder:
    """Imports as they resolve when the file `entry` is run. All paths that it gives are real."""

    def __init__(
        self,
        project: Project,
        entry: Source,
        root: str,
        extensions: Extensions,
        is_library: Callable[[str], bool],
    ) -> None:
        self.project = project
        self.entry_path = project.real(os.path.join(os.getcwd(), entry.path))
        self._entry = entry
        self._folder = os.path.dirname(self.entry_path)
        self.root = project.real(os.path.abspath(root))
        self._source_roots = tuple(map(project.real, extensions.source_roots))
        self.installed = Installed(project, self.root, extensions)
        self._is_library = is_library
        self._found: Memory = {}
        self._additions: dict[str, Additions] = {}
        self._sources: dict[str, Source | None] = {self.entry_path: entry}

    @cached_property
    def outlook(self) -> Hashable:
        """Equal for entries from which imports lead to the same files, but for those beside it."""
        added = self._added_by(self._entry, self.entry_path), self._added_on_import
        return added, self.root, self._source_roots, self.installed.key

    def may_be_local(self, name: str, level: int) -> bool:
        if level:
            return True
        top = name.partition(".")[0]
        return not (top in sys.stdlib_module_names or self._is_library(top))

    def locate(self, name: str, level: int, importer: Source, *, beside: bool = True) -> str | None:
        """The file of a module, or the folder of a package that has no `__init__.py`.

        Without `beside`, the entry's folder is not searched for another module's import.
        """
        if not self.may_be_local(name, level):
            return None
        work = partial(self._locate_anywhere, name, level, importer, beside)
        # The modules of one folder see the same files, unless one of them changes `sys.path`.
        is_apart = importer is self._entry or may_add(importer)
        viewer = importer.path if is_apart else importer.path.rpartition(os.sep)[0]
        return self.project.once((name, level, viewer, beside), work, self._found)

    def is_beside_entry(self, name: str) -> bool:
        return self._search(name, (self._folder,)) is not None

    def submodule(self, package: str, name: str) -> str | None:
        if os.path.basename(package) == "__init__.py":
            package = os.path.dirname(package)
        elif package.endswith(".py"):
            return None
        if self.installed.names and (dotted := self.installed.namespace_at(package)):
            return self._installed(f"{dotted}.{name}")
        return self._search(name, (package,))

    def real_path_of(self, source: Source) -> str:
        return self.entry_path if source is self._entry else source.path

    def folders_above_entry(self) -> list[str]:
        """Its own first, and the root last."""
        return list(_upwards(self._folder, self.root)[::2])

    def is_own(self, source: Source) -> bool:
        """Not a module of an installed package."""
        is_followed = self.installed.names and source is not self._entry
        return not (is_followed and self.installed.holds(source.path))

    def _locate_anywhere(self, name: str, level: int, importer: Source, beside: bool) -> str | None:
        found = self._locate(name, level, importer, beside)
        # As for Python, a bare folder of that name gives way to an installed package.
        if not level and self.installed.names and not (found and found.endswith(".py")):
            return self._installed(name) or found
        return found

    def _installed(self, name: str) -> str | None:
        locations, rest = self.installed.around(name)
        for location in locations if rest is not None else ():
            if location.endswith(".py"):
                return None if rest else location
            if found := self._search(rest or "", (location,)):
                return self.installed.noted(name, found)
        return self.installed.noted(name, locations[0]) if locations and rest is None else None

    def read(self, path: str) -> Source | None:
        """None for a folder, and for a file that cannot be read."""
        if path not in self._sources:
            self._sources[path] = self.project.module(path)
        else:
            self.project.note_content(path)
        return self._sources[path]

    def _locate(self, name: str, level: int, importer: Source, beside: bool) -> str | None:
        path = self.real_path_of(importer)
        folder = os.path.dirname(path)
        if level:
            above = os.path.normpath(os.path.join(folder, *[os.pardir] * (level - 1)))
            return self._search(name, (above,))
        own, entry = self._added_by(importer, path), self._added_by(self._entry, self.entry_path)
        # A script is run from its own folder, or from one above it.
        folders = (*own.first, *entry.first, folder, *self._source_roots, *entry.last, *own.last)
        folders += _upwards(folder, self.root) + ((self._folder,) if beside else ())
        return self._search(name, folders) or self._search(name, self._added_on_import)

    def _added_by(self, source: Source, path: str) -> Additions:
        if path not in self._additions:
            self._additions[path] = Additions()
            if may_add(source):
                # The working folder is not known. These two are the usual ones.
                here = additions(source, path, os.path.dirname(path))
                there = additions(source, path, self.root)
                self._additions[path] = Additions(here.first + there.first, here.last + there.last)
        return self._additions[path]

    @cached_property
    def _added_on_import(self) -> tuple[str, ...]:
        """By a module beside the entry that is there for this, as in `import _setup_paths`."""
        folders: tuple[str, ...] = ()
        for name in _plainly_imported(self._entry):
            if self.may_be_local(name, 0):
                path = self._search(name, (self._folder,))
                if path and (source := self.read(path)):
                    first, last = self._added_by(source, path)
                    folders += first + last
        return folders

    def _search(self, name: str, folders: tuple[str, ...]) -> str | None:
        key = ("module", name, folders, self.root, self._source_roots, self.installed.key)
        return self.project.once(key, partial(self._first_in, name, folders))

    def _first_in(self, name: str, folders: tuple[str, ...]) -> str | None:
        kind, parts = self.project.kind, name.split(".") if name else []
        bare = None
        for folder in dict.fromkeys(folders):
            if kind(folder) != "folder":
                continue
            base = os.path.join(folder, *parts)
            is_folder = kind(base) == "folder"
            candidates = [os.path.join(base, "__init__.py")] if is_folder else []
            candidates += [base + ".py"] if parts else []
            files = [path for path in candidates if kind(path) == "file"]
            if files and (real := self.allowed(files[0])):
                return real
            # As for Python, a folder without `__init__.py` counts only if nothing else does.
            bare = bare or (self.allowed(base) if is_folder else None)
        return bare

    def allowed(self, path: str) -> str | None:
        real = self.project.real(path)
        is_allowed = any(_is_within(real, root) for root in (self.root, *self._source_roots))
        return real if is_allowed or self.installed.holds(real) else None


@lru_cache(maxsize=1024)
def _upwards(folder: str, root: str) -> tuple[str, ...]:
    if not _is_within(folder, root):
        return ()
    above = () if folder == root else _upwards(os.path.dirname(folder), root)
    return (folder, os.path.join(folder, "src"), *above)


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _plainly_imported(source: Source) -> Iterable[str]:
    for node in source.tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level and node.module:
            yield node.module
