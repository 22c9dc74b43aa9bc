"""Methods that add, drop and rename columns."""

from __future__ import annotations

import re
import warnings
from collections.abc import Hashable

from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import CutKind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Affixed, Column, Form, Table, is_known
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import note_time_order
from leaklint.flow.guesses.series import seems_a_time
from leaklint.flow.values import Mapping, Seq, Slice, Unknown, constants_in, symbol_of
from leaklint.libraries.blanks import is_blank
from leaklint.libraries.effects.effect import BY_COLUMN
from leaklint.libraries.expressions.expression import Expression
from leaklint.libraries.expressions.text import run_text
from leaklint.libraries.handlers import MethodHandler
from leaklint.libraries.tables.applying import is_callable, unfollowed
from leaklint.libraries.tables.column_names import (
    drop_columns,
    mark_aligned,
    select_columns,
)
from leaklint.libraries.tables.indexing import table_item, with_assigned


def _drop(call: Call, table: Table) -> Value:
    m = call.m
    labels, axis = call.arg(0, "labels"), call.arg(1, "axis")
    if isinstance(labels, Expression):
        return drop_columns(m, table, labels.name)
    if "columns" in call.kwargs:
        table, labels = drop_columns(m, table, call.kwargs["columns"]), None
    elif axis in BY_COLUMN:
        return drop_columns(m, table, labels)
    is_of_rows = "index" in call.kwargs or axis in (0, "index")
    labels = call.arg(None, "index", default=labels)
    if labels is None:
        return table.copy()
    if not is_of_rows and constants_in(labels) and isinstance(_first_label(labels), str):
        every = Seq(call.args) if all(isinstance(arg, str) for arg in call.args) else labels
        # With no axis, pandas drops rows by their labels, and polars drops columns.
        if cutting.PART_KEYS in table.columns:
            return cutting.some_of(m, table, call.site)
        return drop_columns(m, table, every)
    gone = peek(m, labels)
    if gone is not None and gone.holds_rows and table.holds_rows and not gone.is_row:
        if m.notes.get((MarkKind.RENUMBERED, gone)) and gone.rows != table.rows:
            # Its labels now run from 0, so the first rows go, whichever were drawn.
            return cutting.pick_rows(m, table, Slice(cutting.length_of(gone.rows)), call.site)
        return cutting.without(m, table, gone.rows, call.site)
    if is_of_rows and isinstance(_first_label(labels), str | Unknown):
        return cutting.some_of(m, table, call.site)
    table = cutting.less_a_few(m, table, call.site)
    return drop_columns(m, table, labels) if gone is None else table.uncertain()


def _first_label(labels: Value) -> Value:
    return labels.items[0] if isinstance(labels, Seq) and labels.items else labels


def _pop(call: Call, table: Table) -> Value:
    column = select_columns(call.m, table, call.arg(0, "item"))
    column.owner = None
    if table.form is Form.FRAME:
        table.become(drop_columns(call.m, table, call.arg(0, "item")))
    return column


def _assign(call: Call, table: Table) -> Value:
    m = call.m
    for name, value in call.kwargs.items():
        if is_callable(value) and not is_blank(value):
            value = m.call(call.passing(table), value)
        elif isinstance(value, Expression):
            value = value.evaluate(m, table)
        table = with_assigned(m, table, name, value, call.site)
    return table.copy()


def _eval(call: Call, table: Table) -> Value:
    found = run_text(call, table, call.arg(0, "expr"))
    if found is None:
        return unfollowed(call, table)
    name, value = found
    return with_assigned(call.m, table, name, value, call.site) if name else value


def _affixing(side: str) -> MethodHandler:
    def handle(call: Call, table: Table) -> Value:
        affix = call.arg(0, side)
        if not isinstance(affix, str) or (table.form is Form.SERIES and table.is_summary):
            return table.holding(None, {object(): table.blended()})
        pattern = Affixed(**{side: affix})
        columns: dict[Hashable, Column] = {
            pattern.around(key) if is_known(key) else Affixed(**{side: affix}): column
            for key, column in table.columns.items()
        }
        result = table.holding(None, columns | ({pattern: table.rest} if table.rest else {}))
        return result if table.exact else result.uncertain()

    return handle


def named_like(call: Call, table: Table) -> Table:
    """`filter(like=...)` or `filter(regex=...)`: of the columns with names, those that match."""
    like, pattern = call.arg(None, "like"), call.arg(None, "regex")
    pattern = re.escape(like) if isinstance(like, str) else pattern
    # A pattern that repeats a group, or much else, may take for ever to fail.
    if not isinstance(pattern, str) or re.search(r"\)[*+{]|([*+?{].*?){3}", pattern[:200]):
        return table.uncertain()
    try:
        with warnings.catch_warnings(action="ignore"):
            search = re.compile(pattern[:200]).search
    except (re.error, OverflowError):
        return table.uncertain()
    kept = table.drop(k for k in table.columns if type(k) is str and not search(k[:99])).uncertain()
    kept.added = frozenset(filter(is_known, kept.columns) if table.exact else ())
    return kept


def renumbered(call: Call, table: Table) -> Table:
    """Rows that were drawn at random, and whose labels no longer tell which they are."""
    cut = table.rows[0].cut if table.holds_rows else None
    if cut is None or cut.kind is not CutKind.RANDOM or cut.whole:
        return table
    bit = call.m.new_mark(MarkKind.RENUMBERED, call.site)
    call.m.notes[MarkKind.RENUMBERED, bit, table.rows] = True
    return table.plus(bit)


def _reset_index(call: Call, table: Table) -> Value:
    result = renamed(table, call.arg(None, "name"))
    if call.arg(1, "drop") is True:
        return renumbered(call, result)
    if result.is_summary and result.rows:
        result.form = Form.FRAME
    if result.holds_rows and result.rest is None and len(result.columns) > 1:
        # The old index comes first, under a name out of sight, and moves every position.
        result.columns = {object(): Column(), **result.columns}
    return result


def _insert(call: Call, table: Table) -> Value:
    name, position = call.arg(1, "column"), call.arg(0, "loc")
    result = with_assigned(call.m, table, name, call.arg(2, "value"), call.site)
    if type(position) is int and isinstance(name, str):
        keys = [*table.columns]
        keys.insert(position, name)
        result.columns = {key: result.columns[key] for key in keys if key in result.columns}
    return result


def _insert_column(call: Call, table: Table) -> Value:
    column = call.table(1, "column")
    name = next(iter(column.columns), None) if column else None
    name = name if isinstance(name, str) else Unknown()
    return _insert(call.passing(call.arg(0, "index"), name, column), table)


def renamed(table: Table, name: Value) -> Table:
    """A series, or the one statistic of a summary, under a new name."""
    if not isinstance(name, str) or not (table.only_column or table.is_summary):
        return table.copy()
    return table.holding(None, {name: table.blended()})


def _rename(call: Call, table: Table) -> Value:
    names = call.arg(0, "columns", "mapper", "mapping")
    if not isinstance(names, Mapping):
        return renamed(table, names) if isinstance(names, str) else table.uncertain()
    pairs = [(symbol_of(old), symbol_of(new)) for old, new in names.entries.values()]
    if table.is_summary and table.rest is not None:
        return table.copy()
    moved = {new: table.column(old) for old, new in pairs if table.rest or old in table.columns}
    result = table.drop(old for old, _ in pairs).with_columns(moved)
    # Each keeps its place, by which it may be picked.
    order = [dict(pairs).get(key, key) for key in table.columns]
    result.columns = {k: result.columns[k] for k in order if k in result.columns} | result.columns
    return result


def with_names(table: Table, names: Value) -> Table:
    """The table with its columns named anew, by position."""
    known = constants_in(names)
    if table.is_summary:
        # The first names are those of the group keys.
        # `rates.columns = ["city", "rate"]`
        added = (known or [])[1:]
        named = table.holding(None, dict.fromkeys(added, table.blended())).as_loaded()
        return named if added else table
    if known and table.rest is None and table.exact and len(known) == len(table.columns):
        return table.holding(None, dict(zip(known, table.columns.values(), strict=True)))
    if table.only_column and not (known and len(known) == 1):
        return table.merged()
    return table.uncertain() if table.columns or table.dropped else table.copy()


def _set_axis(call: Call, table: Table) -> Value:
    is_of_columns = call.arg(1, "axis") in BY_COLUMN
    return with_names(table, call.arg(0, "labels")) if is_of_columns else table.uncertain()


def _set_index(call: Call, table: Table) -> Value:
    keys = call.arg(0, "keys")
    if seems_a_time(keys):
        note_time_order(call.m, table)
    keeps = call.arg(1, "drop") is False or peek(call.m, keys)
    return table.copy() if keeps else drop_columns(call.m, table, keys)


def _reindex(call: Call, table: Table) -> Value:
    names = call.arg(0 if call.arg(None, "axis") in BY_COLUMN else None, "columns")
    mark_aligned(call.m, table, call.arg(0, "columns"))
    if constants_in(names) and table.holds_rows and "index" not in call.kwargs:
        return select_columns(call.m, table, names)
    index = peek(call.m, call.arg(0, "index", "labels"))
    if index is not None and index.holds_rows and "columns" not in call.kwargs:
        return table_item(call.m, table, index.shaped(Form.INDEX), call.site)
    if names is None:
        table = cutting.less_a_few(call.m, table, call.site)
    return table.uncertain()


METHODS: dict[str, MethodHandler] = {
    "assign": _assign,
    "add_prefix": _affixing("prefix"),
    "add_suffix": _affixing("suffix"),
    "drop": _drop,
    "eval": _eval,
    "insert": _insert,
    "insert_column": _insert_column,
    "drop_in_place": _pop,
    "pop": _pop,
    "reindex": _reindex,
    "alias": lambda call, table: renamed(table, call.arg(0, "name")),
    "rename": _rename,
    "reset_index": _reset_index,
    "set_axis": _set_axis,
    "set_index": _set_index,
    "to_frame": lambda call, table: renamed(table, call.arg(0, "name")).shaped(Form.FRAME),
}
