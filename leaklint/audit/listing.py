"""Which scores a file reports, and the experiments behind each."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from leaklint.domain.experiments import Experiment, Prediction, Proof
from leaklint.domain.overlap import contains
from leaklint.domain.record import Record, Scoring
from leaklint.domain.site import Site
from leaklint.sources import Source


class Use(NamedTuple):
    """An experiment, and the run that made it."""

    experiment: Experiment
    record: Record

    @property
    def is_on_training_rows(self) -> bool:
        trained, used = self.experiment.fit.features.rows, self.experiment.used.rows
        return all(any(contains(t.visible, path) for t in trained) for path in used)


class Listed:
    """One score. Each arm of a condition, and each model of a loop, adds a use to it."""

    def __init__(
        self, site: Site, calls: tuple[Site, ...], proof: Proof, is_uncalled: bool
    ) -> None:
        self.site, self.calls, self.proof, self.is_uncalled = site, calls, proof, is_uncalled
        self.uses: dict[Use, int] = {}
        """Each with the marks of what its predictions went through on their way here."""
        self.untrained: list[Site] = []
        """Predictions by a model whose training is out of sight."""
        self.inner_sites: set[Site] = set()
        """Where it is worked out and its models are trained, in whichever file."""


class Listing:
    def __init__(self, source: Source, records: Sequence[Record]) -> None:
        self._source = source
        self._scores: dict[tuple[Site, tuple[Site, ...], bool], Listed] = {}
        for record in records:
            self._add_run(record)

    @property
    def scores(self) -> list[Listed]:
        """Training rows that are watched beside held-out ones are no score."""
        scores = self._scores
        return [
            score
            for (own, outer, trains), score in scores.items()
            if not (trains and score.proof is Proof.MONITOR and (own, outer, False) in scores)
        ]

    def _add_run(self, record: Record) -> None:
        # A forward pass that turned out to train the network is an experiment no longer.
        made = dict.fromkeys(record.experiments)
        surest: dict[int, Proof] = {}
        for scoring in record.scorings:
            for output in record.ledger.predictions_in(scoring.outputs):
                surest[output.bit] = max(scoring.proof, surest.get(output.bit, Proof.NONE))
        listed: set[tuple[Experiment, Site]] = set()
        for scoring in record.scorings:
            for output in record.ledger.predictions_in(scoring.outputs):
                experiment = output.experiment
                if _is_a_score(scoring, output, surest[output.bit]):
                    self._add_output(scoring, output, record)
                    listed.update([(experiment, scoring.site)] if experiment else [])
        for experiment in (*made, *record.inner_experiments):
            if experiment.scored and (experiment, experiment.scored) not in listed:
                self.add(experiment.scored, experiment.calls, Use(experiment, record))

    def _add_output(self, scoring: Scoring, output: Prediction, record: Record) -> None:
        experiment = output.experiment
        fit = next((fit for fit in record.fits if fit.site == output.site), None)
        if experiment is None and fit is not None:
            if scoring.proof < Proof.SUMMED:  # the loss that trains the network
                return
            experiment = Experiment(fit, fit.features, output.site, fit.calls)
        if experiment is not None:
            use = Use(experiment, record)
            if score := self.add(scoring.site, scoring.calls, use, scoring.proof):
                score.uses[use] |= scoring.outputs
        elif score := self._listed(scoring.site, scoring.calls, record, scoring.proof, False):
            score.untrained.append(output.site)

    def add(
        self, site: Site, calls: tuple[Site, ...], use: Use, proof: Proof | None = None
    ) -> Listed | None:
        experiment = use.experiment
        if experiment.private_since:
            return None
        proof = experiment.proof if proof is None else proof
        score = self._listed(site, calls, use.record, proof, use.is_on_training_rows)
        if score is not None:
            score.uses.setdefault(use, 0)
            score.inner_sites.update((experiment.site, *experiment.calls))
            for fit in experiment.fit.history():
                score.inner_sites.update((fit.site, *fit.calls))
        return score

    def _listed(
        self, site: Site, calls: tuple[Site, ...], record: Record, proof: Proof, trains: bool
    ) -> Listed | None:
        """A score in an imported module stands on the call that leads there."""
        *way, own = [at for at in (*calls, site) if at.source is self._source] or [site]
        if own.source is not self._source or isinstance(own.node, ast.Import | ast.ImportFrom):
            return None
        outer = tuple(at for at in way if isinstance(at.node, ast.expr) and at != own)
        score = self._scores.setdefault(
            (own, outer, trains), Listed(own, outer, proof, record.is_uncalled)
        )
        score.proof = max(score.proof, proof)
        score.inner_sites.update((site, *calls))
        return score


def _is_a_score(scoring: Scoring, output: Prediction, surest: Proof) -> bool:
    """A plot or a residual stands for a score only where nothing surer does."""
    if scoring.proof >= Proof.MONITOR:
        return True
    if output.experiment is not None:
        return output.experiment.scored == scoring.site
    return scoring.proof is surest


def experiments_of(records: Sequence[Record]) -> Iterator[Use]:
    for record in records:
        for experiment in (*record.experiments, *record.inner_experiments):
            yield Use(experiment, record)
