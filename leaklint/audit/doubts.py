"""What stands between a score and `clear`: each fact on its way that the dataflow does not show.

Nothing here knows a rule. It reads the basis that is kept with each fact.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from leaklint.audit.escapes import escapes_before, only_looks
from leaklint.audit.listing import Use
from leaklint.audit.origins import foreign_origins, is_data, is_gathered_plainly
from leaklint.checks import shortfalls, wording
from leaklint.checks.evidence import Evidence
from leaklint.checks.held_out import scores_held_out_side
from leaklint.domain.basis import Cap, Ground, Guess
from leaklint.domain.experiments import Fit
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.overlap import Relation, dividing_cut, overlap, parting_cut, relate
from leaklint.domain.record import Handover, Record
from leaklint.domain.rows import DEEPEST_FILTER, MOST_PARTS, Between, Equal, Path
from leaklint.domain.site import Site
from leaklint.findings import Problem
from leaklint.flow.guesses.scores import called_name, seems_to_split
from leaklint.libraries.harmless import (
    is_familiar,
    learns_nothing,
    may_work_in_place,
)

_SPLIT_HERE = "split the rows in this code, or name your splitter in `splitters`"
_PICK_ROWS = ("root", "directory", "path", "train", "split", "subset")


class Doubt(NamedTuple):
    site: Site | Problem
    message: str
    remedy: str = ""


def doubts_about(use: Use, unlinked: Mapping[str, Sequence[str]]) -> list[Doubt]:
    """A score on the training rows promises nothing, so only its being one is in doubt."""
    experiment = use.experiment
    if use.is_on_training_rows:
        if not (scores_held_out_side(experiment) or wording.is_called_test(experiment)):
            return []
        message = "these rows seem to be meant as held out, and the model was trained on them"
        return [Doubt(experiment.site, message, "check what the model is trained on")]
    origins = list(_origins(use))
    found = origins or [*_split(use), *_foreign_columns(use)]
    found += [*_steps(use), *_model(use), *_caps(use), *_earlier_stages(use, unlinked)]
    blamed = {doubt.site for doubt in found}
    found += [doubt for doubt in _escapes(use) if doubt.site not in blamed]
    return list(dict.fromkeys(found))


def doubts_after_predicting(use: Use, shaped: int) -> Iterator[Doubt]:
    """`shaped` is what the predictions went through before they were scored."""
    ledger, experiment = use.record.ledger, use.experiment
    later = shaped & ~(experiment.used.steps | experiment.fit.features.steps)
    for mark in unseen_marks(use.record, later):
        callee = callee_of(mark, ledger)
        name = f"`{callee}`" if callee else wording.quoted(mark.site, _head(mark.site.node))
        message = f"{name or 'code'} is out of sight, and may change the predictions"
        yield Doubt(mark.site, message, _remedy(callee))


def feature_marks(use: Use) -> tuple[int, int]:
    """The steps and marks in the training features, and those in the scored ones."""
    experiment, evidence = use.experiment, Evidence(use.record)
    fit = experiment.fit
    return evidence.feature_steps(fit.features, fit), evidence.feature_steps(experiment.used, fit)


def _origins(use: Use) -> Iterator[Doubt]:
    experiment, record = use.experiment, use.record
    tables = (experiment.fit.features, experiment.used)
    trained, used = ({path.origin: None for path in table.rows} for table in tables)
    for rows in (table.rows for table in tables):
        if len(rows) >= MOST_PARTS or any(path.depth > DEEPEST_FILTER for path in rows):
            yield Doubt(experiment.site, "these rows are cut or stacked too often to follow")
    for origin in trained | used:
        if origin.guess is None or is_data(origin):
            continue
        is_split_here = origin in trained and origin in used
        if not (is_split_here and is_gathered_plainly(origin, record, tables[0].steps)):
            yield _origin_doubt(origin, origin.guess, record.is_uncalled)


def _earlier_stages(use: Use, unlinked: Mapping[str, Sequence[str]]) -> Iterator[Doubt]:
    rows = (*use.experiment.fit.features.rows, *use.experiment.used.rows) if unlinked else ()
    for source in dict.fromkeys(path.origin.provenance for path in rows):
        for name, writers in unlinked.items():
            if source and f"/{source.name}".replace(" ", "/").endswith(f"/{name}"):
                who = " and ".join(sorted(map(os.path.basename, writers))[:3])
                message = f"{name} is written by {who}, and was not followed from there"
                remedy = "have one program write it, by a path that the code spells out"
                yield Doubt(source.site, message, remedy)


def _foreign_columns(use: Use) -> Iterator[Doubt]:
    for origin in foreign_origins(use.experiment.fit.features):
        if source := origin.provenance:
            message = f"some columns come from `{source.maker}`, which is out of sight"
            yield Doubt(source.site, message, _remedy(source.maker))


def _origin_doubt(origin: Path, guess: Guess, is_uncalled: bool) -> Doubt:
    if source := origin.provenance:
        message = f"the rows come from {_named(source.maker)}, which may have learned from them"
        return Doubt(source.site, message, _remedy(source.maker, "read the rows from a file here"))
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
        return Doubt(
            site, "nothing shows that these rows are apart from the training rows", _SPLIT_HERE
        )
    cut = dividing_cut((trained,), (used,))
    if cut is None and overlap((trained,), (used,)):
        return Doubt(site, "some of these rows trained the model", "score only held-out rows")
    if cut is None and _is_next_period(trained, used):
        return None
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


def _is_next_period(trained: Path, used: Path) -> bool:
    """`df[df.year < year]` and `df[df.year == year]`."""
    for (before, side), (during, other) in product(trained.sides, used.sides):
        if isinstance(side, Between) and isinstance(other, Equal) and other.holds:
            if side.stop == other.value and before.columns and before.columns == during.columns:
                return "<=" not in ast.unparse(before.site_of((trained,)).node)
    return False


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
        if output.site in use.record.pretrained and inner is None:
            continue
        if inner is None or relate(inner.fit.features.rows, used) is not Relation.DISJOINT:
            message = (
                "these predictions are features, and their model may have seen the scored rows"
            )
            yield Doubt(output.site, message, "train that model on the training rows alone")
        else:
            mask |= inner.fit.features.steps | inner.used.steps
    yield from (
        _unseen(mark, ledger, use.experiment.fit) for mark in unseen_marks(use.record, mask)
    )
    is_traced = not any(path.origin.is_vague for path in used)
    for step in ledger.steps_in(mask):
        name = wording.step_name(step, by_class=True)
        if step.guess is not None:
            message = f"{name} is a class that leaklint does not know, and is judged by its name"
            yield Doubt(step.site, message, "name it in `learning-steps` or `stateless-steps`")
        elif is_traced and relate(step.rows, used) is Relation.UNKNOWN:
            yield Doubt(
                step.site,
                f"nothing shows whether {name} learns from the scored rows",
                "fit it on the training rows, as the split gives them",
            )


def unseen_marks(record: Record, mask: int) -> list[Mark]:
    marks = record.ledger.marks_in(mask & record.ledger.mask_of(MarkKind.UNSEEN))
    return [mark for mark in marks if not _is_harmless(mark.site, record)]


def _is_harmless(site: Site, record: Record) -> bool:
    callees = record.ledger.callees.get(site, [""])
    if all(map(learns_nothing, callees)) or called_name(site.node) == "inverse_transform":
        return True
    if isinstance(site.node, ast.Name):  # a notebook shows it
        return True
    handovers = [given for given in record.handovers if given.site == site]
    if handovers and all(_sees_one_row(given) or only_looks(given) for given in handovers):
        return True
    # `st.dataframe(df)` or `plot_acf(df)`, as against `np.putmask(X, ...)`.
    is_discarded = any(given.is_discarded for given in handovers)
    return is_discarded and all(
        is_familiar(name) and not may_work_in_place(name) for name in callees
    )


def _sees_one_row(handover: Handover) -> bool:
    """`np.fft.fft(window)` in a loop. A stranger could remember the rows before."""
    return handover.is_per_row and is_familiar(handover.callee)


def callee_of(mark: Mark, ledger: Ledger) -> str:
    """`acme.prepare`, or empty text where the mark is not that of an imported name."""
    names = [name for name in ledger.callees.get(mark.site, ()) if not learns_nothing(name)]
    return max(names) if names and "." in max(names) else ""


def _unseen(mark: Mark, ledger: Ledger, fit: Fit) -> Doubt:
    if name := callee_of(mark, ledger):
        message = f"{_named(name)} is out of sight, and may learn from the rows that it is given"
        return Doubt(mark.site, message, _remedy(name))
    what = wording.quoted(mark.site, _head(mark.site.node)) or "this"
    what = "a step of this pipeline" if mark.site == fit.site else what
    message = f"{what} shapes the features in a way that was not followed"
    return Doubt(mark.site, message, "check by hand that it learns nothing from the scored rows")


def _head(node: ast.AST) -> ast.expr | None:
    head = getattr(node, "func", node)
    return head if isinstance(head, ast.expr) else None


def _model(use: Use) -> Iterator[Doubt]:
    fit = use.experiment.fit
    if not fit.is_listed:
        name = f"`{fit.maker}`" if fit.maker.isidentifier() else "the model"
        message = f"{name} is of no class that leaklint knows, so its training is out of sight"
        yield Doubt(fit.site, message, "check by hand that it learns only from what `fit` is given")


def _escapes(use: Use) -> Iterator[Doubt]:
    for handover, what in escapes_before(use.experiment, use.record):
        site, callee = handover.site, handover.callee
        name = wording.quoted(site, _head(site.node)) or "code out of sight"
        if callee.startswith("builtins."):
            yield Doubt(site, f"{name} runs code that is out of sight", "write that code out")
        elif isinstance(site.node, ast.Attribute) and not callee:
            yield Doubt(site, f"{name} is set by hand", "check by hand which rows it comes from")
        else:
            name = _named(callee) if "." in callee else name
            yield Doubt(site, f"{name} is out of sight, and is handed {what}", _remedy(callee))


def _named(callee: str) -> str:
    """`acme.prepare`. A long way through modules and objects is cut to its ends."""
    package, *rest = callee.lstrip(".").split(".")
    return f"`{callee}`" if len(rest) < 3 else f"`{rest[-1]}` of `{package}`"


def _remedy(callee: str, for_a_library: str = "") -> str:
    package, dot, _ = callee.partition(".")
    if seems_to_split(callee):
        return _SPLIT_HERE
    if not dot or not package:
        return "check by hand that it learns nothing from the scored rows"
    declare = f'add "{callee}" to `stateless-steps` or `learning-steps`'
    if is_familiar(callee):
        return for_a_library or declare
    return f'add "{package}" to `follow-packages`, or its folder to `source-roots`'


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
    return Doubt(cap.own_site, shortfalls.describe(cap), shortfalls.remedy(cap))
