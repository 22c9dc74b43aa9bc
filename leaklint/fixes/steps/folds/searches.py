"""A parameter search whose model can become a pipeline, and what later code does with it."""

import ast
from typing import NamedTuple

from leaklint.fixes.change import Change, Doubt, Inapplicable, require
from leaklint.fixes.code.alternatives import alternatives
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.spreading import PREDICTING
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    is_unpacking,
    keyword,
    name_of,
    parameters_given,
    receiver,
)
from leaklint.fixes.code.variables import definition, readers, value_of, variable
from leaklint.fixes.steps.folds.parameter_names import DEPENDS, is_printed, unprefix_results
from leaklint.fixes.steps.folds.validators import VALIDATORS

SEARCHES = frozenset(
    {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}
)
_UNCHANGED = frozenset(
    """best_score_ best_index_ classes_ n_splits_ refit_time_ scorer_ multimetric_ cv scoring
    n_iter""".split()  # noqa: SIM905
)
_OF_THE_SETUP = ("estimator", "param_grid", "param_distributions")
_DRAWING = frozenset(
    """from_estimator plot_confusion_matrix plot_roc_curve plot_precision_recall_curve
    plot_partial_dependence partial_dependence""".split()  # noqa: SIM905
)
_KEEPING_THE_FIT = ("dump", "log_model", "permutation_importance")


class Search(NamedTuple):
    built: ast.Call
    fit: ast.Call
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
    results: list[ast.Attribute]
    leaves: list[ast.expr]
    """Where it is saved or returned, or goes to a helper. No edit can follow it there."""
    stored: list[ast.expr]
    """Where it goes into a list or a dict, after which its uses are out of sight."""


def is_search(program: Program, fit: ast.AST) -> bool:
    subject = receiver(fit)
    return subject is not None and called(value_of(program, subject)) in SEARCHES


def _built_by(program: Program, fit: ast.Call) -> ast.Call:
    built = value_of(program, receiver(fit) or fit)
    if not isinstance(built, ast.Call) or called(built) not in SEARCHES or is_unpacking(built):
        raise Inapplicable("the folds are not made by a call of scikit-learn")
    return built


def search_fitted_by(program: Program, fit: ast.Call) -> Search:
    built, subject, statement = _built_by(program, fit), receiver(fit), program.statement(fit)
    require(len(fit.args) + len(fit.keywords) <= 2, "an argument is meant for the bare model")
    require(not keyword(built, "resource"), "an argument is meant for the bare model")
    model = argument(built, 0, "estimator")
    grid = argument(built, 1, "param_grid", "param_distributions")
    if model is None or grid is None or built.args[2:]:
        raise Doubt("the search's arguments are not written out")
    search = Search(built, fit, model, _grids(program, grid), [], [], [], [], [], [], [], [])
    users: list[ast.expr] = []
    if isinstance(subject, ast.Name):
        require(not has_other_name(program, subject.id, statement), DEPENDS)
        users += (
            u for u in readers(program, subject.id, program.statement(built)) if u is not subject
        )
    if not isinstance(program.parents[fit], ast.Expr):
        up = program.parents[fit]
        require(up is statement or isinstance(up, ast.Attribute), DEPENDS)
        users.append(fit)
    seen: set[ast.expr] = set()
    for user in users:  # which grows meanwhile
        if user not in seen:
            seen.add(user)
            users += _note_use(program, search, user)
    if search.leaves:
        _require_no_other_reads(program, search)
    return search


def _note_use(program: Program, search: Search, node: ast.expr) -> list[ast.expr]:
    """The further expressions that hold the search."""
    up = program.parents[node]
    if name := assigned_name(up):
        return list(readers(program, name, program.statement(up)))
    if isinstance(up, ast.Attribute):
        _note_attribute(program, search, up)
        return []
    if is_printed(program, node):
        return []
    call = program.parents[up] if isinstance(up, ast.keyword) else up
    if isinstance(call, ast.Call) and name_of(node) and _only_predicts(program, call, node):
        search.handed_on.append(node)
        return []
    search.leaves.append(node)
    if isinstance(call, ast.Call) and (helpers := program.functions(called(call))):
        return [
            use
            for helper in helpers
            for parameter in parameters_given(helper, call, node)
            for use in variable(program, parameter, helper.body[0]).names
            if isinstance(use.ctx, ast.Load)
        ]
    if isinstance(program.statement(node), ast.Return):
        return _returned(program, search, node)
    if called(call) not in _KEEPING_THE_FIT:
        require(_is_stored(program, node), DEPENDS)
        search.stored.append(node)
    return []


def _returned(program: Program, search: Search, node: ast.expr) -> list[ast.expr]:
    """What holds it where the helper is called."""
    up, name = program.parents[node], getattr(program.scope(node), "name", "")
    calls = program.calls_by_name.get(name, [])
    if isinstance(up, ast.Return):
        return list(calls)
    require(_is_stored(program, node), DEPENDS)
    found: list[ast.expr] = []
    for statement in map(program.statement, calls):
        targets = getattr(getattr(statement, "targets", [None])[0], "elts", [])
        is_unpacked = isinstance(up, ast.Tuple) and isinstance(program.parents[up], ast.Return)
        if is_unpacked and len(targets) == len(up.elts) and all(map(name_of, targets)):  # type: ignore[attr-defined]
            found += readers(program, targets[up.elts.index(node)].id, statement)  # type: ignore[attr-defined]
        else:
            search.stored.append(node)
    return found


def _is_stored(program: Program, node: ast.AST) -> bool:
    """In a container of the code's own, and not in another model."""
    up = program.parents[node]
    if isinstance(up, ast.List | ast.Tuple | ast.Dict):
        return _is_stored(program, up)
    return isinstance(up, ast.Assign | ast.Return | ast.For) or called(up) in ("append", "dump")


def _note_attribute(program: Program, search: Search, use: ast.Attribute) -> None:
    call = program.parents[use]
    if use.attr in (*PREDICTING, "score") and isinstance(call, ast.Call):
        rows = argument(call, 0, "X")
        require(rows, DEPENDS)
        search.used_on.extend([rows] if rows else [])
    elif use.attr == "fit" and isinstance(call, ast.Call) and len(call.args) == 2:
        require(isinstance(program.parents[call], ast.Expr) and not call.keywords, DEPENDS)
        search.used_on.append(call.args[0])
    elif use.attr == "best_estimator_":
        require(isinstance(use.ctx, ast.Load), DEPENDS)
        (search.shown_models if is_printed(program, use) else search.best_models).append(use)
    elif use.attr == "best_params_":
        search.best_parameters.extend([] if is_printed(program, use) else [use])
    elif use.attr == "cv_results_":
        search.results.append(use)
    else:
        is_shown = is_printed(program, call if use.attr == "get_params" else use)
        require(use.attr in _UNCHANGED or is_shown, DEPENDS)


def _require_no_other_reads(program: Program, search: Search) -> None:
    """Any search that the code does not build right there may be this one, loaded or looked up."""

    def may_be_ours(read: ast.Attribute) -> bool:
        return called(value_of(program, read.value)) not in SEARCHES

    for read in (one for name in _OF_THE_SETUP for one in program.attribute_reads.get(name, ())):
        require(not may_be_ours(read) or is_printed(program, read), DEPENDS)
    for read in filter(may_be_ours, program.attribute_reads.get("cv_results_", ())):
        unprefix_results(program, edits := Change(), read)
        require(not edits.replaced, DEPENDS)


@remembered
def may_refit_unseen(program: Program) -> bool:
    """Whether code fits a model, or sets one up, that it does not build right there."""
    for name in ("fit", "set_params", "get_params", *VALIDATORS):
        for call in program.calls_by_name.get(name, ()):
            model = argument(call, 0, "estimator") if name in VALIDATORS else receiver(call)
            each = alternatives(program, model or call.func)
            if not all(called(one)[:1].isupper() or called(one) == "make_pipeline" for one in each):
                return True
    return False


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


def _grids(program: Program, grid: ast.expr) -> list[ast.expr]:
    if isinstance(grid, ast.Name):
        given = definition(program, grid.id, program.statement(grid))
        is_own = given is not None and readers(program, grid.id, given) == [grid]
        if is_own and value_of(program, grid) is not grid:
            return _grids(program, value_of(program, grid))
    if isinstance(grid, ast.List) and grid.elts:
        return [one for part in grid.elts for one in _grids(program, part)]
    return [grid]
