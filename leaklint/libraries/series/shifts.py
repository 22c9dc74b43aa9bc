"""Shifts, differences, running totals and fills, in pandas, polars and NumPy."""

from __future__ import annotations

from math import inf

from leaklint.domain.amounts import Amount, amount_of, loop_of
from leaklint.domain.derivation import Motion, Offset, Pick, together
from leaklint.domain.reach import least, plus
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.deriving import moved, note_time_order
from leaklint.flow.values import Unknown
from leaklint.libraries.handlers import FunctionHandler, MethodHandler, named

_BACKWARD = ("bfill", "backfill", "backward")
_FORWARD = ("ffill", "pad", "forward")


def count_in(value: Value) -> Offset | None:
    """A number of rows, as far as it is known."""
    if isinstance(value, int | float):
        return value
    loop = loop_of(value)
    if loop and isinstance(loop.start, int | Amount) and least(loop.start) < 0:
        return None
    return amount_of(value) if isinstance(value, Amount | Loop | Unknown) else None


def is_one_series(table: Table) -> bool:
    """Whether its only axis, and so its last, runs along the rows."""
    if not table.holds_rows or table.is_row:
        return False
    is_picked = not table.columns and table.rest is not None and type(table.rest.made) is Pick
    return table.only_column is not None or table.form is Form.SERIES or is_picked


def is_along_rows(table: Table, axis: Value) -> bool:
    """For NumPy and SciPy, which work along the last axis unless they are told otherwise."""
    if axis == 0:
        return table.holds_rows and not table.is_row
    return axis in (None, -1) and is_one_series(table)


def _is_across(call: Call, table: Table, position: int | None) -> bool:
    return table.is_row or call.arg(position, "axis", "dim") not in (None, 0, "index")


def shifted(call: Call, table: Table, periods: Value) -> Table:
    # Of the passes of `for lag in range(-2, 3)`, the first looks furthest ahead.
    is_both_ways = (
        isinstance(periods, Loop) and isinstance(periods.start, int) and periods.start < 0
    )
    count = count_in(periods.start if isinstance(periods, Loop) and is_both_ways else periods)
    if count == 0:
        return table.recomputed()
    if table.is_summary:
        # Each group now holds an earlier group's statistic: `df.groupby("year").y.mean().shift()`.
        steps = call.m.ledger.steps_in(table.steps & call.m.unapplied)
        table = table.minus(sum(step.bit for step in steps if step.group_keys))
    if count is None:
        # It may go back further than any window looks ahead.
        span = (-inf, -inf)
        return moved(call.m, table.recomputed(), call.site, Motion.SHIFT, span, "shift").veiled()
    offset = plus(0, count, -1)
    name = "negative shift" if least(offset) > 0 else "shift"
    return moved(call.m, table.recomputed(), call.site, Motion.SHIFT, (offset, offset), name)


def _shift(call: Call, table: Table) -> Value:
    if _is_across(call, table, 2):
        return table.recomputed().veiled()
    return shifted(call, table, call.arg(0, "periods", "n", default=1))


def _difference(call: Call, table: Table) -> Value:
    count = count_in(call.arg(0, "periods", "n", default=1))
    if _is_across(call, table, None) or count is None:
        return table.recomputed().veiled()
    offset, own = plus(0, count, -1), table.recomputed()
    ends = [
        moved(call.m, own, call.site, Motion.ROLL, (end, end), "difference") for end in (0, offset)
    ]
    return _both(*ends)


def _both(one: Table, other: Table) -> Table:
    """Two tables with the same columns, as one whose columns read what both read."""
    result = one.copy()
    result.columns = {
        key: column._replace(made=together([column.made, other.columns[key].made]))
        for key, column in one.columns.items()
    }
    if one.rest and other.rest:
        result.rest = one.rest._replace(made=together([one.rest.made, other.rest.made]))
    return result


def _running(call: Call, table: Table) -> Value:
    if _is_across(call, table, 0):
        return table.recomputed().veiled()
    span = (0, inf) if call.arg(None, "reverse") is True else (-inf, 0)
    return moved(call.m, table.recomputed(), call.site, Motion.ROLL, span, "running total")


def _filled(call: Call, table: Table, motion: Motion, name: str) -> Table:
    if _is_across(call, table, None):
        return table.copy()
    return moved(call.m, table, call.site, motion, (0, 0), name)


def fill_along_rows(call: Call, table: Table) -> Table | None:
    """`fillna(method="bfill")`; None for a fill with a value."""
    method = call.arg(None, "method", "strategy")
    if method in _BACKWARD:
        return _back_fill(call, table)
    return _forward_fill(call, table) if method in _FORWARD else None


def _back_fill(call: Call, table: Table) -> Table:
    return _filled(call, table, Motion.BACK_FILL, "back-fill")


def _forward_fill(call: Call, table: Table) -> Table:
    return _filled(call, table, Motion.FORWARD_FILL, "forward fill")


def _interpolate(call: Call, table: Table) -> Value:
    method = call.arg(0, "method")
    if method in _FORWARD:
        return _forward_fill(call, table)
    if method == "time":
        note_time_order(call.m, table)
    return _filled(call, table, Motion.BACK_FILL, "interpolation")


def _explode(call: Call, table: Table) -> Value:
    return moved(call.m, table, call.site, Motion.EXPLODE, (0, 0), "pieces of one exploded row")


def _numpy_difference(call: Call) -> Value:
    table = call.table(0, "a", "input")
    if table is None or not is_along_rows(table, call.arg(2, "axis", "dim")):
        return table.recomputed().veiled() if table else Unknown()
    if "prepend" in call.kwargs:
        return _difference(call.passing(), table)
    # The result is a row short, and may be padded at either end.
    span, values = (-1, 0), table.recomputed()
    return moved(call.m, values, call.site, Motion.ROLL, span, "difference", is_placed=False)


def _along_axis(handler: MethodHandler, axis_at: int) -> FunctionHandler:
    def handle(call: Call) -> Value:
        table = call.table(0, "a", "input")
        if table is None or not is_along_rows(table, call.arg(axis_at, "axis", "dim", "dims")):
            return table.recomputed().veiled() if table else Unknown()
        return handler(call.passing(*call.args[1:axis_at], n=call.arg(None, "shift")), table)

    return handle


METHODS: dict[str, MethodHandler] = {
    **named("diff pct_change", _difference),
    **named("cumsum cummax cummin cumprod cum_sum cum_max cum_min cum_prod", _running),
    **named("bfill backfill backward_fill", _back_fill),
    **named("ffill forward_fill", _forward_fill),
    "explode": _explode,
    "interpolate": _interpolate,
    "shift": _shift,
}

FUNCTIONS: dict[str, FunctionHandler] = {
    "numpy.cumsum": _along_axis(_running, 1),
    "numpy.diff": _numpy_difference,
    "numpy.roll": _along_axis(_shift, 2),
}
