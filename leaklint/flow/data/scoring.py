"""Noticing that predictions are scored, and that a score chooses a model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from leaklint.domain.experiments import Experiment, Fit, Proof
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import overlap
from leaklint.domain.record import Scoring
from leaklint.domain.site import Site
from leaklint.domain.tables import Table

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def experiments_behind(m: Machine, steps: int) -> Iterator[Experiment]:
    for output in m.ledger.predictions_in(steps):
        if output.experiment is not None:
            yield output.experiment


def note_score(
    m: Machine, tables: Sequence[Table], site: Site, proof: Proof = Proof.RESIDUAL
) -> None:
    """Predictions are set against a table that holds none: the true labels."""
    predictions = m.ledger.mask_of(MarkKind.PREDICTION)
    if not predictions:
        return
    data = [table for table in tables if table.holds_rows]
    truth = next((table for table in data if not table.steps & predictions), None)
    for table in data if truth else ():
        mark_scored(m, table.steps, site, proof, truth)


def note_residual(m: Machine, tables: Sequence[Table], site: Site) -> int:
    """`y - predicted` or `y == predicted`. Gives the mark for its result."""
    known = len(m.record.scorings)
    note_score(m, tables, site)
    return m.mark(MarkKind.RESIDUAL, site) if len(m.record.scorings) > known else 0


def mark_scored(
    m: Machine, steps: int, site: Site, proof: Proof = Proof.METRIC, truth: Table | None = None
) -> None:
    if steps & m.ledger.mask_of(MarkKind.PREDICTION):
        m.record.scorings.append(Scoring(site, m.calls, proof, steps))
    for output in m.ledger.predictions_in(steps):
        if truth is not None:
            output.set_against(truth)
        if output.experiment is not None:
            output.experiment.note_score(proof, site, truth)


def note_summed(m: Machine, steps: int, site: Site, proof: Proof = Proof.SUMMED) -> None:
    """`(predicted == y).mean()`: residuals become a score."""
    for experiment in experiments_behind(m, steps):
        if experiment.proof is Proof.RESIDUAL:
            experiment.note_score(proof, site)
            m.record.scorings.append(Scoring(site, m.calls, proof, steps))


def note_private(experiments: Sequence[Experiment], given: Table, since: int) -> None:
    """What an estimator's `fit` sets aside of its own input serves to stop early or to tune."""
    for experiment in experiments:
        if overlap(experiment.used.rows, given.rows):
            experiment.private_since = max(since, experiment.private_since)


def note_tuning(m: Machine, experiments: Sequence[Experiment], fits: Sequence[Fit]) -> None:
    """What an estimator both trains and scores by itself is no result, even with a metric."""
    for experiment in experiments:
        if experiment.fit in fits:
            experiment.private_since = m.ledger.next_bit


def note_comparison(m: Machine, tables: Sequence[Table], site: Site) -> None:
    """Scores that are ranked in a loop choose between models."""
    if m.repeats:
        for table in tables:
            if table.is_summary:
                mark_chosen(m, table.steps, site)


def note_ranking(m: Machine, steps: int, site: Site) -> None:
    """The best of several scores chooses a model, if they are those of several models."""
    rivals = list(experiments_behind(m, steps))
    if len({use.fit for use in rivals}) > 1 or any(use.fit.is_repeated for use in rivals):
        mark_chosen(m, steps, site)


def mark_chosen(m: Machine, steps: int, site: Site) -> None:
    for experiment in experiments_behind(m, steps):
        if experiment.scored:
            experiment.chose = experiment.chose or site
