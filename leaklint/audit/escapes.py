"""Scored rows, and models, that come into the hands of code out of sight.

Such code can leak by ways that no table records: it may change its argument, pick the columns,
tune a parameter or train the model further. Whatever it returns, it has seen the rows.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from leaklint.domain.experiments import Experiment
from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.overlap import Relation, relate
from leaklint.domain.record import Handover, Record
from leaklint.domain.rows import Rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.values import Function, Instance, Mapping, Method, Partial, Seq, Unknown
from leaklint.libraries import harmless
from leaklint.libraries.estimators.models import Model
from leaklint.project.outline import nodes_in

MOST_THINGS = 64
# Where a library's object keeps its model, its steps or its table.
_HELD = ("model", "best", "inner", "table", "listed", "parts")


class _Escape(NamedTuple):
    site: Site
    callee: str
    rows: Rows
    models: tuple[object, ...]
    anything: str
    """Says what it was handed, if that can reach any rows and any model."""


class Escapes:
    """Those of one run, worked out once for all of its scores."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._is_harmless: dict[Site, bool] = {}

    def before(self, experiment: Experiment) -> Iterator[tuple[Site, str, str]]:
        """The place, the callee and what it was handed."""
        used = experiment.used.rows
        origins = {path.origin for path in used}
        for escape, time in self._first_times.items():
            if time > experiment.time:
                return
            rows = tuple(path for path in escape.rows if path.origin in origins)
            if rows and relate(rows, used) is not Relation.DISJOINT:
                yield escape.site, escape.callee, "the scored rows"
            elif experiment.fit.model in escape.models:
                yield escape.site, escape.callee, "the model"
            elif escape.anything:
                yield escape.site, escape.callee, escape.anything

    @cached_property
    def _first_times(self) -> dict[_Escape, int]:
        found: dict[_Escape, int] = {}
        for handover in self._record.handovers:
            if not _is_trusted(handover):
                found.setdefault(self._escape(handover), handover.time)
        return found

    def _escape(self, handover: Handover) -> _Escape:
        ledger, things = self._record.ledger, things_in(handover)
        tables = [thing for thing in things if isinstance(thing, Table)]
        rows = [path for table in tables if table.holds_rows for path in table.rows]
        for table in tables:
            learned = () if table.holds_rows else ledger.steps_in(table.steps)
            rows += [path for step in learned for path in step.rows]
        # A call that is handed predictions scores them, and is judged as a score.
        predictions = ledger.mask_of(MarkKind.PREDICTION)
        given = [t.table if type(t) is Unknown and t.inputs else t for t in handover.things]
        if any(isinstance(table, Table) and table.steps & predictions for table in given):
            rows = []
        models = tuple(thing.identity for thing in things if isinstance(thing, Model))
        anything = "every variable" if handover.reaches_all else ""
        if any(map(_has_effects, things)):
            anything = "a function that trains or changes variables"
        return _Escape(handover.site, handover.callee, tuple(dict.fromkeys(rows)), models, anything)

    def unseen_marks(self, mask: int) -> list[Mark]:
        """The marks of code out of sight, but for calls that are known to learn nothing."""
        ledger = self._record.ledger
        marks = ledger.marks_in(mask & ledger.mask_of(MarkKind.UNSEEN))
        for site in {mark.site for mark in marks}.difference(self._is_harmless):
            self._is_harmless[site] = self._learns_nothing(site)
        return [mark for mark in marks if not self._is_harmless[mark.site]]

    def _learns_nothing(self, site: Site) -> bool:
        callees = self._record.ledger.callees.get(site, [""])
        if all(map(harmless.learns_nothing, callees)):
            return True
        # A bare name is a notebook showing a table.
        if called_name(site.node) in harmless.PER_VALUE_METHODS or isinstance(site.node, ast.Name):
            return True
        handovers = self._by_site[site]
        if handovers and all(_sees_one_row(given) or _only_looks(given) for given in handovers):
            return True
        # `st.dataframe(df)` or `plot_acf(df)`, as against `np.putmask(X, ...)`.
        return any(given.is_discarded for given in handovers) and all(
            harmless.is_familiar(name) and not harmless.may_work_in_place(name) for name in callees
        )

    @cached_property
    def _by_site(self) -> dict[Site, list[Handover]]:
        found = defaultdict(list)
        for handover in self._record.handovers:
            found[handover.site].append(handover)
        return found


def _is_trusted(handover: Handover) -> bool:
    callee = handover.callee
    if not harmless.is_familiar(callee):
        is_per_value = called_name(handover.site.node) in harmless.PER_VALUE_METHODS
        return _only_looks(handover) or (is_per_value and handover.is_per_row)
    # What it learned from several tables at once cannot travel with any one of them.
    is_lost = handover.is_lost and not handover.is_discarded
    return not is_lost or harmless.only_shows(callee) or harmless.learns_nothing(callee)


def _only_looks(handover: Handover) -> bool:
    node = handover.site.node
    if handover.callee or not isinstance(getattr(node, "func", None), ast.Attribute):
        return False
    if isinstance(model := next(iter(handover.things), None), Model):
        return model.is_listed and harmless.is_a_way_to_ask(called_name(node))
    return handover.is_discarded and harmless.is_a_way_to_show(called_name(node))


def _sees_one_row(handover: Handover) -> bool:
    """`np.fft.fft(window)` in a loop. A stranger could remember the rows before."""
    return handover.is_per_row and harmless.is_familiar(handover.callee)


def things_in(handover: Handover) -> list[Thing]:
    """With what they hold by the end of the run: an unknown may turn out to be a table."""
    things = list(dict.fromkeys(handover.things))
    seen = set(things)
    for thing in things:
        for part in _parts_of(thing) if len(things) < MOST_THINGS else ():
            if isinstance(part, Thing) and part not in seen:
                seen.add(part)
                things.append(part)
    return things


def _parts_of(thing: Thing) -> Iterable[object]:
    if type(thing) is Unknown:
        return (thing.table, thing.stand_in, *(thing.members or {}).values())
    if type(thing) is Seq:
        return thing.items
    if type(thing) is Mapping:
        return thing.values()
    if type(thing) is Instance:
        return (thing.stand_in, *thing.attributes.values())
    if type(thing) is Partial:
        return (thing.function, *thing.args, *thing.kwargs.values())
    if type(thing) is Method:
        return (thing.receiver,)
    return () if type(thing) is Table else [getattr(thing, name, None) for name in _HELD]


def _has_effects(thing: Value) -> bool:
    return isinstance(thing, Function) and _shares_or_fits(thing.node)


@lru_cache(maxsize=256)
def _shares_or_fits(function: ast.AST) -> bool:
    return any(
        isinstance(node, ast.Global | ast.Nonlocal) or called_name(node).endswith("fit")
        for node in nodes_in([function])
    )
