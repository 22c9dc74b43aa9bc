"""Picking rows: by slice, by mask, by row numbers, and by a splitter."""

from __future__ import annotations

import ast
import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount, add, amount_of, loop_of
from leaklint.domain.basis import Ground, Guess
from leaklint.domain.derivation import NOISE, Pick
from leaklint.domain.marks import MarkKind
from leaklint.domain.order import Sorting, reversed_sorting, sorting_of
from leaklint.domain.overlap import contains, narrowings
from leaklint.domain.rows import (
    MOST_PARTS,
    Between,
    Cut,
    CutKind,
    Equal,
    Path,
    Rows,
    Side,
    narrow,
    role_of_rows,
)
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table, row_numbers
from leaklint.flow.data.deriving import is_shuffled, note_scatter
from leaklint.flow.data.windows import cropped, indexed, is_window, thinned, windowed
from leaklint.flow.guesses.keys import numbers_folds
from leaklint.flow.guesses.sides import seam_between_sides, side_named_by
from leaklint.flow.values import Slice, Unknown, symbol_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Condition = tuple[tuple[Cut, Side], ...]
PART_KEYS = object()
"""The key of the column that stands for the labels of a stack's parts."""


def length_of(rows: Rows) -> Amount:
    return Amount(frozenset((path.visible, 1) for path in rows))


def rows_counted_by(value: Value) -> Rows:
    """The rows that a number is the length of."""
    if type(value) is not Amount or any(weight != 1 for _, weight in value.terms):
        return ()
    paths = [term for term, _ in value.terms if isinstance(term, Path)]
    return (
        tuple(sorted(paths, key=lambda path: path.serial)) if len(paths) == len(value.terms) else ()
    )


def numbers_up_to(m: Machine, start: Value, stop: Value, step: Value = None) -> Table | None:
    """`range(start, stop)` as row numbers, where `stop` is a table's length or a bit less."""
    rows = rows_counted_by(stop)
    if start or not rows:
        return None
    if step not in (None, 1):
        return _slice(m, row_numbers(rows), Slice(None, None, step), m.site(m.statement))
    if amount_of(stop).constant < -1:
        return _between(m, row_numbers(rows), None, stop, m.site(m.statement))
    return row_numbers(rows)


def pick_rows(m: Machine, table: Table, key: Value, site: Site) -> Table:
    """`table[key]`, where `key` is known to pick rows."""
    if not table.rows:
        return table.copy()
    if table.is_row:
        if isinstance(key, Slice) and is_window(key) and loop_of(key.start) is not table.loop:
            return windowed(m, table, key, site, of_one_row=True)
        return cropped(m, table.veiled(), key, site) if isinstance(key, Slice) else table.veiled()
    if isinstance(key, Slice):
        return _slice(m, table, key, site)
    if isinstance(key, Table):
        return _by_table(m, table, key, site)
    loop = loop_of(key)
    if loop and not side_named_by(key):
        counts = loop in dict(amount_of(key).terms)
        row = _one_at_a_time(m, table, loop if counts else None, site).per_row(loop)
        return indexed(m, row, key, loop, site)
    if isinstance(key, str):
        labelled = m.cut(CutKind.VALUE, PART_KEYS, site)
        labelled.columns = frozenset({PART_KEYS})
        return masked(table, ((labelled, Equal(key, True)),))
    if isinstance(key, int | Amount):
        return _one_row(m, table, key, site)
    subject, _, holds = key.fact if isinstance(key, Unknown) and key.fact else (key, True, True)
    cut = m.cut(CutKind.FLAG, ("picked by", symbol_of(subject)), site)  # type: ignore[arg-type]
    cut.is_folds, cut.guess = loop is not None, Guess(Ground.UNSEEN, site)
    picked = table.on_rows(narrow(table.rows, cut, int(not holds)))
    for path in picked.rows if isinstance(key, Unknown) and holds else ():
        path.guess_role(side_named_by(key), cut.guess)
    return picked


def _one_row(m: Machine, table: Table, position: Value, site: Site) -> Table:
    row = _slice(m, table, Slice(position, add(position, 1)), site)
    row.loop = Loop()
    # Wherever `sold.iloc[0]` is written, it is not that row's own value.
    return row.veiled() if type(position) is int and not m.loops else row


def _one_at_a_time(m: Machine, table: Table, loop: Loop | None, site: Site) -> Table:
    if loop is None or loop.stop is None or table.is_summary:
        return table
    short_by = add(length_of(table.rows), loop.stop, -1).terms
    # Stopping a window's width before the end still covers every row.
    # `for i in range(len(X) - width): X[i : i + width]`
    ends_at_end = not any(isinstance(term, Path) for term, _ in short_by)
    if ends_at_end and not loop.start:
        return table
    return _between(m, table, loop.start, None if ends_at_end else loop.stop, site)


def _slice(m: Machine, table: Table, key: Slice, site: Site) -> Table:
    if key.start is None and key.stop is None and key.step in (None, 1, -1):
        if key.step == -1:
            return _reversed(table)
        return table.copy()
    if key.step is not None and key.step != 1:
        cut = m.cut(CutKind.FLAG, (table.rows, table.order, "every", key.step), site)
        note_scatter(m, cut, "dealt out in turn")
        side = key.start if type(key.start) is int else 0
        return thinned(table.on_rows(narrow(table.rows, cut, side)), key.step)
    loop = loop_of(key.start)
    if loop and loop is loop_of(key.stop):
        # A window or a batch. Its rows are those of the whole loop, a few at a time.
        # `X[i : i + 32]`
        if dict(amount_of(key.start).terms).get(loop) == 1:
            rows = _one_at_a_time(m, table, loop, site)
        else:
            rows = _between(m, table, key.start, key.stop, site)
        return windowed(m, rows.per_row(loop).recomputed(), key, site, of_one_row=False)
    return cropped(m, _between(m, table, key.start, key.stop, site), key, site)


def _reversed(table: Table) -> Table:
    sorting = reversed_sorting(table.order, is_series=table.form is not Form.FRAME)
    # What looked back while the frame was upside down now looks ahead.
    was_turned = sorting_of(table.order) is Sorting.REVERSED
    return (table.veiled(keeps_leads=False) if was_turned else table).reordered("reversed", sorting)


def _between(m: Machine, table: Table, start: Value, stop: Value, site: Site) -> Table:
    rows = table.rows
    start, stop = _from_the_front(start, rows), _from_the_front(stop, rows)
    if start == 0:
        start = None
    if stop == length_of(rows):
        stop = None
    if start is None and stop is None:
        return table.copy()
    kept = rows
    if len(rows) > 1 and table.order is None:
        first = 0 if start is None else _seam(start, rows)
        last = len(rows) if stop is None else _seam(stop, rows)
        if first is not None and last is not None and first < last:
            kept = rows[first:last]
            if (start is None or start == length_of(rows[:first])) and (
                stop is None or stop == length_of(rows[:last])
            ):
                return table.on_rows(kept)
    cut = m.cut(CutKind.RANGE, (frozenset(rows), table.order), site)
    cut.is_folds = cut.is_folds or bool(loop_of(start) or loop_of(stop))
    cut.sites[Between(start, stop)] = site
    if table.order and is_shuffled(table):
        note_scatter(m, cut)
        cut.stream = cut if table.order.stream is None else table.order.stream
    return table.on_rows(narrow(kept, cut, Between(start, stop)))


def _from_the_front(bound: Value, rows: Rows) -> Value:
    if bound is None or isinstance(bound, str):
        return bound
    if isinstance(bound, Table):
        return amount_of(bound)
    amount = amount_of(bound)
    if (amount.terms or amount.constant) and amount.constant <= 0:
        if all(weight < 0 for _, weight in amount.terms):
            return add(length_of(rows), amount)
    return amount if amount.terms or not math.isfinite(amount.constant) else int(amount.constant)


def _seam(bound: Value, rows: Rows) -> int | None:
    """How many parts of a stack lie before a bound, give or take a fixed offset."""
    if isinstance(bound, str):
        return None
    weights = {term: w for term, w in amount_of(bound).terms if isinstance(term, Path)}
    for count in range(1, len(rows)):
        if weights == {path.visible: 1 for path in rows[:count]}:
            return count
    is_share = any(weight not in (1, -1) for weight in weights.values())
    return None if is_share else seam_between_sides(rows)


def _by_table(m: Machine, table: Table, key: Table, site: Site) -> Table:
    if key.condition:
        for cut, side in key.condition:
            cut.sites[side] = site
        return masked(table, key.condition)
    if key.is_summary or not key.rows:
        return table.on_rows(narrow(table.rows, m.cut(CutKind.OPAQUE, None, site), 0))
    # A mask has the table's own rows. What lies on one side of a split lists rows instead.
    # `df[df["held"]]`, as against `df.loc[test_ids]`
    lists_rows = key.form is Form.INDEX or role_of_rows(key.rows) not in (
        None,
        role_of_rows(table.rows),
    )
    if not lists_rows and not key.is_row:
        return masked(table, flag_of(m, key, site))
    picked = table.on_rows(follow(table.rows, key.rows))
    picked.order = key.order
    if key.is_row or key.rest or key.columns:
        # As in `close[rows + 1]`.
        picked = picked.veiled()
    if key.form is Form.INDEX:
        # Row numbers that were drawn with replacement repeat the rows that they pick.
        # `X[np.random.choice(len(X), n, replace=True)]`
        picked = picked.plus(key.steps & ~picked.steps)
        if key.rest and not key.is_row:
            # `X[numbers % 800]`: numbers that were worked on need not be all that they were.
            picked = less_a_few(m, picked, site)
    return picked.per_row(key.loop) if key.is_row and key.loop else picked


def follow(rows: Rows, guide: Rows) -> Rows:
    """Cut `rows` as `guide` was cut."""
    if rows == guide:
        return rows
    origins = {path.origin for path in guide}
    shared = [path for path in rows if path.origin in origins]
    result: dict[Path, None] = {}
    inside = {other for other in guide if any(contains(path, other) for path in shared)}
    for path in shared or rows:
        for other in guide:
            if shared and other.origin is not path.origin:
                continue
            if other in inside:
                result[other] = None
                continue
            if len(result) >= MOST_PARTS:
                break
            cut_path = path
            for step in reversed(narrowings(other, path)):
                assert step.cut is not None
                cut_path = cut_path.child(step.cut, step.side)
                cut_path.guess_role(step.role, step.role_guess)
            result[cut_path] = None
    return tuple(result)[:MOST_PARTS] or rows


def some_of(m: Machine, table: Table, site: Site) -> Table:
    """After a known call that may drop rows, such as an inner join. Nothing tells which."""
    if not table.holds_rows or table.is_row:
        return table.copy()
    cut = m.cut(CutKind.OPAQUE, None, site)
    cut.guess = None
    return table.on_rows(narrow(table.rows, cut, 0))


def less_a_few(m: Machine, table: Table, site: Site) -> Table:
    """After a call that mostly drops a few rows. They still count as the rows that they were."""
    has_values = table.holds_rows and table.form is not Form.INDEX and not table.is_row
    return table.plus(m.mark(MarkKind.THINNED, site) if has_values else 0)


def without(m: Machine, table: Table, gone: Rows, site: Site) -> Table:
    """The rows of `table` that are not in `gone`."""
    rest = tuple(path for path in table.rows if path not in gone)
    if rest and len(rest) < len(table.rows):
        return table.on_rows(rest)
    return masked(table, negate(m, membership(m, table.rows, gone, site), site))


def membership(m: Machine, rows: Rows, members: Rows, site: Site) -> Condition:
    """The mask that picks `members` out of `rows`."""
    for path in rows:
        for member in members:
            if member is not path and contains(path, member):
                cuts = reversed(narrowings(member, path))
                return tuple((step.cut, step.side) for step in cuts if step.cut)
    return ((m.cut(CutKind.FLAG, ("among", members), site), 0),)


def masked(table: Table, condition: Condition) -> Table:
    rows = table.rows
    for cut, side in condition:
        if cut.kind is CutKind.VALUE and isinstance(side, Equal) and len(rows) > 1:
            if parts := _flagged_parts(table, rows, cut, side):
                rows = parts
                continue
        rows = narrow(rows, cut, side)
    picked = table.on_rows(rows)
    picked.condition = ()
    return picked


def _flagged_parts(table: Table, rows: Rows, cut: Cut, side: Equal) -> Rows:
    """The parts of a stack that a flag column picks."""
    flags = [
        flag for key in cut.columns if key in table.columns for flag in table.columns[key].flags
    ]
    if not flags or not isinstance(side.value, str | int | float):
        return ()
    parts = []
    for path in rows:
        value = next((value for part, value in flags if contains(part, path)), None)
        if (value == side.value) == side.holds:
            parts.append(path)
    return tuple(parts) if len(parts) < len(rows) else ()


def _subject_of(table: Table) -> Hashable:
    if table.form is Form.INDEX and not table.every_column():
        # Each `df.index` is a new value, but the same index.
        return table.rows, table.order
    column = table.only_column or (table.rest if not table.columns else None)
    return column.identity if column and column.identity else table


def _cut_on(m: Machine, kind: CutKind, table: Table, detail: Hashable, site: Site) -> Cut:
    cut = m.cut(kind, (_subject_of(table), detail), site)
    if table.rest and table.rest.made is NOISE:
        note_scatter(m, cut)
    made = [column.made for column in table.every_column()] or [None]
    cut.is_on_loaded = all(type(pick) is Pick and type(pick.part) is Path for pick in made)
    if table.rest is None:
        # What keeps a year together keeps each of its dates together.
        origins = table.blended().origins
        cut.columns = frozenset(table.columns) | (origins if len(origins) == 1 else frozenset())
        cut.is_folds = cut.is_folds or numbers_folds(table.columns)
    return cut


def flag_of(m: Machine, table: Table, site: Site, detail: Hashable = None) -> Condition:
    return ((_cut_on(m, CutKind.FLAG, table, detail, site), 0),)


def comparison(m: Machine, table: Table, op: type[ast.AST], other: Value, site: Site) -> Condition:
    """The mask `table op other`."""
    if isinstance(other, Table) and other.holds_rows and not other.is_row:
        other_subject = _subject_of(other)
        family = "=" if op in (ast.Eq, ast.NotEq) else op in (ast.Lt, ast.GtE)
        cut = _cut_on(m, CutKind.FLAG, table, (family, other_subject), site)
        return ((cut, int(op in (ast.NotEq, ast.GtE, ast.Gt))),)
    if op in (ast.Eq, ast.NotEq):
        if isinstance(other, bool) and table.condition:
            return table.condition if other == (op is ast.Eq) else negate(m, table.condition, site)
        cut = _cut_on(m, CutKind.VALUE, table, None, site)
        cut.is_folds = cut.is_folds or (type(other) is Loop)
        return ((cut, Equal(symbol_of(other), op is ast.Eq)),)
    cut = _cut_on(m, CutKind.RANGE, table, None, site)
    return ((cut, Between(None, other) if op in (ast.Lt, ast.LtE) else Between(other, None)),)


def negate(m: Machine, condition: Condition, site: Site) -> Condition:
    if len(condition) == 1:
        ((cut, side),) = condition
        if isinstance(side, Equal):
            return ((cut, Equal(side.value, not side.holds)),)
        if isinstance(side, int):
            return ((cut, int(not side)),)
        if side.start is None or side.stop is None:
            return ((cut, Between(side.stop, side.start)),)
    if not condition:
        return ()
    cut = m.cut(CutKind.FLAG, ("not", condition), site)
    cut.negates = condition
    return ((cut, 1),)


def split(table: Table, cut: Cut, sides: int = 2) -> list[Table]:
    """The sides of a splitter's cut: the first trains, and the others are held out."""
    cut.whole = cut.whole or table.rows
    parts = [table.on_rows(narrow(table.rows, cut, side)) for side in range(sides)]
    for side, part in enumerate(parts):
        part.order, part.condition = None, ()
        for path in part.rows:
            path.show_role("test" if side else "train")
            path.role_guess = cut.guess
    return parts
