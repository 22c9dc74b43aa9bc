"""Why a step that saw held-out rows may be harmless all the same."""

from collections.abc import Hashable
from itertools import takewhile

from leaklint.checks.long_ways import lacks_proof
from leaklint.domain.amounts import Amount
from leaklint.domain.experiments import Experiment, Proof
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import MarkKind
from leaklint.domain.overlap import overlap, parting_cut
from leaklint.domain.rows import Between, Cut, Side
from leaklint.domain.steps import Kind, Step, Trait
from leaklint.domain.tables import Table, is_known
from leaklint.flow.guesses.functions import seems_to_plot
from leaklint.flow.guesses.keys import seem_identifiers
from leaklint.flow.guesses.labels import seems_for_labels, seems_of_outputs
from leaklint.flow.guesses.series import seems_a_date, seems_a_time


def is_excused(
    step: Step, experiment: Experiment, cut: Cut | None, trained_by: list[Step], ledger: Ledger
) -> bool:
    """`trained_by` lists the steps that shaped the training rows."""
    return (
        _stays_on_one_side(step, cut)
        or _stays_in_one_row(step, experiment.fit.features)
        or _sums_up_one_example(step, experiment, cut)
        or _is_private(experiment, step)
        or only_moves_zero(step, trained_by)
        or _is_of_another_period(step, experiment.used, ledger)
        or _marks_gaps(step)
        or _only_sizes_noise(step)
        or shaped_the_labels_of_residuals(step, experiment, ledger)
        or _compares_rows_of_one_date(step, experiment, cut)
        or lacks_proof(step, experiment, ledger)
        or _serves_a_picture(step, experiment)
        or _fills_leftovers(step, trained_by)
        or _is_for_a_report(step, experiment)
        or (experiment.implied and _may_be_for_something_else(step, experiment, cut))
    )


def may_work_row_by_row(step: Step, trained_by: list[Step]) -> bool:
    """Only its name says that a class learns, and each side gets a new one, as if it did not."""
    guess, built = step.guess, step.learner.built
    if guess is None or built is None or "." not in guess.subject:
        return False
    return any(other.learner.name == step.learner.name for other in trained_by)


def has_groups_of_its_own(step: Step, experiment: Experiment) -> bool:
    """`test.groupby("match_id").size()`, where the held-out matches came in their own file."""
    fit = experiment.fit
    if not seem_identifiers(step.group_keys or ()) or parting_cut(fit.features.rows, step.rows):
        return False
    return fit.labels is None or step.of.isdisjoint(fit.labels.columns)


def columns_added_by(step: Step, table: Table) -> set[Hashable]:
    """`gap`, after `df["gap"] = df.price - df.price.mean()`; none if the step changed a column."""
    if step.learner.built or (table.rest and table.rest.steps & step.bit):
        return set()
    shaped = {key: column for key, column in table.columns.items() if column.steps & step.bit}
    are_new = all(is_known(key) and key not in column.origins for key, column in shaped.items())
    return set(shaped) if are_new else set()


def _is_for_a_report(step: Step, experiment: Experiment) -> bool:
    """A model that picks its columns by name cannot read one that only the held-out rows have."""
    trained, added = experiment.fit.features, columns_added_by(step, experiment.used)
    return bool(added) and not trained.exact and added.isdisjoint(trained.columns)


def _is_of_another_period(step: Step, used: Table, ledger: Ledger) -> bool:
    """`(df.year - 1).map(means_by_year)` is a lag."""
    moved = ledger.mask_of(MarkKind.MOVED)
    if not moved or not any(isinstance(k, str) and seems_a_time(k) for k in step.group_keys or ()):
        return False
    shaped = [column.steps for column in used.every_column() if column.steps & step.bit]
    return bool(shaped) and all(steps & moved for steps in shaped)


def _marks_gaps(step: Step) -> bool:
    """`fillna(values.min() - 1)` only needs a value that no row has."""
    is_extreme = step.learner.name.endswith(("min", "max"))
    return step.kind is Kind.IMPUTE and is_extreme and Trait.OFFSET in step.traits


def _only_sizes_noise(step: Step) -> bool:
    """`X + X.std() * rng.normal(size=X.shape)`. Random fills do stand in for true values."""
    return Trait.SIZES_NOISE in step.traits and step.kind is not Kind.IMPUTE


def shaped_the_labels_of_residuals(step: Step, experiment: Experiment, ledger: Ledger) -> bool:
    """`calibrator.fit(y - predicted)` has what shaped `y` in its input, yet no such feature."""
    residuals = experiment.fit.features.steps & ledger.mask_of(MarkKind.RESIDUAL)
    return bool(residuals) and step.bit < residuals & -residuals


def _compares_rows_of_one_date(step: Step, experiment: Experiment, cut: Cut | None) -> bool:
    """A split that keeps the order of the rows parts no date, or at most one."""
    if cut is None or (cut.by_chance and cut.splitter != "TimeSeriesSplit"):
        return False
    labels = experiment.fit.labels
    is_of_features = bool(step.of) and (labels is None or step.of.isdisjoint(labels.columns))
    return is_of_features and any(map(seems_a_date, step.group_keys or ()))


def _serves_a_picture(step: Step, experiment: Experiment) -> bool:
    """A plotting function has a helper score some candidates, to find which are worth drawing."""
    pairs = zip(step.calls, experiment.calls[:-1], strict=False)
    shared = [ours for ours, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return experiment.fit.is_repeated and any(seems_to_plot(call.node) for call in shared)


def _fills_leftovers(step: Step, trained_by: list[Step]) -> bool:
    """`test.fillna(train.mean())`, and then a fill for columns that had no gaps in training."""
    if step.kind is not Kind.IMPUTE or step in trained_by:
        return False
    return any(
        fill.kind is Kind.IMPUTE
        and fill.bit & step.inputs
        and fill.of == step.of
        and not overlap(fill.rows, step.rows)
        for fill in trained_by
    )


def _may_be_for_something_else(step: Step, experiment: Experiment, cut: Cut | None) -> bool:
    """With no model in sight, a statistic may serve a plot, the labels or another module."""
    if cut and cut.is_folds and not step.learner.built and step.rows[0].origin.is_given:
        # A solver centres what it is given, and then tunes itself on folds.
        if step.kind is Kind.SCALE and step.calls:
            return True
    is_far = step.site.source is not experiment.site.source or len(step.calls) > 3
    is_foreign = step.learner.built is None and is_far
    # A series that is scaled, plotted and then split is not scaled for the plot's sake.
    is_split_later = (
        step.kind is Kind.SCALE
        and len(step.rows) == 1
        and overlap(step.rows, experiment.fit.features.rows)
    )
    return (
        is_foreign
        or (Trait.UNDONE in step.traits and not is_split_later)
        or (Trait.PLOTTED in step.traits and not is_split_later)
        or seems_for_labels(step)
        or seems_of_outputs(step)
    )


def _is_private(experiment: Experiment, step: Step) -> bool:
    """Only a metric inside `fit` is a result, and it speaks only for the steps inside it too."""
    if (step.site, step.calls) == (experiment.site, experiment.calls) and step.learner.built:
        # One pipeline holds the step and, after it, a search that only tunes the last model.
        if experiment.site == experiment.fit.site and experiment.proof is Proof.METRIC:
            return True
    since = experiment.private_since
    return bool(since) and (step.bit < since or experiment.proof < Proof.SUMMED)


def only_moves_zero(step: Step, trained_by: list[Step]) -> bool:
    """`df.date - df.date.min()`, with no range or maximum to go with it, tells a model nothing."""
    name = step.learner.name.removeprefix("nan").removeprefix("a")
    if name not in ("min", "max") or step not in trained_by or Trait.DIVIDES in step.traits:
        return False
    # A day to count from may be the last, or be kept for later: `df.date.max() - df.date`.
    is_a_day = any(isinstance(key, str) and seems_a_time(key) for key in step.of)
    if step.kind is Kind.STATISTIC:
        return is_a_day
    scales = [s for s in trained_by if s.kind is Kind.SCALE and s is not step]
    has_partner = any(s.applied is step.applied or (s.applied and s.of == step.of) for s in scales)
    return step.kind is Kind.SCALE and not has_partner and (is_a_day or name == "min")


def _stays_on_one_side(step: Step, cut: Cut | None) -> bool:
    """A statistic per day, say, where the split is by day."""
    return bool(cut and step.group_keys and cut.columns & step.group_keys)


def _stays_in_one_row(step: Step, features: Table) -> bool:
    """A total per customer, where the model has one row for each customer."""
    distinct, joins = features.keying
    if step.joins - joins:
        # `customers.merge(orders, on="id").groupby("id")` sums up rows that the model never has.
        return True
    return bool(distinct and step.group_keys and distinct <= step.group_keys)


def _sums_up_one_example(step: Step, experiment: Experiment, cut: Cut | None) -> bool:
    """Each pass of a loop makes one row: `rows.append([part.v.mean(), part.label.iloc[0]])`."""
    if cut is None or (step.learner.built and step.group_keys is None):
        return False
    earlier = takewhile(lambda pair: pair[0] is not cut, experiment.used.rows[0].sides)
    before = [(other, side) for other, side in earlier if not other.columns]  # by position
    picks = {(other, side) for other, side in before if side == Between(None, 1) or _is_last(side)}
    return bool(picks) and picks.isdisjoint(step.rows[0].sides)


def _is_last(side: Side) -> bool:
    start = side.start if isinstance(side, Between) and not side.stop else None
    return isinstance(start, Amount) and start.constant == -1
