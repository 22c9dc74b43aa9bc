"""What stands between a score and `clear`: each fact on its way that the dataflow does not show.

Nothing here knows a rule. It reads the basis that is kept with each fact.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from leaklint.audit.escapes import Escapes
from leaklint.audit.listing import Use
from leaklint.audit.origins import (
    doubts_about_columns,
    doubts_about_earlier_stages,
    doubts_about_origins,
)
from leaklint.audit.reasons import SPLIT_HERE, Doubt, callee_of, cap_doubt, named, remedy_for
from leaklint.audit.sides import doubts_about_the_split, may_only_seem_alike
from leaklint.checks import wording
from leaklint.checks.evidence import Evidence
from leaklint.checks.excuses import only_moves_zero
from leaklint.checks.held_out import scores_held_out_side
from leaklint.domain.experiments import Fit
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import Mark
from leaklint.domain.overlap import Relation, relate


def doubts_about(
    use: Use, escapes: Escapes, unlinked: Mapping[str, Sequence[str]]
) -> Iterator[Doubt]:
    """The cheapest come first, since a count needs only one."""
    experiment = use.experiment
    if use.is_on_training_rows:
        # Such a score promises nothing, so only its being one is in doubt.
        if may_only_seem_alike(experiment):
            message = "the scored rows and the training rows were not told apart"
            yield Doubt(experiment.site, message, SPLIT_HERE)
        elif scores_held_out_side(experiment) or wording.is_called_test(experiment):
            message = "these rows seem to be meant as held out, and the model was trained on them"
            yield Doubt(experiment.site, message, "check what the model is trained on")
        return
    origins = list(doubts_about_origins(use))
    blamed = set()
    for doubt in chain(
        origins or chain(doubts_about_the_split(use), doubts_about_columns(use)),
        _model(use),
        _caps(use),
        _steps(use, escapes),
        doubts_about_earlier_stages(use, unlinked),
    ):
        blamed.add(doubt.site)
        yield doubt
    yield from (doubt for doubt in _escapes(use, escapes) if doubt.site not in blamed)


def doubts_after_predicting(use: Use, shaped: int, escapes: Escapes) -> Iterator[Doubt]:
    """`shaped` is what the predictions went through before they were scored."""
    ledger, experiment = use.record.ledger, use.experiment
    later = shaped & ~(experiment.used.steps | experiment.fit.features.steps)
    for mark in escapes.unseen_marks(later):
        callee = callee_of(mark, ledger)
        name = f"`{callee}`" if callee else wording.quoted(mark.site, _head(mark.site.node))
        message = f"{name or 'code'} is out of sight, and may change the predictions"
        yield Doubt(mark.site, message, remedy_for(callee))


def feature_marks(use: Use) -> tuple[int, int]:
    """The steps and marks in the training features, and those in the scored ones."""
    experiment, evidence = use.experiment, Evidence(use.record)
    fit = experiment.fit
    return evidence.feature_steps(fit.features, fit), evidence.feature_steps(experiment.used, fit)


def _steps(use: Use, escapes: Escapes) -> Iterator[Doubt]:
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
    yield from (_unseen(mark, ledger, use.experiment.fit) for mark in escapes.unseen_marks(mask))
    is_traced = not any(path.origin.is_vague for path in used)
    trained_by = ledger.steps_in(in_training)
    for step in ledger.steps_in(mask):
        relation = relate(step.rows, used)
        if step.guess is None and relation is Relation.DISJOINT:
            continue
        name = wording.step_name(step, by_class=True)
        if relation is Relation.OVERLAPPING and only_moves_zero(step, trained_by):
            message = f"{name} learns from the scored rows, and is taken to be a harmless shift"
            yield Doubt(step.site, message, "compute it from the training rows, or use a constant")
        elif step.guess is not None:
            message = f"{name} is a class that leaklint does not know, and is judged by its name"
            yield Doubt(step.site, message, "name it in `learning-steps` or `stateless-steps`")
        elif is_traced and relation is Relation.UNKNOWN:
            yield Doubt(
                step.site,
                f"nothing shows whether {name} learns from the scored rows",
                "fit it on the training rows, as the split gives them",
            )


def _unseen(mark: Mark, ledger: Ledger, fit: Fit) -> Doubt:
    if name := callee_of(mark, ledger):
        message = f"{named(name)} is out of sight, and may learn from the rows that it is given"
        return Doubt(mark.site, message, remedy_for(name))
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


def _escapes(use: Use, escapes: Escapes) -> Iterator[Doubt]:
    for site, callee, what in escapes.before(use.experiment):
        name = wording.quoted(site, _head(site.node)) or "code out of sight"
        if callee.startswith("builtins."):
            yield Doubt(site, f"{name} runs code that is out of sight", "write that code out")
        elif isinstance(site.node, ast.Attribute) and not callee:
            yield Doubt(site, f"{name} is set by hand", "check by hand which rows it comes from")
        else:
            name = named(callee) if "." in callee else name
            yield Doubt(site, f"{name} is out of sight, and is handed {what}", remedy_for(callee))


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
