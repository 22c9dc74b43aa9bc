"""What a run of the code did: the input of every check."""

from __future__ import annotations

from typing import NamedTuple

from leaklint.domain.basis import Cap
from leaklint.domain.experiments import Experiment, Fit
from leaklint.domain.ledger import Ledger
from leaklint.domain.rows import Rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Step
from leaklint.domain.tables import Table


class ColumnList(NamedTuple):
    """A list of columns handed to a step that takes one column."""

    site: Site
    calls: tuple[Site, ...]
    maker: str
    names: list[str | int]


class Record:
    """One run of a module, or of a function that nothing calls."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.steps: list[Step] = []
        """Those that this run made itself."""
        self.caps: list[Cap] = []
        self.fits: list[Fit] = []
        self.experiments: list[Experiment] = []
        self.inner_experiments: list[Experiment] = []
        """Validation that a fit does by itself. It counts only where there is no other score."""
        self.split_pairs: dict[Rows, tuple[Table, Table]] = {}
        """The training sides of each `train_test_split(X, y)`."""
        self.column_lists: list[ColumnList] = []
