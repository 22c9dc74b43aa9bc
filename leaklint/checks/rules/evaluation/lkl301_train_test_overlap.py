"""LKL301: the model is trained on rows that it is then scored on as held-out."""

from collections.abc import Iterator
from itertools import product

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.held_out import scores_held_out_side
from leaklint.checks.rule import Rule
from leaklint.domain.bindings import Standpoint
from leaklint.domain.derivation import Mix
from leaklint.domain.experiments import Experiment, Fit, Proof
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import Relation, contains, narrowings, overlap, parting_cut, relate
from leaklint.domain.rows import Path
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.tables import is_known
from leaklint.flow.guesses.scores import called_name, proof_by_name


def _check(evidence: Evidence) -> Iterator[Detection]:
    resampled = {fault.experiment for fault in evidence.faults if fault.step.kind is Kind.RESAMPLE}
    reread = evidence.record.ledger.mask_of(MarkKind.REREAD)
    thinned = evidence.record.ledger.mask_of(MarkKind.THINNED)
    predictions = evidence.record.ledger.mask_of(MarkKind.PREDICTION)
    evaluated = {experiment.fit for experiment in evidence.held_out if not experiment.implied}
    for experiment in evidence.record.experiments:
        fit = experiment.fit
        if not _is_really_scored(experiment) or not fit.supervised or experiment in resampled:
            continue
        if _has_invented_labels(fit, predictions) or _is_summed_in_passing(evidence, experiment):
            continue
        if _is_set_against_unseen_output(evidence, experiment):
            continue
        # The scored rows may be the very ones that `dropna` took out of training.
        is_thinned = fit.features.steps & ~experiment.used.steps & thinned
        if (
            (scores_held_out_side(experiment) and not (is_thinned or _lacks_labels(evidence, fit)))
            or (fit not in evaluated and _is_only_trained_on_test_side(evidence, experiment))
            or _is_read_again_as_test(experiment, reread)
        ):
            yield _detection(experiment)
        elif given := _given_as_held_out(evidence, experiment):
            yield _validated_on_training_rows(experiment, given)
        elif experiment.stepped:
            yield _stepped_on_held_out_rows(experiment, experiment.stepped)
        elif fit.carried_over and fit.carried_over is parting_cut(
            fit.features.rows, experiment.used.rows
        ):
            yield _kept_between_folds(experiment)


def _has_invented_labels(fit: Fit, predictions: int) -> bool:
    """Another model's output, or constants for a part of a stack, give no true label away.

    `fit(np.vstack([X_train, X_test]), np.r_[np.zeros(len(X_train)), np.ones(len(X_test))])`
    """
    if fit.labels is None or fit.takes_unlabelled_rows:
        return fit.labels is not None
    made = fit.labels.derivation()
    parts = made.parts if isinstance(made, Mix) and made.site is None else (made,)
    return bool(fit.labels.steps & predictions) or (len(fit.labels.rows) > 1 and None in parts)


def _lacks_labels(evidence: Evidence, fit: Fit) -> bool:
    """`known[test] = -1`, for a model that also learns from rows without a label."""
    return bool(fit.labels and fit.labels.steps & evidence.record.ledger.mask_of(MarkKind.HIDDEN))


def _is_summed_in_passing(evidence: Evidence, experiment: Experiment) -> bool:
    """Other modules both fit it and sum up its residuals, in no function named for a score."""
    at, home = experiment.scored, (experiment.calls or (experiment.site,))[0].source
    if experiment.proof is not Proof.SUMMED or at is None:
        return False
    if home in (at.source, experiment.fit.site.source):
        return False
    calls = (call for it in evidence.record.scorings if it.site == at for call in it.calls)
    return all(proof_by_name(called_name(call.node)) is Proof.UNSEEN for call in calls)


def _is_set_against_unseen_output(evidence: Evidence, experiment: Experiment) -> bool:
    """`error(session.run(X_test), model.predict(X_test))` checks an export, with no labels."""
    labels, truth = experiment.fit.labels, experiment.truth
    unseen = evidence.record.ledger.mask_of(MarkKind.UNSEEN)
    return bool(labels and truth and truth.steps & unseen and not labels.steps & unseen)


def _is_really_scored(experiment: Experiment) -> bool:
    """By a metric or a loss, and against the column that the model learned to predict."""
    if experiment.proof < Proof.MONITOR or experiment.private_since:
        return False
    if experiment.fit.features.is_row:
        # A table of one `part.iloc[-1]` from each group seems one row, which no split divides.
        return False
    labels, truth = experiment.fit.labels, experiment.truth
    if not (labels and truth and labels.only_column and truth.only_column):
        return True
    ours, theirs = ({*t.columns, *t.blended().origins} for t in (labels, truth))
    return not (ours.isdisjoint(theirs) and all(map(is_known, ours | theirs)))


def _is_only_trained_on_test_side(evidence: Evidence, experiment: Experiment) -> bool:
    """A helper may fit its model only if that has not been done: `except NotFittedError:`."""
    is_in_a_helper = bool(experiment.fit.calls)
    if not _is_trained_on_test_side(experiment):
        return False
    return not (is_in_a_helper and _is_a_fallback(evidence, experiment))


def _is_trained_on_test_side(experiment: Experiment) -> bool:
    rows = experiment.used.rows
    is_test_side = all(p.cut and p.cut.whole and p.role == p.named_role == "test" for p in rows)
    if first := experiment.fit.first_stage:
        # A calibrator, fitted on the rows that were held out from the model below it.
        is_test_side = relate(first.features.rows, rows) is Relation.DISJOINT
    return is_test_side and rows == experiment.fit.features.rows and _scores_itself(experiment)


def _scores_itself(experiment: Experiment) -> bool:
    """A helper model, such as a propensity, only feeds a score that is of something else."""
    labels, truth = experiment.fit.labels, experiment.truth
    if labels is None or truth is None or experiment.proof is Proof.SUMMED:
        return experiment.scored == experiment.site
    learned, scored = labels.blended(), truth.blended()
    return learned.identity == scored.identity if learned.identity else learned.made == scored.made


def _is_read_again_as_test(experiment: Experiment, reread: int) -> bool:
    trained, used = experiment.fit.features, experiment.used
    if not used.steps & ~trained.steps & reread or not wording.is_called_test(experiment):
        return False
    return all(any(contains(u, t) for u in used.rows) for t in trained.rows)


def _given_as_held_out(evidence: Evidence, experiment: Experiment) -> Site | None:
    """Where training rows were made into a validation or test set, if they surely were."""
    ledger, trained, used = evidence.record.ledger, experiment.fit.features, experiment.used
    marks = ledger.marks_in(used.steps & ~trained.steps & ledger.mask_of(MarkKind.HELD_OUT))
    if not marks or experiment.fit.is_self_taught or _is_a_fallback(evidence, experiment):
        return None
    is_one_set = bool(used.steps & trained.steps & ledger.mask_of(MarkKind.EXAMPLES))
    for path, whole in product(used.rows, trained.rows):
        if not overlap((path,), (whole,)):
            continue
        if aside := narrowings(path, whole):
            is_sure = all(step.cut and step.cut.is_seen for step in aside)
        else:
            is_plain = all(step.cut and step.cut.whole for step in narrowings(whole, path))
            is_sure = (is_one_set and is_plain) or _leaves_a_side_idle(evidence, whole)
        if is_sure:
            return marks[0].site
    return None


def _is_a_fallback(evidence: Evidence, experiment: Experiment) -> bool:
    """`val_set = load(path) if path else train_set`: with the other arm, the rows are apart."""
    return any(
        (other.site, other.calls) == (experiment.site, experiment.calls)
        and not overlap(other.fit.features.rows, other.used.rows)
        for run in evidence.runs
        if run is not evidence.record
        for other in run.experiments
    )


def _leaves_a_side_idle(evidence: Evidence, trained: Path) -> bool:
    """The split that gave the training rows also set some aside, which nothing uses."""
    cut, parent = trained.cut, trained.parent
    if not (cut and parent and cut.whole and cut.is_seen and trained.role == "train"):
        return False
    uses = [use for use in evidence.record.experiments if not use.implied]
    used = [path for use in uses for path in use.used.rows]
    sides = [side for side in (parent.child(cut, 1), parent.child(cut, 2)) if side.role]
    return any(not any(contains(side, path) for path in used) for side in sides)


def _validated_on_training_rows(experiment: Experiment, given: Site) -> Detection:
    fit = experiment.fit
    return Detection(
        "LKL301",
        "catastrophic",
        f"{wording.model_name(fit)} is trained on {wording.training_name(fit)}, "
        "and the set that is meant to be held out is made from the same rows",
        "make the held-out set from rows that do not train",
        Label(fit.site, "trained here"),
        (Label(given, "held-out set given here"), *wording.story(experiment, None)),
        fit.calls,
    )


def _detection(experiment: Experiment) -> Detection:
    fit = experiment.fit
    data = wording.quoted(fit.site, fit.data) or wording.training_name(fit)
    is_same_function = experiment.calls == fit.calls
    spelled = wording.quoted(experiment.site, experiment.data) if is_same_function else None
    held_out = spelled or wording.held_out_name(experiment, Standpoint(fit.site, fit.calls))
    if held_out == data:
        held_out = wording.HELD_OUT
    cut = parting_cut(fit.features.rows, experiment.used.rows)
    return Detection(
        "LKL301",
        "catastrophic",
        f"{wording.model_name(fit)} is trained on {data}, "
        f"which includes {'' if held_out == wording.HELD_OUT else 'rows of '}{held_out}, "
        "and is then scored on them",
        f"keep {held_out} out of the training rows",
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
