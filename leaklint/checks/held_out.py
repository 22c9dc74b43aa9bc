"""Whether the rows that a model is used on were held out, or were meant to be."""

from itertools import dropwhile, product

from leaklint.domain.amounts import amount_of
from leaklint.domain.derivation import Event
from leaklint.domain.experiments import Experiment, Proof
from leaklint.domain.overlap import Relation, dividing_cut, narrowings, overlap, parting_cut, relate
from leaklint.domain.reach import FILLS, events_under
from leaklint.domain.rows import Between, Cut, CutKind, Path, Rows, role_of_rows


def scores_held_out_side(experiment: Experiment) -> bool:
    """Whether the training rows take in rows that a split, or their name, set aside."""
    trained, used = experiment.fit.features.rows, experiment.used.rows
    if _is_scored_on_other_rows(experiment):
        return False
    for path, whole in product(used, trained):
        if not overlap((whole,), (path,)) or _is_one_of_two_arms(whole, trained, path):
            continue
        if aside := narrowings(path, whole):
            if _is_set_aside(path, aside) and not _only_lends_a_past(experiment, path, whole):
                if not _may_follow_from(narrowings(whole, path), aside):
                    return True
        elif _is_stacked_in(whole, trained) and role_of_rows(used) == "test":
            return True
    return False


def _is_one_of_two_arms(whole: Path, trained: Rows, used: Path) -> bool:
    """A loop keeps small groups whole and splits the others, so its list seems to hold both."""
    parts = (path for path in trained if path.parent is whole and not overlap((path,), (used,)))
    cuts = (path.cut for path in parts if path.cut)
    return any(cut.whole or cut.by_chance or cut.kind is CutKind.RANGE for cut in cuts)


def _is_set_aside(path: Path, aside: list[Path]) -> bool:
    first, parent = aside[-1].cut, aside[-1].parent
    # `valid = df[df.age.notna()]` is no validation set.
    if not (first and parent and first.is_seen) or first.on_missing:
        return False
    if first.whole and parent.role == "train" and parent.cut and parent.cut.whole:
        # A splitter also serves to sample: `_, some = train_test_split(X_train, test_size=100)`.
        return any(step.named_role == "test" for step in aside)
    return any(step.role == "test" for step in (path, *aside))


def _only_lends_a_past(experiment: Experiment, path: Path, whole: Path) -> bool:
    """`train, test = v[:800], v[790:]`, where the ten shared rows fill the first window."""
    ours, theirs = narrowings(path, whole)[-1].side, narrowings(whole, path)
    if not (theirs and isinstance(ours, Between) and isinstance(other := theirs[-1].side, Between)):
        return False
    are_numbers = isinstance(ours.start, int) and isinstance(other.stop, int)
    shared = other.stop - ours.start if are_numbers else 0  # type: ignore[operator]
    events = events_under([column.made for column in experiment.used.every_column()])
    return any(_spans(event, shared) for event in events if event.motion not in FILLS)


def _spans(event: Event, rows: float) -> bool:
    """Whether it may read so many rows, which is so unless its width is a smaller number."""
    first, last = amount_of(event.first), amount_of(event.last)
    if first.terms or last.terms:
        return True
    return max(last.constant, 0) - min(first.constant, 0) + 1 >= rows


def _may_follow_from(ours: list[Path], theirs: list[Path]) -> bool:
    """Whether one side may have been worked out from the other, in a way that is not followed.

    `test = df.sample(20); df["held"] = df.index.isin(test.index); train = df[~df["held"]]`
    """
    if not ours:
        return False
    first, later = sorted((ours, theirs), key=lambda steps: steps[-1].serial)
    cuts = [step.cut for step in later if step.cut and step.cut is not first[-1].cut]
    by_values = [c for c in cuts if not c.by_chance and (c.columns or c.kind is not CutKind.RANGE)]
    return not all(cut.is_on_loaded for cut in by_values)


def _is_scored_on_other_rows(experiment: Experiment) -> bool:
    """The labels show which rows are scored, though a forecast starts from training rows.

    `window = train[-12:]`, and after some steps `error(test, forecast)`
    """
    fit, truth = experiment.fit, experiment.truth
    learned = (fit.labels or fit.features).rows
    return bool(truth and dividing_cut(learned, truth.rows) and not overlap(learned, truth.rows))


def _is_stacked_in(part: Path, stack: Rows) -> bool:
    # A walk forward trains on the test rows that it has left behind: `X_test[:i]`.
    is_whole = part.visible is part and not (part.cut and part.cut.is_folds and not part.cut.whole)
    return (
        is_whole
        and part.nearest_role == "test"
        and any(path.nearest_role == "train" for path in stack)
    )


def _is_a_selection(cut: Cut | None) -> bool:
    """A bare array, as in `X[neighbours]`, may list any rows."""
    return bool(cut and cut.is_seen and (cut.kind is not CutKind.FLAG or cut.columns))


def is_a_probe(experiment: Experiment) -> bool:
    """Another module calls back to predict, on rows of its own making, and nothing scores them.

    `explainer = Explainer(lambda x: model.predict(x))`
    """
    home = experiment.site.source
    away = dropwhile(lambda site: site.source is not home, experiment.calls)
    return experiment.proof < Proof.MONITOR and any(site.source is not home for site in away)


def _compares_groups(experiment: Experiment, cut: Cut | None) -> bool:
    """`(treated.y - model_of_controls.predict(treated)).mean()` is an effect, and no score."""
    if cut is None or cut.kind is not CutKind.VALUE or cut.is_folds:
        return False
    is_metric = experiment.proof in (Proof.MONITOR, Proof.METRIC)
    return not is_metric and all(path.nearest_role != "test" for path in experiment.used.rows)


def is_held_out(experiment: Experiment) -> bool:
    if is_a_probe(experiment):
        return False
    trained, used = experiment.fit.features.rows, experiment.used.rows
    relation, cut = relate(trained, used), parting_cut(trained, used)
    if relation is Relation.UNKNOWN:
        # Two different selections from one table, though nothing proves that they are apart.
        # `df[df.year < 2020]` and `df[df.city == "Oslo"]`
        back = parting_cut(used, trained)
        if not (_is_a_selection(cut) and _is_a_selection(back)):
            return False
    elif relation is Relation.OVERLAPPING:
        return False
    if _compares_groups(experiment, cut):
        return False
    if experiment.scored or cut is None:
        return True
    if cut.is_folds:
        # Unscored folds only make inputs for something else, as in stacking.
        # `out_of_fold[rest] = model.predict(X[rest])`
        return experiment.implied
    origins = {path.origin for path in used}
    if not cut.by_chance and len(origins) == 1 and used[0].origin.role != "test":
        # Unscored, these may be the last rows of a series, or values that a model fills in.
        # `model.predict(X[-30:])`, or `model.predict(df[df.age.isna()])`
        return used[0].nearest_role == "test" and not cut.on_missing
    return True
