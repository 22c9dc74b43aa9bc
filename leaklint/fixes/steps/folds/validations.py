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
from leaklint.fixes.code.variables import is_steady_throughout, value_of, variable
from leaklint.fixes.steps.folds.searches import SEARCHES
from leaklint.fixes.steps.folds.validators import VALIDATORS, model_of
from leaklint.fixes.steps.helper_calls import require_plain_helper

_SHARED = "the helper does more than cross-validate the model"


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


def validation_of(program: Program, call: ast.Call, fit: Fit) -> Validation:
    statement, helper = program.statement(call), program.scope(call)
    model, features, labels = model_of(call), argument(call, 1, "X"), argument(call, 2, "y")
    own = Validation((call,), model, features, labels, statement)
    if not isinstance(helper, FUNCTIONS) or not isinstance(features, ast.Name) or not fit.calls:
        return own
    if helper in variable(program, features.id, features).stores.by_scope:
        return own
    outer = fit.calls[-1].node
    if not isinstance(outer, ast.Call) or outer not in program.calls_by_name.get(helper.name, ()):
        return own
    if all(one.arg != features.id for one in ast.walk(helper.args) if isinstance(one, ast.arg)):
        return own._replace(at=_first_call(program, helper, features.id))
    require(not is_unpacking(outer) and not helper.decorator_list, _SHARED)
    calls = tuple(
        one
        for one in program.calls_in(helper)
        if called(one) in VALIDATORS and name_of(argument(one, 1, "X")) == features.id
    )

    def given(position: int, word: str) -> ast.expr:
        """What the caller passes, if the helper only hands it to these calls."""
        uses = [argument(one, position, word) for one in calls]
        parameter = name_of(uses[0])
        require(variable(program, parameter, call).names == uses, _SHARED)
        for one in arguments(outer):
            if parameters_given(helper, outer, one) == [parameter]:
                return one
        raise Doubt(_SHARED)

    is_handed = name_of(model) in (one.arg for one in helper.args.args)
    if not is_handed or variable(program, name_of(model), call).names != list(map(model_of, calls)):
        return given_steps(program, own, fit)
    return Validation(
        calls,
        given(0, "estimator"),
        given(1, "X"),
        labels and given(2, "y"),
        program.statement(outer),
    )


def given_steps(program: Program, own: Validation, fit: Fit) -> Validation:
    """For folds in a helper whose table is a parameter: the caller's tables. Otherwise `own`."""
    helper, outer = program.scope(own.at), fit.calls[-1].node if fit.calls else None
    if not isinstance(helper, ast.FunctionDef) or not isinstance(outer, ast.Call):
        return own
    if name_of(own.features) not in (one.arg for one in helper.args.args):
        return own
    if variable(program, name_of(own.features), own.at).stores.names:
        return own
    require_plain_helper(program, helper, outer)

    def given(inside: ast.expr | None) -> ast.expr:
        for use in variable(program, name_of(inside), own.at).names:
            up = program.parents[use]
            call = program.parents[up] if isinstance(up, ast.keyword) else up
            built = called(value_of(program, receiver(call) or use))
            is_folds = called(call) in VALIDATORS or (called(call) == "fit" and built in SEARCHES)
            require(is_folds, _SHARED)
        for one in arguments(outer):
            if parameters_given(helper, outer, one) == [name_of(inside)]:
                return one
        raise Doubt(_SHARED)

    features, labels = given(own.features), own.labels and given(own.labels)
    return Validation(own.calls, own.model, features, labels, program.statement(outer), outer)


def _first_call(
    program: Program, helper: ast.FunctionDef | ast.AsyncFunctionDef, table: str
) -> ast.stmt:
    """For a helper that reads a global, which has to be the same table in every call."""
    calls = program.calls_by_name[helper.name]
    is_plain = len(calls) == len(program.mentions.get(helper.name, ()))
    is_plain &= all(program.scope(call) is program.source.tree for call in calls)
    require(is_plain, "the helper is also called from elsewhere")
    first, last = (
        [*program.enclosing(program.statement(call))][-1]
        for call in (min(calls, key=start), max(calls, key=start))
    )
    require(is_steady_throughout(program, [table], first, last), "the table changes")
    require(start(helper) < start(first), "the helper is also called from elsewhere")
    return first
