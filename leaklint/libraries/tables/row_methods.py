"""Methods that make masks, pick rows, or give a table other rows."""

from __future__ import annotations

import ast
import re

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.derivation import Veil
from leaklint.domain.marks import MarkKind
from leaklint.domain.order import Order, Sorting
from leaklint.domain.rows import CutKind, Equal, narrow, role_of_rows
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine
from leaklint.flow.data.deriving import computed, looked_up, note_time_order
from leaklint.flow.guesses.series import seems_a_time
from leaklint.flow.python.operators import binary, compare
from leaklint.flow.values import Seq, Slice, constants_in, symbol_of
from leaklint.libraries.handlers import MethodHandler, named
from leaklint.libraries.series.rolling import Window
from leaklint.libraries.tables import polars
from leaklint.libraries.tables.column_names import (
    select_columns,
)
from leaklint.libraries.tables.indexing import Indexer, table_item


def missing_mask(is_missing: bool) -> MethodHandler:
    def handle(call: Call, table: Table) -> Value:
        # Where a value is missing owes nothing to a step that changed the other values.
        # `(df.area / df.area.max()).isna()`
        mask = (
            table.minus(call.m.learned(table.steps) if table.holds_rows else 0)
            .recomputed()
            .veiled()
        )
        ((cut, _),) = cutting.flag_of(call.m, table, call.site, "missing")
        cut.on_missing = True
        mask.condition = ((cut, int(is_missing)),)
        return mask

    return handle


def is_in(call: Call, table: Table) -> Value:
    m, values = call.m, call.arg(0, "values", "other")
    members = peek(m, values)
    lends = members is not None and not members.holds_rows
    mask = combine(m, [table, members] if members and lends else [table], Kind.BOUNDS).recomputed()
    mask = computed(m, mask if constants_in(values) else looked_up(mask), call.site)
    if members is not None and members.holds_rows:
        mask.condition = cutting.membership(m, table.rows, members.rows, call.site)
    else:
        mask.condition = cutting.flag_of(m, table, call.site, ("in", symbol_of(values)))
    return mask


def _between(call: Call, table: Table) -> Value:
    m = call.m
    low = compare(m, ast.GtE(), table, call.arg(0, "left"), call.site)
    high = compare(m, ast.LtE(), table, call.arg(1, "right"), call.site)
    return binary(m, ast.BitAnd(), low, high, call.site)


def _filter(call: Call, table: Table) -> Value:
    first = call.arg(0, "items")
    if isinstance(first, polars.Expression):
        first = first.evaluate(call.m, table)
    return table.uncertain() if first is None else table_item(call.m, table, first, call.site)


def _query(call: Call, table: Table) -> Value:
    m, text = call.m, call.arg(0, "expr")
    found = isinstance(text, str) and re.fullmatch(r"\s*(\w+)\s*([=!]=)\s*(\S+)\s*", text)
    if found:
        cut = m.cut(CutKind.VALUE, ("query", found[1]), call.site)
        return table.on_rows(narrow(table.rows, cut, Equal(found[3], found[2] == "==")))
    cut = m.cut(CutKind.FLAG, None if text is None else ("query", symbol_of(text)), call.site)
    return table.on_rows(narrow(table.rows, cut, 0))


def _head(call: Call, table: Table) -> Value:
    return table_item(call.m, table, Slice(None, call.arg(0, "n", default=5)), call.site)


def _tail(call: Call, table: Table) -> Value:
    start = binary(call.m, ast.Sub(), 0, call.arg(0, "n", default=5), call.site)
    return table_item(call.m, table, Slice(start), call.site)


def _take(call: Call, table: Table) -> Value:
    if call.arg(1, "axis") == 1:
        return select_columns(call.m, table, call.arg(0))
    return Indexer(table).item(call.m, call.arg(0), call.site)


def _sorted(call: Call, table: Table) -> Value:
    by = call.arg(0, "by")
    keys = by.items if isinstance(by, Seq) else call.args[:1] or [by]
    is_by_time = any(map(seems_a_time, keys))
    if is_by_time:
        note_time_order(call.m, table)
    sorting = Sorting.ASCENDING
    if _descends(call):
        sorting = Sorting.NEWEST_FIRST if keys and seems_a_time(keys[-1]) else Sorting.UNRELATED
    return table.reordered(("sorted", symbol_of(by), sorting), sorting)


def _descends(call: Call) -> bool:
    ascending, descending = call.arg(None, "ascending"), call.arg(None, "descending")
    up, down = (
        v.items[-1] if isinstance(v, Seq) and v.items else v for v in (ascending, descending)
    )
    return up in (False, 0) or down is True


def _by_index(call: Call, table: Table) -> Value:
    result = table.copy()
    if call.arg(0, "axis") not in (1, "columns") and (table.order or _descends(call)):
        sorting = Sorting.NEWEST_FIRST if _descends(call) else Sorting.ASCENDING
        result.order = Order(table.order and table.order.key, sorting)
    return result


def _resample(call: Call, table: Table) -> Value:
    regrouped = _regrouped(call, table)
    note_time_order(call.m, regrouped)
    return Window(regrouped)


def _regrouped(call: Call, table: Table) -> Table:
    """Other rows altogether, as after a pivot or a change of frequency."""
    if not table.holds_rows or table.is_row:
        return table.copy()
    origin = call.m.origin(("reshaped", table.rows), Guess(Ground.UNSEEN, call.site))
    origin.guess_role(role_of_rows(table.rows), origin.guess)
    return Table((origin,), Column(call.m.mark(MarkKind.UNSEEN, call.site), origin, made=origin))


def transposed(call: Call, table: Table) -> Value:
    """Rows become columns. Transposing again gives the first table back, with any new steps."""
    if not table.holds_rows or table.is_row or (call.args and call.args[0] in (0, 1, 2)):
        return table.copy()
    if isinstance(order := call.arg(0), Seq) and order.items[:1] == [0]:
        return table.copy()
    m = call.m
    first = m.notes.get(("transposed", table.rows))
    if isinstance(first, Table):
        return first.plus(m.mark(MarkKind.UNSEEN, call.site)).uncertain()
    result = _regrouped(call, table)
    result = result.derived(lambda _: Veil((table.derivation(),), keeps_leads=False))
    m.notes["transposed", result.rows] = table.copy()
    return result


METHODS: dict[str, MethodHandler] = {
    **named("isnull isna is_null is_nan", missing_mask(True)),
    **named("notnull notna is_not_null is_not_nan", missing_mask(False)),
    **named("isin is_in", is_in),
    **named("sort_values sort", _sorted),
    **named("nlargest nsmallest head limit", _head),
    **named("melt pivot stack", _regrouped),
    "between": _between,
    "filter": _filter,
    "query": _query,
    "resample": _resample,
    "sort_index": _by_index,
    "tail": _tail,
    "take": _take,
    "xs": _take,
    "transpose": transposed,
}
