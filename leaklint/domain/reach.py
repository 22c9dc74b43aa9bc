"""Reach: for each source column that shaped a column, the range of row offsets that it read.

`sold / area` reaches 0 into `sold`, `sold.shift(1)` reaches -1, and `sold.rolling(3).mean()` from
-2 to 0. A width that is not constant is a symbol, taken to be at least 1.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import IntEnum
from math import inf
from operator import attrgetter
from typing import NamedTuple

from leaklint.domain.amounts import Amount, add
from leaklint.domain.derivation import (
    Bundle,
    Derivation,
    Event,
    Mix,
    Motion,
    Move,
    Offset,
    Pick,
    Veil,
)
from leaklint.domain.rows import Path

DEEPEST = 150
MOST_NODES = 1500
"""After so many, a reader no longer looks behind what is out of sight."""
MOST_READINGS = 96
MOST_HIDDEN = 6
"""Of each kind of reading that lies behind something out of sight."""
LONGEST_TRAIL = 24
_IN_LOOPS = frozenset({Motion.INDEX, Motion.WINDOW, Motion.SEGMENT, Motion.BATCH})
FILLS = frozenset({Motion.BACK_FILL, Motion.FORWARD_FILL})


def plus(one: Offset, other: Offset, sign: int = 1) -> Offset:
    if isinstance(one, float | int) and abs(one) == inf:
        return one
    if isinstance(other, float | int) and abs(other) == inf:
        return sign * other
    total = add(one, other, sign)
    return total if total.terms else total.constant


def least(offset: Offset) -> float:
    if not isinstance(offset, Amount):
        return offset
    weights = [weight for _, weight in offset.terms]
    return offset.constant + sum(weights) if all(weight > 0 for weight in weights) else -inf


def lead_over(later: Offset, earlier: Offset) -> float:
    """By how many rows, at the least, `later` comes after `earlier`."""
    return 0 if later == earlier else least(plus(later, earlier, -1))


class Trust(IntEnum):
    SHOWN = 0
    UNPLACED = 1
    """The source is read, at offsets that are rough."""
    VEILED = 2
    """It went into something that is out of sight."""
    MAYBE = 3
    """It is one of several columns that the value may come from."""


class Source(NamedTuple):
    table: Derivation
    """An origin, or the point past which the derivation is out of sight."""
    key: Hashable
    """None for all of its columns."""


class Reading(NamedTuple):
    source: Source
    first: Offset = 0
    last: Offset = 0
    trust: Trust = Trust.SHOWN
    lead: Event | None = None
    """What took it past the row's own."""
    in_loop: bool = False
    """The offsets count from a loop's counter, so only another reading gives them meaning."""
    trail: tuple[Mix | Move, ...] = ()
    """What the code did to the source, in order."""

    @property
    def events(self) -> list[Event]:
        return [node.event for node in self.trail if isinstance(node, Move)]

    @property
    def is_point(self) -> bool:
        return self.first == self.last

    def covers(self, other: Reading) -> bool:
        return (
            self.source == other.source
            and lead_over(other.first, self.first) >= 0
            and lead_over(self.last, other.last) >= 0
        )


Reach = tuple[Reading, ...]


class Reader:
    """Works out reach, once for each node."""

    def __init__(self) -> None:
        self._known: dict[tuple[Derivation, Hashable], Reach] = {}

    def reach(self, node: Derivation, key: Hashable = None, depth: int = 0) -> Reach:
        """`key` picks one column, where the node stands for several."""
        found = self._known.get((node, key))
        if found is None:
            found = self._known[node, key] = self._read(node, key, depth + 1)
        return found

    def _read(self, node: Derivation, key: Hashable, depth: int) -> Reach:
        if node is None:
            return ()
        if depth > DEEPEST:
            return (Reading(Source(node, key)),)
        if isinstance(node, Pick):
            return self._part(node, node.part, node.key, depth)
        if isinstance(node, Bundle):
            return self._behind(node, [self.reach(node.part, key, depth)], key)
        if isinstance(node, Move):
            return tuple(_moved(it, node) for it in self._part(node, node.part, key, depth))
        if isinstance(node, Veil):
            parts = node.parts if len(self._known) < MOST_NODES else ()
            return self._behind(node, [self.reach(part, key, depth) for part in parts], key)
        if isinstance(node, Mix):
            return self._mixed(node, key, depth)
        return (Reading(Source(node, key)),)

    def _part(self, node: Derivation, part: Derivation, key: Hashable, depth: int) -> Reach:
        """What is made from something unknown is a source in its own right."""
        return (Reading(Source(node, key)),) if part is None else self.reach(part, key, depth)

    def _mixed(self, node: Mix, key: Hashable, depth: int) -> Reach:
        parts = [self._part(node, part, None if node.merges else key, depth) for part in node.parts]
        if (node.merges and key is not None) or (node.subtracts and _may_cancel(parts)):
            return self._behind(node, parts, key)
        readings = [reading for part in parts for reading in part]
        if node.merges and (smoothing := _centred(node.parts[0])):
            readings = [it._replace(lead=it.lead or smoothing, in_loop=False) for it in readings]
        if node.site is not None:
            readings = [_through(reading, node) for reading in readings]
        return _distinct(readings)

    @staticmethod
    def _behind(node: Mix | Veil | Bundle, parts: list[Reach], key: Hashable) -> Reach:
        is_veil = isinstance(node, Veil)
        keeps_leads = not isinstance(node, Veil) or node.keeps_leads
        all_lead = all(any(reading.lead for reading in part) for part in parts)
        readings = [Reading(Source(node, key))] if getattr(node, "is_source", True) else []
        are_sure = len(parts) == 1 or not (is_veil or key is not None)
        for reading in (reading for part in parts for reading in part):
            source, first, last, trust, lead, in_loop, trail = reading
            trust = max(trust, Trust.VEILED if are_sure or (all_lead and lead) else Trust.MAYBE)
            if lead and lead.motion is not Motion.SMOOTH and not keeps_leads:
                lead = None
            if trust is reading.trust and lead is reading.lead:
                readings.append(reading)
            elif trust is Trust.VEILED or lead or isinstance(source.table, Path):
                readings.append(Reading(source, first, last, trust, lead, in_loop, trail))
        return _distinct(readings)


def _centred(window: Derivation) -> Event | None:
    """A statistic of `x[i - 2 : i + 3]` smooths the series, as a centred window does."""
    while isinstance(window, Mix) and len(window.parts) == 1 and not window.merges:
        window = window.parts[0]
    if not isinstance(window, Move) or window.event.motion is not Motion.WINDOW:
        return None
    event = window.event
    if lead_over(0, event.first) > 0 and least(event.last) > 0:
        return event._replace(motion=Motion.SMOOTH, name="centred window")
    return None


def _may_cancel(parts: list[Reach]) -> bool:
    """`sold.cumsum() - sold` leaves the row's own value out, and so may `total - sold`."""
    taken = {reading.source for part in parts[1:] for reading in part if reading.is_point}
    return any(
        (reading.source in taken and not (reading.is_point and reading.trust is Trust.SHOWN))
        or (isinstance(reading.source.table, Mix) and reading.source.key is None)
        for reading in parts[0]
    )


def _through(reading: Reading, node: Mix | Move) -> Reading:
    if len(reading.trail) >= LONGEST_TRAIL:
        return reading
    return Reading(*reading[:6], (*reading.trail, node))


def _moved(reading: Reading, node: Move) -> Reading:
    event, motion = node.event, node.event.motion
    first, last = plus(reading.first, event.first), plus(reading.last, event.last)
    trust = reading.trust if event.is_placed else max(reading.trust, Trust.UNPLACED)
    in_loop = motion in _IN_LOOPS or (reading.in_loop and motion is not Motion.STORE)
    lead = reading.lead
    if not in_loop and motion not in FILLS:
        is_sure = event.knows_direction and (trust is not Trust.UNPLACED or last == inf)
        is_sure = is_sure or (event.knows_direction and motion is Motion.SMOOTH)
        lead = (lead or (event if is_sure else None)) if least(last) > 0 else None
    return _through(Reading(reading.source, first, last, trust, lead, in_loop, reading.trail), node)


def _distinct(readings: list[Reading]) -> Reach:
    if len(readings) < 2:
        return tuple(readings)
    kept: dict[Hashable, Reading] = {}
    hidden: dict[Hashable, dict[Hashable, Reading]] = defaultdict(dict)
    for reading in readings:
        source, first, _, trust, lead, _, _ = reading
        if trust < Trust.VEILED:
            move = next((node for node in reading.trail if type(node) is Move), None)
            kept.setdefault((reading[:4], reading.lead is None, move), reading)
        elif len(alike := hidden[trust, lead is None, type(source.table) is Path]) < MOST_HIDDEN:
            alike.setdefault((source, first), reading)
    # The surest go first, so that a label never loses a source while it keeps a doubtful one.
    surest = sorted(kept.values(), key=attrgetter("trust"))[:MOST_READINGS]
    return (*surest, *(reading for alike in hidden.values() for reading in alike.values()))


def nodes_under(
    roots: Iterable[Derivation], *, is_sure: bool = False
) -> Iterator[tuple[Derivation, float]]:
    """Every node, with the birth of the loop after which its windows are bundled.

    With `is_sure`, not those that a column may only have been overwritten with.
    """
    pending: list[tuple[Derivation, float]] = [(root, inf) for root in roots]
    seen = set(pending)
    while pending:
        node, since = pending.pop()
        yield node, since
        if is_sure and isinstance(node, Veil) and not node.is_source:
            continue
        if isinstance(node, Bundle):
            since = min(since, node.since)
        parts = node.parts if isinstance(node, Mix | Veil) else (getattr(node, "part", None),)
        for part in parts:
            if part is not None and (part, since) not in seen:
                seen.add((part, since))
                pending.append((part, since))


def events_under(roots: Iterable[Derivation]) -> list[Event]:
    """What moved or multiplied the rows of these columns, in the order of the code."""
    found = {
        id(node.event): node.event
        for node, since in nodes_under(roots)
        if isinstance(node, Move) and not (node.event.loop and node.event.loop.born > since)
    }
    return sorted(found.values(), key=lambda event: event.site.node.lineno)
