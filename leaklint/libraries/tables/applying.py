"""Running a user's function over a table: row by row, column by column, or group by group."""

from __future__ import annotations

from leaklint.domain.derivation import Mix, Veil
from leaklint.domain.marks import MarkKind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import out_of_sight
from leaklint.flow.python.iteration import symbolic_pass
from leaklint.flow.values import Class, External, Function, Instance, Method, Partial, Seq

_OWN_KEYWORDS = frozenset({"axis", "args", "func", "raw", "result_type", "na_action", "meta"})


def is_callable(value: Value) -> bool:
    return isinstance(value, Function | External | Method | Partial | Class | Instance)


def unfollowed(call: Call, table: Table) -> Table:
    """What a method gives that no table lists, or that has an argument which none does."""
    if table.is_row or table.form is Form.SERIES or not table.holds_rows:
        return table.recomputed().veiled(keeps_leads=False)
    return out_of_sight(call.m, table, call.site)


def _call_with(call: Call, function: Value, argument: Table) -> Table | None:
    extra = call.arg(None, "args")
    inner = call.passing(argument, *(extra.items if isinstance(extra, Seq) else ()))
    inner.kwargs = {key: value for key, value in call.kwargs.items() if key not in _OWN_KEYWORDS}
    return peek(call.m, call.m.call(inner, function))


def apply_to_rows(call: Call, table: Table, function: Value) -> Table:
    m = call.m
    with symbolic_pass(m) as loop:
        row = table.per_row(loop)
        row.condition, row.group_keys = (), None
        result = _call_with(call, function, row)
    source = table.only_column
    if result is None:
        column = (source or Column(0, None, table.blended().origins))._replace(identity=object())
        column = column.made_as(Veil((table.derivation(),)))
    else:
        column = result.blended()
        if source is not None:
            steps, origins = column.steps | source.steps, column.origins | source.origins
            column = Column(steps, object(), origins, (), column.made)
        column = column.made_as(Mix((column.made,), call.site, m.calls))
    if source is not None:
        return table.holding(None, dict.fromkeys(table.columns, column))
    if call.arg(None, "axis") is None:
        return table.plus(column.steps & ~table.steps).veiled()
    if result is not None and result.rows == table.rows and not result.only_column:
        if result.columns or result.form is not Form.SERIES:
            return table.holding(result.rest, result.columns).uncertain()
    return table.holding(column).shaped(Form.SERIES)


def apply_to_whole(call: Call, table: Table, function: Value) -> Table:
    """The function sees every row at once: a column of a frame, or one group."""
    m = call.m
    m.repeats += 1
    m.ledger.timeline.column_by_column += table.group_keys is None
    result = _call_with(call, function, table)
    m.ledger.timeline.column_by_column -= table.group_keys is None
    m.repeats -= 1
    if result is None:
        return table.plus(m.mark(MarkKind.UNSEEN, call.site)).veiled(keeps_leads=False)
    if (
        result.holds_rows
        and table.holds_rows
        and result.form is Form.SERIES
        and table.form is not Form.SERIES
    ):
        result = result.shaped(Form.FRAME)
    return result.copy()
