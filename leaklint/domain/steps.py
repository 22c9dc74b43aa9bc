"""Learning steps. A set of steps is an integer, with one bit for each."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from leaklint.domain.basis import Guess
from leaklint.domain.keying import Join
from leaklint.domain.rows import Rows
from leaklint.domain.site import Site


class Kind(Enum):
    # Enum's own hash is written in Python, and kinds are looked up all the time.
    __hash__ = object.__hash__

    STATISTIC = "a statistic"
    IMPUTE = "a fill value"
    SCALE = "a scale"
    PROJECT = "a projection"
    VOCABULARY = "a vocabulary"
    BINS = "bin edges"
    BOUNDS = "outlier bounds"
    FREQUENCY = "frequencies"
    FILTER = "a choice of columns"
    SELECT = "a choice of columns by the labels"
    RESAMPLE = "new rows"
    CLEAN = "a choice of rows"
    TARGET = "target statistics"
    ONE_HOT = "one-hot columns"
    ORDINAL = "ordinal codes"
    CODES = "category codes"
    DUMMIES = "dummy columns"
    OTHER = "its state"


CATEGORY_LISTS = frozenset({Kind.CODES, Kind.DUMMIES})
CATEGORY_KINDS = CATEGORY_LISTS | {Kind.ONE_HOT, Kind.ORDINAL}


class Trait(Enum):
    EXTENDS = auto()
    """It adds to what the same object had already learned, as `partial_fit` does."""
    ALIGNED = auto()
    """A list of categories whose order and length have no effect on the features."""
    PLOTTED = auto()
    REJECTS_UNSEEN = auto()
    """It raises on a category that it was not fitted on."""
    QUARTILE = auto()
    DIVIDES = auto()
    SIZES_NOISE = auto()
    """It sets the centre or the spread of random numbers."""
    MULTIPLIED = auto()
    """It was multiplied before it met any rows, so it sizes a change, and sets no new scale."""
    UNDONE = auto()
    """The helper that applied it turned the same rows back again."""
    KEEPS_COUNT = auto()
    """A draw of as many rows as there are, as in a bootstrap."""
    OFFSET = auto()
    """A constant was added to it or taken from it, before it met any rows."""


class Learner(NamedTuple):
    """What learns, as the code spells it: `scaler.fit(X)`."""

    name: str
    """The class or function, such as `StandardScaler` or `median`."""
    data: ast.expr | None = None
    subject: ast.expr | None = None
    """The object that is fitted; None for a function or a statistic."""
    built: Site | None = None
    """Where a transformer was constructed."""


class Step:
    """State computed from rows at one place, in one call context."""

    __slots__ = (
        "applied",
        "bit",
        "calls",
        "group_keys",
        "guess",
        "inputs",
        "joins",
        "kind",
        "learner",
        "looked_for",
        "of",
        "rows",
        "site",
        "traits",
    )

    def __init__(
        self,
        bit: int,
        kind: Kind,
        learner: Learner,
        rows: Rows,
        site: Site,
        calls: tuple[Site, ...],
    ) -> None:
        self.bit = bit
        self.kind = kind
        self.learner = learner
        self.rows = rows
        self.site = site
        self.calls = calls
        self.traits: set[Trait] = set()
        self.guess: Guess | None = None
        """Set where only a name says what it learns."""
        self.inputs = 0
        """The steps that its input had been through."""
        self.of: frozenset[Hashable] = frozenset()
        """The columns that a statistic sums up."""
        self.group_keys: frozenset[Hashable] | None = None
        """None unless it is a statistic per group."""
        self.joins: frozenset[Join] = frozenset()
        """The joins that its input had been through, on the keys of its groups."""
        self.applied: ast.AST | None = None
        """The statement that first wrote a statistic into rows."""
        self.looked_for: tuple[str, ...] = ()
        """It is learned only if a table has, or lacks, these columns: `if "label" in df:`."""
