"""Methods that make masks, pick rows, or give a table other rows."""

from __future__ import annotations

import ast
from functools import reduce

from leaklint.domain.marks import MarkKind
from leaklint.domain.order import Order, Sorting
from leaklint.domain.overlap import contains
from leaklint.domain.rows import CutKind, narrow
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine
from leaklint.flow.data.deriving import computed, looked_up, note_time_order
from leaklint.flow.data.grouped_cuts import keep_groups_together
from leaklint.flow.guesses.series import seems_a_time
from leaklint.flow.python.operators import binary, compare
from leaklint.flow.values import Seq, Slice, Unknown, constants_in, symbol_of
from leaklint.libraries.effects.effect import BY_COLUMN
from leaklint.libraries.expressions.expression import evaluated
from leaklint.libraries.expressions.text import run_text
from leaklint.libraries.handlers import MethodHandler, named
from leaklint.libraries.series.rolling import Window
from leaklint.libraries.step_making import learned_in_place
from leaklint.libraries.tables.applying import unfollowed
from leaklint.libraries.tables.column_methods import named_like
from leaklint.libraries.tables.column_names import (
    keys_in,
    select_columns,
)
from leaklint.libraries.tables.indexing import Indexer, table_item
from leaklint.libraries.tables.transposing import regrouped, transposed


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
    m, values = call.m, call.arg(0, "values", "other", "test_elements")
    members = peek(m, values)
    lends = members is not None and not members.holds_rows
    mask = combine(m, [table, members] if members and lends else [table], Kind.BOUNDS).recomputed()
    mask = computed(m, mask if constants_in(values) else looked_up(mask), call.site)
    if members is not None and members.holds_rows:
        mask.condition = cutting.membership(m, table.rows, members.rows, call.site)
        if all(path.origin is not table.rows[0].origin for path in members.rows if table.rows):
            # Values from elsewhere: `df["patient"].isin(train_ids)`.
            members = members.distinct_in(table.columns)
    else:
        mask.condition = cutting.flag_of(m, table, call.site, ("in", symbol_of(values)))
    if members is not None:
        keep_groups_together(m, mask.condition, members, table.columns)
    if call.arg(None, "invert") is True:
        mask.condition = cutting.negate(m, mask.condition, call.site)
    return mask


def _between(call: Call, table: Table) -> Value:
    m = call.m
    low = compare(m, ast.GtE(), table, call.arg(0, "left", "lower_bound"), call.site)
    high = compare(m, ast.LtE(), table, call.arg(1, "right", "upper_bound"), call.site)
    return binary(m, ast.BitAnd(), low, high, call.site)


def _kept_by(call: Call, table: Table) -> Value:
    """The mask of polars' `filter(first, second, city="Oslo")`, or whatever else it is given."""
    m, given = call.m, call.args
    if len(given) == 1 and isinstance(given[0], Seq) and not constants_in(given[0]):
        given = given[0].items if given[0].exact else given
    masks = evaluated(m, given, table)
    for name, value in call.kwargs.items():
        masks.append(compare(m, ast.Eq(), select_columns(m, table, name), value, call.site))
    return reduce(lambda a, b: binary(m, ast.BitAnd(), a, b, call.site), masks) if masks else None


def _filter(call: Call, table: Table) -> Value:
    m = call.m
    if call.kwargs.keys() & {"items", "like", "regex", "axis"}:
        if call.arg(3, "axis") in (0, "index"):
            return cutting.some_of(m, table, call.site)
        names = call.arg(0, "items")
        return named_like(call, table) if names is None else select_columns(m, table, names)
    key = _kept_by(call, table)
    if isinstance(key, Unknown) and peek(m, key) is None:
        # Names in pandas, and a mask in polars.
        table = cutting.less_a_few(m, table, call.site)
    return table.uncertain() if key is None else table_item(m, table, key, call.site)


def _discard(call: Call, table: Table) -> Value:
    """`for number in held_out: numbers.remove(number)`"""
    table.become(table.plus(call.m.mark(MarkKind.THINNED, call.site)))
    return None


def _remove(call: Call, table: Table) -> Value:
    if table.form in (Form.INDEX, Form.LIST):
        return _discard(call, table)
    mask = peek(call.m, _kept_by(call, table))
    if mask is None or not mask.condition:
        # Of a list, `remove` takes one item out.
        return table.uncertain()
    return cutting.masked(table, cutting.negate(call.m, mask.condition, call.site))


def _query(call: Call, table: Table) -> Value:
    m, text = call.m, call.arg(0, "expr")
    found = run_text(call, table, text)
    if found and found[1].condition:
        return cutting.pick_rows(m, table, found[1], call.site)
    cut = m.cut(CutKind.FLAG, None if text is None else ("query", symbol_of(text)), call.site)
    return table.on_rows(narrow(table.rows, cut, 0))


def _drop_duplicates(call: Call, table: Table) -> Value:
    """With `keep=False`, rows that a stack holds twice are gone altogether."""
    if call.arg(None, "keep") not in (False, "none") or not table.holds_rows:
        subset = call.arg(0, "subset")
        listed = () if table.rest else table.columns
        fewer = cutting.less_a_few(call.m, table, call.site)
        return fewer.distinct_in(listed if subset is None else keys_in(subset))
    for path in table.rows:
        twice = tuple(p for p in table.rows if p is not path and contains(path, p))
        if twice and len(twice) + 1 == len(table.rows):
            return cutting.without(call.m, table.on_rows((path,)), twice, call.site)
    return cutting.some_of(call.m, table, call.site) if len(table.rows) > 1 else table.copy()


def _difference(call: Call, table: Table) -> Value:
    gone = peek(call.m, call.arg(0, "other"))
    if table.form is Form.INDEX and gone and gone.holds_rows and not gone.is_row:
        return cutting.without(call.m, table, gone.rows, call.site)
    return unfollowed(call, table)


def _repeated(call: Call, table: Table) -> Value:
    """`df.loc[df.index.repeat(3)]`"""
    if table.form is not Form.INDEX and call.arg(1, "axis") != 0:
        return unfollowed(call, table)
    return learned_in_place(call, Kind.RESAMPLE, table, "repeat", is_method=True)


def _slice(call: Call, table: Table) -> Value:
    start, length = call.arg(0, "offset"), call.arg(1, "length")
    stop = None if length is None else binary(call.m, ast.Add(), start, length, call.site)
    if isinstance(start, int) and start < 0 and isinstance(stop, int) and stop >= 0:
        stop = None
    return table_item(call.m, table, Slice(start, stop), call.site)


def _every(call: Call, table: Table) -> Value:
    return table_item(
        call.m, table, Slice(call.arg(1, "offset"), None, call.arg(0, "n")), call.site
    )


def _ranked(*, descends: bool) -> MethodHandler:
    def handle(call: Call, table: Table) -> Value:
        key = (descends, symbol_of(call.arg(1, "columns", "by")), call.arg(None, "reverse"))
        ordered = table if table.is_summary else table.reordered(key)
        return table_item(call.m, ordered, Slice(None, call.arg(0, "n", "k", default=5)), call.site)

    return handle


def _head(call: Call, table: Table) -> Value:
    return table_item(call.m, table, Slice(None, call.arg(0, "n", default=5)), call.site)


def _tail(call: Call, table: Table) -> Value:
    start = binary(call.m, ast.Sub(), 0, call.arg(0, "n", default=5), call.site)
    return table_item(call.m, table, Slice(start), call.site)


def _take(call: Call, table: Table) -> Value:
    if call.arg(1, "axis") in BY_COLUMN:
        return select_columns(call.m, table, call.arg(0))
    return Indexer(table).item(call.m, call.arg(0), call.site)


def _sorted(call: Call, table: Table) -> Value:
    by = call.arg(0, "by")
    if call.arg(None, "axis") in BY_COLUMN:
        return table.copy()
    keys = by.items if isinstance(by, Seq) else call.args[:1] or [by]
    is_by_time = any(map(seems_a_time, keys))
    if is_by_time:
        note_time_order(call.m, table)
    sorting = Sorting.ASCENDING
    if call.arg(None, "key") is not None:
        sorting = Sorting.UNRELATED
    elif _descends(call):
        sorting = Sorting.NEWEST_FIRST if keys and seems_a_time(keys[-1]) else Sorting.UNRELATED
    result = table.reordered(("sorted", symbol_of(by), sorting, call.arg(None, "key")), sorting)
    if result.order and not is_by_time and all(isinstance(key, str) for key in keys):
        result.order = result.order._replace(may_be_timeless=True)
    return result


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
    periods = regrouped(call, table)
    note_time_order(call.m, periods)
    return Window(periods)


METHODS: dict[str, MethodHandler] = {
    **named("isnull isna is_null is_nan", missing_mask(True)),
    **named("notnull notna is_not_null is_not_nan", missing_mask(False)),
    **named("isin is_in", is_in),
    **named("sort_values sort", _sorted),
    **named("head limit", _head),
    **named("nlargest top_k", _ranked(descends=True)),
    **named("nsmallest bottom_k", _ranked(descends=False)),
    **named("melt pivot stack", regrouped),
    **named("between is_between", _between),
    **named("discard difference_update", _discard),
    "difference": _difference,
    "drop_duplicates": _drop_duplicates,
    "filter": _filter,
    "gather_every": _every,
    "remove": _remove,
    "repeat": _repeated,
    "slice": _slice,
    "query": _query,
    "resample": _resample,
    "sort_index": _by_index,
    "tail": _tail,
    "take": _take,
    "xs": _take,
    "transpose": transposed,
}
