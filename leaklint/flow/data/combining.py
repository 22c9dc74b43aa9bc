"""Tables made from several values: element by element, side by side, or stacked."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from leaklint.domain.derivation import Mix, Pick, one_of
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import MOST_PARTS, CutKind, narrow
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Trait
from leaklint.domain.tables import Column, Form, Table, blend
from leaklint.flow.data.deriving import lent_to

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def carrier_of(tables: Sequence[Table]) -> Table:
    """The table whose rows an element-wise result has."""
    fallback = tables[0]
    for table in tables:
        if table.rows:
            if not table.is_summary:
                return table
            if not fallback.rows:
                fallback = table
    return fallback


def combine(
    m: Machine, tables: Sequence[Table], use: Kind | None = None, site: Site | None = None
) -> Table:
    """An element-wise result. `use` says what the statistics among the operands are for."""
    carrier = carrier_of(tables)
    if len(tables) == 1:
        return carrier.plus(0)
    others = [table for table in tables if table is not carrier]
    added = blend(column for table in others for column in table.every_column())
    # A statistic of a whole table carries every column's past: do not spread that about.
    # In `df - df.mean()`, an earlier fill of `area` stays in `area`.
    steps = added.steps & ~carrier.steps
    if carrier.holds_rows:
        apply_statistics(m, steps, use)
    mixes = carrier.is_summary or any(table.holds_rows for table in others)
    if mixes:
        # Statistics by group are the rows of a table of their own: `totals.spent / totals.visits`.
        beside = [t for t in others if t.holds_rows or (t.rows and t.rows == carrier.rows)]
        lent = [lent_to(carrier, table) for table in beside]
        at = site or m.site(m.statement)

        def mixed(column: Column) -> Column:
            made = Mix((column.made, *lent), at, m.calls) if lent else column.made
            return Column(column.steps | steps, object(), column.origins | added.origins, (), made)

        result = carrier.mapped(mixed)
        if not result.columns and result.rest is None:
            result.rest = added
    else:
        result = carrier.plus(steps)
        result.condition = ()
    for table in others:
        if table.is_row and table.holds_rows and not result.is_row and result.holds_rows:
            result.loop = table.loop
        elif table.loop and not table.is_row and table.form is not Form.LIST and not result.loop:
            # What a loop over the rows left behind, such as `total += price`.
            result = result.plus(m.mark(MarkKind.UNSEEN, site or m.site(m.statement)))
    return result


def apply_statistics(m: Machine, steps: int, use: Kind | None) -> None:
    """Note that these statistics are being written into rows, and what for."""
    fresh = steps & m.unapplied
    if not fresh:
        return
    m.unapplied &= ~fresh
    for step in m.ledger.steps_in(fresh):
        step.applied = m.statement
        if (use is Kind.IMPUTE and step.kind in (Kind.FREQUENCY, Kind.CODES)) or (
            use is not None and step.kind is Kind.STATISTIC
        ):
            m.ledger.reclassify(step, use)


def note_trait(m: Machine, statistics: Table, trait: Trait) -> None:
    """Something is done with these statistics before they meet any rows."""
    for step in m.ledger.steps_in(statistics.steps & m.unapplied if statistics.is_summary else 0):
        step.traits.add(trait)


def note_numbered(m: Machine, values: Table) -> None:
    """The positions in a list of distinct values are being used as codes for them."""
    for step in m.ledger.steps_in(values.steps & m.ledger.mask_of(Kind.CODES)):
        step.traits.discard(Trait.ALIGNED)


def side_by_side(tables: Sequence[Table], *, keeps_namesakes: bool = False) -> Table:
    """With `keeps_namesakes`, `[load.shift(1), load]` are two columns, though they share a name."""
    carrier = carrier_of(tables)
    if len(tables) == 1:
        return carrier.copy()
    columns: dict[Hashable, Column] = {}
    for table in tables:
        for key, column in table.columns.items():
            if table.rows != carrier.rows and table.holds_rows:
                column = column.made_as(lent_to(carrier, table.holding(column)))
            if key in columns and keeps_namesakes and all(t.only_column for t in tables):
                key = object()
            elif (same_name := columns.get(key)) is not None:
                column = blend((same_name, column)).made_as(one_of([same_name.made, column.made]))
            columns[key] = column
    open_ended = [table for table in tables if table.rest]
    result = carrier.holding(None).with_columns(columns)
    result.exact = all(table.exact for table in tables) and result.exact
    result.retains = min(table.retained for table in tables)
    result.form = Form.FRAME if carrier.form is Form.SERIES else carrier.form
    if len(open_ended) == 1:
        result.rest = open_ended[0].rest
    elif open_ended:
        # A name could now come from either table, so it no longer tells which column it is.
        # `pd.concat([homes, extra], axis=1)["sold"]`
        rest = blend(table.rest for table in open_ended if table.rest)
        frames = [table for table in open_ended if table.form is not Form.SERIES] or open_ended
        made = one_of([table.rest.made for table in frames if table.rest])
        result.rest = rest._replace(identity=object(), made=made)
        result.columns = _told_apart(result, open_ended, frames) | result.columns
    for table in open_ended:
        result.dropped |= table.dropped.difference(columns)
    return result


def _told_apart(joined: Table, parts: list[Table], frames: list[Table]) -> dict[Hashable, Column]:
    """A series beside frames is one more column. A name that was read from a part is its own."""
    columns: dict[Hashable, Column] = {}
    for part in parts:
        assert part.rest is not None
        if not any(part is frame for frame in frames):
            columns[object()] = Column(0, object(), made=lent_to(joined, part))
        elif part is parts[0] and len(frames) > 1:
            read = {name for column in part.columns.values() for name in column.origins}
            for name in sorted(name for name in read - part.dropped if isinstance(name, str)):
                columns[name] = joined.column(name).made_as(Pick(part.rest.made, name))
    return columns


def stack(tables: Sequence[Table]) -> Table:
    first = carrier_of(tables)
    if len(tables) == 1:
        return first.copy()
    parts = [table for table in tables if table.rows] or [first]
    rows = tuple(dict.fromkeys(path for table in parts for path in table.rows))
    result = first.on_rows(rows[:MOST_PARTS])
    keys = dict.fromkeys(key for table in tables for key in table.columns)
    result.columns = {key: _stacked_column(tables, key) for key in keys}
    rests = [table.rest for table in tables if table.rest]
    if rests:
        result.rest = blend(rests)._replace(identity=rests[0].identity)
    result.dropped = frozenset().union(*(table.dropped for table in tables)).difference(keys)
    result.exact = all(table.exact for table in tables)
    result.retains = min(table.retained for table in tables)
    result.order, result.condition = None, ()
    return result


def _stacked_column(tables: Sequence[Table], key: Hashable) -> Column:
    present = [
        table.columns.get(key) or table.column(key)
        for table in tables
        if key in table.columns or (table.rest and key not in table.dropped)
    ]
    flags = tuple(flag for column in present for flag in column.flags)
    return blend(present)._replace(identity=present[0].identity, flags=flags)


def either(one: Table, other: Table) -> Table:
    """A value that is one of two tables, as rows or columns take different arms."""
    if one.holds_rows and other.holds_rows and one.rows != other.rows:
        return one
    result = stack([one, other]) if one.rows == other.rows else carrier_of([one, other]).copy()
    result.order = carrier_of([one, other]).order
    return result.plus((one.steps | other.steps) & ~result.steps)


def out_of_sight(m: Machine, table: Table, site: Site) -> Table:
    """What unseen code gives back for a table: its steps, on some of its rows."""
    result = table.through_unseen_code(m.mark(MarkKind.UNSEEN, site))
    if examples := table.steps & m.ledger.mask_of(MarkKind.EXAMPLES):
        result = result.minus(examples)
    if table.holds_rows and not table.is_row:
        result.rows = narrow(table.rows, m.cut(CutKind.OPAQUE, None, site), 0)
    return result
