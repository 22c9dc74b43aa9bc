"""What became of the order of some rows."""

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple


class Sorting(Enum):
    ASCENDING = auto()
    NEWEST_FIRST = auto()
    REVERSED = auto()
    """Nothing tells whether that put the rows into time order, or out of it."""
    TURNED = auto()
    """The same for one column, which is mostly turned to look ahead: `s[::-1].cummax()[::-1]`."""
    UNRELATED = auto()
    """By something other than time, so that neighbours are not consecutive."""
    SHUFFLED = auto()


class Order(NamedTuple):
    key: Hashable
    """Equal for tables whose rows are sure to be in the same order."""
    sorting: Sorting
    stream: Hashable = None
    """For a shuffle: two that one stream of random numbers drew are unrelated to each other."""
    may_be_timeless: bool = False
    """Sorted by columns of which none is named for a time."""


def sorting_of(order: Order | None) -> Sorting:
    return order.sorting if order else Sorting.ASCENDING


def reversed_sorting(order: Order | None, *, is_series: bool = False) -> Sorting:
    sorting = sorting_of(order)
    if sorting in (Sorting.NEWEST_FIRST, Sorting.REVERSED, Sorting.TURNED):
        return Sorting.ASCENDING
    if sorting is Sorting.ASCENDING:
        return Sorting.TURNED if is_series else Sorting.REVERSED
    return sorting
