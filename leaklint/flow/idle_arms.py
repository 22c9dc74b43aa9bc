"""Telling that an arm is not worth a run of the whole file."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from leaklint.domain.symbols import Thing, Value
from leaklint.flow.blocks import leaves
from leaklint.flow.values import Class, External, Function, Instance, Mapping, Seq, Unknown
from leaklint.project import signs
from leaklint.project.outline import outline_of
from leaklint.project.relevance import shows

if TYPE_CHECKING:
    from leaklint.domain.basis import Cap
    from leaklint.domain.record import Record
    from leaklint.domain.site import Site
    from leaklint.flow.exploration import Choice
    from leaklint.flow.machine import Machine
    from leaklint.project.relevance import Methods, Sign
    from leaklint.sources import Source

_TESTS_OF_KIND = frozenset({"isinstance", "issubclass", "hasattr", "callable"})


class Arms:
    """Those of the conditions that the runs of one entry have met. `m` has made the last run."""

    def __init__(self, m: Machine, runs: list[Record]) -> None:
        self._m = m
        self._relevance = m.relevance
        self._runs = runs

    def is_worth_a_run(self, choice: Choice, at: Cap) -> bool:
        may = partial(self._may, choice, at.site)
        estimators = [kind for site in (*at.calls, at.site) for kind in self._estimators_at(site)]
        # `try: check_is_fitted(self.model)` `except NotFittedError: self.model.fit(X, y)`
        if estimators and self._lacks_a_fit(at.own_site.node) and may(signs.of_a_fit):
            return True
        if not self._has_work:  # then the first thing to find is a fit or a split
            return not estimators and may(signs.of_an_experiment)
        # What else a model does with the rows that it is given is for its own module's check.
        is_private = any(not kind.holder_of("transform") for kind in estimators)
        if not at.is_imported:
            return True
        if is_private or (estimators and _gives_nothing_back(at.own_site)):
            return False
        return may(signs.of_learning)

    def _may(self, choice: Choice, statement: Site, sign: Sign) -> bool:
        place, answer = choice
        if isinstance(place, tuple) and isinstance(place[1], str):  # asked once for each name
            place = place[0]
        code: list[ast.AST]
        if isinstance(place, ast.If):
            code = [*(place.body if answer else place.orelse)]
            if not answer and leaves(place.body) and not leaves(place.orelse):
                code += self._rest_of_function(place, statement.source)
            if self._speaks_for_itself(place, statement.source):
                outline = outline_of(statement.source.tree)
                return any(shows(outline.of(node), sign) for node in code)
        elif isinstance(place, ast.IfExp):
            code = [place.body if answer else place.orelse]
        elif isinstance(place, ast.Try) and not answer:
            code = [*place.handlers]
        elif isinstance(place, tuple) and place[0] in self._m.options:
            return any(self._option_may(sign, option) for option in self._m.options[place[0]])
        else:
            code = [statement.node]
        return self._relevance.may_run_into(sign, statement.source, code, self._methods)

    def _rest_of_function(self, guard: ast.If, source: Source) -> list[ast.stmt]:
        """From the statement that holds the guard, which may be a loop."""
        holder = outline_of(source.tree).definition_at(guard.lineno)
        block = holder.body if holder else source.tree.body
        if isinstance(holder, ast.ClassDef):
            member = next(node for node in block if (node.end_lineno or 0) >= guard.lineno)
            block = getattr(member, "body", block)
        return [node for node in block if (node.end_lineno or 0) >= guard.lineno]

    def _speaks_for_itself(self, condition: ast.If, source: Source) -> bool:
        """Whether to judge its arms by their own text, and not by all that they call."""
        if self._relevance.is_linted(source):
            return False
        outline = outline_of(source.tree)
        # `if isinstance(X, list):` hands the same work to the code for another kind of data.
        if outline.of(condition.test).called & _TESTS_OF_KIND:
            return True
        # In a library, nearly every call leads to some statistic.
        holder = outline.definition_at(condition.lineno)
        return holder is not None and self._relevance.is_large(source, holder)

    def _option_may(self, sign: Sign, option: Value) -> bool:
        if isinstance(option, Instance | Class):
            kind = option.of if isinstance(option, Instance) else option
            methods = (self._option_may(sign, method) for method in kind.methods().values())
            return bool(kind.outside_bases) or any(methods)
        if isinstance(option, Function):
            return self._relevance.may_run_into(
                sign, option.scope.source, [option.node], self._methods
            )
        if isinstance(option, External):
            name = option.name.rpartition(".")[2]
            return sign(name) or sign(f".{name}")
        if isinstance(option, Seq | Mapping):
            parts = option.items if isinstance(option, Seq) else option.values()
            return any(type(p) in (Seq, Mapping) or self._option_may(sign, p) for p in parts)
        return isinstance(option, Thing) and not isinstance(option, Unknown)

    @cached_property
    def _has_work(self) -> bool:
        return self._relevance.has_declared_signs or any(
            run.fits or run.experiments or run.split_pairs or run.column_lists for run in self._runs
        )

    def _lacks_a_fit(self, call: ast.AST) -> bool:
        name = getattr(getattr(call, "func", None), "attr", "fit")
        return name.startswith("fit") and call not in self._fitting_calls

    @cached_property
    def _fitting_calls(self) -> set[ast.AST]:
        return {site.node for run in self._runs for fit in run.fits for site in fit.calls}

    def _estimators_at(self, site: Site) -> list[Class]:
        line = site.node.lineno
        return [kind for lines, kind in self._estimators.get(site.source, ()) if line in lines]

    @cached_property
    def _estimators(self) -> dict[Source, list[tuple[range, Class]]]:
        """The lines of the methods of imported classes that are fitted."""
        found: dict[Source, list[tuple[range, Class]]] = defaultdict(list)
        for kind in dict.fromkeys(function.owner for function in self._m.defined.values()):
            methods = kind.methods() if kind else {}
            if kind and any(name.startswith("fit") for name in methods):
                for method in methods.values():
                    lines = range(method.node.lineno, (method.node.end_lineno or 0) + 1)
                    found[method.scope.source].append((lines, kind))
        return {home: lines for home, lines in found.items() if not self._relevance.is_linted(home)}

    @cached_property
    def _methods(self) -> Methods:
        methods: dict[str, list[tuple[Source, ast.AST]]] = defaultdict(list)
        for node, function in self._m.defined.items():
            if function.owner is not None:
                methods["." + getattr(node, "name", "")].append((function.scope.source, node))
        return methods


def _gives_nothing_back(call: Site) -> bool:
    """`plot.fit(X)`, where each use of `plot` is a call whose result is thrown away."""
    receiver = getattr(getattr(call.node, "func", None), "value", None)
    return isinstance(receiver, ast.Name) and receiver.id not in _kept_names(call.source.tree)


@lru_cache(maxsize=1)
def _kept_names(tree: ast.Module) -> set[str]:
    idle, names = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(receiver))):
                idle.add(receiver)
            case ast.Name(name, ast.Load()) if node not in idle:
                names.add(name)
    return names
