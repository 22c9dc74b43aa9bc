"""What a file's models need of their tables, which a step in a pipeline may not keep."""

import ast

from leaklint.domain.steps import CATEGORY_KINDS, Kind
from leaklint.fixes.code.columns import is_column_key
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import Position, argument, called, end, is_constant, keyword, start
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import value_of
from leaklint.libraries.estimators.classes import LEARNING

_BY_POSITION = frozenset({"metric", "metric_params", "kernel", "feature_weights", "coef_init"})
_OF_COLUMNS = ("cat_feat", "categorical_feat", "monoton", "interaction_c")
_MAKING_CATEGORIES = ("Categorical", "CategoricalDtype", "cut", "qcut")
_CHOOSING_COLUMNS = ("ColumnTransformer", "make_column_transformer")


@remembered
def _may_pick_columns(program: Program) -> bool:
    """Whether a model or a step may pick columns in a way that the code does not show."""
    if any(word.startswith(_OF_COLUMNS) for word in program.strings):
        return True  # for `**options`
    for call in program.calls_by_name.get("FunctionTransformer", ()):
        if not program.text(argument(call, 0, "func") or call).startswith(("np.", "numpy.")):
            return True
    calls = (call for each in program.calls_by_name.values() for call in each)
    given = {one.arg or "" for call in calls for one in call.keywords}
    is_told = "cols" in given or any(word.startswith(_OF_COLUMNS) for word in given)
    methods = (one for name in ("fit", "transform") for one in program.functions(name))
    return is_told or any(isinstance(program.parents[one], ast.ClassDef) for one in methods)


def needs_column_names(program: Program) -> bool:
    """In a pipeline, a model gets a step's bare array and not the frame that was made of it."""
    return any(name in program.calls_by_name for name in _CHOOSING_COLUMNS) or _may_pick_columns(
        program
    )


@remembered
def needs_frame(program: Program) -> bool:
    """A `ColumnTransformer` drops the names of its columns, and gives all of them one type."""
    members = (
        value_of(program, name) if isinstance(name, ast.Name) else name
        for maker in ("Pipeline", "make_pipeline")
        for call in program.calls_by_name.get(maker, ())
        for name in ast.walk(call)
        if isinstance(name, ast.Name | ast.Call)
    )
    is_encoded = any(
        LEARNING.get(called(one)) in (*CATEGORY_KINDS, Kind.TARGET, Kind.FREQUENCY)
        for one in members
    )
    has_categories = "category" in program.strings or any(
        name in program.calls_by_name for name in _MAKING_CATEGORIES
    )
    return is_encoded or has_categories or needs_column_names(program)


@remembered
def needs_column_order(program: Program) -> bool:
    """A `ColumnTransformer` moves its columns to the front."""
    calls = (call for each in program.calls_by_name.values() for call in each)
    for given in (given for call in calls for given in call.keywords):
        if given.arg in _BY_POSITION and not isinstance(given.value, ast.Constant):
            return True
    choosers = (call for name in _CHOOSING_COLUMNS for call in program.calls_by_name.get(name, ()))
    return _may_pick_columns(program) or not all(_picks_by_name(program, one) for one in choosers)


def _picks_by_name(program: Program, call: ast.Call) -> bool:
    entries = call.args
    if called(call) == _CHOOSING_COLUMNS[0]:
        listed = value_of(program, argument(call, 0, "transformers") or call)
        entries = getattr(listed, "elts", None) or [call]
    keys = (value_of(program, getattr(entry, "elts", [entry])[-1]) for entry in entries)
    return all(
        is_column_key(program, key)
        or called(key) == "make_column_selector"
        or (
            isinstance(key, ast.ListComp)
            and not any(
                word in program.text(key) for word in ("enumerate", "range", "index", "_loc")
            )
        )
        for key in keys
    )


def has_numbered_columns(program: Program, user: ast.stmt, with_dummies: bool) -> bool:
    """Whether a frame's columns may be named by numbers, which would be taken for positions."""
    first = _first_numbering(program, with_dummies)
    return first is not None and (
        first < end(user) or program.scope(user) is not program.source.tree
    )


@remembered
def _first_numbering(program: Program, with_dummies: bool) -> Position | None:
    names = ("DataFrame", "read_csv", "read_excel", "read_table", *["get_dummies"] * with_dummies)
    calls = (call for name in names for call in program.calls_by_name.get(name, ()))
    kept = (call for call in calls if not is_look(program.statement(call)))
    return min((start(call) for call in kept if _numbers_columns(program, call)), default=None)


@remembered
def may_repeat_names(program: Program) -> bool:
    """The dummies of two columns of `"yes"` and `"no"` have the same names, without a prefix."""
    calls = program.calls_by_name.get("get_dummies", ())
    return sum(_numbers_columns(program, call) for call in calls) > 1


def _numbers_columns(program: Program, call: ast.Call) -> bool:
    data, names = argument(call, 0, "data"), argument(call, 2, "columns")
    if called(call) == "get_dummies":
        is_frame = type_of(program, data or call) == "frame"
        return not (is_frame or keyword(call, "prefix") or keyword(call, "columns"))
    if called(call) != "DataFrame":
        return is_constant(keyword(call, "header"), None) and not keyword(call, "names")
    is_named = names is not None and (
        is_column_key(program, names) or "feature_names" in program.text(names)
    )
    return bool(
        data and not is_named and not isinstance(value_of(program, data), ast.Dict | ast.List)
    )
