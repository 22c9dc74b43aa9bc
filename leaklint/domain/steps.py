"""Learning steps. A set of steps is an integer, with one bit for each."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from enum import Enum
from typing import TYPE_CHECKING

from leaklint.domain.rows import Rows
from leaklint.domain.site import Site

if TYPE_CHECKING:
    from leaklint.domain.record import Experiment
    from leaklint.domain.tables import Table
    from leaklint.flow.values import LibraryObject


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
    TARGET = "target statistics"
    ONE_HOT = "one-hot columns"
    ORDINAL = "ordinal codes"
    CODES = "category codes"
    DUMMIES = "dummy columns"
    OTHER = "its state"
    # The rest learn nothing. They are marks that travel with the columns, as steps do.
    PREDICTION = "a model's output"
    UNSEEN = "whatever code out of sight does"
    RESCALED = "a fixed change of scale"
    WORDS = "text cut into words"
    LISTED = "categories that the code lists"
    REREAD = "a further reading of a file"
    TYPED = "numbers typed into the code, too large to have been scaled"


MARKS = frozenset(
    {Kind.PREDICTION, Kind.UNSEEN, Kind.RESCALED, Kind.WORDS, Kind.LISTED, Kind.TYPED, Kind.REREAD}
)
CATEGORY_LISTS = frozenset({Kind.CODES, Kind.DUMMIES})
CATEGORY_KINDS = CATEGORY_LISTS | {Kind.ONE_HOT, Kind.ORDINAL}


class Step:
    """State computed from rows at one place, in one call context."""

    __slots__ = (
        "aligned",
        "applied",
        "bit",
        "built",
        "calls",
        "data",
        "experiment",
        "extends",
        "forward",
        "group_keys",
        "inputs",
        "kind",
        "looked_for",
        "maker",
        "of",
        "plotted",
        "rejects_unseen",
        "rows",
        "site",
        "subject",
    )

    def __init__(self, bit: int, kind: Kind, rows: Rows, site: Site, calls: tuple[Site, ...]):
        self.bit = bit
        self.kind = kind
        self.rows = rows
        self.site = site
        self.calls = calls
        self.maker = ""
        """The class or function that learns, such as `StandardScaler` or `median`."""
        self.subject: ast.expr | None = None
        """The object that is fitted; None for a function or a statistic."""
        self.data: ast.expr | None = None
        self.built: Site | None = None
        self.inputs = 0
        """The steps that its input had been through."""
        self.of: frozenset[Hashable] = frozenset()
        """The columns that a statistic sums up."""
        self.group_keys: frozenset[Hashable] | None = None
        """None unless it is a statistic per group."""
        self.applied: ast.AST | None = None
        """The statement that first wrote a statistic into rows."""
        self.extends = False
        """It adds to what the same object had already learned."""
        self.aligned = False
        """A list of categories whose order and length have no effect on the features."""
        self.looked_for: tuple[str, ...] = ()
        """It is learned only if a table has, or lacks, these columns."""
        self.plotted = False
        self.rejects_unseen = False
        self.experiment: Experiment | None = None
        self.forward: tuple[LibraryObject, Table] | None = None
        """Of a network's output: the network and its input."""
