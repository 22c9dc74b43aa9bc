"""What a run of the code did: the input of every check."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Step
from leaklint.domain.tables import Table

Family = Literal["linear", "distance", "other"]


class Fit:
    """A model trained on a table."""

    def __init__(self, features: Table, labels: Table | None, site: Site, calls: tuple[Site, ...]):
        self.features = features
        self.labels = labels
        self.supervised = labels is not None
        self.site = site
        self.calls = calls
        self.family: Family = "other"
        self.is_repeated = False
        """It stands for one fit on each pass of a loop."""
        self.model: object = None
        """Shared by the fits of one model and of its clones."""
        self.subject: ast.expr | None = None
        self.data: ast.expr | None = None


class Experiment:
    """A trained model, used on a table."""

    __slots__ = ("calls", "chose", "data", "fit", "implied", "scored", "site", "used")

    def __init__(self, fit: Fit, used: Table, site: Site, calls: tuple[Site, ...]) -> None:
        self.fit = fit
        self.used = used
        self.site = site
        self.calls = calls
        self.data: ast.expr | None = None
        self.scored: Site | None = None
        self.chose: Site | None = None
        """Where its score picked a model, or stopped the training."""
        self.implied = False
        """No model is in sight: a split or the names show what the tables are for."""


class ColumnList(NamedTuple):
    """A list of columns handed to a step that takes one column."""

    site: Site
    calls: tuple[Site, ...]
    maker: str
    names: list[str | int]


class Record:
    """One run of a module, or of a function that nothing calls."""

    def __init__(self, steps: list[Step], marks: int = 0) -> None:
        self.steps = steps
        """By bit number, and shared with the runs that this one builds on."""
        self.marks = marks
        """The bits that stand for marks, not for steps."""
        self.first_step = len(steps)
        self.last_step: int | None = None
        self.fits: list[Fit] = []
        self.experiments: list[Experiment] = []
        self.column_lists: list[ColumnList] = []

    def own_steps(self) -> list[Step]:
        return self.steps[self.first_step : self.last_step]

    def mask_of(self, kind: Kind) -> int:
        return sum(step.bit for step in self.steps if step.kind is kind)

    def marks_and_steps(self, mask: int) -> Iterator[Step]:
        if not mask:
            return
        digits = bin(mask)[:1:-1]
        position = digits.find("1")
        while position >= 0:
            yield self.steps[position]
            position = digits.find("1", position + 1)

    def steps_in(self, mask: int) -> list[Step]:
        return list(self.marks_and_steps(mask & ~self.marks))
