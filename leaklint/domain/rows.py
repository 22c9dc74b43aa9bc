"""Which rows a value holds: an origin, and the cuts that narrowed it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import Enum, auto
from itertools import count
from typing import NamedTuple, TypeAlias

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.guesses.names import Role

DEEPEST_FILTER = 48
MOST_PARTS = 24
_SERIALS = count()


class CutKind(Enum):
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
        "columns",
        "is_folds",
        "is_seen",
        "kind",
        "on_missing",
        "seed",
        "site",
        "sites",
        "whole",
    )

    def __init__(self, kind: CutKind, site: Site) -> None:
        self.kind = kind
        self.site = site
        self.sites: dict[Side, Site] = {}
        """Where each side was picked, for a cut whose sides are written apart."""
        self.by_chance = kind in (CutKind.RANDOM, CutKind.FOLD)
        self.is_folds = kind is CutKind.FOLD
        self.is_seen = kind is not CutKind.OPAQUE
        """False where the code that picks the rows is out of sight."""
        self.whole: Rows = ()
        """The rows that a splitter was given."""
        self.seed: Hashable = None
        self.columns: frozenset[Hashable] = frozenset()
        """The columns whose values decide the side."""
        self.on_missing = False

    def site_of(self, rows: Rows) -> Site:
        sides = [side for path in rows[:1] for cut, side in path.sides if cut is self]
        return self.sites.get(sides[0], self.site) if sides else self.site


class Path:
    """The rows of one origin that lie on given sides of a series of cuts."""

    __slots__ = (
        "_children",
        "cut",
        "depth",
        "is_given",
        "is_vague",
        "name",
        "named_role",
        "origin",
        "parent",
        "role",
        "serial",
        "side",
        "sides",
    )

    def __init__(self, parent: Path | None = None, cut: Cut | None = None, side: Side = 0) -> None:
        self.serial = next(_SERIALS)
        self.parent = parent
        self.cut = cut
        self.side = side
        self.origin: Path = parent.origin if parent else self
        self.depth: int = parent.depth + 1 if parent else 0
        self.sides: tuple[tuple[Cut, Side], ...] = ()
        """From the first cut to the last."""
        if parent and cut:
            self.sides = (*parent.sides, (cut, side))
        self.is_vague = False
        """For an origin: nothing shows where its rows come from."""
        self.is_given = False
        """For an origin: an unbound name or a parameter, not the result of unseen code."""
        self.role: Role | None = None
        """From the splitter or the file, and failing those from `named_role`."""
        self.named_role: Role | None = None
        self.name = ""
        self._children: dict[tuple[Cut, Side], Path] = {}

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
        return next((path.role for path in self.lineage() if path.role), None)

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
