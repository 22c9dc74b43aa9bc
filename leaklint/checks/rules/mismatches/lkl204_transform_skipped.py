"""LKL204: the model is trained on transformed rows and used on raw ones, or the reverse."""

import ast
from collections.abc import Iterator
from itertools import islice

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence, Exposure, Fault
from leaklint.checks.excuses import columns_added_by, shaped_the_labels_of_residuals
from leaklint.checks.held_out import is_a_probe
from leaklint.checks.long_ways import lacks_proof
from leaklint.checks.rule import Rule
from leaklint.checks.what_ifs import is_a_what_if
from leaklint.domain.experiments import Experiment, Fit
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import overlap
from leaklint.domain.record import Record
from leaklint.domain.steps import Kind, Step, Trait
from leaklint.domain.tables import Table, is_known

_RESHAPING = frozenset({Kind.SCALE, Kind.PROJECT, Kind.VOCABULARY})
_JITTER = frozenset({Trait.SIZES_NOISE, Trait.MULTIPLIED})
_BY_HAND = frozenset({MarkKind.UNSEEN, MarkKind.RESCALED, MarkKind.REWORKED})


def _check(evidence: Evidence) -> Iterator[Detection]:
    typed = evidence.record.ledger.mask_of(MarkKind.TYPED)
    refitted = {fault.step for fault in evidence.faults if fault.exposure is Exposure.REFITTED}
    for experiment in evidence.record.experiments:
        if experiment.implied or is_a_probe(experiment) or not _is_followed(experiment):
            continue
        if experiment.used.steps & typed:
            yield from _check_typed_rows(evidence.record, experiment)
        else:
            yield from islice(_check_columns(evidence, experiment, refitted), 1)


def _check_columns(
    evidence: Evidence, experiment: Experiment, refitted: set[Step]
) -> Iterator[Detection]:
    record, features = evidence.record, experiment.fit.features
    for trained, used in _matching_columns(features, experiment.used):
        step = _skipped(record, trained, used, features)
        if step and _bears_on(evidence, step, experiment):
            yield _detection(record, experiment, step, in_training=True)
        step = _skipped(record, used, trained, experiment.used)
        if step is None or step in refitted or _trained_through(experiment.fit, step):
            continue
        if is_a_what_if(step, experiment, evidence.held_out):
            continue
        if _bears_on(evidence, step, experiment):
            yield _detection(record, experiment, step, in_training=False)


def _bears_on(evidence: Evidence, step: Step, experiment: Experiment) -> bool:
    fit = experiment.fit
    if shaped_the_labels_of_residuals(step, experiment, evidence.record.ledger):
        return False
    if step.learner.built:
        return True
    if lacks_proof(step, experiment, evidence.record.ledger):
        return False
    # Only a library's model is known to want in `predict` what it was given in `fit`.
    return fit.guess is None and step.traits.isdisjoint(_JITTER)


def _trained_through(fit: Fit, step: Step) -> bool:
    """A GAN's critic trains on real rows and on noise, whichever came last."""
    return any(earlier.features.steps & step.bit for earlier in fit.history())


def _check_typed_rows(record: Record, experiment: Experiment) -> Iterator[Detection]:
    """Typed numbers have no column names, so only a scaler of every column shows a fault."""
    in_every_column = -1
    for column in experiment.fit.features.every_column():
        in_every_column &= column.steps
    if not experiment.used.steps & ~record.ledger.mask_of(MarkKind.TYPED):
        for step in record.ledger.steps_in(in_every_column & experiment.fit.features.steps):
            if step.kind is Kind.SCALE and step.learner.built:
                yield _detection(record, experiment, step, in_training=True)


def _is_followed(experiment: Experiment) -> bool:
    """Rows of unknown origin may have been transformed already."""
    trained = {path.origin for path in experiment.fit.features.rows}
    origins = {path.origin for path in experiment.used.rows}
    if origins <= trained:
        return True
    if all(not origin.is_vague for origin in origins | trained):
        return True
    return all(origin.is_vague and origin.role and origin.is_given for origin in origins | trained)


def _matching_columns(trained: Table, used: Table) -> Iterator[tuple[int, int]]:
    yield trained.steps, used.steps
    for key in trained.columns | used.columns:
        if is_known(key) and _has(trained, key) and _has(used, key):
            yield trained.column(key).steps, used.column(key).steps


def _has(table: Table, key: object) -> bool:
    return table.exact and (key in table.columns or (bool(table.rest) and key not in table.dropped))


def _skipped(record: Record, one: int, other: int, table: Table) -> Step | None:
    """A step on one side that has no counterpart on the other."""
    if not one & ~other:
        return None
    if other & ~one & record.ledger.mask_of(*_BY_HAND):
        return None
    theirs = record.ledger.steps_in(other & ~one)
    for step in record.ledger.steps_in(one & ~other):
        if step.kind not in _RESHAPING or not (
            overlap(step.rows, table.rows) or step.learner.built
        ):
            continue
        if _shares_the_arithmetic(record, step, other) or columns_added_by(step, table):
            continue
        if step.kind is Kind.VOCABULARY:
            # Counts, where the model learned from weighted counts: the same words, other numbers.
            # `model.fit(tfidf.fit_transform(counts), y); model.predict(new_counts)`
            makers = {s.learner.name for s in record.ledger.steps_in(other) if s.kind is step.kind}
            if step.learner.name.startswith("Tfidf") and makers == {"CountVectorizer"}:
                return step
        elif not any(s.kind is step.kind or s.kind is Kind.OTHER for s in theirs):
            if (
                not any(s.kind is step.kind for s in record.ledger.steps_in(other))
                or step.learner.built
            ):
                return step
    return None


def _shares_the_arithmetic(record: Record, step: Step, other: int) -> bool:
    """Both sides ran `(X - self.mean) / self.std`, one with numbers that were loaded."""
    applied = step.applied
    marks = record.ledger.marks_in(other & record.ledger.mask_of(MarkKind.RESCALED))
    return applied is not None and not {m.site.node for m in marks}.isdisjoint(ast.walk(applied))


def _detection(
    record: Record, experiment: Experiment, step: Step, *, in_training: bool
) -> Detection:
    fit, calls = experiment.fit, experiment.calls
    # A variable of another function means nothing here, or something else.
    model = wording.model_name(fit) if fit.calls == calls else "the model"
    name = wording.step_name(step, by_class=step.calls != calls or step.learner.built is None)
    if name == model:
        # Both were fitted by one pipeline, and the model is now used without it.
        model, name = "the model", wording.step_name(step, by_class=True)
    used = wording.quoted(experiment.site, experiment.data) or wording.held_out_name(experiment)
    if in_training:
        message = f"{model} was trained on rows transformed by {name}, but {used} skipped that step"
        help_text = f"pass {used} through {name} first, or put both in one pipeline"
    else:
        message = f"{used} was transformed by {name}, but {model} was trained without that step"
        help_text = f"train {model} on transformed rows too, or put both in one pipeline"
    related = (Label(step.site, "learned here"), Label(experiment.fit.site, "trained here"))
    at = Label(experiment.site, "used here")
    fault = Fault(step, experiment, None, record, Exposure.SKIPPED)
    return Detection("LKL204", "large", message, help_text, at, related, experiment.calls, (fault,))


RULE = Rule("LKL204", "transform-skipped", "Only one side passes through a fitted step", _check)
