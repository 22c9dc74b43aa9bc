"""Symbolic numbers: sums of lengths, loop counters and unknowns, as slice bounds need them."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeAlias

from leaklint.domain.symbols import Loop, Thing, Value

Terms: TypeAlias = frozenset[tuple[Hashable, float]]
MOST_TERMS = 16


class Amount(Thing):
    __slots__ = ("constant", "loop", "terms")

    def __init__(self, terms: Terms, constant: float = 0, loop: Loop | None = None) -> None:
        self.terms = terms
        self.constant = constant
        self.loop = loop
        """The loop whose counter it depends on."""

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Amount and self.constant == other.constant and self.terms == other.terms
        )

    def __hash__(self) -> int:
        return hash((self.terms, self.constant))


def amount_of(value: Value) -> Amount:
    if type(value) is Amount:
        return value
    if isinstance(value, int | float):
        return Amount(frozenset(), value)
    loop = value if type(value) is Loop else getattr(value, "loop", None)
    return Amount(frozenset({(value, 1)}), 0, loop)


def add(left: Value, right: Value, sign: int = 1) -> Amount:
    first, second = amount_of(left), amount_of(right)
    terms = dict(first.terms)
    for term, weight in second.terms:
        terms[term] = round(terms.get(term, 0) + sign * weight, 9)
    if len(terms) > MOST_TERMS:
        # One unknown less another, since the sum may have either sign.
        terms = {object(): 1, object(): -1}
    return Amount(
        frozenset(pair for pair in terms.items() if pair[1]),
        first.constant + sign * second.constant,
        running(first.loop) or running(second.loop),
    )


def scale(value: Value, factor: float) -> Amount:
    amount = amount_of(value)
    terms = frozenset((term, round(weight * factor, 9)) for term, weight in amount.terms)
    return Amount(terms, amount.constant * factor, amount.loop)


def at_most(low: Value, high: Value) -> bool:
    """Whether `low <= high` is certain, taking every length and unknown as not negative."""
    if isinstance(low, str) or isinstance(high, str):
        return isinstance(low, str) and isinstance(high, str) and low <= high
    gap = add(high, low, -1)
    return gap.constant >= 0 and all(weight > 0 for _, weight in gap.terms)


def running(loop: Loop | None) -> Loop | None:
    return loop if loop is not None and loop.active else None


def loop_of(value: Value) -> Loop | None:
    """The running loop that gives this value anew on each pass."""
    loop = value if type(value) is Loop else getattr(value, "loop", None)
    return loop if loop and loop.active else None
