"""Hand-written lags and windows: `x[i + 1]` and `x[i : i + width]` in a loop."""

from __future__ import annotations

import ast
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.amounts import Amount, add, amount_of, loop_of, scale
from leaklint.domain.derivation import Bundle, Derivation, Motion, Move, Offset
from leaklint.domain.reach import lead_over, plus
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.data.deriving import moved
from leaklint.flow.guesses.series import seems_a_batch, seems_a_piece_of_signal
from leaklint.flow.values import Slice, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


SEGMENTS = "segments of one recording"
_SHORTEST_SEGMENT = 8
_SHORTEST_PIECE_OF_FILE = 100


class Stride(NamedTuple):
    """The key of the note that a value is a loop's counter times a number: `i * step`."""

    product: Value


class Clamped(NamedTuple):
    """The key of the note that a value is a position, kept within bounds: `max(0, i - 2)`."""

    position: Value
    is_clamped: bool = True


def note_clamped(m: Machine, result: Value, values: list[Value]) -> None:
    moving = [value for value in values if loop_of(value)]
    if len(values) == 2 and len(moving) == 1:
        m.notes[Clamped(result)] = moving[0]


def _unclamped(m: Machine, bound: Value) -> Value:
    return m.notes.get(Clamped(bound), bound)


def note_product(m: Machine, product: Value, left: Value, right: Value) -> None:
    if bool(loop_of(left)) != bool(loop_of(right)):
        m.notes[Stride(product)] = right if loop_of(left) else left


def offset_in(position: Value, loop: Loop) -> Offset | None:
    """The `1` of `i + 1`."""
    if position is loop:
        return 0
    if type(position) is not Amount:
        return None
    offset = plus(position, amount_of(loop), -1)
    return None if _varies(offset) else offset


def _varies(offset: Offset) -> bool:
    """Whether it changes with some loop, as a fixed offset or width does not."""
    terms = offset.terms if isinstance(offset, Amount) else ()
    return any(type(term) is Loop or getattr(term, "loop", None) for term, _ in terms)


def _counts_plainly(loop: Loop) -> bool:
    """A `while` loop's counters may start anywhere, and be stepped at any point."""
    return loop.stop is not None or loop.step is None


def _stops_short(loop: Loop) -> bool:
    """`range(len(x) - width)`."""
    stop = loop.stop
    return isinstance(stop, Amount) and (stop.constant < 0 or any(w < 0 for _, w in stop.terms))


def indexed(
    m: Machine, row: Table, position: Value, loop: Loop, site: Site, *, of_one_row: bool = False
) -> Table:
    """`row` is what `table[position]` gave."""
    offset = offset_in(position, loop)
    if offset is None:
        return row.veiled()
    is_short = _stops_short(loop)
    if offset == 0 and not is_short:
        return row
    span, is_placed = (offset, offset), offset == 0 or _counts_plainly(loop)
    return moved(
        m,
        row,
        site,
        Motion.INDEX,
        span,
        "lag",
        is_placed=is_placed,
        loop=loop if of_one_row else None,
        is_short=is_short,
    )


def stored(m: Machine, value: Table, position: Value, site: Site) -> Table:
    """A value that a loop writes into the row at `position` of a column."""
    loop = loop_of(position)
    offset = offset_in(position, loop) if loop else None
    if isinstance(position, Table) and position.form is Form.INDEX and not position.every_column():
        # `for label, row in df.iterrows(): df.at[label, "band"] = ...`
        offset = 0 if position.rows == value.rows else None
    if offset is None:
        return value.veiled(keeps_leads=False)
    if offset == 0 and not m.ledger.timeline.has_moves:
        return value
    back = plus(0, offset, -1)
    return moved(m, value, site, Motion.STORE, (back, back), "lead")


def _stride(m: Machine, start: Value, loop: Loop) -> Offset | None:
    """How far a window's start moves on each pass."""
    step = amount_of(1 if loop.step is None else loop.step)
    for term, weight in amount_of(start).terms:
        if term is loop:
            return plus(0, scale(step, weight))
        if (factor := m.notes.get(Stride(term))) is not None:  # type: ignore[arg-type]
            return plus(0, scale(factor, weight))
    return None


def is_window(key: Slice) -> bool:
    loop = loop_of(key.start)
    return loop is not None and loop is loop_of(key.stop)


def windowed(m: Machine, rows: Table, key: Slice, site: Site, *, of_one_row: bool) -> Table:
    """`rows` is what `table[key]` gave, where both bounds move with one loop."""
    loop = loop_of(key.start)
    assert loop is not None
    key = Slice(_unclamped(m, key.start), _unclamped(m, key.stop))
    width, stride = plus(0, add(key.stop, key.start, -1)), _stride(m, key.start, loop)
    if _varies(width):
        # `x[max(0, i - 5) : i]` slides; `x[i : min(i + n, end)]` and `x[i * n : (i + 1) * n]` tile.
        overlaps = offset_in(key.stop, loop) is not None and loop.step is None
    else:
        overlaps = stride is not None and lead_over(stride, width) < 0
        overlaps = overlaps or (stride == 1 and isinstance(width, Amount))
    if of_one_row or (not overlaps and _is_one_of_many_recordings(m, rows, width, site)):
        # Words and letters are cut up in the same way, and a piece of one is no recording.
        motion = Motion.SEGMENT if lead_over(_SHORTEST_SEGMENT, width) < 0 else Motion.BATCH
        name = "overlapping windows" if overlaps else SEGMENTS
        return moved(m, rows.veiled(), site, motion, (0, 0), name, is_placed=False, loop=loop)
    first, stop = offset_in(key.start, loop), offset_in(key.stop, loop)
    is_placed = first is not None and stop is not None and _counts_plainly(loop)
    span = (-inf if first is None else first, 0 if stop is None else plus(stop, -1))
    motion = Motion.WINDOW if overlaps and width != 1 else Motion.BATCH
    name, is_short = "overlapping windows", _stops_short(loop)
    return moved(
        m, rows, site, motion, span, name, is_placed=is_placed, loop=loop, is_short=is_short
    )


def _is_one_of_many_recordings(m: Machine, rows: Table, width: Offset, site: Site) -> bool:
    """A loop over files reads one signal from each, and cuts it into long pieces."""
    is_signal = rows.only_column is not None or rows.form is Form.ARRAY
    is_long = isinstance(width, int | float) and width >= _SHORTEST_PIECE_OF_FILE
    is_whole = not any(path.nearest_role for path in rows.rows)
    is_named_so = seems_a_piece_of_signal(m.statement) and not seems_a_batch(site.node)
    return is_signal and is_long and is_whole and m.repeats > 1 and is_named_so


def cropped(m: Machine, rows: Table, key: Slice, site: Site) -> Table:
    """`rows` is what `table[key]` gave. A loop may have drawn `key.start` at random."""
    loop = m.ledger.timeline.innermost
    if loop is None or not isinstance(key.stop, Amount) or not _is_drawn(key.start):
        return rows
    if any(term is key.start for term, _ in add(key.stop, key.start, -1).terms):
        return rows
    if seems_a_batch(site.node) or not _outlives_passes(site.node, loop):
        return rows
    window, name = rows.veiled().per_row(loop), "windows that are drawn at random"
    return moved(m, window, site, Motion.WINDOW, (0, 0), name, is_placed=False, loop=loop)


def _outlives_passes(subscript: ast.AST, loop: Loop) -> bool:
    """Whether each pass crops the same variable. One crop of each recording shares nothing."""
    name = getattr(getattr(subscript, "value", None), "id", None)
    if loop.node is None or name is None:
        return False
    names = (node for node in ast.walk(loop.node) if isinstance(node, ast.Name))
    return not any(node.id == name and isinstance(node.ctx, ast.Store) for node in names)


def segmented(m: Machine, recording: Table, site: Site) -> Table:
    """One of the pieces that a call cuts a recording into."""
    loop = Loop()
    loop.active = False
    whole, span = recording.veiled(), (0, 0)
    return moved(m, whole, site, Motion.SEGMENT, span, SEGMENTS, is_placed=False, loop=loop)


def _is_drawn(value: Value) -> bool:
    return isinstance(value, Unknown) and value.maker.startswith(("numpy.random", "random."))


def thinned(table: Table, step: Value) -> Table:
    """`windows[::step]` overlap no longer, unless the step is shorter than they are."""

    def thin(made: Derivation) -> Derivation:
        if isinstance(made, Move) and made.event.motion is Motion.WINDOW:
            width = plus(plus(made.event.last, made.event.first, -1), 1)
            if lead_over(plus(0, amount_of(step)), width) >= 0:
                return Move(made.part, made.event._replace(motion=Motion.BATCH))
        return made

    return table.derived(thin)


def bundled(m: Machine, table: Table, each: int) -> Table:
    """The table has one row for each pass of the loop born at `each`, whatever inner loops cut."""
    if m.ledger.timeline.last_window <= each:
        return table
    return table.derived(lambda made: Bundle(made, each))
