"""What a loop over a value receives."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount, add
from leaklint.domain.basis import Limit
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import numbers_up_to
from leaklint.flow.limits import LONGEST_UNROLLED, MOST_UNROLLED_PASSES
from leaklint.flow.python.likeness import representatives
from leaklint.flow.values import Instance, LibraryObject, Mapping, Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

MOST_KINDS_OF_ITEM = 6
FEWEST_PASSES = 16
MOST_PASSES = 256


class Range(LibraryObject):
    truth = None

    def __init__(self, start: Value, stop: Value, step: Value = None) -> None:
        self.start, self.stop = start, stop
        self.step = None if step in (1, -1) else abs(step) if type(step) is int else step

    def each(self, m: Machine, loop: Loop) -> Value:
        loop.start, loop.stop, loop.step = self.start, self.stop, self.step
        return loop

    def as_table(self, m: Machine) -> Table | None:
        return numbers_up_to(m, self.start, self.stop, self.step)


class Zipped(LibraryObject):
    """`zip` or `enumerate` of values whose lengths are not all known."""

    truth = None

    def __init__(self, parts: list[Value]) -> None:
        self.parts = parts

    def each(self, m: Machine, loop: Loop) -> Value:
        items = [self._beside_first(part, loop) or each_of(m, part, loop)[0] for part in self.parts]
        return Seq(items, is_tuple=True)

    def _beside_first(self, part: Value, loop: Loop) -> Value:
        """`for start, stop in zip(range(0, n - width), range(width, n))`."""
        first = self.parts[0]
        if type(part) is not Range or type(first) is not Range or part is first:
            return None
        is_in_step = first.start is not None and part.step == first.step
        return add(loop, add(part.start, first.start, -1)) if is_in_step else None

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        table = self.as_table(m)
        return m.library.table_item(m, table, key, site) if table else self

    def as_table(self, m: Machine) -> Table | None:
        return peek(m, Seq([part for part in self.parts if type(part) is not Range]))


def items_of(value: Value) -> list[Value] | None:
    """Every item, where they are all known."""
    if type(value) is Seq and value.exact:
        return list(value.items)
    if type(value) is Mapping and value.exact:
        return [key for key, _ in value.entries.values()]
    return None


def unrolled_items(m: Machine, value: Value) -> list[Value] | None:
    items = items_of(value)
    if items is None or len(items) > LONGEST_UNROLLED:
        return None
    is_costly = m.budget.is_low or m.passes * len(items) > MOST_UNROLLED_PASSES
    return None if is_costly and len(items) > 2 else items


@contextmanager
def unrolled(m: Machine, items: list[Value]) -> Iterator[None]:
    outer = m.passes
    m.passes *= len(items)
    m.repeats += 1
    yield
    m.repeats -= 1
    m.passes = outer


def passes_over(m: Machine, value: Value, loop: Loop) -> list[Value]:
    """What the body of a loop that is not unrolled is run on."""
    kinds = _kinds_in(value) if isinstance(value, Seq | Mapping) else []
    if len(kinds) <= MOST_KINDS_OF_ITEM:
        return each_of(m, value, loop)
    chosen = representatives(kinds)
    is_costly = m.budget.is_low or m.loops > 1 or m.passes > 1
    most = FEWEST_PASSES if is_costly else MOST_PASSES
    if len(chosen) > most:
        m.record.caps.append(m.cap(Limit.ITEMS))
    return [_again(kinds[position], loop) for position in sorted(chosen[:most])]


def _kinds_in(holder: Seq | Mapping) -> list[Value]:
    items = holder.items if isinstance(holder, Seq) else [k for k, _ in holder.entries.values()]
    return [item for item in dict.fromkeys(items) if not isinstance(item, str | int | float)]


@contextmanager
def symbolic_pass(m: Machine) -> Iterator[Loop]:
    """The one pass that stands for all the passes of a loop."""
    loop, timeline = Loop(), m.ledger.timeline
    outer, timeline.innermost = timeline.innermost, loop
    m.loops += 1
    m.repeats += 1
    try:
        yield loop
    finally:
        loop.active, timeline.innermost = False, outer
        m.loops -= 1
        m.repeats -= 1


def each_of(m: Machine, value: Value, loop: Loop | None = None) -> list[Value]:
    """Values that between them stand for every item; at least one."""
    if loop is None:
        loop = Loop()
        loop.active = False
    if type(value) is Instance and not value.of.holder_of("__iter__"):
        value = value.stand_in or value
    if isinstance(value, LibraryObject):
        return [value.each(m, loop)]
    if isinstance(value, Seq | Mapping):
        kinds = _kinds_in(value)
        if value.steps and not kinds:
            return [statistic(value.steps)]
        if not kinds:
            item = Unknown(loop=loop)
            item.from_data = True
            return [item]
        return [_again(item, loop) for item in kinds[:MOST_KINDS_OF_ITEM]]
    if type(value) is Table or (type(value) is Unknown and value.table and not value.inputs):
        table = m.as_table(value)
        assert table is not None
        return [m.library.table_each(m, table, loop)]
    return [Unknown(parent=value if type(value) is Unknown else None, loop=loop)]


def _again(item: Value, loop: Loop, depth: int = 0) -> Value:
    """An item that an earlier loop collected, as a new loop receives it."""
    if isinstance(item, Table) and item.loop is not None:
        return item.per_row(loop)
    if isinstance(item, Unknown) and item.loop is not None and not item.loop.active:
        if item.stand_in is None:
            again = Unknown(item.name, parent=item, loop=loop)
            again.from_data = item.from_data
            return again
    if isinstance(item, Seq) and (bounds := _bounds_again(item, loop)):
        return bounds
    if isinstance(item, Seq) and depth < 2:
        again_items = Seq([_again(i, loop, depth + 1) for i in item.items], item.exact)
        again_items.is_tuple, again_items.steps = item.is_tuple, item.steps
        return again_items
    return item


def _bounds_again(pair: Seq, loop: Loop) -> Seq | None:
    """`for start, stop in spans()`, where the helper has yielded `(start, start + width)`."""
    if len(pair.items) != 2 or type(earlier := pair.items[0]) is not Loop or earlier.active:
        return None
    width = add(pair.items[1], earlier, -1) if type(pair.items[1]) is Amount else None
    if width is None or any(type(term) is Loop for term, _ in width.terms):
        return None
    loop.start, loop.stop, loop.step = earlier.start, earlier.stop, earlier.step
    return Seq([loop, add(loop, width)], is_tuple=True)
