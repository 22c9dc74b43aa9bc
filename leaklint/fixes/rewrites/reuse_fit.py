"""LKL201-203: held-out rows go through the object that was fitted on the training rows."""

import ast
from functools import partial

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Altered, Aspect, Change, Doubt, applies_if, require
from leaklint.fixes.code.columns import is_column_key
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import spread
from leaklint.fixes.code.syntax import FITTING, INLINE_SCOPES, alike, called, end, start
from leaklint.fixes.code.variables import (
    changes,
    definition,
    is_steady,
    readers,
    value_of,
)
from leaklint.fixes.edits.unused import remove_if_unused
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import (
    make_transferable,
    outputs_of,
    require_row_count_unread,
)
from leaklint.fixes.steps.training_counterparts import (
    counterparts_of,
    have_same_columns,
    require_same_keys,
    require_same_layout,
    require_same_preparation,
    selection,
)


def reuse_fit(program: Program, detection: Detection) -> Change:
    step, *others = learning.distinct_steps(program, detection)
    applies_if(not others and learning.is_fitted(step), "the step is not one fitted object")
    applies_if(step.kind is not Kind.CODES, "an unseen category would raise an error")
    call = learning.call_of(step)
    statement, change = program.statement(call), Change()
    counterpart = matching_fit(program, change, detection, step)
    require_same_keys(program, learning.data_of(counterpart), learning.data_of(step), set())
    trained = program.statement(counterpart.site.node)
    require(program.dominates(trained, statement), "the training fit may not have run yet")
    name = learning.fitted_name(program, change, counterpart)
    own = learning.subject_of(call)
    second = learning.own_name(program, call)
    resets = list(changes(program, name, trained, statement))
    if resets:
        # `scaler = StandardScaler()` a second time, for the held-out rows.
        again = definition(program, name, statement)
        is_reset = second == name and [program.statement(r) for r in resets] == [again]
        require(is_reset, "the training-fitted object is fitted again in between")
    note_effects(program, change, counterpart, step)
    gone: list[ast.AST] = [*program.names_in(own)]
    if second and (second != name or resets):
        require(not has_other_name(program, second, statement), f"`{second}` has another name too")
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


def matching_fit(program: Program, change: Change, detection: Detection, step: Step) -> Step:
    matching = counterparts_of(program, detection, step)
    if not matching and step.kind is Kind.VOCABULARY:  # one takes `texts`, the other `df["text"]`
        every = counterparts_of(program, detection, step, any_columns=True)
        matching = [
            one for one in every if not (selection(program, step) and selection(program, one))
        ]
    matching = [one for one in matching if learning.is_fitted(one)]
    if len(matching) > 1:
        matching = [one for one in matching if one.of == step.of]
    require(len(matching) == 1, "no one training fit matches it")
    counterpart = matching[0]
    for part in learning.parts_of(program, detection, counterpart):
        make_transferable(program, change, part)
    made = [_recipe(_built(program, one)) for one in (counterpart, step)]
    require(made[0] == made[1] or not all(made), "the two objects hold other steps")
    require(not _is_inline(program, counterpart.site.node), "the training fit runs many times")
    require(not _is_inline(program, step.site.node), "the fit runs many times")
    return counterpart


def note_effects(program: Program, change: Change, counterpart: Step, step: Step) -> None:
    """The held-out rows come out as the training rows did, and must go in as those did."""
    call, built = learning.call_of(step), [_built(program, one) for one in (counterpart, step)]
    require("copy=False" not in program.text(built[1]), "the step changes its input in place")
    require_row_count_unread(program)
    if step.kind is not Kind.VOCABULARY:
        require_same_layout(program, change, *map(learning.data_of, (counterpart, step)))
    if all(isinstance(learning.data_of(one), ast.Subscript) for one in (counterpart, step)):
        if step.kind is not Kind.VOCABULARY:
            require_same_preparation(program, *map(learning.data_of, (counterpart, step)))
    outputs = outputs_of(program, step)
    is_narrowing = step.kind in (Kind.PROJECT, Kind.SELECT, Kind.FILTER)
    require(alike(*built) or not is_narrowing, "the two objects may give other columns")
    if not alike(*built):  # `sparse_output=False`, or `set_output`
        change.alters(Aspect.TYPE, *outputs[: called(call) == "fit_transform"])
    if counterpart.learner.name in ("MinMaxScaler", "OrdinalEncoder"):
        change.alters(Aspect.RANGE, *outputs)
    if step.kind in (Kind.VOCABULARY, Kind.ONE_HOT):
        change.alters(Aspect.COLUMNS, *outputs)
    if step.kind is not Kind.VOCABULARY and not have_same_columns(program, counterpart, step):
        # If a model takes both results whole, they have as many columns.
        results = [*outputs, *outputs_of(program, counterpart)]
        picks = (
            node for node, _ in spread(program, [Altered(one, Aspect.COLUMNS) for one in results])
        )
        require(
            not any(map(partial(_loses_columns, program), picks)),
            "the two tables may not have the same columns",
        )


def _loses_columns(program: Program, node: ast.expr) -> bool:
    up = program.parents[node]
    if isinstance(up, ast.Subscript) and up.value is node and getattr(node, "attr", "") != "shape":
        return isinstance(up.slice, ast.Tuple) or is_column_key(program, up.slice)
    return called(up) in ("drop", "delete", "pop")


def _built(program: Program, step: Step) -> ast.expr:
    return value_of(program, learning.subject_of(learning.call_of(step)))


def _recipe(built: ast.expr) -> list[str]:
    """The classes that an object is built from, which are several in a pipeline."""
    calls = (called(node) for node in ast.walk(built))
    return [name for name in calls if name[:1].isupper()]


def _is_inline(program: Program, node: ast.AST) -> bool:
    return any(isinstance(up, INLINE_SCOPES) for up in program.ancestors(node))


def _hand_over(
    program: Program, change: Change, second: str, name: str, trained: ast.stmt, fit: ast.stmt
) -> list[ast.Name]:
    """Those who used the second object use the training-fitted one."""
    users = []
    for user in readers(program, second, fit):
        statement = program.statement(user)
        if getattr(program.parents[user], "attr", "") in FITTING:
            if not program.dominates(fit, statement) or not program.are_siblings(statement, fit):
                raise Doubt("the second object may be fitted again")
            break
        require(start(user) >= end(fit) and program.dominates(fit, statement), "it is shared")
        require(second == name or is_steady(program, [name], trained, statement), "it is refitted")
        users.append(user)
    change.replaced |= dict.fromkeys(users if second != name else (), name)
    return users
