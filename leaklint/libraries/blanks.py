"""Rows in which a column holds no value. A statistic of that column learns nothing from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import contains
from leaklint.domain.rows import role_of_rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.data import cutting
from leaklint.flow.values import External

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def is_blank(value: Value) -> bool:
    is_named = isinstance(value, External) and value.name.lower().endswith((".nan", ".na"))
    return value is None or is_named


def blank_mark(m: Machine, table: Table, picker: Table, site: Site, *, keeps: bool) -> int:
    """For a column that `keeps` its values in the picked rows alone, or loses them there."""
    condition = picker.condition
    if not condition and picker.form is Form.INDEX:
        condition = cutting.membership(m, table.rows, picker.rows, site)
    if not condition or not table.holds_rows or table.is_row or picker.is_row:
        return 0
    filled = Table(())
    filled.condition = condition if keeps else cutting.negate(m, condition, site)
    bit = m.new_mark(MarkKind.BLANKED, site)
    m.notes[MarkKind.BLANKED, bit] = filled
    return bit


def hidden_mark(m: Machine, table: Table, picker: Table, source: Table | None, site: Site) -> int:
    """For `y[test] = -1`, and for `known[train] = y[train]` in an array that was empty."""
    picked = cutting.masked(table, picker.condition) if picker.condition else picker
    is_filled = source is not None and source.holds_rows
    if picker.is_row or (is_filled and role_of_rows(picked.rows) != "train"):
        return 0
    is_of_a_split = picker.form is Form.INDEX or any(cut.by_chance for cut, _ in picker.condition)
    return m.mark(MarkKind.HIDDEN, site) if is_of_a_split else 0


def note_parts(m: Machine, parts: list[Table]) -> None:
    """A stack has gaps where one of its parts had lost a column."""
    for part in parts:
        for path in part.rows:
            m.notes[MarkKind.BLANKED, path] = part.copy()


def unblanked(m: Machine, steps: int) -> int:
    return steps & ~m.ledger.mask_of(MarkKind.BLANKED)


def with_values(m: Machine, table: Table) -> Table:
    """A column, less the rows in which it is blank or holds a constant that the code wrote."""
    column = table.only_column
    if column is None or not table.holds_rows:
        return table
    (name,) = table.columns
    if len(table.rows) > 1:
        empty = [path for path, _ in column.flags]
        for path in table.rows:
            parts = [m.notes.get((MarkKind.BLANKED, above)) for above in path.lineage()]
            part = next(filter(None, parts), None)
            if isinstance(part, Table) and name in part.dropped and name in column.origins:
                empty.append(path)
        rows = tuple(path for path in table.rows if not any(contains(e, path) for e in empty))
        table = table.on_rows(rows or table.rows)
    for mark in m.ledger.marks_in(column.steps & m.ledger.mask_of(MarkKind.BLANKED)):
        filled = m.notes[MarkKind.BLANKED, mark.bit]
        assert isinstance(filled, Table)
        table = cutting.masked(table, filled.condition)
    return table
