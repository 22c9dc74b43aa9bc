"""What the experiments of one run show: which steps saw which held-out rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from leaklint.checks.excuses import has_groups_of_its_own, is_excused, may_work_row_by_row
from leaklint.checks.held_out import is_held_out, scores_held_out_side
from leaklint.checks.made_up_data import is_part_of_a_generator
from leaklint.checks.what_ifs import is_a_trial, is_a_what_if
from leaklint.domain.experiments import Experiment, Fit, Proof
from leaklint.domain.overlap import Relation, contains, overlap, parting_cut, relate
from leaklint.domain.record import Record
from leaklint.domain.rows import Cut, CutKind, Path, Rows
from leaklint.domain.steps import CATEGORY_LISTS, Kind, Step, Trait
from leaklint.domain.tables import Table


class Exposure(Enum):
    LEAKED = auto()
    """The step learned from held-out rows, and shaped the training."""
    REFITTED = auto()
    """It learned from the held-out rows alone, and was applied to them."""
    SKIPPED = auto()
    """Only one side went through it."""


class Fault(NamedTuple):
    """A step that spoils an experiment."""

    step: Step
    experiment: Experiment
    cut: Cut | None
    record: Record
    """The run, in which a fix looks up the other steps."""
    exposure: Exposure

    @property
    def leaks_values(self) -> bool:
        """What leaks is neither new rows nor a mere list of categories."""
        kind = self.step.kind
        is_special = kind is Kind.RESAMPLE or kind in CATEGORY_LISTS
        return self.exposure is Exposure.LEAKED and not is_special

    @property
    def needs_a_pipeline(self) -> bool:
        """A leak into folds stays, even once the step is no longer refitted on a test table."""
        return self.exposure is Exposure.LEAKED and self.cut is not None and self.cut.is_folds

    @property
    def saw_a_held_out_part(self) -> bool:
        """The held-out rows were already apart when the step learned from them."""
        trained, used = _narrow_to_parts(
            self.experiment.fit.features.rows, self.experiment.used.rows
        )
        parts = [path for path in self.step.rows if not overlap((path,), trained)]
        # A filter on the stack, as in `both[both.area > 0]`, narrows each of its parts.
        origins = {path.origin for path in self.step.rows}
        wholes = parts + [o for o in origins if len(origins) > 1 and not overlap((o,), trained)]
        return any(contains(part, path) for part in wholes for path in used)


class Evidence:
    def __init__(self, record: Record, runs: Sequence[Record] = ()) -> None:
        self.record = record
        self.runs = runs
        """Every run of the same file, which between them take each arm of a condition."""
        self.shared: dict[object, Any] = {}
        """What one rule has worked out from the record, for the others that need it."""

    @cached_property
    def held_out(self) -> list[Experiment]:
        """The experiments whose model is used on rows that it was not trained on."""
        found = [experiment for experiment in self.record.experiments if is_held_out(experiment)]
        return found or self.record.inner_experiments

    @cached_property
    def faults(self) -> list[Fault]:
        # Many models are often tried on the same two tables, and show the same faults.
        distinct = {_likeness(experiment): experiment for experiment in reversed(self.held_out)}
        found = [fault for use in reversed(distinct.values()) for fault in self._faults_of(use)]
        return found + list(self._resampled_into_training())

    @cached_property
    def _of_labels(self) -> int:
        """The steps that some model has in its labels alone."""
        steps = 0
        for fit in self.record.fits:
            steps |= fit.labels.steps & ~fit.features.steps if fit.labels else 0
        return steps

    def feature_steps(self, table: Table, fit: Fit) -> int:
        """A table whose columns were chosen out of sight is taken to have lost its labels."""
        if table.exact or fit.labels is None:
            return table.steps
        steps = table.rest.steps if table.rest else 0
        for key, column in table.columns.items():
            if key not in fit.labels.columns or not fit.labels.only_column:
                steps |= column.steps
        return steps or (0 if table.rest else table.steps)

    def _faults_of(self, experiment: Experiment) -> Iterator[Fault]:
        fit = experiment.fit
        trained, used = _narrow_to_parts(fit.features.rows, experiment.used.rows)
        in_training = self.feature_steps(fit.features, fit)
        in_use = self.feature_steps(experiment.used, fit)
        cut = parting_cut(trained, used)
        ledger = self.record.ledger
        trained_by = ledger.steps_in(in_training)
        # A class whose workings are out of sight may be fitted on anything, labels included.
        for step in ledger.steps_in(
            (in_training | in_use) & ~(self._of_labels if fit.guess else 0)
        ):
            learned = _repeated_with(step, trained_by) if step.kind is Kind.RESAMPLE else step.rows
            if not _saw(learned, used) or is_excused(step, experiment, cut, trained_by, ledger):
                continue
            if is_part_of_a_generator(step, fit, ledger.timeline.made_up):
                continue
            if not step.bit & in_training and is_a_what_if(step, experiment, self.held_out):
                continue
            trains, applies = bool(step.bit & in_training), bool(step.bit & in_use)
            to_training = relate(step.rows, trained)
            saw_training = to_training is Relation.OVERLAPPING
            # What shapes neither the training nor a score has leaked into nothing.
            prepares = step.learner.built or step.kind is Kind.IMPUTE
            is_idle = experiment.implied or not (experiment.scored or prepares)
            if is_idle and not trains and saw_training:
                continue
            if saw_training or (trains and (Trait.EXTENDS in step.traits or _chooses(step))):
                if _leaks(step, fit):
                    yield Fault(step, experiment, cut, self.record, Exposure.LEAKED)
            elif applies and to_training is Relation.DISJOINT:
                if self._is_refitted(step, experiment, trained_by):
                    yield Fault(step, experiment, cut, self.record, Exposure.REFITTED)

    def _is_refitted(self, step: Step, experiment: Experiment, trained_by: list[Step]) -> bool:
        if step.kind in (Kind.RESAMPLE, Kind.CLEAN):
            return experiment.proof >= Proof.UNSEEN and _changes_the_classes(step)
        if Trait.ALIGNED in step.traits or has_groups_of_its_own(step, experiment):
            return False
        if is_a_trial(step, experiment, trained_by) or may_work_row_by_row(step, trained_by):
            return False
        labels = experiment.fit.labels
        if labels and any(name in labels.columns for name in step.looked_for):
            # Learning only from a table that has labels is a way to tell train from test.
            # `if "sold" in table: scaler.fit(table)`
            return False
        if experiment.implied:
            # With no model in sight, only a twin shows that the two tables go together.
            trained = experiment.fit.features.rows
            twins = [s for s in trained_by if overlap(s.rows, trained)]
            return any(
                twin.kind is step.kind and Trait.PLOTTED not in twin.traits for twin in twins
            )
        return True

    def _resampled_into_training(self) -> Iterator[Fault]:
        """Resampling every row after the split puts the held-out rows back into training."""
        for experiment in self.record.experiments:
            features = experiment.fit.features
            if experiment.scored and scores_held_out_side(experiment):
                for step in self.record.ledger.steps_in(features.steps & ~experiment.used.steps):
                    if step.kind is Kind.RESAMPLE and overlap(step.rows, experiment.used.rows):
                        cut = experiment.used.rows[0].cut
                        yield Fault(step, experiment, cut, self.record, Exposure.LEAKED)


def _likeness(experiment: Experiment) -> Hashable:
    fit, used = experiment.fit, experiment.used
    labels = fit.labels and tuple(fit.labels.columns)
    tables = (fit.features.rows, fit.features.steps, fit.features.exact, used.rows, used.steps)
    return tables, labels, experiment.implied, experiment.proof, experiment.private_since


def _narrow_to_parts(trained: Rows, used: Rows) -> tuple[Rows, Rows]:
    """A mask that parts a stack of a training and a test table gives those tables back."""
    cut = parting_cut(trained, used)
    if len(used) < 2 or cut is None or cut.by_chance or cut.is_folds or cut.kind is CutKind.RANGE:
        return trained, used
    test = tuple(path for path in used if path.origin.role == "test")
    train = tuple(path for path in trained if path.origin.role != "test")
    return (train, test) if test and train and len(test) < len(used) else (trained, used)


def _repeated_with(step: Step, trained_by: list[Step]) -> Rows:
    """One helper may repeat the rows of each of several sources, before they are stacked."""
    twins = [twin for twin in trained_by if twin.site == step.site] if step in trained_by else []
    return tuple(path for twin in twins or [step] for path in twin.rows)


def _saw(learned: Rows, used: Rows) -> bool:
    if len(used) > 1 and not all(_is_drawn(path) for path in used):
        # A slice of a stack may lie wholly within any one of its parts.
        # `pd.concat([a, b])[500:]` may hold no row of `a`.
        if used[0].cut and all(path.cut is used[0].cut for path in used):
            return all(overlap(learned, (path,)) for path in used)
    return overlap(learned, used)


def _is_drawn(path: Path) -> bool:
    return any(cut.by_chance for cut, _ in path.sides)


def _chooses(step: Step) -> bool:
    return step.kind in (Kind.SELECT, Kind.FILTER)


def _leaks(step: Step, fit: Fit) -> bool:
    if step.kind is Kind.RESAMPLE:
        return bool(step.bit & fit.features.steps)
    is_aligned = step.kind is Kind.CODES and Trait.ALIGNED in step.traits
    return not is_aligned and step.kind is not Kind.CLEAN


def _changes_the_classes(step: Step) -> bool:
    """A sampler does, and so does a draw from one class. A bootstrap of all the rows does not."""
    if Trait.KEEPS_COUNT in step.traits:
        return False
    cuts = [path.visible.cut for path in step.rows]
    return step.learner.built is not None or any(cut and cut.kind is CutKind.VALUE for cut in cuts)
