"""Calls of imported functions that a long run need not enter."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount
from leaklint.domain.basis import FAR_AWAY
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Loop, Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.skipping.idle_code import is_inert
from leaklint.flow.skipping.liveness import liveness_of
from leaklint.flow.values import Class, External, Function, Instance, Mapping, Seq, Unknown
from leaklint.project.outline import outline_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Enter = Callable[[Call, Function, list[Value]], Value]
Outcome = Callable[[Call, list[Thing]], Value]
"""What a call gives, from the things in its arguments."""

# A shorter call takes less time to enter than to compare with others.
_WORTH_COMPARING = 6
_MOST_PARTS = 80
_DEEPEST_PART = 3


def call_imported(enter: Enter, call: Call, function: Function, args: list[Value]) -> Value:
    m = call.m
    if _has_no_effect(call, function, args):
        return None
    if _is_passed_over(call, function, args):
        return unseen_call(call)
    before = m.budget.left
    if function.node not in m.long_functions:
        result = enter(call, function, args)
        if before - m.budget.left >= _WORTH_COMPARING and function.scope.parent is None:
            m.long_functions.add(function.node)
        return result
    given = _Arguments(call, args)
    if not given.is_plain:
        return enter(call, function, args)
    key = (function.node, *given.shape)
    if outcome := m.outcomes.get(key):
        return outcome(call, given.things)
    if key in m.outcomes:
        return enter(call, function, args)
    events, steps, handovers = _events(m), len(m.record.steps), len(m.record.handovers)
    result = enter(call, function, args)
    after = _Arguments(call, args)
    is_idle = (
        events == _events(m)
        and (after.shape, after.states) == (given.shape, given.states)
        and all(step.kind is Kind.STATISTIC for step in m.record.steps[steps:])
    )
    outcome = _outcome(result, given) if is_idle else None
    if outcome and len(m.record.handovers) > handovers:
        outcome = partial(_handed_over, outcome)
    m.outcomes[key] = outcome
    return result


def _has_no_effect(call: Call, function: Function, args: list[Value]) -> bool:
    """`check(X)` or `log("done")`: it changes nothing, and its result is unused."""
    if not call.is_discarded:
        return False
    is_direct = getattr(function.node, "name", "") == called_name(call.site.node)
    return is_direct and is_inert(call.m, function, args[0] if args else None)


def _is_passed_over(call: Call, function: Function, args: list[Value]) -> bool:
    """A library's worth of code with no fit and no split, which is then taken as out of sight."""
    relevance, source, node = call.m.relevance, function.scope.source, function.node
    is_inner = _is_deep_in_a_library(call, args)
    if not (is_inner or relevance.is_large(source, node)) or relevance.of_function(source, node):
        return False
    # The linted file's own calls get here only if it needs them, and a loader makes its own rows.
    if not is_inner and liveness_of(relevance).has_an_evaluation:
        if call.m.in_linted_file or relevance.may_load(source, node):
            return False
    holders: list[Seq | Mapping | Instance] = []
    values = [*args, *call.kwargs.values()]
    for value in values:
        if isinstance(value, Seq | Mapping | Instance):
            if isinstance(value, Instance) and _may_experiment(call, value):
                return False
            if value not in holders:
                holders.append(value)
                values += _parts_of(value)
        elif type(value) is Table or (type(value) is Unknown and value.stand_in is None):
            table = value if type(value) is Table else getattr(value, "table", None)
            if table and table.holds_rows and shows_rows(table) and (table.exact or not is_inner):
                return False
        elif isinstance(value, Thing) and not isinstance(value, External | Amount | Loop):
            return False
    # The function may have filled them.
    for holder in holders:
        if isinstance(holder, Instance):
            holder.attributes = {}
        elif not (isinstance(holder, Seq) and holder.is_tuple):
            holder.exact = False
    return True


def _is_deep_in_a_library(call: Call, args: list[Value]) -> bool:
    """So far down, work by hand is charged only where the columns are still in sight."""
    relevance = call.m.relevance
    first = args[0] if args else next(iter(call.kwargs.values()), None)
    table = first if type(first) is Table else getattr(first, "table", None)
    if table is None or len(call.m.calls) + 1 < FAR_AWAY or not table.holds_rows:
        return False
    inner = [site for site in (*call.m.calls, call.site) if site.source is not relevance.linted]
    if len(inner) < FAR_AWAY:
        return False
    outermost = outline_of(inner[0].source.tree).definition_at(inner[0].node.lineno)
    return outermost is not None and relevance.is_large(inner[0].source, outermost)


def _may_experiment(call: Call, instance: Instance) -> bool:
    own = instance.of.own_method
    return own is not None and call.m.relevance.of_function(own.scope.source, own.node)


def _parts_of(holder: Seq | Mapping | Instance) -> list[Value]:
    if type(holder) is Seq:
        return holder.items
    return list(holder.attributes.values()) if isinstance(holder, Instance) else holder.values()


class _Arguments:
    """Calls with the same `shape` differ only in which unknowns and tables they are given."""

    def __init__(self, call: Call, args: list[Value]) -> None:
        m = call.m
        self.shape: list[Hashable] = [call.is_open, m.repeats > 0, *call.kwargs]
        self.things: list[Thing] = []
        self.states: list[object] = []
        """Unequal afterwards if the call has changed one of the things."""
        self.shows_rows = False
        self.is_plain = self._add([*args, *call.kwargs.values()], 0)

    def _add(self, values: list[Value], depth: int) -> bool:
        shape = self.shape
        if len(shape) + len(values) > _MOST_PARTS or depth > _DEEPEST_PART:
            return False
        shape.append(len(values))
        for value in values:
            if not isinstance(value, Thing):
                shape.append((type(value).__name__, value))
                continue
            if type(value) is External:
                shape.append(value.name)
                continue
            self.things.append(value)
            self.states.append(value)
            if type(value) is Table:
                self._add_table(value)
            elif type(value) is Unknown and value.stand_in is None:
                shape.append(Unknown)
                if value.table is not None and shows_rows(value.table):
                    self._add_table(value.table)
            elif type(value) is Seq:
                shape.append((value.exact, value.is_tuple))
            elif type(value) is Mapping:
                shape.append((value.exact, *value.entries))
            elif type(value) is Instance and value.stand_in is None:
                shape.append((value.of, *value.attributes))
            elif type(value) is Class:
                shape.append(value)
            else:
                return False
            if type(value) is Seq or type(value) is Mapping or type(value) is Instance:
                if not self._add(_parts_of(value), depth + 1):
                    return False
        return True

    def _add_table(self, table: Table) -> None:
        if shows_rows(table):
            self.shows_rows = True
            self.shape.append((table.form, table.is_row, table.is_summary, *table.columns))
            self.states.append(_state_of(table))
        else:
            self.shape.append(Table)


def shows_rows(table: Table) -> bool:
    """Otherwise it came from code out of sight, and nothing has been seen to divide it."""
    return not table.holds_rows or any(
        not path.origin.is_vague or path.visible.cut or path.nearest_role for path in table.rows
    )


def _state_of(table: Table) -> object:
    return table.rows, table.columns, table.rest, table.dropped, table.order, table.exact


def _events(m: Machine) -> tuple[int, ...]:
    record = m.record
    uses = len(record.fits), len(record.experiments), len(record.scorings), len(record.column_lists)
    return (*uses, len(record.caps), len(record.reads), len(record.writes), len(m.files))


def _outcome(result: Value, given: _Arguments) -> Outcome | None:
    """None where only entering the function tells what it gives."""
    if not isinstance(result, Thing) or type(result) is External:
        return lambda call, things: result
    if result in given.things:
        position = given.things.index(result)
        return lambda call, things: things[position]
    if type(result) is Seq and result.is_tuple and result.exact:
        parts = [_outcome(item, given) for item in result.items if type(item) is not Seq]
        known = [part for part in parts if part]
        if len(known) == len(result.items):
            return lambda call, things: Seq([part(call, things) for part in known], is_tuple=True)
    is_data = isinstance(result, Table | Amount | Loop) or (
        type(result) is Unknown and result.stand_in is None
    )
    table = result if type(result) is Table else getattr(result, "table", None)
    if is_data and not given.shows_rows and not (table and shows_rows(table)):
        return lambda call, things: unseen_call(call)
    return None


def _handed_over(outcome: Outcome, call: Call, things: list[Thing]) -> Value:
    hand_over(call, "")
    return outcome(call, things)
