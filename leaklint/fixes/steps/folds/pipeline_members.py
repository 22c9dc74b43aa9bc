"""Whether an object can stand in a pipeline, which clones it and passes it the labels."""

import ast

from leaklint.fixes.change import Change
from leaklint.fixes.code.columns import column_names, concerning
from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    COMPOSITES,
    alike,
    argument,
    arguments,
    called,
    calls_in,
    is_constant,
    name_of,
    receiver,
    root,
)
from leaklint.fixes.code.variables import changes, value_of
from leaklint.fixes.edits.naming import imported
from leaklint.libraries.estimators.classes import LEARNING, STATELESS, UNDERSAMPLERS

_STRATEGIES = {"mean": "mean", "median": "median", "mode": "most_frequent"}
_FOR_LABELS = frozenset({"LabelEncoder", "LabelBinarizer", "MultiLabelBinarizer"})


def fits_in_pipeline(program: Program, subject: ast.expr) -> bool:
    built: ast.expr | None = value_of(program, subject)
    while called(built) in ("fit", "set_output", "set_params"):
        inner = receiver(built)
        built = inner and value_of(program, inner)
    if not isinstance(built, ast.Call):
        return False
    own = [node for call in calls_in(built) for node in program.declared.get(called(call), ())]
    classes = [node for node in own if isinstance(node, ast.ClassDef)]
    if not all("BaseEstimator" in map(ast.unparse, one.bases) for one in classes):
        return False
    sources = imports_of(program, called(built))
    name = sources[0][0].rpartition(".")[2] if sources else called(built)
    is_known = any(name in table for table in (LEARNING, STATELESS, UNDERSAMPLERS, COMPOSITES))
    return is_known and name not in _FOR_LABELS


@remembered
def needs_column_names(program: Program) -> bool:
    """In a pipeline, a model gets a step's bare array and not the frame that was made of it."""
    calls = (call for each in program.calls_by_name.values() for call in each)
    by_name = ("ColumnTransformer", "make_column_transformer", "FunctionTransformer")
    return any(isinstance(one, ast.ClassDef) for one in program.parents) or any(
        called(call) in by_name or any(_names_columns(given.arg or "") for given in call.keywords)
        for call in calls
    )


def _names_columns(parameter: str) -> bool:
    return parameter.startswith(
        ("cat_feat", "categorical_feat", "monoton", "interaction_c", "cols")
    )


def imputer_for(program: Program, change: Change, value: ast.expr, user: ast.stmt) -> str:
    """The code of a `SimpleImputer` that does what `X.fillna(X.median())` does."""
    table = receiver(value)
    fill = argument(value, 0, "value") if isinstance(value, ast.Call) else None
    if fill is None or table is None or called(value) != "fillna":
        return ""
    fill = value_of(program, fill)
    if isinstance(fill, ast.Subscript) and is_constant(fill.slice, 0):
        fill = fill.value if called(fill.value) == "mode" else fill
    elif called(fill) == "mode":  # a series, which only fills the first row
        return ""
    if not isinstance(fill, ast.Call) or called(fill) not in _STRATEGIES or arguments(fill):
        return ""
    name, learner = name_of(root(table)), program.statement(fill)
    among = concerning(program, name, user, column_names(program, getattr(table, "slice", None)))
    if not alike(receiver(fill), table) or any(changes(program, name, learner, user, among)):
        return ""
    maker = imported(program, change, "sklearn.impute.SimpleImputer", user)
    return f'{maker}(strategy="{_STRATEGIES[called(fill)]}")'
