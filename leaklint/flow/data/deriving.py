"""Recording how columns are made, so that their reach can be worked out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.derivation import Derivation, Event, Mix, Motion, Move, Offset, Scatter, Veil
from leaklint.domain.order import Sorting, sorting_of
from leaklint.domain.reach import FILLS, plus
from leaklint.domain.rows import Cut, CutKind, Rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop
from leaklint.domain.tables import Form, Table

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_ALONG_TIME = frozenset({Motion.SHIFT, Motion.ROLL, Motion.SMOOTH, Motion.WINDOW})
_ANY_ORDER = frozenset({Motion.EXPLODE, Motion.SEGMENT})


def computed(m: Machine, table: Table, site: Site, *others: Derivation) -> Table:
    """Each column is a function of what it held, and of `others`, row by row."""
    return table.derived(lambda made: Mix((made, *others), site, m.calls))


def moved(
    m: Machine,
    table: Table,
    site: Site,
    motion: Motion,
    span: tuple[Offset, Offset],
    name: str,
    *,
    is_placed: bool = True,
    loop: Loop | None = None,
) -> Table:
    """Each row now reads the rows at these positions from its own."""
    sorting = sorting_of(table.order)
    if not table.holds_rows:
        return table.copy()
    if sorting in (Sorting.SHUFFLED, Sorting.UNRELATED) and motion not in _ANY_ORDER:
        return table.copy() if motion in FILLS else table.veiled(keeps_leads=False)
    first, last = span
    if sorting is Sorting.NEWEST_FIRST and motion in FILLS:
        motion = Motion.FORWARD_FILL
    elif sorting is Sorting.NEWEST_FIRST:
        first, last = plus(0, last, -1), plus(0, first, -1)
    # `s[::-1].rolling(5).max()[::-1]` looks ahead, where `df[::-1]` mostly puts a file in order.
    is_turned = sorting is Sorting.REVERSED
    is_placed = is_placed and not (is_turned and table.only_column)
    knows_direction = not is_turned or motion is Motion.SMOOTH
    event = Event(
        motion, first, last, name, site, m.calls, table.rows, is_placed, knows_direction, loop
    )
    timeline = m.ledger.timeline
    timeline.has_moves = True
    if motion in _ALONG_TIME:
        note_time_order(m, table)
    if loop is not None:
        timeline.last_window = max(timeline.last_window, loop.born)
    return table.derived(lambda made: Move(made, event))


def note_time_order(m: Machine, table: Table) -> None:
    m.ledger.timeline.ordered.update(path.origin for path in table.rows)


def _by_position(rows: Rows) -> list[object]:
    return [
        side
        for path in rows
        for cut, side in path.sides
        if cut.kind is CutKind.RANGE and not cut.columns
    ]


def are_aligned(one: Table, other: Table) -> bool:
    """Whether two tables have the same row at each position, as `x[1:]` and `x[:-1]` do not."""
    if one.rows == other.rows:
        return True
    if Form.ARRAY in (one.form, other.form) or Form.LIST in (one.form, other.form):
        return False
    return _by_position(one.rows) == _by_position(other.rows)


def lent_to(table: Table, other: Table) -> Derivation:
    """How `other` was made, as seen from the rows of `table`."""
    made = other.derivation()
    return made if are_aligned(table, other) else Veil((made,), keeps_leads=False)


def looked_up(keys: Table) -> Table:
    """Values that depend on these keys, and on a table that is no part of their rows."""
    return keys.derived(lambda made: Mix((made, None)))


def note_subtraction(difference: Table) -> None:
    for column in difference.every_column():
        if type(column.made) is Mix:
            column.made.subtracts = True


def note_scatter(m: Machine, cut: Cut, how: str = "split at random") -> None:
    m.ledger.timeline.scatters.setdefault(cut, Scatter(how, m.calls))


def is_shuffled(table: Table) -> bool:
    return sorting_of(table.order) is Sorting.SHUFFLED
