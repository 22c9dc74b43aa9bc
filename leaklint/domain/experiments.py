"""Models at work: a fit, a use of the fitted model, and its output."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import IntEnum
from typing import Literal, NamedTuple

from leaklint.domain.basis import Guess
from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.rows import Cut, Rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import CLOCK
from leaklint.domain.tables import Table

Family = Literal["linear", "distance", "other"]


class Tuning(NamedTuple):
    """A search, and the rows on which it chose some parameters."""

    rows: Rows
    site: Site
    calls: tuple[Site, ...]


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
        self.maker = ""
        """The model's class."""
        self.is_listed = True
        """False where only its use shows it to be a model."""
        self.model: object = None
        """Shared by the fits of one model and of its clones."""
        self.guess: Guess | None = None
        """Set where the model's class is out of sight, and so is which columns it reads."""
        self.earlier: Fit | None = None
        """The training that this one adds to, as each batch does for a network."""
        self.carried_over: Cut | None = None
        """Folds across which the model keeps its weights, so that each has trained it before."""
        self.is_self_taught = False
        """Its loss sets its output against no true values, as in clustering."""
        self.takes_unlabelled_rows = False
        """A label such as -1 stands for none, so its rows may include the held-out ones."""
        self.first_stage: Fit | None = None
        """The finished model whose output this one learns from, as a calibrator does."""
        self.tuning: Tuning | None = None
        self.subject: ast.expr | None = None
        self.data: ast.expr | None = None

    def history(self) -> Iterator[Fit]:
        """This fit, and each before it that the model has not forgotten."""
        fit: Fit | None = self
        while fit is not None:
            yield fit
            fit = fit.earlier


class Proof(IntEnum):
    """How sure it is that some predictions were scored."""

    NONE = 0
    RESIDUAL = 1
    """`y - predicted`, which is a score only once it is summed up."""
    UNSEEN = 2
    """Code out of sight was handed the predictions and the labels."""
    MONITOR = 3
    """A loss, or a framework's own validation."""
    SUMMED = 4
    """`(y - predicted).mean()`, which may also be a step of some other analysis."""
    METRIC = 5


class Experiment:
    """A trained model, used on a table."""

    __slots__ = (
        "calls",
        "chose",
        "data",
        "fit",
        "implied",
        "private_since",
        "proof",
        "scored",
        "site",
        "stepped",
        "time",
        "truth",
        "used",
    )

    def __init__(self, fit: Fit, used: Table, site: Site, calls: tuple[Site, ...]) -> None:
        self.fit = fit
        self.used = used
        self.time = next(CLOCK)
        self.site = site
        self.calls = calls
        self.data: ast.expr | None = None
        self.scored: Site | None = None
        self.proof = Proof.NONE
        self.truth: Table | None = None
        """What the predictions were set against, where that is in sight."""
        self.stepped: Site | None = None
        """Where an optimiser went on to learn from these very rows."""
        self.private_since = 0
        """Inside an estimator's `fit`, on rows that it set aside: the first bit of that call."""
        self.chose: Site | None = None
        """Where its score picked a model, or stopped the training."""
        self.implied = False
        """No model is in sight: a split or the names show what the tables are for."""

    @property
    def doubts(self) -> int:
        """Which columns the model gets, whether it reads them, and whether anything is scored."""
        is_guessed = self.fit.guess is not None or self.implied
        is_exact = self.used.exact and self.fit.features.exact
        return (not is_exact) + is_guessed + (self.scored is None)

    def note_score(self, proof: Proof, site: Site, truth: Table | None = None) -> None:
        """The first score stands, until one that is surely a score takes a guess's place."""
        if proof > self.proof:
            if self.proof < Proof.MONITOR:
                self.truth = truth or self.truth
                self.scored = site if proof > Proof.RESIDUAL else None
            self.proof = proof


class Prediction(Mark):
    """The mark of one output of a model."""

    __slots__ = ("experiment",)

    def __init__(self, bit: int, site: Site, experiment: Experiment | None) -> None:
        super().__init__(bit, MarkKind.PREDICTION, site)
        self.experiment = experiment
        """None where the model's training is out of sight."""

    def set_against(self, truth: Table) -> None:
        """It is compared with true values."""
