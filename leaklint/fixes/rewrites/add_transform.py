"""LKL204: rows that skipped the model's last step go through it."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.column_layout import layout_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, end, name_of, start, within
from leaklint.fixes.code.transforms import Transform, as_transform, resampling, transform_behind
from leaklint.fixes.code.variables import definition, is_steady
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import require_transferable
from leaklint.fixes.steps.splits import as_split
from leaklint.fixes.steps.training_counterparts import require_same_layout


def add_transform(program: Program, detection: Detection) -> Change:
    fault = detection.faults[0]
    step, experiment = fault.step, fault.experiment
    trained, used, data = experiment.fit.features.steps, experiment.used.steps, experiment.data
    require(step.bit & trained, "either side may be the one that is wrong")
    require(learning.is_fitted(step), "the step is not a fitted object")
    require_transferable(program, step)
    if data is None or experiment.fit.data is None:
        raise Doubt("the rows are not in sight")
    statement, fitted = program.statement(data), program.statement(step.site.node)
    require(program.dominates(fitted, statement), "the training fit may not have run yet")
    theirs = [other.learner.name for other in fault.record.ledger.steps_in(used)]
    for other in fault.record.ledger.steps_in(trained & ~step.bit & ~used):
        require(
            other.learner.name in theirs or other.kind is Kind.RESAMPLE, "more steps were skipped"
        )
    transform = _last_transform(program, experiment.fit.data)
    change = Change()
    name = learning.fitted_name(program, change, step)
    is_same = name_of(transform.subject) == name or transform.call is step.site.node
    require(is_same and isinstance(transform.data, ast.Name), "the step is not the last one")
    require(is_steady(program, [name], fitted, statement), "the step is fitted again in between")
    require_same_layout(program, change, transform.data, data)
    if step.kind not in (
        Kind.SCALE,
        Kind.IMPUTE,
    ):  # the rows may have been cut to the model's width
        is_text = step.kind is Kind.VOCABULARY
        change.is_unsafe_unless(is_text, "the step may refuse gaps or values that the model took")
        is_same = layout_of(program, data).named == layout_of(program, transform.data).named
        require(is_same and name_of(data), "the rows may not have the columns that the step takes")
    code = f"{name}.transform({program.quote(data)})" + ".toarray()" * transform.is_densified
    change.replaced[data] = _already_transformed(program, name, data, fitted) or code
    return change


def _last_transform(program: Program, features: ast.expr) -> Transform:
    """The transform that gave a model its training rows, be it before a split."""
    name, user = name_of(features), program.statement(features)
    if inline := as_transform(features, user):
        return inline
    while (transform := transform_behind(program, name, user)) is None:
        given = definition(program, name, user)
        split = given and as_split(program, given)
        is_resampled = called(getattr(given, "value", None)) in ("fit_resample", "fit_sample")
        if not given or not (split or is_resampled) or not is_steady(program, [name], given, user):
            raise Doubt("the step is not the last one")
        call = split.call if split else resampling(given)[0]
        name, user = name_of(call.args[split.targets.index(name) // 2 if split else 0]), given
    require(is_steady(program, [name], transform.finished, user), "the step is not the last one")
    return transform


def _already_transformed(program: Program, subject: str, data: ast.expr, fitted: ast.stmt) -> str:
    """The variable that the author made for the purpose, and then forgot."""
    user = program.statement(data)
    for reader in reversed(within(program.mentions.get(subject, []), end(fitted), start(user))):
        statement = program.statement(reader)
        name = assigned_name(statement)
        found = transform_behind(program, name, user) if name else None
        if (
            found is not None
            and (name_of(found.subject), name_of(found.data)) == (subject, name_of(data) or None)
            and is_steady(program, [name, name_of(data)], found.statement, user)
        ):
            return name
    return ""
