"""Where a cross-validation gets its model and its tables, which may be a call of its helper."""

import ast
from typing import NamedTuple

from leaklint.domain.experiments import Fit
from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    argument,
    arguments,
    called,
    is_unpacking,
    name_of,
    parameters_given,
    receiver,
    start,
)
from leaklint.fixes.code.variables import is_steady_throughout, owning_scope, value_of, variable
from leaklint.fixes.steps.folds.searches import SEARCHES
from leaklint.fixes.steps.folds.validators import VALIDATORS, model_of
from leaklint.fixes.steps.helper_calls import require_plain_helper

_SHARED = "the helper does more than cross-validate the model"
_ELSEWHERE = "the helper is also called from elsewhere"
_OPTIMISING = frozenset({"optimize", "fmin", "minimize", "gp_minimize"})


class Validation(NamedTuple):
    calls: tuple[ast.Call, ...]
    """Those of `cross_val_score` and its kin."""
    model: ast.expr
    features: ast.expr | None
    labels: ast.expr | None
    at: ast.stmt
    """The statement at which the features' variable is read."""
    helper_call: ast.Call | None = None
    """Set where the helper keeps its own model, and has to be given the steps."""
    inside: tuple[ast.expr | None, ast.expr | None] = None, None
    """The features and the labels, as that helper hands them to the folds."""
    is_shared: bool = False
    """Whether the helper has other uses for them, and so needs the raw ones too."""


def validation_of(program: Program, call: ast.Call, fit: Fit) -> Validation:
    statement, helper = program.statement(call), program.scope(call)
    model, features, labels = model_of(call), argument(call, 1, "X"), argument(call, 2, "y")
    own = Validation((call,), model, features, labels, statement)
    if not isinstance(helper, FUNCTIONS) or not fit.calls:
        return own
    if not isinstance(features, ast.Name):
        return given_steps(program, own, fit)
    if helper in variable(program, features.id, features).stores.by_scope:
        return own
    outer = fit.calls[-1].node
    if owning_scope(program, features.id, helper) is not helper:
        return own._replace(at=_first_use(program, helper, features.id))
    if not isinstance(outer, ast.Call) or outer not in program.calls_by_name.get(helper.name, ()):
        return own
    require(not is_unpacking(outer) and not helper.decorator_list, _SHARED)
    calls = tuple(
        one
        for one in program.calls_in(helper)
        if called(one) in VALIDATORS and name_of(argument(one, 1, "X")) == features.id
    )

    def is_only_validated(position: int, word: str) -> bool:
        uses = [argument(one, position, word) for one in calls]
        return variable(program, name_of(uses[0]), call).names == uses

    is_handed = name_of(model) in (one.arg for one in helper.args.args)
    is_handed &= is_only_validated(0, "estimator") and is_only_validated(1, "X")
    is_handed &= all(called(one) != "validation_curve" for one in calls)
    if not is_handed or (labels and not is_only_validated(2, "y")):
        return given_steps(program, own, fit)
    return Validation(
        calls,
        _given(helper, outer, model),
        _given(helper, outer, features),
        labels and _given(helper, outer, labels),
        program.statement(outer),
    )


def _given(
    helper: ast.FunctionDef | ast.AsyncFunctionDef, call: ast.Call, parameter: ast.expr
) -> ast.expr:
    for one in arguments(call):
        if parameters_given(helper, call, one) == [name_of(parameter)]:
            return one
    raise Doubt(_SHARED)


def parameter_in(node: ast.expr | None) -> ast.Name | None:
    """The `X` of `X.values`, or of the `X if X_raw is None else X_raw` of an earlier fix."""
    match node:
        case ast.IfExp(test=ast.Compare(left=raw, ops=[ast.Is()]), body=table, orelse=other):
            return parameter_in(table) if name_of(raw) == name_of(other) != "" else None
        case ast.Attribute(value=table, attr="values"):
            return parameter_in(table)
        case ast.Call(func=ast.Attribute(value=table, attr="ravel" | "to_numpy"), args=[]):
            return parameter_in(table)
    return node if isinstance(node, ast.Name) else None


def given_steps(program: Program, own: Validation, fit: Fit) -> Validation:
    """For folds in a helper whose table is a parameter: the caller's tables. Otherwise `own`."""
    helper, outer = program.scope(own.at), fit.calls[-1].node if fit.calls else None
    table, labels = parameter_in(own.features), parameter_in(own.labels)
    if not isinstance(helper, ast.FunctionDef) or not isinstance(outer, ast.Call) or not table:
        return own
    if owning_scope(program, table.id, helper) is not helper:
        return own._replace(at=_first_use(program, helper, table.id))
    if variable(program, table.id, own.at).stores.names:
        return own
    require_plain_helper(program, helper, outer)
    require(not variable(program, table.id, own.at).changing.names, _SHARED)

    def is_only_for_folds(parameter: ast.Name | None) -> bool:
        for use in variable(program, name_of(parameter), own.at).names:
            up = program.parents[use]
            call = program.parents[up] if isinstance(up, ast.keyword) else up
            built = called(value_of(program, receiver(call) or use))
            if called(call) not in VALIDATORS and not (called(call) == "fit" and built in SEARCHES):
                return False
        return True

    is_passed = labels and not variable(program, labels.id, own.at).changing.names
    is_passed = is_passed and owning_scope(program, name_of(labels), helper) is helper
    return Validation(
        own.calls,
        own.model,
        _given(helper, outer, table),
        _given(helper, outer, labels) if labels and is_passed else None,
        program.statement(outer),
        outer,
        (own.features, own.labels),
        not (is_only_for_folds(table) and is_only_for_folds(labels)),
    )


def uses_of(program: Program, helper: ast.AST) -> tuple[ast.stmt, ast.stmt]:
    """The first and the last statement of the file that may run a helper, be it through others."""
    found: list[ast.stmt] = []
    helpers = [helper]
    for one in helpers:  # which grows meanwhile
        require(isinstance(one, FUNCTIONS), _ELSEWHERE)
        assert isinstance(one, FUNCTIONS)
        require(not one.decorator_list and one.name not in program.unread_words, _ELSEWHERE)
        again = [start(other) for other in program.functions(one.name) if start(other) > start(one)]
        for use in program.mentions.get(one.name, ()):
            if (scope := program.scope(use)) is not program.source.tree:
                helpers += [scope] if scope not in helpers else []
            elif start(one) < start(use) and not any(at < start(use) for at in again):
                up = program.parents[use]
                require(isinstance(up, ast.Call | ast.keyword), _ELSEWHERE)
                is_run = (
                    getattr(up, "func", None) is use
                    or called(program.parents[up] if isinstance(up, ast.keyword) else up)
                    in _OPTIMISING
                )
                require(is_run, _ELSEWHERE)
                found.append([*program.enclosing(program.statement(use))][-1])
    require(found, _ELSEWHERE)
    return min(found, key=start), max(found, key=start)


def _first_use(program: Program, helper: ast.AST, table: str) -> ast.stmt:
    """For a helper that reads a global, which has to be the same table in every call."""
    require(owning_scope(program, table, helper) is program.source.tree, _ELSEWHERE)
    first, last = uses_of(program, helper)
    require(is_steady_throughout(program, [table], first, last), "the table changes")
    return first
