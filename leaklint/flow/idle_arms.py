"""Telling that an arm in an imported module is not worth a run of the whole file."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from leaklint.flow.blocks import leaves

if TYPE_CHECKING:
    from leaklint.domain.site import Site
    from leaklint.flow.exploration import Choice
    from leaklint.flow.machine import Machine
    from leaklint.project.relevance import Methods, Relevance
    from leaklint.sources import Source


class Arms:
    """Those of the conditions that one run has met."""

    def __init__(self, m: Machine, relevance: Relevance) -> None:
        self._m = m
        self._relevance = relevance

    def may_learn(self, choice: Choice, statement: Site) -> bool:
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
        elif isinstance(statement.node, ast.Try | ast.Match):
            code = [statement.node]
        else:
            return True  # a choice from a table of functions or objects
        return self._relevance.may_learn(statement.source, code, self._methods)

    @cached_property
    def _methods(self) -> Methods:
        methods: dict[str, list[tuple[Source, ast.AST]]] = defaultdict(list)
        for node, function in self._m.defined.items():
            if function.owner is not None:
                methods["." + getattr(node, "name", "")].append((function.scope.source, node))
        return methods
