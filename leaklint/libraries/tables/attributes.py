"""The attributes of frames, series and arrays, and loops over them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table, row_numbers
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import steps_in
from leaklint.flow.values import LibraryObject, Method, Slice
from leaklint.libraries.expressions.expression import NAMESPACES
from leaklint.libraries.series import indicators
from leaklint.libraries.step_making import STATISTICS, distinct
from leaklint.libraries.tables.categories import (
    as_categorical,
    category_codes,
    listing,
    with_type,
    without_categories,
)
from leaklint.libraries.tables.column_methods import with_names
from leaklint.libraries.tables.column_names import ColumnNames, select_columns
from leaklint.libraries.tables.indexing import Indexer, Shape, store_item
from leaklint.libraries.tables.methods import METHODS
from leaklint.libraries.tables.transposing import transposed

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

TABLE_ATTRIBUTES = frozenset({"loc", "iloc", "ix", "at", "iat", "columns", "shape", "T", "dtypes"})
_TABLE_CLASSES = frozenset({"DataFrame", "Series", "ndarray", "list"})
_FACTS = frozenset({"dtype", "size", "ndim", "empty", "device", "nbytes", "width"})
# A method that is passed on as a value. Others are more likely to be a column of that name.
_PASSED_METHODS = frozenset({"get", "plot", "hist"})
_TIDYING = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "replace"})


class Accessor(LibraryObject):
    """`.str`, `.dt` and `.cat`: whatever they give is computed row by row."""

    def __init__(self, table: Table) -> None:
        self.whole = table.recomputed()
        # The month of a date, or one word of a text, need not give away any other part.
        self.table = self.whole.veiled()

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "categories":
            return distinct(m, self.table, site)
        return category_codes(Call(m, site, []), self.whole) if name == "codes" else self.table

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        # `.str.split("/").str[0]` is one field, and no longer a text's words.
        return self.table.minus(0 if isinstance(key, Slice) else m.ledger.mask_of(MarkKind.WORDS))

    def method(self, call: Call, name: str) -> Value:
        m = call.m
        if name == "get":
            return self.item(m, call.arg(0), call.site)
        if name in ("set_categories", "reorder_categories"):
            lent = steps_in(m, call.arg(0, "new_categories"))
            return as_categorical(call, without_categories(m, self.table), (), lent)
        if name == "remove_unused_categories":
            return with_type(call, without_categories(m, self.whole), "category")
        if name == "get_dummies":
            split = without_categories(m, self.table)
            step = listing(call, Kind.DUMMIES, split, "get_dummies", is_method=True)
            return split.merged(step.bit if step else 0).shaped(Form.FRAME)
        if name in ("split", "findall"):
            return METHODS[name](call, self.table)
        return (self.whole if name in _TIDYING else self.table).copy()


def table_attribute(m: Machine, table: Table, name: str, site: Site) -> Value:
    if name in ("loc", "iloc", "ix", "at", "iat"):
        return Indexer(table)
    if name in ("values", "A") or (name == "data" and table.form is Form.ARRAY):
        return table.converted(Form.ARRAY)
    if name in ("columns", "dtypes", "index") and table.is_summary:
        return table.copy()
    if name in ("columns", "dtypes"):
        return ColumnNames(table.copy())
    if name == "index":
        index = row_numbers(table.rows)
        index.order, index.loop = table.order, table.loop
        for mark in m.ledger.marks_in(table.steps & m.ledger.mask_of(MarkKind.RENUMBERED)):
            m.notes[mark.kind, index] = m.notes.get((mark.kind, mark.bit, table.rows))
        return index
    if name == "shape":
        return Shape(table)
    if name == "T":
        return transposed(Call(m, site, []), table)
    if name in ("str", "dt", "cat") and table.form is not Form.FRAME:
        return Accessor(table)
    if name in NAMESPACES and table.form is Form.SERIES:
        return Accessor(table)
    if name == "ta" and table.form is Form.FRAME:
        return indicators.Accessor(table)
    if name == "codes" and table.form is not Form.FRAME:
        return category_codes(Call(m, site, []), table)
    if name in _FACTS or (name == "name" and table.form is Form.SERIES):
        return m.derived(name, table)
    if name in _PASSED_METHODS:
        return table.copy() if name != "get" else Method(table, name)
    if table.form is Form.FRAME or table.is_row or name in table.columns:
        return select_columns(m, table, name)
    return Method(table, name) if name in STATISTICS else table.recomputed().veiled()


def store_attribute(m: Machine, table: Table, name: str, value: Value, site: Site) -> None:
    if name == "columns":
        table.become(with_names(table, value))
    elif name == "index" and isinstance(value, Table) and value.form is Form.INDEX and value.rest:
        # `means.index += day` moves each value to another row.
        table.become(table.veiled(keeps_leads=False))
    elif name not in ("index", "name"):
        if isinstance(value, Table) and name not in (*table.columns, *value.blended().origins):
            # `df.kind = df.sold` makes no column, unless the table has one of that name.
            value = value.holding(value.blended().made_as(None))
        store_item(m, table, name, value, site)


def table_each(m: Machine, table: Table, loop: Loop) -> Value:
    is_loaded = not all(path.origin.is_vague for path in table.rows)
    if table.form is Form.FRAME and table.holds_rows and is_loaded and not table.is_row:
        return ColumnNames(table).each(m, loop)
    row = table.per_row(loop)
    row.condition = ()
    return row


def is_of_class(table: Table, class_names: set[str]) -> bool | None:
    own = {Form.FRAME: "DataFrame", Form.SERIES: "Series", Form.ARRAY: "ndarray"}.get(table.form)
    is_sure = table.holds_rows and not any(path.origin.is_vague for path in table.rows)
    if own is None or not is_sure or table.is_row or not class_names <= _TABLE_CLASSES:
        return None
    return own in class_names
