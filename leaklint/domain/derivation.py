"""How a column was made. Running the code only links these nodes; `reach.py` reads them."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from leaklint.domain.amounts import Amount
from leaklint.domain.rows import Cut, Path, Rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Thing

Offset: TypeAlias = Amount | float
"""A number of rows from a row's own: negative is earlier. It may be infinite."""


class Position(NamedTuple):
    """The key of the column that `data[:, 0]` picks. What was dropped before moves positions."""

    number: int
    dropped: frozenset[Hashable]


class Pick:
    """One column of a table whose columns are not listed."""

    __slots__ = ("key", "part")

    def __init__(self, part: Derivation, key: Hashable) -> None:
        self.part = part
        self.key = key


class Mix:
    """A value computed from its parts, row by row."""

    __slots__ = ("calls", "merges", "name", "parts", "site", "subtracts")

    def __init__(
        self, parts: tuple[Derivation, ...], site: Site | None = None, calls: tuple[Site, ...] = ()
    ) -> None:
        self.parts = parts
        self.site = site
        """None where columns only came together, as in a stack."""
        self.calls = calls
        self.name: Hashable = None
        """The column that it was assigned to."""
        self.merges = False
        """Each column of the result reads every column of the parts."""
        self.subtracts = False
        """The later parts are taken from the first."""


class Motion(Enum):
    SHIFT = auto()
    """A lag or a lead."""
    ROLL = auto()
    """A statistic of nearby rows: a rolling mean, a running total, an indicator."""
    SMOOTH = auto()
    """The same, from both sides of the row: a centred window, a filter, a decomposition."""
    BACK_FILL = auto()
    FORWARD_FILL = auto()
    INDEX = auto()
    """`x[i + 1]` in a loop. Offsets then count from the loop's counter."""
    STORE = auto()
    """`df.loc[i + 1, "lag"] = ...`, after which they count from the row again."""
    WINDOW = auto()
    """Each row is a stretch of rows, and shares some with the next."""
    SEGMENT = auto()
    """Each row is one of several pieces of a recording."""
    BATCH = auto()
    """A stretch of rows that shares none with the next."""
    EXPLODE = auto()


class Move:
    """A value that reads the rows from `first` to `last` of its part."""

    __slots__ = ("event", "part")

    def __init__(self, part: Derivation, event: Event) -> None:
        self.part = part
        self.event = event


class Event(NamedTuple):
    """What one call does to each column that it moves."""

    motion: Motion
    first: Offset
    last: Offset
    name: str
    """What a message calls it, such as "centred window"."""
    site: Site
    calls: tuple[Site, ...]
    rows: Rows
    is_placed: bool = True
    """False where `first` and `last` are rough."""
    knows_direction: bool = True
    """False where the rows may run newest first."""
    loop: Loop | None = None
    is_short: bool = False
    """It gives fewer rows than it reads, so padding decides which row each result stands on."""


class Veil:
    """A value that owes something to its parts, though just what is out of sight."""

    __slots__ = ("is_source", "keeps_leads", "parts")

    def __init__(self, parts: tuple[Derivation, ...], *, keeps_leads: bool = True) -> None:
        self.parts = parts
        self.keeps_leads = keeps_leads
        """False after code that may have shifted the rows back."""
        self.is_source = True
        """It counts as a column of its own, from which others are computed."""


class Bundle:
    """The windows that loops younger than `since` cut are together in one row again."""

    __slots__ = ("part", "since")

    def __init__(self, part: Derivation, since: int) -> None:
        self.part = part
        self.since = since


class Noise:
    """Random numbers."""

    __slots__ = ()


NOISE = Noise()

Derivation: TypeAlias = Path | Pick | Mix | Move | Veil | Bundle | Noise | None
"""A `Path` is the table that was loaded from that origin. None is not known."""


def together(parts: list[Derivation]) -> Derivation:
    if len(parts) > 1:
        distinct = tuple(dict.fromkeys(parts))
        return Mix(distinct) if len(distinct) > 1 else distinct[0]
    return parts[0] if parts else None


def one_of(parts: list[Derivation]) -> Derivation:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Veil(distinct)


def possibly(parts: list[Derivation]) -> Veil:
    """What a column may have been overwritten with."""
    veil = Veil((*parts, None))
    veil.is_source = False
    return veil


class Scatter(NamedTuple):
    """How a cut sends neighbouring rows to different sides."""

    how: str
    calls: tuple[Site, ...]


class Timeline:
    """What a run has shown about time, and about where its rows come from."""

    def __init__(self) -> None:
        self.has_moves = False
        self.has_short_moves = False
        self.innermost: Loop | None = None
        """The loop that is running, of those whose one pass stands for all."""
        self.last_window = -1
        """When the loop was born that last cut windows."""
        self.ordered: set[Path] = set()
        """The origins whose rows are shown to be in time order."""
        self.timeless: set[Site] = set()
        """Where rows were moved that had been sorted by something that may be no time."""
        self.within: dict[Site, frozenset[Hashable]] = {}
        """Where rows were moved within groups, and the keys of those."""
        self.scatters: dict[Cut, Scatter] = {}
        self.hand: tuple[Cut, int] | None = None
        """The side that the running arm of a condition deals rows out to."""
        self.tests: tuple[Thing, ...] = ()
        """The conditions on one row that the running code stands under."""
        self.column_by_column = 0
        """How many calls of a frame's `apply` are running, each of which hands on one column."""
        self.made_up: set[Path] = set()
        """The origins of synthetic rows."""
