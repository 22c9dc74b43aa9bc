"""LKL301: the model is trained on rows that it is then scored on as held-out."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence, scores_held_out_side
from leaklint.checks.rule import Rule
from leaklint.domain.experiments import Experiment, Proof
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import contains, parting_cut
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.tables import is_known


def _check(evidence: Evidence) -> Iterator[Detection]:
    resampled = {fault.experiment for fault in evidence.faults if fault.step.kind is Kind.RESAMPLE}
    reread = evidence.record.ledger.mask_of(MarkKind.REREAD)
    evaluated = {experiment.fit for experiment in evidence.held_out if not experiment.implied}
    for experiment in evidence.record.experiments:
        fit = experiment.fit
        if not _is_really_scored(experiment) or not fit.supervised or experiment in resampled:
            continue
        if (
            scores_held_out_side(experiment)
            or (fit not in evaluated and _is_trained_on_test_side(experiment))
            or _is_read_again_as_test(experiment, reread)
        ):
            yield _detection(experiment)
        elif experiment.stepped:
            yield _stepped_on_held_out_rows(experiment, experiment.stepped)
        elif fit.carried_over and fit.carried_over is parting_cut(
            fit.features.rows, experiment.used.rows
        ):
            yield _kept_between_folds(experiment)


def _is_really_scored(experiment: Experiment) -> bool:
    """By a metric or a loss, and against the column that the model learned to predict."""
    if experiment.proof < Proof.MONITOR or experiment.private_since:
        return False
    labels, truth = experiment.fit.labels, experiment.truth
    if not (labels and truth and labels.only_column and truth.only_column):
        return True
    ours, theirs = ({*t.columns, *t.blended().origins} for t in (labels, truth))
    return not (ours.isdisjoint(theirs) and all(map(is_known, ours | theirs)))


def _is_trained_on_test_side(experiment: Experiment) -> bool:
    rows = experiment.used.rows
    is_test_side = all(p.cut and p.cut.whole and p.role == p.named_role == "test" for p in rows)
    return is_test_side and rows == experiment.fit.features.rows


def _is_read_again_as_test(experiment: Experiment, reread: int) -> bool:
    trained, used = experiment.fit.features, experiment.used
    if not used.steps & ~trained.steps & reread or not wording.is_called_test(experiment):
        return False
    return all(any(contains(u, t) for u in used.rows) for t in trained.rows)


def _detection(experiment: Experiment) -> Detection:
    fit = experiment.fit
    held_out = wording.quoted(experiment.site, experiment.data) or wording.held_out_name(experiment)
    data = wording.quoted(fit.site, fit.data) or wording.training_name(fit)
    cut = parting_cut(fit.features.rows, experiment.used.rows)
    return Detection(
        "LKL301",
        "catastrophic",
        f"{wording.model_name(fit)} is trained on {data}, "
        f"which includes rows of {held_out}, and is then scored on them",
        f"train only on rows outside {held_out}",
        Label(fit.site, "trained here"),
        tuple(wording.story(experiment, cut)),
        fit.calls,
    )


def _stepped_on_held_out_rows(experiment: Experiment, step: Site) -> Detection:
    return Detection(
        "LKL301",
        "catastrophic",
        f"the optimiser steps on batches of {wording.held_out_name(experiment)}, "
        f"so {wording.model_name(experiment.fit)} is trained on the rows that score it",
        "take no `backward()` and no `step()` while validating",
        Label(step, "trained here"),
        tuple(wording.story(experiment, None)),
        experiment.calls,
    )


def _kept_between_folds(experiment: Experiment) -> Detection:
    fit = experiment.fit
    return Detection(
        "LKL301",
        "catastrophic",
        f"{wording.model_name(fit)} keeps its weights from fold to fold, "
        "so it has already been trained on the rows that a later fold scores",
        "build the model anew inside the loop",
        Label(fit.site, "trained here"),
        tuple(wording.story(experiment, fit.carried_over)),
        fit.calls,
    )


RULE = Rule("LKL301", "train-test-overlap", "A model is trained on its held-out rows", _check)
