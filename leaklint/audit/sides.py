"""Whether the dataflow shows that the scored rows are apart from the training rows."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import product

from leaklint.audit.listing import Use
from leaklint.audit.reasons import SPLIT_HERE, Doubt
from leaklint.domain.basis import Ground
from leaklint.domain.experiments import Experiment, Fit
from leaklint.domain.overlap import Relation, dividing_cut, overlap, parting_cut, relate
from leaklint.domain.rows import Between, CutKind, Equal, Path
from leaklint.domain.site import Site
from leaklint.flow.guesses.scores import called_name

_PICK_ROWS = ("root", "directory", "path", "train", "split", "subset")


def doubts_about_the_split(use: Use) -> Iterator[Doubt]:
    experiment = use.experiment
    for path in experiment.used.rows:
        # One row cannot be split. It stands for others, which a loop made from it.
        for cut in (cut for cut, side in path.sides[:-1] if side == Between(None, 1)):
            message = "this seems to pick one row, so the way of the others was not followed"
            yield Doubt(cut.site_of((path,)), message, "check by hand what each row is made from")
    for fit in experiment.fit.history():
        for trained in fit.features.rows:
            for used in experiment.used.rows:
                if doubt := _not_apart(trained, used, fit, experiment.site):
                    yield doubt
                    return


def _not_apart(trained: Path, used: Path, fit: Fit, site: Site) -> Doubt | None:
    if trained.origin is not used.origin:
        if relate((trained,), (used,)) is Relation.DISJOINT or _are_read_apart(trained, used):
            return None
        return Doubt(
            site, "nothing shows that these rows are apart from the training rows", SPLIT_HERE
        )
    cut = dividing_cut((trained,), (used,))
    if cut is None and overlap((trained,), (used,)):
        return Doubt(site, "some of these rows trained the model", "score only held-out rows")
    if cut is None and _is_later_period(trained, used):
        return None
    if cut is None:
        picked = parting_cut((trained,), (used,))
        message = "nothing shows that the scored rows are apart from the training rows"
        return Doubt(picked.site_of((used,)) if picked else fit.site, message, SPLIT_HERE)
    if cut.guess is None:
        return None
    if cut.guess.ground is Ground.NAME:
        message = "only the names of its results say that this splits the rows"
    else:
        message = "the rows are picked by an index that was not followed"
    return Doubt(cut.guess.site, message, SPLIT_HERE)


def _is_later_period(trained: Path, used: Path) -> bool:
    """`df[df.year < year]` and `df[df.year == year]`, or a later one."""
    for (before, side), (during, other) in product(trained.sides, used.sides):
        if not (before.columns and before.columns == during.columns):
            continue
        if isinstance(side, Between) and isinstance(other, Equal) and other.holds:
            stop, value = side.stop, other.value
            if stop == value:
                return "<=" not in ast.unparse(before.site_of((trained,)).node)
            if isinstance(stop, int | float) and isinstance(value, int | float):
                return stop < value
    return False


def may_only_seem_alike(experiment: Experiment) -> bool:
    """Other rows are spelled, but slices in a loop, or of untraced rows, were not told apart.

    `X[i - 50 : i]` and `X[i : i + 1]` cover the same rows by the time that the loop ends.
    """
    fit, rows = experiment.fit, experiment.used.rows
    # A network's batches go by other names than their table.
    if not (fit.data and experiment.data) or called_name(fit.site.node) != "fit":
        return False
    is_sliced = all(p.visible.cut and p.visible.cut.kind is CutKind.RANGE for p in rows)
    is_untraced = all(path.is_vague and path.provenance is None for path in rows)
    is_loose = (fit.is_repeated and is_sliced) or is_untraced
    return is_loose and ast.unparse(fit.data) != ast.unparse(experiment.data)


def _are_read_apart(*paths: Path) -> bool:
    """`MNIST(train=True)` and `MNIST(train=False)`, each used whole, are as two files are."""
    asked = set()
    for path in paths:
        call = path.provenance.site.node if path.provenance else None
        if not isinstance(call, ast.Call):
            return False
        picking = [word.value for word in call.keywords if word.arg in _PICK_ROWS]
        asked.add(tuple(map(ast.unparse, (*call.args[:2], *picking))))
    return len(asked) == len(paths)
