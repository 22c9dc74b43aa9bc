"""Categorical columns. Their categories are settled when they get the type, and survive a split."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import contains
from leaklint.domain.rows import Rows
from leaklint.domain.steps import Kind, Step
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table, row_numbers
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.data.combining import note_numbered
from leaklint.flow.values import LibraryObject, Mapping, Unknown
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.step_making import learn, spelled
from leaklint.libraries.tables.column_names import ColumnNames

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class ListedType(LibraryObject):
    """`CategoricalDtype([...])` or `Enum([...])`."""

    def __init__(self, steps: int) -> None:
        self.steps = steps
        """Those that drew up the list."""


def _listed_type(call: Call) -> Value:
    categories = call.arg(0, "categories")
    if categories is None:
        return "category"
    if (listed := peek(call.m, categories)) and listed.is_summary:
        note_numbered(call.m, listed)
    return ListedType(steps_in(call.m, categories))


def as_categorical(call: Call, table: Table, rows: Rows, steps: int = 0) -> Table:
    """Its categories are those that `rows` hold. With no rows, the code lists them."""
    m = call.m
    bit = m.new_mark(MarkKind.CATEGORICAL, call.site)
    m.notes[MarkKind.CATEGORICAL, bit] = row_numbers(rows)
    return table.plus(bit | steps | (0 if rows else m.mark(MarkKind.LISTED, call.site)))


def is_categorical(m: Machine, table: Table) -> bool:
    return bool(table.steps & m.ledger.mask_of(MarkKind.CATEGORICAL, MarkKind.LISTED, Kind.BINS))


def without_categories(m: Machine, table: Table) -> Table:
    if not table.steps & m.ledger.mask_of(MarkKind.CATEGORICAL):
        return table.copy()
    return table.minus(m.ledger.mask_of(MarkKind.CATEGORICAL, MarkKind.LISTED))


def with_type(call: Call, table: Table, dtype: Value) -> Table:
    """`astype(dtype)`, which may give a type for each column."""
    if isinstance(dtype, Mapping):
        for key, each in dtype.entries.values():
            if each == "category" or isinstance(each, ListedType | Unknown):
                if isinstance(key, str):
                    table = table.with_columns(with_type(call, table.select([key]), each).columns)
                else:
                    table = with_type(call, table, each)
        return table.copy()
    if isinstance(dtype, ListedType):
        return as_categorical(call, table, (), dtype.steps)
    if isinstance(dtype, Unknown | ColumnNames):
        return table.plus(call.m.mark(MarkKind.LISTED, call.site) | steps_in(call.m, dtype))
    if dtype == "category":
        has_type = table.steps & call.m.ledger.mask_of(MarkKind.CATEGORICAL)
        keeps = (has_type and table.only_column) or not table.holds_rows
        return table.copy() if keeps else as_categorical(call, table, table.rows)
    return without_categories(call.m, table)


def _rows_that_list(m: Machine, table: Table) -> Rows:
    """The rows whose values are the categories. There are none where the code lists them."""
    listed = m.ledger.mask_of(MarkKind.LISTED, Kind.BINS)
    if all(column.steps & listed for column in table.every_column()):
        return ()
    # One column of that type shows that the types were seen to. The others are taken for numbers.
    for mark in m.ledger.marks_in(table.steps & m.ledger.mask_of(MarkKind.CATEGORICAL)):
        source = m.notes[MarkKind.CATEGORICAL, mark.bit]
        assert isinstance(source, Table)
        if not source.rows or all(any(contains(s, p) for s in source.rows) for p in table.rows):
            return source.rows
    return table.rows


def listing(
    call: Call, kind: Kind, table: Table, name: str, *, is_method: bool = False
) -> Step | None:
    """The step that lists the categories of `table`; None if nothing is left to list."""
    rows = _rows_that_list(call.m, table) if table.holds_rows and not table.is_row else ()
    learner = spelled(call, name, is_method=is_method)
    return learn(call, kind, table.on_rows(rows), learner) if rows else None


def category_codes(call: Call, table: Table) -> Table:
    has_type = table.steps & call.m.ledger.mask_of(MarkKind.CATEGORICAL)
    if not has_type and table.rows and all(path.origin.is_given for path in table.rows):
        # The column came with its categories, and who listed them is out of sight.
        return table.plus(call.m.mark(MarkKind.LISTED, call.site))
    step = listing(call, Kind.CODES, table, "cat.codes")
    codes = table.minus(call.m.ledger.mask_of(MarkKind.CATEGORICAL))
    return codes.plus(step.bit if step else 0)


def _categorical(call: Call) -> Value:
    table, categories = call.table(0, "values"), call.arg(1, "categories")
    if table is None:
        return Unknown()
    dtype = _listed_type(call.passing(categories))
    return with_type(call, table, call.arg(3, "dtype") or dtype).shaped(Form.SERIES)


FUNCTIONS: dict[str, FunctionHandler] = {
    "pandas.Categorical": _categorical,
    "pandas.CategoricalIndex": _categorical,
    "pandas.CategoricalDtype": _listed_type,
    "pandas.from_codes": lambda call: _categorical(call.passing(*call.values()[:2])),
    "polars.Enum": _listed_type,
}
