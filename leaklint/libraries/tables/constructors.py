"""Building frames and series from other values."""

from __future__ import annotations

from leaklint.domain.basis import Provenance
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, vague_origin
from leaklint.flow.values import Mapping, constants_in
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.categories import with_type
from leaklint.libraries.tables.column_methods import renamed, with_names
from leaklint.libraries.tables.column_names import ColumnNames, mark_aligned, select_columns
from leaklint.libraries.tables.indexing import with_assigned


def _frame(call: Call) -> Value:
    m, data = call.m, call.arg(0, "data")
    if isinstance(data, Mapping):
        return _frame_of_columns(call, data)
    table = m.as_table(data)
    if table is None:
        index = peek(m, call.arg(1, "index"))
        return Table(index.rows if index and index.holds_rows else ())
    if table.is_summary and not table.rows:
        # `DataFrame(df.customer.unique())` starts a table with a row for each customer.
        table = table.on_rows((vague_origin(m),))
    names = call.arg(2, "columns")
    if names is not None and table.form is Form.FRAME:
        mark_aligned(m, table, names)
    if table.form is Form.FRAME and isinstance(data, Table) and constants_in(names) and table.exact:
        has_all = all(name in table.columns for name in constants_in(names) or ())
        # A frame that was read keeps its names, where a step's output is given new ones.
        is_read = (
            table.rest
            and table.rest.made is table.rest.identity
            and not m.learned(table.rest.steps)
        )
        if (has_all and not table.rest) or (
            is_read and not any(p.origin.is_vague for p in table.rows)
        ):
            return select_columns(m, table, names)
    if names is not None and not table.is_summary:
        table = table.copy() if _keeps_names(table, names) else with_names(table, names)
    return table.shaped(Form.FRAME)


def _keeps_names(table: Table, names: Value) -> bool:
    return isinstance(names, ColumnNames) and table.only_column is None


def _frame_of_columns(call: Call, data: Mapping) -> Value:
    if source := _made_up(data.values()):
        origin = vague_origin(call.m)
        origin.provenance = source
        call.m.ledger.timeline.made_up.add(origin)
        return whole_table(origin).select(data.entries)
    gathered = peek(call.m, data)
    if gathered and gathered.steps and not gathered.steps & ~call.m.ledger.mask_of(Kind.CODES):
        if len(data.entries) == 1 and gathered.is_summary:
            # `DataFrame({"customer": df.customer.unique()})` starts a table of customers.
            return whole_table(vague_origin(call.m)).select(data.entries)
    if gathered is None or not gathered.holds_rows:
        return gathered or Table(())
    frame = gathered.holding(None).shaped(Form.FRAME)
    for name, value in data.entries.values():
        frame = with_assigned(call.m, frame, name, value, call.site)
    return frame


def _made_up(columns: list[Value]) -> Provenance | None:
    """`{"age": rng.integers(18, 80, 500), ...}`: new rows, all of them drawn at random."""
    source = None
    for column in columns:
        is_plain = isinstance(column, Table) and len(column.rows) == 1 and not column.steps
        holder = column.rows[0] if isinstance(column, Table) and is_plain else column
        source = getattr(holder, "provenance", None)
        if source is None or not source.maker.startswith("numpy.random"):
            return None
    return source


def _series(call: Call) -> Value:
    name = call.arg(None, "name")
    # In polars the name comes first, if there is one.
    table = call.table(1, "values") if name is call.arg(0) and isinstance(name, str) else None
    table = table or call.table(0, "data", "values")
    if table is None:
        return Table(()).shaped(Form.SERIES)
    if (dtype := call.arg(None, "dtype")) is not None:
        table = with_type(call, table, dtype)
    if table.form is Form.INDEX and all(path.cut and path.cut.whole for path in table.rows):
        # A splitter's row numbers still pick rows: `X.take(cudf.Series(train))`.
        return table.copy()
    return renamed(table, name).shaped(Form.SERIES)


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("DataFrame from_dict from_records", _frame, "pandas"),
    "pandas.Series": _series,
}
