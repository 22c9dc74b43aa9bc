"""What a run of the code did: the input of every check."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from leaklint.domain.basis import Cap
from leaklint.domain.experiments import Experiment, Fit, Proof
from leaklint.domain.ledger import Ledger
from leaklint.domain.rows import Rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Step
from leaklint.domain.symbols import CLOCK, Thing, Value
from leaklint.domain.tables import Table


class ColumnList(NamedTuple):
    """A list of columns handed to a step that takes one column."""

    site: Site
    calls: tuple[Site, ...]
    maker: str
    names: list[str | int]


class Write(NamedTuple):
    value: Value
    way: tuple[Site, ...]


UNKNOWN_FOLDER = "\0/"
"""Starts the path of a file of which only the name is in sight."""


class Scoring(NamedTuple):
    """Predictions are set against the labels."""

    site: Site
    calls: tuple[Site, ...]
    proof: Proof
    outputs: int
    """The marks of the predictions, and whatever they went through afterwards."""


class Handover:
    """A call of code that is out of sight, and what it could reach."""

    def __init__(
        self, site: Site, callee: str, things: list[Thing], is_discarded: bool, reaches_all: bool
    ) -> None:
        self.site, self.callee, self.things, self.time = site, callee, things, next(CLOCK)
        self.is_discarded = is_discarded
        """The call is a statement, so that its result goes nowhere."""
        self.reaches_all = reaches_all
        """It can reach any variable, as `exec` can."""
        self.is_per_row = False
        """It gets one row at a time."""
        self.is_lost = False
        """Its result keeps no trace of the tables that it was given."""


class Record:
    """One run of a module, or of a function that nothing calls."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.steps: list[Step] = []
        """Those that this run made itself."""
        self.caps: list[Cap] = []
        self.handovers: list[Handover] = []
        self.scorings: list[Scoring] = []
        self.baselines: list[Site] = []
        """Metrics of two traced tables, with no model behind either: yesterday's value, say."""
        self.pretrained: set[Site] = set()
        """Where a network predicts with the public weights that it came with."""
        self.is_uncalled = False
        self.fits: list[Fit] = []
        self.experiments: list[Experiment] = []
        self.inner_experiments: list[Experiment] = []
        """Validation that a fit does by itself. It counts only where there is no other score."""
        self.split_pairs: dict[Rows, tuple[Table, Table]] = {}
        """The training sides of each `train_test_split(X, y)`."""
        self.column_lists: list[ColumnList] = []
        self.reads: set[str] = set()
        """The files that it read without having written them, as the code spells them."""
        self.unlinked: dict[str, list[str]] = {}
        """By name, those that other programs write in a way that was not followed, and who."""
        self.is_superseded = False
        """The code is run again, on what other programs have written to those files."""
        self.writes: dict[str, Write] = {}
        self.choices: dict[Hashable, bool] | None = None
        """What would make a run of the module go this way again. None for a function's run."""
