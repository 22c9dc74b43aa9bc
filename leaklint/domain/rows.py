"""Which rows a value holds: an origin, and the cuts that narrowed it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeAlias

from leaklint.domain.basis import Ground, Guess, Provenance
from leaklint.domain.site import Site
from leaklint.domain.symbols import CLOCK, Loop, Value

Role = Literal["train", "test"]

DEEPEST_FILTER = 48
MOST_PARTS = 24


class CutKind(Enum):
    __hash__ = object.__hash__

    RANDOM = auto()
    """Sides are numbered."""
    FOLD = auto()
    """Side 0 trains and side 1 validates."""
    FLAG = auto()
    """Sides are numbered, and chance has no part in them."""
    RANGE = auto()
    """A side is a `Between`, of positions or of a column's values."""
    VALUE = auto()
    """A side is an `Equal`."""
    OPAQUE = auto()
    """Code that is out of sight may have kept any of the rows."""


class Between(NamedTuple):
    start: Value
    stop: Value


class Equal(NamedTuple):
    value: Hashable
    holds: bool


Side: TypeAlias = int | Between | Equal


class Cut:
    """One way to divide rows. Equal divisions share one object, wherever they are written."""

    __slots__ = (
        "by_chance",
        "calls",
        "columns",
        "guess",
        "ignored_groups",
        "is_folds",
        "is_on_loaded",
        "kind",
        "loop",
        "negates",
        "on_missing",
        "seed",
        "seedings",
        "site",
        "sites",
        "splitter",
        "stream",
        "whole",
    )

    def __init__(self, kind: CutKind, site: Site, calls: tuple[Site, ...] = ()) -> None:
        self.kind = kind
        self.site = site
        self.calls = calls
        self.sites: dict[Side, Site] = {}
        """Where each side was picked, for a cut whose sides are written apart."""
        self.by_chance = kind in (CutKind.RANDOM, CutKind.FOLD)
        self.is_folds = kind is CutKind.FOLD
        self.guess = Guess(Ground.UNSEEN, site) if kind is CutKind.OPAQUE else None
        """Set where the code that picks the rows is out of sight."""
        self.whole: Rows = ()
        """The rows that a splitter was given."""
        self.seed: Hashable = None
        self.seedings = 0
        """How often random numbers had been seeded when it was drawn."""
        self.stream: Hashable = None
        """For positions after a shuffle: its `Order.stream`, or else the cut itself."""
        self.columns: frozenset[Hashable] = frozenset()
        """The columns whose values decide the side."""
        self.negates: tuple[tuple[Cut, Side], ...] = ()
        """For `~(a & b)`: side 1 holds no row that lies on all of these sides."""
        self.is_on_loaded = False
        """The values that decide the side are as they were read, so they owe nothing to a split."""
        self.on_missing = False
        self.splitter = ""
        """The class that makes these folds, where that is known."""
        self.ignored_groups: tuple[Site, ...] | None = None
        """Set where that class was handed groups and ignores them: the calls that lead there."""
        self.loop: Loop | None = None
        """The loop over these folds."""

    @property
    def is_seen(self) -> bool:
        return self.guess is None or self.guess.ground is not Ground.UNSEEN

    def site_of(self, rows: Rows) -> Site:
        sides = [side for path in rows[:1] for cut, side in path.sides if cut is self]
        return self.sites.get(sides[0], self.site) if sides else self.site


class Path:
    """The rows of one origin that lie on given sides of a series of cuts."""

    __slots__ = (
        "_children",
        "bindings",
        "cut",
        "depth",
        "guess",
        "is_given",
        "name",
        "named_role",
        "origin",
        "parent",
        "provenance",
        "role",
        "role_guess",
        "serial",
        "side",
        "sides",
    )

    def __init__(
        self,
        parent: Path | None = None,
        cut: Cut | None = None,
        side: Side = 0,
        guess: Guess | None = None,
    ) -> None:
        self.serial = next(CLOCK)
        self.parent = parent
        self.cut = cut
        self.side = side
        self.origin: Path = parent.origin if parent else self
        self.depth: int = parent.depth + 1 if parent else 0
        self.sides: tuple[tuple[Cut, Side], ...] = ()
        """From the first cut to the last."""
        if parent and cut:
            self.sides = (*parent.sides, (cut, side))
        self.guess = guess
        """For an origin: set where nothing shows where its rows come from."""
        self.provenance: Provenance | None = None
        """For an origin."""
        self.is_given = False
        """For an origin: an unbound name or a parameter, not the result of unseen code."""
        self.role: Role | None = None
        self.role_guess: Guess | None = None
        """What `role` rests on; None where a splitter shows it."""
        self.named_role: Role | None = None
        """What the first telling variable called these rows, whatever they are."""
        self.name = ""
        """For an origin that the code was handed: the name that it came by."""
        self.bindings: tuple[object, ...] = ()
        """Each `Binding` whose rows start with these."""
        self._children: dict[tuple[Cut, Side], Path] = {}

    @property
    def is_vague(self) -> bool:
        return self.guess is not None

    def show_role(self, role: Role) -> None:
        self.role, self.role_guess = role, None

    def guess_role(self, role: Role | None, guess: Guess | None) -> None:
        """A guess never replaces a role that is already there."""
        if role and not self.role:
            self.role, self.role_guess = role, guess

    def child(self, cut: Cut, side: Side) -> Path:
        if self.depth > DEEPEST_FILTER * (2 if cut.by_chance else 1):
            return self
        found = self._children.get((cut, side))
        if found is None:
            found = self._children[cut, side] = Path(self, cut, side)
        return found

    def lineage(self) -> Iterator[Path]:
        """This path and each above it, the origin last."""
        path: Path | None = self
        while path is not None:
            yield path
            path = path.parent

    @property
    def nearest_role(self) -> Role | None:
        path: Path | None = self
        while path and not path.role:
            path = path.parent
        return path.role if path else None

    @property
    def visible(self) -> Path:
        """The path before any unseen calls, which mostly keep every row."""
        path = self
        while path.parent and path.cut and path.cut.kind is CutKind.OPAQUE:
            path = path.parent
        return path


Rows: TypeAlias = tuple[Path, ...]
"""Ordered, so that a stack keeps its seams."""


def narrow(rows: Rows, cut: Cut, side: Side) -> Rows:
    return tuple([path.child(cut, side) for path in rows])


def role_of_rows(rows: Rows) -> Role | None:
    roles = {path.nearest_role for path in rows}
    return roles.pop() if len(roles) == 1 else None
