"""Whether the rows that a model is used on were held out, or were meant to be."""

from leaklint.domain.experiments import Experiment
from leaklint.domain.overlap import Relation, dividing_cut, narrowings, overlap, parting_cut, relate
from leaklint.domain.rows import Cut, CutKind, Path, Rows, role_of_rows


def scores_held_out_side(experiment: Experiment) -> bool:
    """Whether the training rows take in rows that a split, or their name, set aside."""
    trained, used = experiment.fit.features.rows, experiment.used.rows
    if _is_scored_on_other_rows(experiment):
        return False
    for path in used:
        for whole in trained:
            if whole.origin is path.origin and overlap((whole,), (path,)):
                aside = narrowings(path, whole)
                if (
                    aside
                    and any(step.role == "test" for step in (path, *aside))
                    and aside[-1].cut
                    and aside[-1].cut.is_seen
                    # Rows with gaps may be the very ones that `dropna` took out of training.
                    and not aside[-1].cut.on_missing
                ):
                    return True
                if not aside and _is_stacked_in(whole, trained) and role_of_rows(used) == "test":
                    return True
    return False


def _is_scored_on_other_rows(experiment: Experiment) -> bool:
    """The labels show which rows are scored, though a forecast starts from training rows.

    `window = train[-12:]`, and after some steps `error(test, forecast)`
    """
    fit, truth = experiment.fit, experiment.truth
    learned = (fit.labels or fit.features).rows
    return bool(truth and dividing_cut(learned, truth.rows) and not overlap(learned, truth.rows))


def _is_stacked_in(part: Path, stack: Rows) -> bool:
    is_whole = part.visible is part
    return (
        is_whole
        and part.nearest_role == "test"
        and any(path.nearest_role == "train" for path in stack)
    )


def _is_a_selection(cut: Cut | None) -> bool:
    """A bare array, as in `X[neighbours]`, may list any rows."""
    return bool(cut and cut.is_seen and (cut.kind is not CutKind.FLAG or cut.columns))


def is_held_out(experiment: Experiment) -> bool:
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
    if experiment.scored or cut is None:
        return True
    if cut.is_folds:
        # Unscored folds only make inputs for something else, as in stacking.
        # `out_of_fold[rest] = model.predict(X[rest])`
        return experiment.implied
    if not cut.by_chance and len(used) == 1 and used[0].origin.role != "test":
        # Unscored, these may be the last rows of a series, or values that a model fills in.
        # `model.predict(X[-30:])`, or `model.predict(df[df.age.isna()])`
        return used[0].nearest_role == "test" and not cut.on_missing
    return True
