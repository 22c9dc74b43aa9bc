"""Recording how columns are made, so that their reach can be worked out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount
from leaklint.domain.derivation import (
    Derivation,
    Event,
    Mix,
    Motion,
    Move,
    Offset,
    Pick,
    Scatter,
    Veil,
    together,
)
from leaklint.domain.order import Sorting, sorting_of
from leaklint.domain.reach import FILLS, events_under, plus
from leaklint.domain.rows import Between, Cut, CutKind, Rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop
from leaklint.domain.tables import Form, Table

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

SLICE = "slice"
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
    is_short: bool = False,
) -> Table:
    """Each row now reads the rows at these positions from its own."""
    sorting = sorting_of(table.order)
    if not table.rows:
        return table.copy()
    if sorting in (Sorting.SHUFFLED, Sorting.UNRELATED) and motion not in _ANY_ORDER:
        return table.copy() if motion in FILLS else table.veiled(keeps_leads=False)
    first, last = span
    if sorting is Sorting.NEWEST_FIRST and motion in FILLS:
        motion = Motion.FORWARD_FILL
    elif sorting is Sorting.NEWEST_FIRST:
        first, last = plus(0, last, -1), plus(0, first, -1)
    is_turned = sorting in (Sorting.REVERSED, Sorting.TURNED)
    is_placed = is_placed and sorting is not Sorting.TURNED
    knows_direction = not is_turned or motion is Motion.SMOOTH
    place = site, m.calls, table.rows
    event = Event(motion, first, last, name, *place, is_placed, knows_direction, loop, is_short)
    timeline = m.ledger.timeline
    timeline.has_moves = True
    if table.order and table.order.may_be_timeless:
        timeline.timeless.add(site)
    timeline.has_short_moves = timeline.has_short_moves or is_short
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
    if (sorting_of(one.order) is Sorting.REVERSED) != (sorting_of(other.order) is Sorting.REVERSED):
        return False
    if is_shuffled(other) and other.order != one.order:
        return False
    if one.rows == other.rows:
        return True
    if Form.ARRAY in (one.form, other.form) or Form.LIST in (one.form, other.form):
        return False
    return _by_position(one.rows) == _by_position(other.rows)


def slice_between(table: Table, other: Table) -> Event | None:
    """How many rows later `other` starts, where slices alone set them apart: 1 for `x[1:]`."""
    if len(table.rows) != 1 or len(other.rows) != 1 or table.order != other.order:
        return None
    (ours,), (theirs,) = table.rows, other.rows
    if ours.origin is not theirs.origin or sorting_of(table.order) is not Sorting.ASCENDING:
        return None
    offset: Offset = 0
    sites: list[Site] = []
    unsliced: tuple[list[object], list[object]] = [], []
    for path, sign, rest in zip((ours, theirs), (-1, 1), unsliced, strict=True):
        for cut, side in path.sides:
            if not isinstance(side, Between) or cut.columns or side not in cut.sites:
                rest.append((cut, side))
            elif isinstance(side.start, int | Amount):
                offset = plus(offset, side.start, sign)
                sites.append(cut.sites[side])
            elif side.start is not None:
                return None
    if unsliced[0] != unsliced[1]:
        return None
    site = sites[-1] if sites else next(cut.site for cut, _ in (*ours.sides, *theirs.sides))
    return Event(Motion.INDEX, offset, offset, SLICE, site, (), other.rows, is_short=True)


def is_only_sliced(made: Derivation) -> bool:
    """A shift or a window leaves gaps at one end, and to drop those moves every position."""
    return all(event.name == SLICE or event.motion in FILLS for event in events_under([made]))


def lent_to(table: Table, other: Table) -> Derivation:
    """How `other` was made, as seen from the rows of `table`."""
    made = other.derivation()
    if are_aligned(table, other):
        return made
    if table.form is other.form is Form.ARRAY and not (table.is_row or other.is_row):
        event = slice_between(table, other)
        if event and is_only_sliced(together([made, table.derivation()])):
            return Move(made, event)
    return Veil((made,), keeps_leads=False)


def looked_up(keys: Table) -> Table:
    """Values that depend on these keys, and on a table that is no part of their rows."""
    return keys.derived(lambda made: Mix((made, None)))


def shared_class(m: Machine, table: Table, fill: Table) -> list[Derivation]:
    """`ill.fillna(ill.median())`: the columns by whose values both were picked."""
    learned = (path for step in m.ledger.steps_in(fill.steps & ~table.steps) for path in step.rows)
    theirs = {pair for path in learned for pair in path.sides}
    return [
        Pick(path.origin, key)
        for path in table.rows
        for cut, side in path.sides
        if cut.kind is CutKind.VALUE and (cut, side) in theirs
        for key in cut.columns
    ]


def note_subtraction(difference: Table) -> None:
    for column in difference.every_column():
        if type(column.made) is Mix:
            column.made.subtracts = True


def note_scatter(m: Machine, cut: Cut, how: str = "split at random") -> None:
    m.ledger.timeline.scatters.setdefault(cut, Scatter(how, m.calls))


def is_shuffled(table: Table) -> bool:
    return sorting_of(table.order) is Sorting.SHUFFLED
