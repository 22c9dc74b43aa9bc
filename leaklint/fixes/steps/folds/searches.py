"""A parameter search whose model can become a pipeline without breaking the code after it."""

import ast
import re
from itertools import chain
from typing import NamedTuple

from leaklint.fixes.change import Change, Doubt, Inapplicable, require
from leaklint.fixes.code.alternatives import alternatives
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import PREDICTING
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    is_constant,
    is_unpacking,
    keyword,
    name_of,
    parameters_given,
    receiver,
)
from leaklint.fixes.code.variables import definition, readers, value_of, variable
from leaklint.fixes.edits.layout import operand

PREFIX = "model__"
SEARCHES = frozenset(
    {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}
)
_UNCHANGED = frozenset({"best_score_", "best_index_", "classes_", "n_splits_"})
_DRAWING = frozenset({"from_estimator", "plot_confusion_matrix", "plot_roc_curve"})
_DEPENDS = "later code depends on the search's bare model or its parameter names"


class Search(NamedTuple):
    built: ast.Call
    model: ast.expr
    grids: list[ast.expr]
    """Each is `{"C": ...}` or `dict(C=...)`, or else stands for one that other code shares."""
    used_on: list[ast.expr]
    """The rows that the fitted search predicts, which must now be raw too."""
    best_models: list[ast.Attribute]
    shown_models: list[ast.Attribute]
    handed_on: list[ast.expr]
    """Where it goes to code that only makes it predict."""
    best_parameters: list[ast.Attribute]
    """Those that are read by name, and not only printed."""


def search_fitted_by(program: Program, fit: ast.Call) -> Search:
    subject, statement = receiver(fit), program.statement(fit)
    built = subject and value_of(program, subject)
    if not isinstance(built, ast.Call) or called(built) not in SEARCHES or is_unpacking(built):
        raise Inapplicable("the folds are not made by a call of scikit-learn")
    require(len(fit.args) + len(fit.keywords) <= 2, "an argument is meant for the bare model")
    require(not keyword(built, "resource"), "an argument is meant for the bare model")
    model = argument(built, 0, "estimator")
    grid = argument(built, 1, "param_grid", "param_distributions")
    if model is None or grid is None or built.args[2:]:
        raise Doubt("the search's arguments are not written out")
    search = Search(built, model, _grids(program, grid), [], [], [], [], [])
    users: list[ast.expr] = []
    if isinstance(subject, ast.Name):
        require(not has_other_name(program, subject.id, statement), _DEPENDS)
        users += (
            u for u in readers(program, subject.id, program.statement(built)) if u is not subject
        )
    if not isinstance(program.parents[fit], ast.Expr):
        require(program.parents[fit] is statement, _DEPENDS)
        users.append(fit)
    for user in users:
        _note_use(program, search, user)
    return search


def _note_use(program: Program, search: Search, node: ast.expr) -> None:
    up = program.parents[node]
    if name := assigned_name(up):
        for user in readers(program, name, program.statement(up)):
            _note_use(program, search, user)
        return
    if isinstance(up, ast.Call) and name_of(node) and _only_predicts(program, up, node):
        search.handed_on.append(node)
        return
    if not isinstance(up, ast.Attribute):
        require(_is_printed(program, node), _DEPENDS)
        return
    call = program.parents[up]
    if up.attr in (*PREDICTING, "score") and isinstance(call, ast.Call) and call.args:
        search.used_on.append(call.args[0])
    elif up.attr == "fit" and isinstance(call, ast.Call) and len(call.args) == 2:
        require(isinstance(program.parents[call], ast.Expr) and not call.keywords, _DEPENDS)
        search.used_on.append(call.args[0])
    elif up.attr == "best_estimator_":
        (search.shown_models if _is_printed(program, up) else search.best_models).append(up)
    elif up.attr == "best_params_":
        search.best_parameters.extend([] if _is_printed(program, up) else [up])
    elif up.attr == "cv_results_":
        require(_is_printed(program, up) or _reads_only_scores(program, call), _DEPENDS)
    else:
        require(up.attr in _UNCHANGED, _DEPENDS)


def _only_predicts(program: Program, call: ast.Call, search: ast.expr) -> bool:
    """Whether a call that is given the search would do the same with its best model."""
    helpers = program.functions(called(call))
    if not helpers:
        return called(call) in _DRAWING and search is argument(call, 0, "estimator")
    return all(
        getattr(program.parents[use], "attr", "") in (*PREDICTING, "classes_")
        for helper in helpers
        for parameter in parameters_given(helper, call, search)
        for use in variable(program, parameter, helper.body[0]).names
    )


def _reads_only_scores(program: Program, use: ast.AST) -> bool:
    """Of `cv_results_`, where only the entries `params` and `param_*` change."""
    if isinstance(use, ast.Subscript):
        key = use.slice.value if isinstance(use.slice, ast.Constant) else "param_"
        return not str(key).startswith("param") or (key == "params" and _is_listed(program, use))
    words = (*program.strings, *program.attribute_reads)
    is_read = any(word.startswith("param_") or word in ("param", "params") for word in words)
    return called(use) in ("DataFrame", "from_dict") and not is_read


def _is_listed(program: Program, node: ast.AST) -> bool:
    """Whether the settings that were tried are only counted and printed, be it one by one."""
    match up := program.parents[node]:
        case ast.Subscript(slice=key) if up.value is node:
            is_position = not isinstance(getattr(key, "value", None), str) and (
                isinstance(node, ast.Subscript) and is_constant(node.slice, "params")
            )
            return is_position and _is_listed(program, up)
        case ast.Assign() if name := assigned_name(up):
            return all(_is_listed(program, user) for user in readers(program, name, up))
        case ast.Call(args=columns) if called(up) == "zip":
            loop = program.parents[up]
            names = getattr(getattr(loop, "target", None), "elts", [])
            if not isinstance(loop, ast.For) or len(names) != len(columns):
                return False
            name = name_of(names[columns.index(node)])  # type: ignore[arg-type]
            uses = (n for one in loop.body for n in program.names_in(one) if n.id == name)
            later = (n for n in readers(program, name, loop) if not _is_bound_by_loop(program, n))
            return all(_is_printed(program, use) for use in chain(uses, later))
    return called(up) == "len" or _is_printed(program, node)


def _is_bound_by_loop(program: Program, name: ast.Name) -> bool:
    loops = (up for up in program.ancestors(name) if isinstance(up, ast.For))
    return any(name.id in program.ids_in(loop.target) for loop in loops)


def _is_printed(program: Program, node: ast.AST) -> bool:
    up = program.parents[node]
    if isinstance(up, ast.Tuple) or called(up) == "str":
        return _is_printed(program, up)
    if isinstance(up, ast.BinOp) or called(up) == "format":  # but for `"%(C)s"` and `"{0[C]}"`
        if called(node) == "str":  # `"best: " + str(search.best_params_)`
            return True
        template = getattr(getattr(up, "left", None) or receiver(up), "value", None)
        return isinstance(template, str) and not re.search(r"%\(|{\w*[.[]", template)
    return isinstance(up, ast.FormattedValue | ast.Expr) or called(up) in ("print", "display")


def _grids(program: Program, grid: ast.expr) -> list[ast.expr]:
    if isinstance(grid, ast.Name):
        given = definition(program, grid.id, program.statement(grid))
        is_own = given is not None and readers(program, grid.id, given) == [grid]
        if is_own and value_of(program, grid) is not grid:
            return _grids(program, value_of(program, grid))
    if isinstance(grid, ast.List) and grid.elts:
        return [one for part in grid.elts for one in _grids(program, part)]
    return [grid]


def unprefix_best_parameters(program: Program, change: Change, search: Search) -> None:
    """The code that reads them still gets the names of the bare model."""
    for node in search.best_parameters:
        up = program.parents[node]
        is_changed = not isinstance(getattr(up, "ctx", ast.Load()), ast.Load)
        is_changed |= getattr(up, "attr", "get") not in ("get", "items", "keys", "values", "copy")
        require(not is_changed, _DEPENDS)
        match program.parents[node]:
            case ast.Subscript(slice=ast.Constant(value=str()) as key):
                change.replaced[key] = _prefixed(program, key)
            case _:
                items = f"{program.quote(node)}.items()"
                require(
                    not any(isinstance(up, ast.JoinedStr) for up in program.ancestors(node)),
                    _DEPENDS,
                )
                change.replaced[node] = f'{{k.removeprefix("{PREFIX}"): v for k, v in {items}}}'


def prefix_parameters(program: Program, change: Change, grid: ast.expr) -> None:
    unwritten = "the parameter names are not written out"
    if isinstance(grid, ast.Call) and called(grid) == "dict" and not grid.args:
        require(not is_unpacking(grid), unwritten)
        names = "|".join(given.arg or "" for given in grid.keywords)
        keywords = rf"(?<![\w.])({names})(?=\s*=(?!=))"
        code, count = re.subn(keywords, rf"{PREFIX}\1", program.quote(grid))
        require(count == len(grid.keywords), unwritten)
        change.replaced[grid] = code
        return
    if not isinstance(grid, ast.Dict):
        # The grid itself stays as it is, for the other code that reads it.
        each = alternatives(program, grid)
        require(all(isinstance(one, ast.Dict) or called(one) == "dict" for one in each), unwritten)
        change.replaced[grid] = (
            f'{{f"{PREFIX}{{k}}": v for k, v in {operand(program, grid)}.items()}}'
        )
        return
    for key in grid.keys:
        if not isinstance(key, ast.Constant) or not str(key.value).isidentifier():
            raise Doubt(unwritten)
        change.replaced[key] = _prefixed(program, key)


def _prefixed(program: Program, key: ast.Constant) -> str:
    mark = program.text(key)[-1]
    return f"{mark}{PREFIX}{key.value!s}{mark}"
