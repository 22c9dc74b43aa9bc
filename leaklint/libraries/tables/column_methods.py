"""Methods that add, drop and rename columns."""

from __future__ import annotations

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.deriving import note_time_order
from leaklint.flow.guesses.series import seems_a_time
from leaklint.flow.values import Mapping, Seq, constants_in, symbol_of
from leaklint.libraries.handlers import MethodHandler
from leaklint.libraries.tables.applying import is_callable
from leaklint.libraries.tables.column_names import (
    drop_columns,
    mark_aligned,
    select_columns,
)
from leaklint.libraries.tables.indexing import table_item, with_assigned


def _drop(call: Call, table: Table) -> Value:
    m = call.m
    labels, axis = call.arg(0, "labels"), call.arg(1, "axis")
    if "columns" in call.kwargs:
        return drop_columns(m, table, call.kwargs["columns"])
    if axis in (1, "columns") or (constants_in(labels) and isinstance(_first_label(labels), str)):
        every = Seq(call.args) if all(isinstance(arg, str) for arg in call.args) else labels
        return drop_columns(m, table, labels if axis in (1, "columns") else every)
    gone = peek(m, call.arg(0, "labels", "index"))
    if gone is not None and gone.holds_rows and table.holds_rows and not gone.is_row:
        return cutting.without(m, table, gone.rows, call.site)
    return drop_columns(m, table, labels) if gone is None else table.uncertain()


def _first_label(labels: Value) -> Value:
    return labels.items[0] if isinstance(labels, Seq) else labels


def _pop(call: Call, table: Table) -> Value:
    column = select_columns(call.m, table, call.arg(0, "item"))
    column.owner = None
    if table.form is Form.FRAME:
        table.become(drop_columns(call.m, table, call.arg(0, "item")))
    return column


def _assign(call: Call, table: Table) -> Value:
    m = call.m
    for name, value in call.kwargs.items():
        if is_callable(value):
            value = m.call(call.passing(table), value)
        table = with_assigned(m, table, name, value, call.site)
    return table.copy()


def _insert(call: Call, table: Table) -> Value:
    return with_assigned(call.m, table, call.arg(1, "column"), call.arg(2, "value"), call.site)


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
    return table.drop(old for old, _ in pairs).with_columns(moved)


def _set_index(call: Call, table: Table) -> Value:
    keys = call.arg(0, "keys")
    if seems_a_time(keys):
        note_time_order(call.m, table)
    keeps = call.arg(1, "drop") is False or peek(call.m, keys)
    return table.copy() if keeps else drop_columns(call.m, table, keys)


def _reindex(call: Call, table: Table) -> Value:
    mark_aligned(call.m, table, call.arg(0, "columns"))
    index = peek(call.m, call.arg(0, "index", "labels"))
    if index is not None and index.holds_rows and "columns" not in call.kwargs:
        return table_item(call.m, table, index.shaped(Form.INDEX), call.site)
    return table.uncertain()


METHODS: dict[str, MethodHandler] = {
    "assign": _assign,
    "drop": _drop,
    "insert": _insert,
    "pop": _pop,
    "reindex": _reindex,
    "rename": _rename,
    "reset_index": lambda call, table: renamed(table, call.arg(None, "name")),
    "set_index": _set_index,
    "to_frame": lambda call, table: renamed(table, call.arg(0, "name")).shaped(Form.FRAME),
}
