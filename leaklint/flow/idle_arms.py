"""Telling that an arm in an imported module is not worth a run of the whole file."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from leaklint.flow.blocks import leaves
from leaklint.flow.values import Class, Function, Instance

if TYPE_CHECKING:
    from leaklint.domain.basis import Cap
    from leaklint.domain.site import Site
    from leaklint.domain.symbols import Value
    from leaklint.flow.exploration import Choice
    from leaklint.flow.machine import Machine
    from leaklint.project.relevance import Methods, Relevance
    from leaklint.sources import Source


class Arms:
    """Those of the conditions that one run has met."""

    def __init__(self, m: Machine, relevance: Relevance) -> None:
        self._m = m
        self._relevance = relevance

    def may_learn(self, choice: Choice, at: Cap) -> bool:
        # What a model does with the rows that it is given is for its own module's check.
        if self._m.exploration.has_fits and any(map(self._is_in_a_model, (*at.calls, at.site))):
            return False
        place, answer = choice
        if isinstance(place, tuple) and isinstance(place[1], str):  # asked once for each name
            place = place[0]
        code: list[ast.AST]
        if isinstance(place, ast.If):
            if not answer and leaves(place.body) and not leaves(place.orelse):
                return True  # it leads on to the rest of the function
            code = [*(place.body if answer else place.orelse)]
        elif isinstance(place, ast.IfExp):
            code = [place.body if answer else place.orelse]
        elif isinstance(place, tuple) and place[0] in self._m.options:
            return any(map(self._option_may_learn, self._m.options[place[0]]))
        else:
            code = [at.site.node]
        return self._relevance.may_learn(at.site.source, code, self._methods)

    def _option_may_learn(self, option: Value) -> bool:
        if isinstance(option, Instance | Class):
            lineage = (option.of if isinstance(option, Instance) else option).lineage
            members = [member for kind in lineage for member in kind.attributes.values()]
            methods = [member for member in members if isinstance(member, Function)]
            return bool(lineage[0].outside_bases) or any(map(self._option_may_learn, methods))
        if isinstance(option, Function):
            return self._relevance.may_learn(option.scope.source, [option.node], self._methods)
        return True

    def _is_in_a_model(self, site: Site) -> bool:
        line = site.node.lineno
        return any(line in lines for lines in self._models.get(site.source, ()))

    @cached_property
    def _models(self) -> dict[Source, list[range]]:
        """The lines of the methods of imported classes that are fitted and then predict."""
        lines: dict[Source, list[range]] = defaultdict(list)
        functions = self._m.defined.values()
        models = filter(_is_a_model, {function.owner for function in functions})
        classes = {kind for model in models if model for kind in model.lineage}
        for function in functions:
            if function.owner in classes and not self._relevance.is_linted(function.scope.source):
                first, last = function.node.lineno, function.node.end_lineno or 0
                lines[function.scope.source].append(range(first, last + 1))
        return lines

    @cached_property
    def _methods(self) -> Methods:
        methods: dict[str, list[tuple[Source, ast.AST]]] = defaultdict(list)
        for node, function in self._m.defined.items():
            if function.owner is not None:
                methods["." + getattr(node, "name", "")].append((function.scope.source, node))
        return methods


def _is_a_model(kind: Class | None) -> bool:
    names = [name for part in kind.lineage for name in part.attributes] if kind else []
    return all(any(name.startswith(start) for name in names) for start in ("fit", "predict"))
