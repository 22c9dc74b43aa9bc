"""A parameter search whose model can become a pipeline without breaking the code after it."""

import ast
import re
from typing import NamedTuple

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    is_unpacking,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import definition, readers, value_of

_SEARCHES = frozenset(
    {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}
)
_PREDICTING = frozenset({"predict", "predict_proba", "decision_function", "score"})
_UNCHANGED = frozenset({"best_score_", "best_index_", "classes_", "n_splits_"})
_DEPENDS = "later code depends on the search's bare model or its parameter names"


class Search(NamedTuple):
    model: ast.expr
    grids: list[ast.expr]
    """Each is `{"C": ...}` or `dict(C=...)`."""
    used_on: list[ast.expr]
    """The rows that the fitted search predicts, which must now be raw too."""


def search_fitted_by(program: Program, fit: ast.Call) -> Search:
    subject, statement = receiver(fit), program.statement(fit)
    built = subject and value_of(program, subject)
    if not isinstance(built, ast.Call) or called(built) not in _SEARCHES or is_unpacking(built):
        raise Doubt("the folds are not made by a library call")
    require(len(fit.args) + len(fit.keywords) <= 2, "an argument is meant for the bare model")
    model = argument(built, 0, "estimator")
    grid = argument(built, 1, "param_grid", "param_distributions")
    if model is None or grid is None:
        raise Doubt("the search's arguments are not written out")
    used_on: list[ast.expr] = []
    if isinstance(subject, ast.Name):
        for user in readers(program, subject.id, program.statement(built)):
            used_on += _rows_given_to(program, user) if user is not subject else ()
    if not isinstance(program.parents[fit], ast.Expr):
        require(program.parents[fit] is statement, _DEPENDS)
        if assigned_name(statement) != name_of(subject):
            used_on += _rows_given_to(program, fit)
        else:
            users = readers(program, name_of(subject), statement)
            used_on += [rows for user in users for rows in _rows_given_to(program, user)]
    return Search(model, _grids(program, grid), used_on)


def _rows_given_to(program: Program, search: ast.expr) -> list[ast.expr]:
    up = program.parents[search]
    if name := assigned_name(up):
        users = readers(program, name, program.statement(up))
        return [rows for user in users for rows in _rows_given_to(program, user)]
    if isinstance(up, ast.Attribute):
        call = program.parents[up]
        if up.attr in _PREDICTING and isinstance(call, ast.Call) and call.args:
            return [call.args[0]]
        if up.attr == "fit" and isinstance(call, ast.Call) and len(call.args) == 2:
            require(isinstance(program.parents[call], ast.Expr) and not call.keywords, _DEPENDS)
            return [call.args[0]]
        if up.attr == "best_estimator_":
            return _rows_given_to(program, up)
        require(
            up.attr in _UNCHANGED or (up.attr == "best_params_" and _is_printed(program, up)),
            _DEPENDS,
        )
        return []
    require(_is_printed(program, search), _DEPENDS)
    return []


def _is_printed(program: Program, node: ast.expr) -> bool:
    up = program.parents[node]
    is_formatted = isinstance(up, ast.BinOp) and isinstance(up.op, ast.Mod)
    if isinstance(up, ast.Tuple):
        return _is_printed(program, up)
    is_text = is_formatted or isinstance(up, ast.FormattedValue) or called(up) in ("format", "str")
    return is_text or isinstance(up, ast.Expr) or called(up) in ("print", "display")


def _grids(program: Program, grid: ast.expr) -> list[ast.expr]:
    if isinstance(grid, ast.Name):
        given = definition(program, grid.id, program.statement(grid))
        is_own = given is not None and readers(program, grid.id, given) == [grid]
        require(is_own and value_of(program, grid) is not grid, "the parameter grid is shared")
        return _grids(program, value_of(program, grid))
    if isinstance(grid, ast.List) and grid.elts:
        return [one for part in grid.elts for one in _grids(program, part)]
    return [grid]


def prefix_parameters(program: Program, change: Change, grid: ast.expr, prefix: str) -> None:
    unwritten = "the parameter names are not written out"
    if isinstance(grid, ast.Call) and called(grid) == "dict" and not grid.args:
        require(not is_unpacking(grid), unwritten)
        names = "|".join(given.arg or "" for given in grid.keywords)
        keywords = rf"(?<![\w.])({names})(?=\s*=(?!=))"
        code, count = re.subn(keywords, rf"{prefix}\1", program.quote(grid))
        require(count == len(grid.keywords), unwritten)
        change.replaced[grid] = code
        return
    if not isinstance(grid, ast.Dict):
        raise Doubt(unwritten)
    for key in grid.keys:
        if not isinstance(key, ast.Constant) or not str(key.value).isidentifier():
            raise Doubt(unwritten)
        mark = program.text(key)[-1]
        change.replaced[key] = f"{mark}{prefix}{key.value!s}{mark}"
