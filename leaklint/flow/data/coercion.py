"""Reading any value as a table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from leaklint.domain.basis import Ground
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import Path, Rows
from leaklint.domain.symbols import CONSTANT_TYPES, Value
from leaklint.domain.tables import Column, Form, Table, statistic, whole_table
from leaklint.flow.data.combining import side_by_side, stack
from leaklint.flow.data.formulas import as_series, formula_of, with_stored_formulas
from leaklint.flow.data.windows import bundled
from leaklint.flow.guesses.series import seems_a_column_name
from leaklint.flow.guesses.sides import is_side_key, name_side, side_named_by
from leaklint.flow.values import External, Instance, LibraryObject, Mapping, Seq, Slice, Unknown

if TYPE_CHECKING:
    from leaklint.flow.arguments import Call
    from leaklint.flow.machine import Machine

LARGEST_SCALED = 10
DEEPEST_NESTING = 4
WIDEST_NESTING = 6
_NO_TABLES = CONSTANT_TYPES | {Slice, External, Instance}


def as_table(m: Machine, value: Value) -> Table | None:
    """The table that a value is, given that the code uses it as data."""
    if type(value) is Table:
        return value
    if type(value) is Unknown:
        if value.table is None:
            value.table = with_stored_formulas(m, value, _promote(m, value))
        return value.table
    if type(value) is Seq:
        return peek(m, value) or _table_of_unknowns(m, value)
    return peek(m, value)


def peek(m: Machine, value: Value, depth: int = 0) -> Table | None:
    """The table that a value is already known to be."""
    if type(value) is Table:
        return value
    if type(value) is Unknown:
        if value.table is None and value.parent and _descends_from_table(value):
            return as_table(m, value)
        return value.table
    if type(value) is Seq or type(value) is Mapping:
        return _gather(m, value, depth) if depth < DEEPEST_NESTING else None
    if type(value) in _NO_TABLES:
        return None
    return value.as_table(m) if isinstance(value, LibraryObject) else None


def tables_in(call: Call) -> list[Table]:
    """The arguments that are already known to be tables."""
    return [table for value in call.values() if (table := peek(call.m, value))]


def steps_in(m: Machine, value: Value) -> int:
    table = peek(m, value)
    return table.steps if table else 0


def with_rows(m: Machine, table: Table) -> Table:
    """A table of statistics, used as data in its own right: its rows are new ones."""
    if not table.is_summary and table.rows:
        return table
    if not table.rows:
        is_typed = not table.is_summary and table.steps & m.ledger.mask_of(MarkKind.TYPED)
        table.rows = (Path() if is_typed else vague_origin(m),)
    data = table.copy()
    data.is_summary = False
    return data


def vague_origin(m: Machine, name: str = "") -> Path:
    origin = Path(guess=m.guess(Ground.UNSEEN, name))
    origin.name = name
    name_side(m, origin, name)
    return origin


def _descends_from_table(value: Unknown) -> bool:
    parent = value.parent
    while parent is not None and parent.table is None:
        parent = parent.parent
    return parent is not None


def _promote(m: Machine, value: Unknown) -> Table:
    parent, key = value.parent, value.key
    if (formula := formula_of(m, value)) and (whole := as_table(m, formula.holder)):
        table = as_series(m, formula, whole)
    elif parent is None or (is_side_key(key) and parent.table is None):
        table = whole_table(vague_origin(m, key if isinstance(key, str) else value.name))
        table.rows[0].is_given = not value.is_made
        table.rows[0].provenance = value.provenance
        if value.maker.startswith("numpy.random"):
            m.ledger.timeline.made_up.add(table.rows[0])
    else:
        whole = as_table(m, parent)
        assert whole is not None
        if isinstance(key, str):
            table = whole.select([key]).shaped(Form.SERIES)
        elif type(key) is Unknown and not key.loop and seems_a_column_name(key):
            table = whole.holding(None, {key: whole.column(key).plus(whole.steps)})
            table.form = Form.SERIES
        elif key is None:
            table = whole.copy()
        else:
            table = whole.uncertain()
    return table.per_row(value.loop) if value.loop and value.loop.active else table


def _table_of_unknowns(m: Machine, items: Seq) -> Table | None:
    unknowns = [item for item in items.items if type(item) is Unknown]
    if items.exact and not unknowns:
        return _typed_numbers(m, items)
    for item in unknowns:
        if item.parent is not None or side_named_by(item):
            as_table(m, item)
    if items.table is None:
        items.table = whole_table(vague_origin(m))
    return peek(m, items) or items.table


def _typed_numbers(m: Machine, items: Seq) -> Table | None:
    first = items.items[0] if items.items else None
    values = first.items if isinstance(first, Seq) else items.items
    if items.site and any(isinstance(v, int | float) and abs(v) > LARGEST_SCALED for v in values):
        return Table((), Column(m.mark(MarkKind.TYPED, items.site))).shaped(Form.ARRAY)
    return None


def _gather(m: Machine, holder: Seq | Mapping, depth: int) -> Table | None:
    """Items that share their rows stand side by side, and the others are stacked."""
    by_rows: dict[Rows, list[Table]] = {}
    lent, nested = holder.steps, 0
    pairs: Iterable[tuple[Value, Value]]
    if type(holder) is Mapping:
        pairs = holder.entries.values()
    else:
        pairs = enumerate(dict.fromkeys(holder.items))
    for key, item in pairs:
        if type(item) in _NO_TABLES:
            continue
        if type(item) is Seq or type(item) is Mapping:
            nested += 1
            if nested > WIDEST_NESTING:
                continue
        table = peek(m, item, depth + 1)
        if table is None:
            continue
        if not table.holds_rows:
            lent |= table.steps
            continue
        if isinstance(key, str):
            table = table.holding(None, {key: table.blended()})
        elif isinstance(holder, Mapping) and not holder.exact and table.loop:
            # Some fields of one row: `{k: v for k, v in row.items() if k != "sold"}`.
            table = table.uncertain()
        by_rows.setdefault(table.rows, []).append(table)
    if not by_rows:
        return statistic(lent) if lent else None
    table = stack([side_by_side(parts) for parts in by_rows.values()])
    if isinstance(holder, Seq):
        table.form = Form.INDEX if table.form is Form.INDEX else Form.LIST
        table = table if holder.each is None else bundled(m, table, holder.each)
    if not table.is_row:
        table.loop = None
    if lent:
        table = table.with_columns({holder: Column(lent)})
    return table
