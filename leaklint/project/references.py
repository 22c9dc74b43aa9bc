"""The definitions, in any module, that the names in some code stand for."""

from __future__ import annotations

import builtins
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from leaklint.project import signs
from leaklint.project.outline import Import, Mentions, outline_of

if TYPE_CHECKING:
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source

Part = tuple[str, Mentions]
"""Some code, with the real path of its file. It holds no syntax tree."""


class References(NamedTuple):
    parts: tuple[Part, ...]
    imports_a_sign: bool
    """Under any name, as in `from sklearn.model_selection import KFold as K`."""
    passes_a_folder: bool
    """Or a module whose names are not all in sight."""
    calls_a_variable: bool
    not_found: frozenset[str] = frozenset()
    """Modules that may yet lie beside the entry."""


def references_of(
    part: Part,
    entry: Source,
    finder: ModuleFinder | None,
    declared: Collection[str],
    *,
    beside: bool = True,
) -> References:
    path, mentions = part
    source = finder.read(path) if finder else entry
    if source is None:  # it has gone during the run
        return References((), True, True, True)
    search = _Search(finder, declared, beside)
    for name, *attributes in mentions.reads:
        for target in mentions.imports.get(name, ()):
            search.follow(source, target, attributes)
        search.look_up(source, path, name, attributes, as_script=source is entry)
    outline = outline_of(source.tree)
    known = (outline.definitions, outline.on_import.imports, mentions.imports, vars(builtins))
    calls_a_variable = any(all(name not in names for names in known) for name in mentions.called)
    parts = tuple(sorted(search.parts, key=_order))
    signs_seen = search.imports_a_sign, search.passes_a_folder, calls_a_variable
    return References(parts, *signs_seen, frozenset(search.not_found))


def _order(part: Part) -> tuple[str, int]:
    """The same in every run, and so are the files that a search has read when it stops."""
    return part[0], part[1].line


class _Search:
    def __init__(
        self,
        finder: ModuleFinder | None,
        declared: Collection[str],
        beside: bool,
    ) -> None:
        self.not_found: set[str] = set()
        self._beside = beside
        self.parts: set[Part] = set()
        self.imports_a_sign = self.passes_a_folder = False
        self._finder = finder
        self._declared = declared
        self._seen: set[tuple[str, ...]] = set()

    def look_up(
        self, source: Source, path: str, name: str, attributes: list[str], as_script: bool = False
    ) -> None:
        """A global name of a module."""
        outline = outline_of(source.tree)
        for definition in outline.definitions.get(name, ()):
            self.parts.add((path, outline.of(definition)))
        for level in (outline.on_import, outline.as_script) if as_script else (outline.on_import,):
            if name in level.stores:
                self.parts.add((path, level))
            for target in level.imports.get(name, ()):
                self.follow(source, target, attributes)
            for star in level.imports.get("*", ()):
                self.follow(source, star._replace(member=name), attributes)

    def follow(self, importer: Source, target: Import, attributes: list[str]) -> None:
        if signs.of_an_experiment(target.member) or target.member in self._declared:
            self.imports_a_sign = True
        finder = self._finder
        path = finder and finder.locate(target.module, target.level, importer, beside=self._beside)
        if finder and not target.level and not (path or "").endswith(".py"):
            self.not_found.update([target.module] if finder.may_be_local(target.module, 0) else ())
        names = [target.member, *attributes] if target.member else attributes
        for position, name in enumerate(names):
            if not (finder and path) or (key := (path, *names[position:])) in self._seen:
                return
            self._seen.add(key)
            if source := finder.read(path):
                self.look_up(source, path, name, names[position + 1 :])
            path = finder.submodule(path, name)
        if path and finder:
            self._add_whole(finder.read(path), path)

    def _add_whole(self, module: Source | None, path: str) -> None:
        """As in `getattr(models, name)`."""
        if module is None:
            self.passes_a_folder = True
        elif (path,) not in self._seen:
            self._seen.add((path,))
            outline = outline_of(module.tree)
            imports = outline.on_import.imports
            self.passes_a_folder |= "*" in imports
            for name in (*outline.definitions, *outline.on_import.stores, *imports):
                self.look_up(module, path, name, [])
