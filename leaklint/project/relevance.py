"""Telling, without running it, what some code can lead to.

Every finding needs a fit, a split, or a name for one side of a split. Code that mentions no such
sign, and no name that leads to one in any module, cannot complete a finding by itself.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from leaklint.project import signs
from leaklint.project.outline import Mentions, outline_of
from leaklint.project.references import Part, References, references_of

if TYPE_CHECKING:
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source

Methods = Mapping[str, Sequence[tuple["Source", ast.AST]]]
"""By their names, each after a dot."""
_DATA_WORDS = ("pandas", "numpy", "sklearn", "polars", "torch", "keras", ".fit", ".mean(")


class Relevance:
    """As seen from one file. `declared` are further signs, such as names from the settings."""

    def __init__(self, source: Source, finder: ModuleFinder | None, declared: Iterable[str]):
        self._source = source
        self._finder = finder
        names = [name.rpartition(".")[2] for name in declared]
        self._declared = frozenset({*names, *(f".{name}" for name in names)})
        self._references: dict[Mentions, References] = {}
        self._experiments: dict[Mentions, bool] = {}
        self._learning: dict[Mentions, bool] = {}

    def is_linted(self, source: Source) -> bool:
        return source is self._source

    def of_file(self) -> bool:
        # Most files that matter say so at once, and a wrong yes only costs time.
        texts = (cell.text for cell in self._source.cells.values())
        if any(".fit(" in text or "_train" in text for text in texts):
            return True
        return any(map(self._may_experiment, self._own_parts()))

    def of_function(self, source: Source, function: ast.AST) -> bool:
        """Whether it may lead to a fit or a split. A class's methods share their answer."""
        outline = outline_of(source.tree)
        holder = outline.holder_of(function)
        if holder is None:
            return True
        mentions = outline.of(holder)
        return mentions.shares_state or self._may_experiment(self._part(source, mentions))

    def names_held_out_rows(self, function: ast.AST | None) -> bool:
        """Whether a function or class of the file, or else all of it, names a split or a score."""
        outline = outline_of(self._source.tree)
        holder = function and (outline.holder_of(function) or function)
        own = [outline.of(holder)] if holder else [part for _, part in self._own_parts()]
        return any(any(map(signs.of_held_out_rows, mentions.words)) for mentions in own)

    def may_learn(self, source: Source, code: Iterable[ast.AST], methods: Methods) -> bool:
        """Whether running `code` may learn from rows, or divide or join them."""
        outline = outline_of(source.tree)
        starts = [self._part(source, outline.of(node)) for node in code]

        def next_to(part: Part) -> list[Part] | None:
            references = self._references_of(part)
            if references.passes_a_module or (references.calls_a_variable and part in starts):
                return None
            named = (method for word in part[1].words for method in methods.get(word, ()))
            own = [self._part(home, outline_of(home.tree).of(node)) for home, node in named]
            return [*own, *references.parts]

        return any(self._leads_to(s, _shows_learning, next_to, self._learning) for s in starts)

    def _own_parts(self) -> list[Part]:
        outline = outline_of(self._source.tree)
        defined = (outline.of(node) for nodes in outline.definitions.values() for node in nodes)
        every = (outline.on_import, outline.as_script, *defined)
        return [self._part(self._source, mentions) for mentions in every]

    def _part(self, source: Source, mentions: Mentions) -> Part:
        return (self._finder.real_path_of(source) if self._finder else source.path), mentions

    def _may_experiment(self, start: Part) -> bool:
        def next_to(part: Part) -> Sequence[Part] | None:
            references = self._references_of(part)
            return (
                None
                if references.passes_a_module or references.imports_a_sign
                else references.parts
            )

        return self._leads_to(start, _shows_an_experiment, next_to, self._experiments)

    def _leads_to(
        self,
        start: Part,
        shows_a_sign: Callable[[Mentions], bool],
        next_to: Callable[[Part], Sequence[Part] | None],
        known: dict[Mentions, bool],
    ) -> bool:
        """`next_to` gives None where anything may come next."""
        if start[1] in known:
            return known[start[1]]
        came_from: dict[Mentions, Mentions | None] = {start[1]: None}
        pending = [start]
        for part in pending:
            at: Mentions | None = part[1]
            is_found = at in known or shows_a_sign(part[1]) or self._declared & part[1].words
            if is_found or (parts := next_to(part)) is None:
                while at is not None:
                    known[at], at = True, came_from[at]
                return True
            for other in parts:
                if other[1] not in came_from and known.get(other[1], True):
                    came_from[other[1]] = at
                    pending.append(other)
        known.update(dict.fromkeys(came_from, False))
        return False

    def _references_of(self, part: Part) -> References:
        path, mentions = part
        if mentions not in self._references:
            finder = self._finder
            work = partial(references_of, part, self._source, finder, self._declared)
            if finder is None or path == finder.entry_path:
                self._references[mentions] = work()
            else:
                key = (mentions, finder.outlook, self._declared)
                self._references[mentions] = finder.project.once(key, work)
        return self._references[mentions]


def _shows_an_experiment(mentions: Mentions) -> bool:
    return any(map(signs.of_an_experiment, mentions.words))


def _shows_learning(mentions: Mentions) -> bool:
    """A variable counts only where it is called: `mode` is no statistic, and `mode(x)` is."""
    used = (word for word in mentions.words if word[:1] == "." or word in mentions.called)
    return any(map(signs.of_learning, used))


def handles_data(source: Source) -> bool:
    return any(word in cell.text for cell in source.cells.values() for word in _DATA_WORDS)
