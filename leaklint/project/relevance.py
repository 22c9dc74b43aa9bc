"""Telling, without running it, that some code can lead to no finding.

Every finding needs a fit, a split, a name for one side of a split, or one of a few steps. Code
that mentions no such sign, and no name that leads to one in any module, is not run.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from leaklint.project.outline import Import, Mentions, outline_of

if TYPE_CHECKING:
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source

# It is tried on each word of `Mentions`, where an attribute starts with a dot.
_SIGN = (
    r"^\.?(?:partial_)?fit(?:_|$)|^\.(?:backward$|predict|cv$)|cross_val_|cross_validate"
    r"|(?<![ns]s)(?<!res)[Tt]rain|TRAIN(?!T)|(?<![a-z])trn|[xXyY]_tr$|tr_[xXyY]$"
    r"|ning_curve|tion_curve|permutation_test|KFold|ShuffleSplit|SeriesSplit|Leave\w+Out"
    r"|random_split|[Cc]olumn_?[Tt]ransformer|quantile|percentile|iqr$"
)
_DATA_WORDS = ("pandas", "numpy", "sklearn", "polars", "torch", "keras", ".fit", ".mean(")


class _SignFound(Exception):
    pass


class Relevance:
    """Of the parts of one file. `declared` are the qualified names that the settings describe."""

    def __init__(self, source: Source, finder: ModuleFinder | None, declared: Iterable[str]):
        self._source = source
        self._outline = outline_of(source.tree)
        self._finder = finder
        names = [name.rpartition(".")[2] for name in declared]
        self._declared = {*names, *(f".{name}" for name in names)}
        self._barren: set[object] = set()
        self._seen: set[object] = set()
        self._pending: list[tuple[Source, Mentions]] = []

    def of_file(self) -> bool:
        # Most files that matter say so at once, and a wrong yes only costs time.
        texts = (cell.text for cell in self._source.cells.values())
        if any(".fit(" in text or "_train" in text for text in texts):
            return True
        outline = self._outline
        parts = (outline.of(node) for nodes in outline.definitions.values() for node in nodes)
        return any(map(self._leads_to_a_sign, (outline.on_import, outline.as_script, *parts)))

    def of_function(self, function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> bool:
        """Whether to run a function that nothing calls. A class's methods share their answer."""
        holder = self._outline.holder_of(function)
        if holder is None:
            return True
        mentions = self._outline.of(holder)
        return mentions.shares_state or self._leads_to_a_sign(mentions)

    def _leads_to_a_sign(self, start: Mentions) -> bool:
        self._seen, self._pending = set(), []
        try:
            self._reach(self._source, start)
            for source, mentions in self._pending:
                for name, *attributes in sorted(mentions.reads):
                    for target in mentions.imports.get(name, ()):
                        self._follow(source, target, attributes)
                    self._look_up(source, name, attributes)
        except _SignFound:
            return True
        self._barren |= self._seen
        return False

    def _is_new(self, key: object) -> bool:
        if key in self._seen or key in self._barren:
            return False
        self._seen.add(key)
        return True

    def _reach(self, source: Source, mentions: Mentions) -> None:
        if self._is_new(mentions):
            if _shows_a_sign(mentions) or not self._declared.isdisjoint(mentions.words):
                raise _SignFound
            self._pending.append((source, mentions))

    def _look_up(self, source: Source, name: str, attributes: list[str]) -> None:
        """A global name of a module."""
        outline = outline_of(source.tree)
        for definition in outline.definitions.get(name, ()):
            self._reach(source, outline.of(definition))
        for level in (outline.on_import, outline.as_script)[: 1 + (source is self._source)]:
            if name in level.stores:
                self._reach(source, level)
            for target in level.imports.get(name, ()):
                self._follow(source, target, attributes)
            for star in level.imports.get("*", ()):
                self._follow(source, star._replace(member=name), attributes)

    def _follow(self, importer: Source, target: Import, attributes: list[str]) -> None:
        if _is_sign(target.member) or target.member in self._declared:
            raise _SignFound
        finder = self._finder
        path = finder and finder.locate(target.module, target.level, importer)
        names = [target.member, *attributes] if target.member else attributes
        for position, name in enumerate(names):
            if not (finder and path and self._is_new((path, *names[position:]))):
                return
            if source := finder.read(path):
                self._look_up(source, name, names[position + 1 :])
            path = finder.submodule(path, name)
        if path:  # the module itself is passed on, as in `getattr(models, name)`
            raise _SignFound


def handles_data(source: Source) -> bool:
    return any(word in cell.text for cell in source.cells.values() for word in _DATA_WORDS)


def _shows_a_sign(mentions: Mentions) -> bool:
    return any(map(_is_sign, mentions.words))


@lru_cache(maxsize=50_000)
def _is_sign(word: str) -> bool:
    return re.search(_SIGN, word) is not None
