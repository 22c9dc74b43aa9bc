"""What stands between a score and `clear`: each fact on its way that the dataflow does not show.

Nothing here knows a rule. It reads the basis that is kept with each fact.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from leaklint.audit.listing import Use
from leaklint.checks import shortfalls, wording
from leaklint.checks.evidence import Evidence
from leaklint.checks.held_out import scores_held_out_side
from leaklint.domain.basis import Cap, Ground, Guess
from leaklint.domain.experiments import Fit
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.overlap import Relation, dividing_cut, overlap, parting_cut, relate
from leaklint.domain.rows import DEEPEST_FILTER, MOST_PARTS, Path
from leaklint.domain.site import Site
from leaklint.findings import Problem
from leaklint.libraries.harmless import learns_nothing, only_supplies_rows

_SPLIT_HERE = "split the rows in this code, or name your splitter in `splitters`"
_PICK_ROWS = ("root", "directory", "path", "train", "split", "subset")


class Doubt(NamedTuple):
    site: Site | Problem
    message: str
    remedy: str = ""


def doubts_about(use: Use) -> list[Doubt]:
    """A score on the training rows promises nothing, so only its being one is in doubt."""
    experiment = use.experiment
    if use.is_on_training_rows:
        if not (scores_held_out_side(experiment) or wording.is_called_test(experiment)):
            return []
        message = "these rows seem to be meant as held out, and the model was trained on them"
        return [Doubt(experiment.site, message, "check what the model is trained on")]
    origins = list(_origins(use))
    found = [*origins, *([] if origins else _split(use)), *_steps(use), *_model(use), *_caps(use)]
    return list(dict.fromkeys(found))


def feature_marks(use: Use) -> tuple[int, int]:
    """The steps and marks in the training features, and those in the scored ones."""
    experiment, evidence = use.experiment, Evidence(use.record)
    fit = experiment.fit
    return evidence.feature_steps(fit.features, fit), evidence.feature_steps(experiment.used, fit)


def _origins(use: Use) -> Iterator[Doubt]:
    experiment = use.experiment
    for rows in (experiment.fit.features.rows, experiment.used.rows):
        if len(rows) >= MOST_PARTS or any(path.depth > DEEPEST_FILTER for path in rows):
            yield Doubt(experiment.site, "these rows are cut or stacked too often to follow")
        for origin in dict.fromkeys(path.origin for path in rows):
            if origin.guess is not None and not is_data(origin):
                yield _origin_doubt(origin, origin.guess, use.record.is_uncalled)


def is_data(origin: Path) -> bool:
    """It is a file or a data set, of which the audit says nothing."""
    source = origin.provenance
    return source is not None and (not source.maker or only_supplies_rows(source.maker))


def _origin_doubt(origin: Path, guess: Guess, is_uncalled: bool) -> Doubt:
    if source := origin.provenance:
        message = f"the rows come from `{source.maker}`, which may have learned from or mixed them"
        return Doubt(source.site, message, "audit it with its module in reach, or read a file here")
    rows = f"the rows of `{origin.name}`" if origin.name.isidentifier() else "these rows"
    if origin.is_given and is_uncalled:
        message = f"{rows} are handed to a function that no checked file calls"
        return Doubt(guess.site, message, "audit the file that calls it as well")
    message = f"{rows} come from code that leaklint does not follow, which may have mixed them"
    return Doubt(guess.site, message, "read them from a file here, with pandas or NumPy")


def _split(use: Use) -> Iterator[Doubt]:
    experiment = use.experiment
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
        return Doubt(site, "nothing shows that these rows are apart from the training rows")
    cut = dividing_cut((trained,), (used,))
    if cut is None and overlap((trained,), (used,)):
        return Doubt(site, "some of these rows trained the model", "score only held-out rows")
    if cut is None:
        picked = parting_cut((trained,), (used,))
        message = "nothing shows that the scored rows are apart from the training rows"
        return Doubt(picked.site_of((used,)) if picked else fit.site, message, _SPLIT_HERE)
    if cut.guess is None:
        return None
    if cut.guess.ground is Ground.NAME:
        message = "only the names of its results say that this splits the rows"
    else:
        message = "the rows are picked by an index that was not followed"
    return Doubt(cut.guess.site, message, _SPLIT_HERE)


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


def _steps(use: Use) -> Iterator[Doubt]:
    ledger, used = use.record.ledger, use.experiment.used.rows
    in_training, in_use = feature_marks(use)
    mask = in_training | in_use
    # A model whose output is a feature hands on whatever its own features went through.
    for output in ledger.predictions_in(mask):
        inner = output.experiment
        if inner is None or relate(inner.fit.features.rows, used) is not Relation.DISJOINT:
            message = (
                "these predictions are features, and their model may have seen the scored rows"
            )
            yield Doubt(output.site, message, "train that model on the training rows alone")
        else:
            mask |= inner.fit.features.steps | inner.used.steps
    yield from (_unseen(mark, ledger, use.experiment.fit) for mark in unseen_marks(ledger, mask))
    is_traced = not any(path.origin.is_vague for path in used)
    for step in ledger.steps_in(mask):
        name = wording.step_name(step, by_class=True)
        if step.guess is not None:
            message = f"{name} is a class that leaklint does not know, and is judged by its name"
            yield Doubt(step.site, message, "name it in `learning-steps` or `stateless-steps`")
        elif is_traced and relate(step.rows, used) is Relation.UNKNOWN:
            yield Doubt(step.site, f"nothing shows whether {name} learns from the scored rows")


def unseen_marks(ledger: Ledger, mask: int) -> list[Mark]:
    marks = ledger.marks_in(mask & ledger.mask_of(MarkKind.UNSEEN))
    return [m for m in marks if not all(map(learns_nothing, ledger.callees.get(m.site, [""])))]


def callee_of(mark: Mark, ledger: Ledger) -> str:
    """`acme.prepare`, or empty text where the mark is not that of an imported name."""
    names = [name for name in ledger.callees.get(mark.site, ()) if not learns_nothing(name)]
    return max(names) if names and "." in max(names) else ""


def _unseen(mark: Mark, ledger: Ledger, fit: Fit) -> Doubt:
    if name := callee_of(mark, ledger):
        message = f"`{name}` is out of sight, and may learn from the rows that it is given"
        return Doubt(mark.site, message, f'add "{name}" to `stateless-steps` or `learning-steps`')
    what = wording.quoted(mark.site, _head(mark.site.node)) or "this"
    what = "a step of this pipeline" if mark.site == fit.site else what
    message = f"{what} shapes the features in a way that was not followed"
    return Doubt(mark.site, message, "check by hand that it learns nothing from the scored rows")


def _head(node: ast.AST) -> ast.expr | None:
    head = getattr(node, "func", node)
    return head if isinstance(head, ast.expr) else None


def _model(use: Use) -> Iterator[Doubt]:
    fit, record = use.experiment.fit, use.record
    if not fit.is_listed:
        name = f"`{fit.maker}`" if fit.maker.isidentifier() else "the model"
        message = f"{name} is of no class that leaklint knows, so its training is out of sight"
        yield Doubt(fit.site, message, "check by hand that it learns only from what `fit` is given")
    position = record.fits.index(fit) if record.blind_spots and fit in record.fits else -1
    for spot in record.blind_spots:
        if spot.after <= position and overlap(spot.rows, use.experiment.used.rows):
            what = wording.quoted(spot.site, _head(spot.site.node)) or "code out of sight"
            message = (
                f"{what} is handed the scored rows with others, and its result was not followed"
            )
            yield Doubt(spot.site, message, "check by hand that it shapes no feature")


def _caps(use: Use) -> Iterator[Doubt]:
    experiment, record = use.experiment, use.record
    experiments = record.experiments if record.caps else []
    position = experiments.index(experiment) if experiment in experiments else len(experiments)
    first = {cap.limit: cap for cap in reversed(record.caps) if cap.after <= position}
    yield from map(cap_doubt, first.values())
    sites = (experiment.site, experiment.fit.site, *experiment.calls)
    steps = record.ledger.steps_in(experiment.used.steps)
    for source in dict.fromkeys(site.source for site in (*sites, *(step.site for step in steps))):
        last = source.span(experiment.site.node) if source is experiment.site.source else None
        for problem in source.problems:
            at = (problem.cell or 0, problem.line or 0)
            if last is None or experiment.calls or at <= (last.cell or 0, last.line):
                yield Doubt(problem, problem.message, "mend it, so that it can be read")
                break


def cap_doubt(cap: Cap) -> Doubt:
    return Doubt(cap.own_site, shortfalls.describe(cap), cap.limit.remedy)
