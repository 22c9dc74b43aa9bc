"""`cross_val_score` and its kin, and whether their arguments suit a pipeline."""

import ast

from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    argument,
    assigned_value,
    called,
    is_constant,
    is_unpacking,
    keyword,
)
from leaklint.fixes.code.variables import owning_scope, value_of, variable

VALIDATORS = frozenset(
    """cross_val_score cross_val_predict cross_validate learning_curve validation_curve
    permutation_test_score""".split()  # noqa: SIM905
)
_FOR_THE_BARE_MODEL = ("fit_params", "params", "return_estimator")
_MAKING_SCORERS = frozenset({"make_scorer", "get_scorer"})


def model_of(call: ast.Call) -> ast.expr:
    model = argument(call, 0, "estimator")
    options = (keyword(call, name) for name in _FOR_THE_BARE_MODEL)
    is_bare = any(one and not is_constant(one, False, None) for one in options)
    if model is None or is_unpacking(call) or is_bare:
        raise Doubt("an argument is meant for the bare model")
    return model


def require_portable_options(program: Program, call: ast.Call, resamples: bool) -> None:
    """The folds and the scorer must suit the raw rows and a pipeline."""
    most = 5 if called(call) == "validation_curve" else 3
    require(len(call.args) <= most, "the arguments of the folds are not named")
    require("precomputed" not in program.strings, "the folds may have to divide the columns too")
    for name in ("scoring", "refit"):
        require(
            _is_plain_scorer(program, keyword(call, name)), "the scorer may read the bare model"
        )
    if resamples:
        folds = keyword(call, "cv")
        folds = folds and value_of(program, folds)
        is_free = (
            folds is None
            or isinstance(folds, ast.Constant)
            or called(folds).endswith(("Fold", "ShuffleSplit", "Out"))
        )
        is_free &= not keyword(call, "groups") and not keyword(call, "train_sizes")
        require(is_free, "the folds are made for the resampled rows")


def _bindings(program: Program, name: ast.Name) -> list[ast.expr | None]:
    """Every value of a global or a parameter, with None for one that is out of sight."""
    owner = owning_scope(program, name.id, program.scope(name))
    changing = variable(program, name.id, name).changing.names
    found = [assigned_value(program.statement(one), name.id) for one in changing]
    for declared in program.declared.get(name.id, ()):
        if program.scope(declared) is not owner:
            continue
        if not isinstance(owner, ast.FunctionDef) or declared not in owner.args.args:
            return [None]
        at, calls = owner.args.args.index(declared), program.calls_by_name.get(owner.name, [])
        defaults = dict(zip(owner.args.args[::-1], owner.args.defaults[::-1], strict=False))
        is_plain = len(calls) == len(program.mentions.get(owner.name, ()))
        for call in calls:
            given = argument(call, at, name.id) or defaults.get(owner.args.args[at])
            found.append(given and value_of(program, given))
            found += [None] * (is_unpacking(call) or not is_plain)
    return found


def _is_plain_scorer(program: Program, node: ast.expr | None) -> bool:
    """One that only asks the model to predict."""
    match value := node and value_of(program, node):
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
            return all(_is_plain_scorer(program, part) for part in parts)
        case ast.Name() if loop := loop_over(program, value):
            return _is_plain_scorer(program, loop.iter)
        case ast.Name():
            given = _bindings(program, value)
            return bool(given) and all(
                one is not None and not isinstance(one, ast.Name) and _is_plain_scorer(program, one)
                for one in given
            )
    return (
        value is None
        or isinstance(value, ast.Constant | ast.JoinedStr)
        or called(value) in _MAKING_SCORERS
    )
