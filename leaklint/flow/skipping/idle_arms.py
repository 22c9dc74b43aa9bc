"""Telling that an arm is not worth a run of the whole file."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from leaklint.domain.basis import FAR_AWAY
from leaklint.domain.symbols import Thing, Value
from leaklint.flow.blocks import leaves
from leaklint.flow.guesses.implied import is_evaluation
from leaklint.flow.skipping.liveness import liveness_of
from leaklint.flow.values import Class, External, Function, Instance, Mapping, Method, Seq, Unknown
from leaklint.project import signs
from leaklint.project.outline import outline_of
from leaklint.project.relevance import shows

if TYPE_CHECKING:
    from leaklint.domain.basis import Cap
    from leaklint.domain.experiments import Experiment
    from leaklint.domain.record import Record
    from leaklint.domain.site import Site
    from leaklint.flow.exploration import Choice
    from leaklint.flow.machine import Machine
    from leaklint.project.relevance import Methods
    from leaklint.project.signs import Sign
    from leaklint.sources import Source

_PLAIN_BASES = ("builtins.object", "abc.ABC")
_TESTS_OF_KIND = frozenset({"isinstance", "issubclass", "hasattr", "callable"})


class Arms:
    """Those of the conditions that the runs of one entry have met. `m` has made the last run."""

    def __init__(self, m: Machine, runs: list[Record]) -> None:
        self._m = m
        self._relevance = m.relevance
        self._runs = runs

    def is_worth_a_run(self, choice: Choice, at: Cap) -> bool:
        may = partial(self._may, choice, at)
        estimators = [kind for site in (*at.calls, at.site) for kind in self._estimators_at(site)]
        # `if not self.is_prefit: self.model.fit(X, y)`
        if estimators and self._lacks_a_fit(at.own_site.node):
            if self._may_fit(choice, at, estimators):
                return True
        if not self._has_work:  # then the first thing to find is a fit or a split
            return not estimators and may(signs.of_an_experiment)
        # What else a model does with the rows that it is given is for its own module's check.
        is_private = any(not kind.holder_of("transform") for kind in estimators)
        if not at.is_imported:
            source, statement = at.site
            return (
                not self._relevance.is_linted(source)
                or liveness_of(self._relevance).of_statement(statement, by_names=self._may_imply)
                or may(signs.of_an_experiment)
            )
        if is_private:
            return False
        if self._relevance.is_linted(at.own_site.source) and not self._is_wanted(at, estimators):
            return not estimators and may(signs.of_a_split)
        if not self._experiments:
            is_remote = self._is_far(at) or self._is_in_large_code(at)
            return may(signs.of_an_evaluation if is_remote else signs.of_learning)
        # `checks/long_ways.py` would not charge a statistic.
        is_lost = self._is_far(at) and all(use.doubts for use in self._experiments)
        return may(signs.of_a_step if is_lost else signs.of_learning)

    def _is_wanted(self, at: Cap, estimators: list[Class]) -> bool:
        call = at.own_site
        liveness = liveness_of(self._relevance)
        arguments = () if estimators else getattr(call.node, "args", ())
        return liveness.of_call(call.node) or any(map(liveness.of_argument, arguments))

    def _may(self, choice: Choice, at: Cap, sign: Sign) -> bool:
        place, source = _condition_of(choice), at.site.source
        is_in_a_library = at.is_imported and self._is_in_large_code(at)
        if isinstance(place, tuple) and place[0] in self._m.options:
            options = self._m.options[place[0]]
            return any(self._option_may(sign, option, is_in_a_library) for option in options)
        if isinstance(place, ast.If) and at.is_imported:
            is_in_a_library |= _tests_a_kind(place.test, source)
        return self._code_may(sign, source, _code_of(choice, at.site), is_in_a_library)

    def _may_fit(self, choice: Choice, at: Cap, estimators: list[Class]) -> bool:
        """By its own text, or through a method of those classes."""
        methods: dict[str, list[tuple[Source, ast.AST]]] = defaultdict(list)
        for kind in () if self._is_in_large_code(at) else dict.fromkeys(estimators):
            for name, method in kind.methods().items():
                methods[f".{name}"].append((method.scope.source, method.node))
        code = [(at.site.source, node) for node in _code_of(choice, at.site)]
        for source, node in code:
            mentions = outline_of(source.tree).of(node)
            if shows(mentions, signs.of_a_fit):
                return True
            code += [it for word in mentions.words for it in methods.pop(word, ())]
        return False

    def _code_may(self, sign: Sign, source: Source, code: list[ast.AST], alone: bool) -> bool:
        """`alone` judges its own text: in a library, nearly every call leads to a statistic."""
        if alone:
            return any(shows(outline_of(source.tree).of(node), sign) for node in code)
        return self._relevance.may_run_into(sign, source, code, self._methods)

    def _is_far(self, at: Cap) -> bool:
        way = (*at.calls, at.site)
        return sum(not self._relevance.is_linted(site.source) for site in way) >= FAR_AWAY

    def _is_in_large_code(self, at: Cap) -> bool:
        for source, node in (*at.calls, at.site):
            if not self._relevance.is_linted(source):
                holder = outline_of(source.tree).definition_at(node.lineno)
                if holder is not None and self._relevance.is_large(source, holder):
                    return True
        return False

    def _option_may(self, sign: Sign, option: Value, alone: bool) -> bool:
        if isinstance(option, Instance | Class):
            kind = option.of if isinstance(option, Instance) else option
            methods = (self._option_may(sign, method, alone) for method in kind.methods().values())
            return any(methods) or any(base not in _PLAIN_BASES for base in kind.outside_bases)
        if isinstance(option, Method) and isinstance(option.receiver, Instance):
            method = option.receiver.of.methods().get(option.name)
            return method is None or self._option_may(sign, method, alone)
        if isinstance(option, Function):
            return self._code_may(sign, option.scope.source, [option.node], alone)
        if isinstance(option, External):
            name = option.name.rpartition(".")[2]
            return sign(name) or sign(f".{name}")
        if isinstance(option, Seq | Mapping):
            return any(self._option_may(sign, part, alone) for part in _leaves_of(option))
        return isinstance(option, Thing) and not isinstance(option, Unknown)

    @cached_property
    def _has_work(self) -> bool:
        return self._relevance.has_declared_signs or any(
            run.fits or run.experiments or run.split_pairs or run.column_lists for run in self._runs
        )

    @cached_property
    def _experiments(self) -> list[Experiment]:
        return [use for run in self._runs for use in (*run.experiments, *run.inner_experiments)]

    @cached_property
    def _may_imply(self) -> bool:
        return not any(not use.implied and is_evaluation(use) for use in self._runs[0].experiments)

    def _lacks_a_fit(self, call: ast.AST) -> bool:
        name = getattr(getattr(call, "func", None), "attr", "fit")
        return name.startswith("fit") and call not in self._fitting_calls

    @cached_property
    def _fitting_calls(self) -> set[ast.AST]:
        return {site.node for run in self._runs for fit in run.fits for site in fit.calls}

    def _estimators_at(self, site: Site) -> list[Class]:
        if self._relevance.is_linted(site.source):
            return []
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
        return found

    @cached_property
    def _methods(self) -> Methods:
        methods: dict[str, list[tuple[Source, ast.AST]]] = defaultdict(list)
        for node, function in self._m.defined.items():
            if function.owner is not None:
                methods["." + getattr(node, "name", "")].append((function.scope.source, node))
        return methods


def _condition_of(choice: Choice) -> Hashable:
    place = choice[0]
    is_asked_for_each_name = isinstance(place, tuple) and isinstance(place[1], str)
    return place[0] if isinstance(place, tuple) and is_asked_for_each_name else place


def _code_of(choice: Choice, statement: Site) -> list[ast.AST]:
    """What only this answer leads to."""
    place, answer = _condition_of(choice), choice[1]
    if isinstance(place, ast.If):
        is_guard = not answer and leaves(place.body) and not leaves(place.orelse)
        rest = _rest_of_function(place, statement.source) if is_guard else []
        return [*(place.body if answer else place.orelse), *rest]
    if isinstance(place, ast.IfExp):
        return [place.body if answer else place.orelse]
    return [*place.handlers] if isinstance(place, ast.Try) and not answer else [statement.node]


def _rest_of_function(guard: ast.If, source: Source) -> list[ast.stmt]:
    """From the statement that holds the guard, which may be a loop."""
    holder = outline_of(source.tree).definition_at(guard.lineno)
    block = holder.body if holder else source.tree.body
    if isinstance(holder, ast.ClassDef):
        member = next(node for node in block if (node.end_lineno or 0) >= guard.lineno)
        block = getattr(member, "body", block)
    rest = (node for node in block if (node.end_lineno or 0) >= guard.lineno)
    return [node for node in rest if node is not guard]


def _leaves_of(holder: Seq | Mapping) -> Iterator[Value]:
    holders = [holder]
    for inner in holders:
        for part in inner.items if isinstance(inner, Seq) else inner.values():
            if not isinstance(part, Seq | Mapping):
                yield part
            elif part not in holders:
                holders.append(part)


def _tests_a_kind(test: ast.expr, source: Source) -> bool:
    """`if isinstance(X, list):` hands the same work to the code for another kind of data."""
    return bool(outline_of(source.tree).of(test).called & _TESTS_OF_KIND)
