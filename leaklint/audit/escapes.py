"""Scored rows, and models, that come into the hands of code out of sight.

Such code can leak by ways that no table records: it may change its argument, pick the columns,
tune a parameter or train the model further. Whatever it returns, it has seen the rows.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from leaklint.domain.experiments import Experiment
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import Relation, relate
from leaklint.domain.record import Handover, Record
from leaklint.domain.rows import Rows
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.values import Function, Unknown
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.harmless import (
    is_a_way_to_ask,
    is_a_way_to_show,
    is_familiar,
    learns_nothing,
    only_shows,
)

_HOLDERS = ("model", "best", "inner", "table")


def escapes_before(experiment: Experiment, record: Record) -> Iterator[tuple[Handover, str]]:
    """Each with what escaped."""
    for handover in record.handovers:
        if handover.time > experiment.time:
            return
        if only_looks(handover):
            continue
        if is_familiar(handover.callee):
            # What it learned from several tables at once cannot travel with any one of them.
            is_lost = handover.is_lost and not handover.is_discarded
            if not is_lost or only_shows(handover.callee) or learns_nothing(handover.callee):
                continue
        if handover.reaches_all:
            yield handover, "every variable"
        elif _sees(handover, experiment.used.rows, record.ledger):
            yield handover, "the scored rows"
        elif any(model.identity is experiment.fit.model for model in models_in(handover)):
            yield handover, "the model"
        elif any(map(_has_effects, handover.things)):
            yield handover, "a function that trains or changes variables"


def only_looks(handover: Handover) -> bool:
    node = handover.site.node
    if handover.callee or not isinstance(getattr(node, "func", None), ast.Attribute):
        return False
    if isinstance(model := next(iter(handover.things), None), Model):
        return model.is_listed and is_a_way_to_ask(called_name(node))
    return handover.is_discarded and is_a_way_to_show(called_name(node))


def tables_in(handover: Handover) -> Iterator[Table]:
    for thing in _with_held(handover):
        if isinstance(thing, Table):
            yield thing


def models_in(handover: Handover) -> Iterator[Model]:
    return (thing for thing in _with_held(handover) if isinstance(thing, Model))


def _with_held(handover: Handover) -> list[Value]:
    """A pipeline holds its model, and an unknown the table that it turned out to be."""
    things: list[Value] = list(handover.things)
    for thing in things:
        held = [getattr(thing, name, None) for name in _HOLDERS]
        if isinstance(parts := getattr(thing, "parts", None), list):
            held += [pair[-1] for pair in parts if isinstance(pair, tuple)]
        elif parts is not None:
            held += getattr(parts, "items", [parts])
        if type(thing) is Unknown and thing.table is not None and thing.inputs:
            continue
        things += [value for value in held if value is not None and value not in things]
    return things


def _sees(handover: Handover, used: Rows, ledger: Ledger) -> bool:
    tables = list(tables_in(handover))
    # A call that is handed predictions scores them, and is judged as a score.
    if any(table.steps & ledger.mask_of(MarkKind.PREDICTION) for table in tables):
        return False
    given = [table.rows for table in tables if table.holds_rows]
    given += [step.rows for t in tables if not t.holds_rows for step in ledger.steps_in(t.steps)]
    origins = {path.origin for path in used}
    paths = tuple(path for rows in given for path in rows if path.origin in origins)
    return bool(paths) and relate(paths, used) is not Relation.DISJOINT


def _has_effects(thing: Value) -> bool:
    return isinstance(thing, Function) and any(
        isinstance(node, ast.Global | ast.Nonlocal) or called_name(node).endswith("fit")
        for node in ast.walk(thing.node)
    )
