"""Joins on a key: which rows they keep, and what the other table's columns come to be called."""

from __future__ import annotations

from collections.abc import Hashable

from leaklint.domain.derivation import Mix, Veil, together
from leaklint.domain.keying import Join, Keying
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import contains
from leaklint.domain.rows import Rows, role_of_rows
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Affixed, Column, Table, is_known
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import apply_statistics, side_by_side
from leaklint.flow.data.grouped_cuts import keep_groups_together
from leaklint.flow.values import Seq, Unknown, constants_in
from leaklint.libraries.handlers import FunctionHandler, MethodHandler
from leaklint.libraries.tables.column_names import mark_aligned

_KEEPS_LEFT = ("left", "outer", "full", "cross")
_KNOWN = (*_KEEPS_LEFT, "inner", "right", "semi", "anti", "left_anti", "right_anti")


def _lies_within(part: Rows, whole: Rows) -> bool:
    return all(any(contains(outer, path) for outer in whole) for path in part)


def matched(call: Call, left: Table, right: Table) -> Table:
    """The rows of `left` that have a partner."""
    if right.is_summary or not left.holds_rows or left.is_row:
        return left
    if right.rows and _lies_within(left.rows, right.rows):
        return left
    if right.rows and _lies_within(right.rows, left.rows):
        return left.on_rows(right.rows)
    return cutting.some_of(call.m, left, call.site)


def shared_columns(table: Table, parts: list[Table]) -> Table:
    """Without the columns that one of the parts is known to lack."""
    listed = [p for p in parts if not p.rest and p.exact and all(map(is_known, p.columns))]
    return table.drop(
        k for k in table.columns if is_known(k) and any(k not in p.columns for p in listed)
    )


def _unmatched(call: Call, left: Table, right: Table) -> Table:
    if left.holds_rows and right.holds_rows:
        return cutting.without(call.m, left, right.rows, call.site)
    return cutting.some_of(call.m, left, call.site)


def merge(call: Call, left: Table, right: Table | None, how: Value, suffixes: Value) -> Table:
    how = call.arg(None, "how", default=how)
    if right is None:
        return (
            left if how in _KEEPS_LEFT else cutting.some_of(call.m, left, call.site)
        ).uncertain()
    if how not in _KNOWN:
        left = cutting.some_of(call.m, left, call.site)
    if how in ("anti", "left_anti"):
        return _unmatched(call, left, right)
    if how == "right_anti":
        return _unmatched(call, right, left)
    if how == "semi":
        return matched(call, left, right).copy()
    pair = (
        suffixes.items if isinstance(suffixes, Seq) and len(suffixes.items) == 2 else [suffixes] * 2
    )
    first = left
    has_all = how in ("outer", "full") and left.rows != right.rows
    if right.holds_rows and (
        not left.holds_rows or how == "right" or (has_all and _lies_within(left.rows, right.rows))
    ):
        left, right, pair = right, left, pair[::-1]
    result = _with_columns_of(call, left, right, *pair)
    if left.holds_rows and right.holds_rows:
        _note_keys(call, result, left, right)
    if how == "inner":
        return matched(call, result, right)
    indicator = call.arg(None, "indicator")
    if indicator and left.holds_rows and right.holds_rows:
        name = indicator if type(indicator) is str else "_merge"
        return _indicated(call, result, right, name, "left_only" if left is first else "right_only")
    return result


def _note_keys(call: Call, result: Table, left: Table, right: Table) -> None:
    keys = frozenset(constants_in(call.arg(None, "on")) or ())
    distinct = left.keying.distinct if right.keying.distinct == keys else frozenset()
    result.keying = Keying(distinct, left.keying.joins | {Join(keys, call.site)})
    for part, whole in ((left, right), (right, left)):
        if part.rows != whole.rows and _lies_within(part.rows, whole.rows):
            sides = cutting.membership(call.m, whole.rows, part.rows, call.site)
            keep_groups_together(call.m, sides, part, keys)


def _indicated(call: Call, table: Table, right: Table, name: str, alone: str) -> Table:
    """The matched rows and the others, with the column that tells them apart."""
    if _lies_within(table.rows, right.rows):
        return table
    among = cutting.masked(table, cutting.membership(call.m, table.rows, right.rows, call.site))
    others = _unmatched(call, table, right)
    flags = (*((p, "both") for p in among.rows), *((p, alone) for p in others.rows))
    both = table.on_rows((*among.rows, *others.rows)).reordered("merged")
    return both.with_columns({name: Column(0, object(), flags=flags)})


def _with_columns_of(call: Call, left: Table, right: Table, ours: Value, theirs: Value) -> Table:
    keys = constants_in(call.arg(None, "on")) or ()
    result, right = left, right.plus(_moved_keys(call, left, right))
    for name, column in right.columns.items():
        if name in keys:
            continue
        key, clashes = name, _clashes(call, left, right, name, column)
        if clashes and isinstance(theirs, str) and isinstance(ours, str | None):
            # `df.merge(df.groupby("city")[["area"]].mean(), on="city")` has `area_x` and `area_y`.
            key = f"{name}{theirs}"
            if ours:
                result = result.drop([name]).with_columns({f"{name}{ours}": left.column(name)})
        elif clashes is not False and right.is_summary:
            key = name if isinstance(name, Affixed) else Affixed()
        result = result.with_columns({key: _by_key(call, left, right, column)})
    if right.rest is not None and right.is_summary:
        result = result.with_columns({Affixed(): _by_key(call, left, right, right.rest)})
    elif right.rest is not None:
        result = side_by_side([result, right.holding(_by_key(call, left, right, right.rest))])
    if left.holds_rows:
        apply_statistics(call.m, right.steps, None)
    return result.copy()


def _moved_keys(call: Call, left: Table, right: Table) -> int:
    """`means["month"] += 1`, before a join on it, gives each month the mean of another."""
    keys = [key for name in ("on", "left_on") for key in constants_in(call.arg(None, name)) or ()]
    moved = call.m.ledger.mask_of(MarkKind.MOVED)
    return (left.select(keys).steps | right.steps) & moved if moved else 0


def _clashes(call: Call, left: Table, right: Table, name: Hashable, column: Column) -> bool | None:
    """Whether both tables have a column of this name; None if that cannot be told."""
    if not is_known(name):
        return None
    if not right.is_summary:
        is_asked = isinstance(call.arg(None, "rsuffix"), str) and right.rest is None
        return is_asked and bool(name in left.columns or (left.rest and name not in left.dropped))
    if name not in column.origins or name in left.dropped:
        return False
    if name in left.columns or left.rest is None:
        return name in left.columns if left.exact else None
    # A statistic of this very table, or of its other side, has the name of one of its columns.
    origins = {path.origin for path in left.rows}
    sources = [step.rows for step in call.m.ledger.steps_in(column.steps)[-1:]]
    is_own = any(
        any(path.origin in origins for path in rows)
        or (role_of_rows(rows) and role_of_rows(left.rows))
        for rows in sources
    )
    return True if is_own and left.exact else None


def _by_key(call: Call, left: Table, right: Table, column: Column) -> Column:
    """A column of `right`, as the rows of `left` get it."""
    if right.is_summary:
        keys = constants_in(call.arg(None, "on")) or ()
        made = together([left.column(key).made for key in keys])
        return column.made_as(Mix((made, None), call.site, call.m.calls))
    # A join on other keys than the row's own, such as yesterday's date, shifts the rows.
    is_own_row = right.rows == left.rows and call.arg(None, "on", "left_on") is None
    return column if is_own_row else column.made_as(Veil((column.made,), keeps_leads=False))


def _suffixes(call: Call) -> Value:
    return call.arg(None, "suffixes", default=Seq(["_x", "_y"]))


def _merge_method(call: Call, left: Table) -> Value:
    return merge(call, left, call.table(0, "right"), "inner", _suffixes(call))


def _join(call: Call, left: Table) -> Value:
    """pandas joins on the index and keeps every row. polars needs a key, and keeps the matched."""
    ours, theirs = call.arg(None, "lsuffix"), call.arg(None, "rsuffix", "suffix")
    right, is_keyed = call.table(0, "other"), call.arg(None, "on", "left_on") is not None
    # With a key, either library may be meant. Only rows of the table itself then narrow it.
    is_part = right is not None and right.holds_rows and _lies_within(right.rows, left.rows)
    if (
        is_keyed
        and not is_part
        and call.arg(None, "how") is None
        and not (right and right.is_summary)
    ):
        left = cutting.less_a_few(call.m, left, call.site)
    suffixes = Seq([ours, "_right" if ours is None and theirs is None else theirs or ""])
    return merge(call, left, right, "inner" if is_keyed and is_part else "left", suffixes)


def _merging(how: str) -> FunctionHandler:
    def handle(call: Call) -> Value:
        left = call.table(0, "left")
        if left is None:
            return Unknown()
        return merge(call, left, call.table(1, "right"), how, _suffixes(call))

    return handle


def _align(call: Call, table: Table) -> Value:
    m = call.m
    sides = [table, peek(m, call.arg(0, "other")) or table]
    for side in sides:
        mark_aligned(m, side)
    if call.arg(1, "join") == "inner" and call.arg(2, "axis") in (0, "index"):
        sides = [matched(call, *sides), matched(call, *sides[::-1])]
    elif call.arg(1, "join") == "inner":
        sides = [shared_columns(side, sides) for side in sides]
    return Seq([side.uncertain() for side in sides], is_tuple=True)


METHODS: dict[str, MethodHandler] = {"align": _align, "join": _join, "merge": _merge_method}
FUNCTIONS: dict[str, FunctionHandler] = {
    "pandas.merge": _merging("inner"),
    "pandas.merge_asof": _merging("left"),
}
