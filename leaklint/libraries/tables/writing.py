"""What a write into part of a table does to the reach of its columns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.amounts import loop_of
from leaklint.domain.derivation import Mix, Motion, Veil
from leaklint.domain.reach import events_under
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Column, Form, Table, is_known
from leaklint.flow.data.windows import bundled, stored
from leaklint.flow.text import is_text
from leaklint.flow.values import Slice
from leaklint.libraries.tables.column_names import keys_in

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def _one_row_each(m: Machine, position: Value, source: Table) -> Table:
    loop = loop_of(position) or m.ledger.timeline.innermost
    return bundled(m, source, loop.born) if loop else source


def written_at(m: Machine, table: Table, position: Value, source: Table, site: Site) -> Table:
    """The value of `table[position, column] = source`, in a loop."""
    source = _one_row_each(m, position, source)
    return source.veiled() if table.form is Form.ARRAY else stored(m, source, position, site)


def with_rows_written(m: Machine, table: Table, position: Value, source: Table | None) -> Table:
    """`table[position] = source`, as when a loop fills an empty array with windows."""
    if source is None or not source.holds_rows:
        return table
    written = _one_row_each(m, position, source).derivation()
    is_empty = not table.columns and (table.rest is None or table.rest.made is None)
    if not (is_empty and type(position) is Loop and not position.start and source.is_row):
        written = Veil((written,))
    if is_empty:
        table = table.copy()
        table.rest = (table.rest or Column()).made_as(written)
        return table
    table = table.veiled() if may_cover_the_rows(position) else table
    return table.derived(lambda made: Mix((made, written)))


def may_cover_the_rows(position: Value) -> bool:
    """After `lag = sold.copy(); lag[1:] = sold[:-1]`, hardly a row has its first value."""
    return (isinstance(position, Slice) and not position.is_everything) or type(position) is Loop


def as_column(m: Machine, source: Table) -> Table:
    """`df["mean"] = [nan] * width + means` is padded, at an end that is out of sight."""
    if source.is_row or not m.ledger.timeline.has_short_moves:
        return source
    is_short = any(event.is_short for event in events_under([source.derivation()]))
    return source.veiled(keeps_leads=False) if is_short else source


def overwritten(m: Machine, table: Table, key: Value, source: Table | None) -> Table:
    """After `df[name] = df[name].shift()` under a name out of sight, any column may be shifted."""
    if not m.ledger.timeline.has_moves or source is None or is_text(key):
        return table
    is_named = source.only_column and all(map(is_known, source.columns))
    if is_named or all(map(is_known, keys_in(key))):
        return table
    before = {id(event) for event in events_under(c.made for c in table.every_column())}
    events = events_under(column.made for column in source.every_column())
    is_shifted = any(e.motion is Motion.SHIFT and id(e) not in before for e in events)
    return table.veiled(keeps_leads=False) if is_shifted else table
