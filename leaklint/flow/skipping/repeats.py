"""A call like an earlier one that learned nothing and changed nothing gets that one's outcome."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

from leaklint.domain.amounts import Amount
from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import CLOCK, Loop, Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.values import Class, External, Function, Instance, Mapping, Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Enter = Callable[[Call, Function, list[Value]], Value]
Outcome = Callable[[Call, list[Thing]], Value]
"""What a call gives, from the things in its arguments."""

# A shorter call takes less time to enter than to compare with others.
_WORTH_COMPARING = 6
_MOST_PARTS = 80
_DEEPEST_PART = 3
_TELL_NOTHING = (MarkKind.UNSEEN, MarkKind.RESCALED, MarkKind.REWORKED)


def call_or_repeat(enter: Enter, call: Call, function: Function, args: list[Value]) -> Value:
    m = call.m
    before = m.budget.left
    if function.node not in m.relevance.long_functions:
        result = enter(call, function, args)
        if before - m.budget.left >= _WORTH_COMPARING and function.scope.parent is None:
            m.relevance.long_functions.add(function.node)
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
    outcome = _outcome(m, result, given) if is_idle else None
    if outcome and len(m.record.handovers) > handovers:
        outcome = partial(_handed_over, outcome)
    m.outcomes[key] = outcome
    return result


def parts_of(holder: Seq | Mapping | Instance) -> list[Value]:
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
        self.tables: list[Table] = []
        self.shows_rows = False
        self.time = next(CLOCK)
        self._ledger = m.ledger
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
                elif value.table is not None:
                    self.tables.append(value.table)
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
                if not self._add(parts_of(value), depth + 1):
                    return False
        return True

    def _add_table(self, table: Table) -> None:
        self.tables.append(table)
        if shows_rows(table):
            self.shows_rows = True
            steps, outputs = table.steps, self._ledger.mask_of(MarkKind.PREDICTION)
            self.shape.append((bool(steps & ~self._ledger.marks), bool(steps & outputs)))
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
    files = len(record.reads), len(record.writes), len(m.files)
    return (*uses, *files, len(record.caps), m.seedings)


def _outcome(m: Machine, result: Value, given: _Arguments) -> Outcome | None:
    """None where only entering the function tells what it gives."""
    if type(result) is Seq and result.is_tuple and result.exact:
        parts = [_outcome(m, item, given) for item in result.items if type(item) is not Seq]
        known = [part for part in parts if part]
        if len(known) == len(result.items):
            return lambda call, things: Seq([part(call, things) for part in known], is_tuple=True)
    is_data = isinstance(result, Table | Amount | Loop) or (
        type(result) is Unknown and result.stand_in is None
    )
    if not is_data or result in given.things:
        return _rebuilt(result, given, [])
    table = _table_of(result)
    if given.shows_rows:
        is_unseen = table is not None and _is_out_of_sight(m, table, given.tables)
    else:
        is_unseen = not (table and shows_rows(table))
    return (lambda call, things: unseen_call(call)) if is_unseen else None


def _is_out_of_sight(m: Machine, result: Table, given: list[Table]) -> bool:
    """It is just what unseen code would give back for the one table that it was handed."""
    if len(given) != 1 or result.exact or not (result.holds_rows and given[0].holds_rows):
        return False
    table, ledger = given[0], m.ledger
    added, lost = result.steps & ~table.steps, table.steps & ~result.steps
    return (
        bool(result.steps & ledger.mask_of(MarkKind.UNSEEN))
        and not (lost or added & ~ledger.mask_of(*_TELL_NOTHING))
        and (result.is_row, result.order) == (table.is_row, table.order)
        and [path.visible for path in result.rows] == [path.visible for path in table.rows]
    )


def _rebuilt(value: Value, given: _Arguments, met: list[Thing]) -> Outcome | None:
    """Settings, or an object that holds them, which each call makes anew from its arguments."""
    if not isinstance(value, Thing) or type(value) is External:
        return lambda call, things: value
    if value in given.things:
        position = given.things.index(value)
        return lambda call, things: things[position]
    if type(value) is Unknown and not given.things:
        if value.born < given.time:
            return lambda call, things: value
        is_bare = not (value.table or value.stand_in or value.members or value.fact)
        name = value.name
        return (lambda call, things: _out_of_sight(call, name)) if is_bare else None
    if not isinstance(value, Seq | Mapping | Instance) or not _is_new(value, given) or value in met:
        return None
    met.append(value)
    parts = [_rebuilt(part, given, met) for part in parts_of(value)]
    known = [part for part in parts if part]
    return partial(_filled, copy.copy(value), _keys_of(value), known) if known == parts else None


def _out_of_sight(call: Call, name: str) -> Unknown:
    made = unseen_call(call)
    made.name = name
    return made


def _is_new(holder: Seq | Mapping | Instance, given: _Arguments) -> bool:
    if isinstance(holder, Instance):
        is_plain = not (holder.stand_in or holder.waiting or given.tables)
    else:
        keys = _keys_of(holder)
        is_plain = not holder.steps and not any(isinstance(key, Thing | tuple) for key in keys)
    return is_plain and holder.born > given.time and getattr(holder, "table", None) is None


def _keys_of(holder: Seq | Mapping | Instance) -> list[Any]:
    return list(getattr(holder, "entries", None) or getattr(holder, "attributes", ()))


def _filled(
    model: Seq | Mapping | Instance,
    keys: list[Any],
    parts: list[Outcome],
    call: Call,
    things: list[Thing],
) -> Value:
    holder, values = copy.copy(model), [part(call, things) for part in parts]
    holder.born = next(CLOCK)
    if isinstance(holder, Seq):
        holder.items = values
    elif isinstance(holder, Mapping):
        holder.entries = {key: (key, value) for key, value in zip(keys, values, strict=True)}
    else:
        holder.attributes = dict(zip(keys, values, strict=True))
    return holder


def _table_of(value: Value) -> Table | None:
    return value if type(value) is Table else getattr(value, "table", None)


def _handed_over(outcome: Outcome, call: Call, things: list[Thing]) -> Value:
    hand_over(call, "")
    return outcome(call, things)
