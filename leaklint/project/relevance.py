"""Telling, without running it, what some code can lead to.

Every finding needs a fit, a split, or a name for one side of a split. Code that mentions no such
sign, and no name that leads to one in any module, cannot complete a finding by itself.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from leaklint.project import signs
from leaklint.project.outline import Import, Mentions, outline_of
from leaklint.project.references import Part, References, references_of
from leaklint.project.signs import Sign

if TYPE_CHECKING:
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source

Imports = dict[str, list[Import]]
Methods = Mapping[str, Sequence[tuple["Source", ast.AST]]]
"""By their names, each after a dot."""
LARGE = 500
"""Calls in the text of all that some code leads to: about 2,000 lines of it."""
_DATA_WORDS = ("pandas", "numpy", "sklearn", "polars", "torch", "keras", ".fit", ".mean(")


class Relevance:
    """As seen from one file. `declared` are further signs, such as names from the settings."""

    def __init__(self, source: Source, finder: ModuleFinder | None, declared: Iterable[str]):
        self.linted = source
        self._finder = finder
        names = [name.rpartition(".")[2] for name in declared]
        self._declared = frozenset({*names, *(f".{name}" for name in names)})
        self.has_declared_signs = bool(names)
        self._references: dict[Mentions, References] = {}
        self._experiments: dict[Mentions, bool] = {}
        self._through_methods: dict[Sign, dict[Mentions, bool]] = {}
        self._by_name: dict[Sign, dict[Mentions, bool]] = {}
        self.idle: dict[Hashable, frozenset[ast.stmt]] = {}
        self.inert: dict[Hashable, bool] = {}
        self.long_functions: set[ast.AST] = set()
        self._sizes: dict[ast.AST | Mentions, int] = {}

    def is_linted(self, source: Source) -> bool:
        return source is self.linted

    def of_file(self) -> bool:
        # Most files that matter say so at once, and a wrong yes only costs time.
        texts = (cell.text for cell in self.linted.cells.values())
        if any(".fit(" in text or "_train" in text for text in texts):
            return True
        return any(map(self._leads_to_an_experiment, self._own_parts()))

    def of_function(self, source: Source, function: ast.AST) -> bool:
        """Whether it may lead to a fit or a split. A class's methods share their answer."""
        outline = outline_of(source.tree)
        holder = outline.holder_of(function)
        if holder is None:
            return True
        mentions = outline.of(holder)
        return mentions.shares_state or self._leads_to_an_experiment(self._part(source, mentions))

    def may_load(self, source: Source, function: ast.AST) -> bool:
        mentions = outline_of(source.tree).of(function)
        return self.reaches(signs.of_loading, self._part(source, mentions))

    def is_large(self, source: Source, function: ast.AST) -> bool:
        """Whether it, or its class, leads to as much code as a library's function does."""
        return self.size_of(source, function) >= LARGE

    def size_of(self, source: Source, function: ast.AST) -> int:
        """The calls in the text of all that it, or its class, leads to. Counted up to `LARGE`."""
        if function not in self._sizes:
            outline = outline_of(source.tree)
            holder = outline.holder_of(function)
            # The settings ask for an installed package to be followed.
            if holder is None or self._finder is None or not self._finder.is_own(source):
                self._sizes[function] = 0
            else:
                self._sizes[function] = self._size_from(self._part(source, outline.of(holder)))
        return self._sizes[function]

    def _size_from(self, start: Part) -> int:
        if start[1] not in self._sizes:
            reached, seen, calls = [start], {start}, 0
            for part in reached:
                calls += LARGE if self._sizes.get(part[1], 0) >= LARGE else part[1].calls
                if calls >= LARGE:
                    break
                reached += [other for other in self._references_of(part).parts if other not in seen]
                seen.update(reached[len(seen) :])
            self._sizes[start[1]] = calls
        return self._sizes[start[1]]

    def may_run_into(
        self, sign: Sign, source: Source, code: Iterable[ast.AST], methods: Methods
    ) -> bool:
        """`sign` is one of `signs`. An attribute may be any of the `methods` of that name."""
        outline = outline_of(source.tree)
        starts = [self._part(source, outline.of(node)) for node in code]
        entry = self._finder.entry_path if self._finder else self.linted.path

        def next_to(part: Part) -> list[Part] | None:
            references = self._references_of(part)
            if references.imports_a_sign and sign is signs.of_an_experiment:
                return None
            if references.passes_a_folder or (references.calls_a_variable and part in starts):
                return None
            named = (method for word in part[1].words for method in methods.get(word, ()))
            own = [self._part(home, outline_of(home.tree).of(node)) for home, node in named]
            # Where the linted file's variables lead is for its liveness to say.
            others = (it for it in references.parts if it[1].is_definition or it[0] != entry)
            return [*own, *others]

        known = self._through_methods.setdefault(sign, {})
        return any(self._leads_to(start, sign, next_to, known) for start in starts)

    def is_declared(self, words: set[str]) -> bool:
        return not self._declared.isdisjoint(words)

    def definitions_of(self, name: tuple[str, ...], imports: Imports) -> list[Part]:
        """The functions and classes that a dotted name of this file may stand for."""
        mentions = Mentions([])
        mentions.reads, mentions.imports = {name}, imports
        part = self._part(self.linted, mentions)
        parts = references_of(part, self.linted, self._finder, self._declared).parts
        return [found for found in parts if found[1].is_definition]

    def has_method(self, start: Part, name: str) -> bool:
        """A class, by itself or from a base in the project."""
        lineage = [start]
        for path, mentions in lineage:
            if name in mentions.stores:
                return True
            bases = self._references_of((path, mentions.bases)).parts if mentions.bases else ()
            lineage += [base for base in bases if base[1].is_definition and base not in lineage]
        return False

    def may_reach(self, sign: Sign, code: list[tuple[Source, ast.AST]], methods: Methods) -> bool:
        """From some methods of one class, through its other `methods` and all that they name."""
        seen = set(code)
        for source, node in code:
            part = self._part(source, outline_of(source.tree).of(node))
            if self.reaches(sign, part):
                return True
            named = {method for word in part[1].words for method in methods.get(word, ())}
            code += sorted(named - seen, key=lambda method: getattr(method[1], "name", ""))
            seen |= named
        return False

    def reaches(self, sign: Sign, start: Part) -> bool:
        def next_to(part: Part) -> Sequence[Part] | None:
            references = self._references_of(part)
            return None if references.passes_a_folder else references.parts

        return self._leads_to(start, sign, next_to, self._by_name.setdefault(sign, {}))

    def _own_parts(self) -> list[Part]:
        outline = outline_of(self.linted.tree)
        defined = (outline.of(node) for nodes in outline.definitions.values() for node in nodes)
        every = (outline.on_import, outline.as_script, *defined)
        return [self._part(self.linted, mentions) for mentions in every]

    def _part(self, source: Source, mentions: Mentions) -> Part:
        return (self._finder.real_path_of(source) if self._finder else source.path), mentions

    def _leads_to_an_experiment(self, start: Part) -> bool:
        def next_to(part: Part) -> Sequence[Part] | None:
            references = self._references_of(part)
            return (
                None
                if references.passes_a_folder or references.imports_a_sign
                else references.parts
            )

        return self._leads_to(start, signs.of_an_experiment, next_to, self._experiments)

    def _leads_to(
        self,
        start: Part,
        sign: Sign,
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
            is_found = at in known or shows(part[1], sign) or self._declared & part[1].words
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
            work = partial(references_of, part, self.linted, finder, self._declared)
            if finder is None or path == finder.entry_path or finder.installed.names:
                self._references[mentions] = work()
            else:
                key = (mentions, finder.outlook, self._declared)
                shared = finder.project.once(key, partial(work, beside=False))
                holds_here = not any(map(finder.is_beside_entry, sorted(shared.not_found)))
                self._references[mentions] = shared if holds_here else work()
        return self._references[mentions]


def shows(mentions: Mentions, sign: Sign) -> bool:
    if sign not in mentions.signs:
        words: Iterable[str] = mentions.words
        if sign not in (signs.of_an_experiment, signs.of_an_evaluation, signs.of_a_split):
            # A variable counts only where it is called: `mode` is no statistic, and `mode(x)` is.
            words = (word for word in words if word[:1] == "." or word in mentions.called)
        mentions.signs[sign] = any(map(sign, words))
    return mentions.signs[sign]


_handles_data: WeakKeyDictionary[ast.Module, bool] = WeakKeyDictionary()


def handles_data(source: Source) -> bool:
    if source.tree not in _handles_data:
        texts = [cell.text for cell in source.cells.values()]
        _handles_data[source.tree] = any(word in text for text in texts for word in _DATA_WORDS)
    return _handles_data[source.tree]
