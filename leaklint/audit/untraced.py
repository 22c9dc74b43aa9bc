"""Calls that train or score in a way that the analysis did not follow."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from leaklint.audit.escapes import things_in
from leaklint.audit.listing import Listed
from leaklint.audit.reasons import Doubt, cap_doubt
from leaklint.domain.experiments import Fit
from leaklint.domain.record import Record
from leaklint.domain.site import Site
from leaklint.domain.steps import Step
from leaklint.domain.tables import Table
from leaklint.flow.guesses import scores as by_name
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.harmless import is_familiar
from leaklint.sources import Source
from leaklint.sources.decoding import unify_line_ends

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SIMPLE = (ast.Expr, ast.Assign, ast.Return, ast.AugAssign, ast.Raise)
_HOLDS_NO_CALL = frozenset({ast.Name, ast.Constant, ast.Load, ast.arg, ast.Import, ast.ImportFrom})
_PARTS_OF_AN_ESTIMATOR = ("fit", "_fit", "partial_fit", "score", "predict", "transform")


def untraced_calls(
    source: Source, records: Sequence[Record], scores: Sequence[Listed]
) -> Iterator[tuple[Doubt, bool]]:
    """Each with whether it lies in a function, which another file may call."""
    if not scores:
        yield from _models_handed_on(source, records)
    lines = sorted(
        cell.lines_before + line
        for cell in source.cells.values()
        for line in by_name.lines_that_may_score_or_train(unify_line_ends(cell.text))
    )
    if not lines:
        return
    calls, defined = _calls_and_functions(source.tree, lines)
    traced = {site.node for score in scores for site in score.inner_sites}
    traced.update(site.node for record in records for site in record.baselines)
    fits = [fit for record in records for fit in record.fits]
    made: list[Fit | Step] = [fit for fit in fits if fit.is_listed]
    made += [step for record in records for step in record.steps]
    understood = {site.node for entry in made for site in (entry.site, *entry.calls)}
    unlisted = {fit.site.node for fit in fits if not fit.is_listed}
    stop = next((cap for r in records for cap in r.caps if cap.limit.ends_the_analysis), None)
    for node, is_in_function in calls:
        name = by_name.called_name(node)
        # The body of the user's own function speaks for it.
        if node in traced or (name in defined and _is_own(node)):
            continue
        if by_name.seems_to_score(node):
            message = "the predictions that this scores were not traced to a model and its rows"
        elif by_name.seems_to_train(node) and node not in understood:
            # Beside fits that were understood, a bare `fit` is that of a step with no state.
            if name == "fit" and understood and node not in unlisted:
                continue
            message = "this trains a model in a way that leaklint does not follow"
        else:
            continue
        site = Site(source, node)
        yield Doubt(site, message, cap_doubt(stop).remedy if stop else _BY_HAND), is_in_function


def _models_handed_on(source: Source, records: Sequence[Record]) -> Iterator[tuple[Doubt, bool]]:
    """`acme.run(model, X, y)`, in a file with no other score."""
    for record in records:
        for given in record.handovers:
            node = given.site.node
            if given.site.source is not source or not given.callee or is_familiar(given.callee):
                continue
            things = things_in(given)
            has_both = all(any(isinstance(t, kind) for t in things) for kind in (Model, Table))
            if isinstance(node, ast.Call) and has_both:
                if not (by_name.seems_to_score(node) or by_name.seems_to_train(node)):
                    message = "this is out of sight, and is handed a model and rows to score"
                    yield Doubt(given.site, message, _BY_HAND), record.is_uncalled


_BY_HAND = "check by hand which rows it is given"


def _is_own(node: ast.Call) -> bool:
    receiver = getattr(node.func, "value", None)
    return receiver is None or getattr(receiver, "id", "") in ("self", "cls")


def _touches(node: Any, lines: list[int]) -> bool:
    if type(node) in _HOLDS_NO_CALL:
        return False
    if type(node) not in _SIMPLE and not isinstance(node, ast.expr):
        return True
    position = bisect_left(lines, node.lineno)
    return position < len(lines) and lines[position] <= node.end_lineno


def _calls_and_functions(
    tree: ast.Module, lines: list[int]
) -> tuple[list[tuple[ast.Call, bool]], set[str]]:
    """The calls on those lines, and the names of all functions."""
    calls, defined = [], set()
    pending: list[tuple[ast.AST, bool]] = [(tree, False)]
    for node, is_in_function in pending:
        if isinstance(node, ast.Call):
            calls.append((node, is_in_function))
        elif isinstance(node, _FUNCTIONS):
            defined.add(node.name)
            is_in_function = True
            # What an estimator does inside itself is no result of an experiment.
            is_method = any(arg.arg == "self" for arg in node.args.args[:1])
            if is_method and node.name.startswith(_PARTS_OF_AN_ESTIMATOR):
                continue
        children = ast.iter_child_nodes(node)
        pending += [(child, is_in_function) for child in children if _touches(child, lines)]
    return calls, defined


class UnusedFunctions:
    """Plain functions whose names a file never uses. One that imports them audits them itself."""

    def __init__(self, source: Source) -> None:
        self._tree = source.tree

    @cached_property
    def _lines(self) -> list[range]:
        used = {node.id for node in ast.walk(self._tree) if type(node) is ast.Name}
        return [
            range(node.lineno, (node.end_lineno or node.lineno) + 1)
            for node in self._tree.body
            if isinstance(node, _FUNCTIONS) and not node.decorator_list and node.name not in used
        ]

    def hold(self, site: Site) -> bool:
        return any(site.node.lineno in lines for lines in self._lines)
