"""LKL201-203: held-out rows go through the object that was fitted on the training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    FITTING,
    INLINE_SCOPES,
    LOOPS,
    assigned_name,
    called,
    end,
    holds,
    name_of,
    start,
)
from leaklint.fixes.code.variables import changes, definition, is_steady, readers, value_of
from leaklint.fixes.edits.unused import remove_if_unused
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.training_counterparts import counterparts_of, parts_of, selection


def reuse_fit(program: Program, detection: Detection) -> Change:
    step, *others = learning.distinct_steps(program, detection)
    require(not others and learning.is_fitted(step), "the step is not one fitted object")
    call = learning.call_of(step)
    statement, change = program.statement(call), Change()
    counterpart = _counterpart(program, detection, step)
    trained = program.statement(counterpart.site.node)
    require(program.dominates(trained, statement), "the training fit may not have run yet")
    name = fitted_name(program, change, counterpart)
    own = learning.subject_of(call)
    second = _own_name(program, call)
    resets = changes(program, name, trained, statement)
    if resets:
        # `scaler = StandardScaler()` a second time, for the held-out rows.
        again = definition(program, name, statement)
        is_reset = second == name and [program.statement(r) for r in resets] == [again]
        require(is_reset, "the training-fitted object is fitted again in between")
    gone: list[ast.AST] = [*program.names_in(own)]
    if second and (second != name or resets):
        gone += _hand_over(program, change, second, name, trained, statement)
    if isinstance(own, ast.Name):
        remove_if_unused(program, change, own, gone)
    require(not resets or change.removed, "the training-fitted object is replaced in between")
    if called(call) == "fit_transform":
        data = program.quote(learning.data_of(step))
        change.replaced[call] = f"{name}.transform({data})"
    elif program.parents[call] is statement:
        require(isinstance(statement, ast.Expr) or second, "the second object has no name")
        change.removed.append(statement)
    else:
        require(getattr(program.parents[call], "attr", "") == "transform", "the fit is passed on")
        change.replaced[call] = name
    return change


def _counterpart(program: Program, detection: Detection, step: Step) -> Step:
    counterparts = [
        counterpart
        for counterpart in counterparts_of(program, detection, step)
        if learning.is_fitted(counterpart)
    ]
    own = selection(program, step)
    matching = [
        counterpart for counterpart in counterparts if selection(program, counterpart) == own
    ]
    if not matching and step.kind is Kind.VOCABULARY:
        matching = [
            counterpart
            for counterpart in counterparts
            if not own or not selection(program, counterpart)
        ]
    if len(matching) > 1:
        matching = [counterpart for counterpart in matching if counterpart.of == step.of]
    require(len(matching) == 1, "no one training fit matches it")
    counterpart = matching[0]
    for part in parts_of(detection, counterpart):
        learning.require_transferable(part)
    made = [
        _recipe(program, learning.subject_of(learning.call_of(one))) for one in (counterpart, step)
    ]
    require(made[0] == made[1] or not all(made), "the two objects hold other steps")
    keys = program.ids_in(learning.data_of(step)) & program.ids_in(learning.data_of(counterpart))
    first, last = (program.statement(one.site.node) for one in (counterpart, step))
    require(is_steady(program, keys, first, last), "the two fits take other columns")
    require(not _is_inline(program, counterpart.site.node), "the training fit runs many times")
    require(not _is_inline(program, step.site.node), "the fit runs many times")
    loops = [up for up in program.enclosing(last) if isinstance(up, LOOPS)]
    counters = {
        name for loop in loops if not holds(loop, first) for name in _counters(program, loop)
    }
    require(not keys & counters, "the two fits take other columns")
    return counterpart


def _recipe(program: Program, subject: ast.expr) -> list[str]:
    """The classes that an object is built from, which are several in a pipeline."""
    calls = (called(node) for node in ast.walk(value_of(program, subject)))
    return [name for name in calls if name[:1].isupper()]


def _counters(program: Program, loop: ast.stmt) -> set[str]:
    return program.ids_in(loop.target) if isinstance(loop, ast.For) else set()


def _is_inline(program: Program, node: ast.AST) -> bool:
    return any(isinstance(up, INLINE_SCOPES) for up in program.ancestors(node))


def _own_name(program: Program, call: ast.Call) -> str:
    """The variable that holds the object after a fit."""
    statement = program.parents[call]
    returned = assigned_name(statement) if called(call) == "fit" else ""
    subject = learning.subject_of(call)
    require(isinstance(subject, ast.Name | ast.Call), "the fitted object is not a variable")
    require(not returned or name_of(subject) in ("", returned), "the object has two names")
    return returned or name_of(subject)


def fitted_name(program: Program, change: Change, step: Step) -> str:
    """The variable of a fitted object. One that has none gets one."""
    call = learning.call_of(step)
    if name := _own_name(program, call):
        return name
    subject = learning.subject_of(call)
    name = learning.object_name(program, change, step.learner.name)
    change.insert_before(program.statement(call), f"{name} = {program.quote(subject)}")
    change.replaced[subject] = name
    return name


def _hand_over(
    program: Program, change: Change, second: str, name: str, trained: ast.stmt, fit: ast.stmt
) -> list[ast.Name]:
    """Those who used the second object use the training-fitted one."""
    users = []
    for user in readers(program, second, fit):
        statement = program.statement(user)
        if getattr(program.parents[user], "attr", "") in FITTING:
            if not program.dominates(fit, statement) or statement not in program.block(fit):
                raise Doubt("the second object may be fitted again")
            break
        require(start(user) >= end(fit) and program.dominates(fit, statement), "it is shared")
        require(second == name or is_steady(program, [name], trained, statement), "it is refitted")
        users.append(user)
    change.replaced |= dict.fromkeys(users if second != name else (), name)
    return users
