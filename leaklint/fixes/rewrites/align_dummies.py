"""LKL203: after a `get_dummies` of their own, held-out rows are given the training columns."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Altered, Aspect, Change, Doubt, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import PREDICTING, spread
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    name_of,
    receiver,
    shape,
    start,
    within,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import is_steady
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.binning import require_shared_bins
from leaklint.fixes.steps.learned_state import require_statement_of_its_own, state_name
from leaklint.fixes.steps.training_counterparts import counterparts_of, have_same_columns

_NOT_FRAMES = "no frame with the training columns is at hand where the rows are used"


def align_dummies(program: Program, detection: Detection) -> Change:
    change = Change()
    step, *others = learning.distinct_steps(program, detection)
    call = learning.call_of(step)
    applies_if(not others and called(call) == "get_dummies", "the step is not one `get_dummies`")
    require(call.args, "the step's data is not in sight")
    options = _options(call)
    found = [
        one
        for one in counterparts_of(program, detection, step, any_columns=True)
        if _options(one.site.node) == options
    ]
    require(found, "no training step has the same arguments")
    # Which category comes first depends on the rows, so the training columns decide that too.
    kept = [f"{k.arg}={program.quote(k.value)}" for k in call.keywords if k.arg != "drop_first"]
    whole = f"{program.quote(call.func)}({', '.join([*map(program.quote, call.args), *kept])})"
    code = program.quote(call) if len(kept) == len(call.keywords) else whole
    same = [one for one in found if have_same_columns(program, one, step)]
    if len(same) == 1:
        require_shared_bins(program, call.args[0])
        columns = _training_columns(program, change, same[0], program.statement(call))
        change.replaced[call] = f"{code}.reindex(columns={columns}, fill_value=0)"
        change.alters(Aspect.COLUMNS, call)
    else:
        _align_where_used(program, change, call)
        if len(kept) < len(call.keywords):
            change.replaced[call] = code
            change.alters(Aspect.COLUMNS, call, is_likely=False)
    return change


def _options(call: ast.AST) -> list[str]:
    return sorted(map(shape, getattr(call, "keywords", ())))


def _training_columns(program: Program, change: Change, counterpart: Step, user: ast.stmt) -> str:
    trained = program.statement(counterpart.site.node)
    name = assigned_name(trained) if program.parents[counterpart.site.node] is trained else ""
    require(program.dominates(trained, user), "the training columns are not known yet")
    if not name:  # `pd.concat([df, pd.get_dummies(df["city"])], axis=1)`
        call = learning.call_of(counterpart)
        require_statement_of_its_own(program, call)
        columns = fresh_name(program, change, state_name(program, counterpart))
        change.insert_before(trained, f"{columns} = {program.quote(call)}")
        change.replaced[call] = columns
        return f"{columns}.columns"
    if is_steady(program, [name], trained, user):
        return f"{name}.columns"
    columns = fresh_name(program, change, name, "columns")
    change.insert_after(trained, f"{columns} = {name}.columns")
    return columns


def _align_where_used(program: Program, change: Change, call: ast.Call) -> None:
    """One table may still hold the label or an id, so they are aligned where a model needs it."""
    reached = sorted(
        (node for node, _ in spread(program, [Altered(call, Aspect.COLUMNS)])), key=start
    )
    for frame in reached:
        use = program.parents[frame]
        if name_of(frame) and called(use) in (*PREDICTING, "score", "transform"):
            user, subject = program.statement(use), name_of(receiver(use))
            for mention in reversed(within(program.mentions.get(subject, []), (0, 0), start(user))):
                if trained := _fitted_on(program, mention):
                    fit = program.statement(trained)
                    is_known = all(type_of(program, one) == "frame" for one in (trained, frame))
                    is_known &= program.dominates(fit, user) and not hasattr(user, "body")
                    require(is_known, _NOT_FRAMES)
                    names = f"{trained.id}.columns"
                    is_rebound = assigned_name(fit) == trained.id  # `X = scaler.fit_transform(X)`
                    if is_rebound or not is_steady(program, [trained.id], fit, user):
                        code, names = names, fresh_name(program, change, trained.id, "columns")
                        change.insert_before(fit, f"{names} = {code}")
                    columns = f"columns={names}, fill_value=0"
                    change.insert_before(
                        user, f"{name_of(frame)} = {name_of(frame)}.reindex({columns})"
                    )
                    return
            break
    raise Doubt(_NOT_FRAMES)


def _fitted_on(program: Program, subject: ast.Name) -> ast.Name | None:
    """The `X` of `subject.fit(X)`, or of `subject = Model().fit(X)`."""
    up = program.parents[subject]
    call = up.value if isinstance(up, ast.Assign) else program.parents[up]
    is_fit = isinstance(call, ast.Call) and called(call) in ("fit", "fit_transform")
    data = argument(call, 0, "X") if is_fit else None  # type: ignore[arg-type]
    return data if isinstance(data, ast.Name) else None
