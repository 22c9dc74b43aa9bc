"""Models at work: a fit, a use of the fitted model, and its output."""

from __future__ import annotations

import ast
from typing import Literal

from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.site import Site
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


class Prediction(Mark):
    """The mark of one output of a model."""

    __slots__ = ("experiment",)

    def __init__(self, bit: int, site: Site, experiment: Experiment | None) -> None:
        super().__init__(bit, MarkKind.PREDICTION, site)
        self.experiment = experiment
        """None where the model's training is out of sight."""
