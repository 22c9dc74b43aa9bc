"""Whether an object can stand in a pipeline, which clones it and passes it the labels."""

import ast

from leaklint.domain.steps import CATEGORY_KINDS
from leaklint.fixes.change import Change
from leaklint.fixes.code.columns import column_names, concerning, is_column_key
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
    keyword,
    name_of,
    receiver,
    root,
)
from leaklint.fixes.code.variables import changes, value_of
from leaklint.fixes.edits.naming import imported
from leaklint.libraries.estimators.classes import LEARNING, STATELESS, UNDERSAMPLERS

_STRATEGIES = {"mean": "mean", "median": "median", "mode": "most_frequent"}
_BY_POSITION = frozenset({"metric", "metric_params", "kernel", "feature_weights", "coef_init"})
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
    if any(_names_columns(word) for word in program.strings if word != "cols"):  # `**options`
        return True
    return any(isinstance(one, ast.ClassDef) for one in program.parents) or any(
        called(call) in by_name or any(_names_columns(given.arg or "") for given in call.keywords)
        for call in calls
    )


def _names_columns(parameter: str) -> bool:
    return parameter.startswith(
        ("cat_feat", "categorical_feat", "monoton", "interaction_c", "cols")
    )


@remembered
def needs_column_order(program: Program) -> bool:
    """A `ColumnTransformer` moves its columns to the front, and gives all of them one type."""
    calls = [call for each in program.calls_by_name.values() for call in each]
    for given in (given for call in calls for given in call.keywords):
        if given.arg in _BY_POSITION and not isinstance(given.value, ast.Constant):
            return True
    members = (
        value_of(program, name) if isinstance(name, ast.Name) else name
        for call in calls
        if called(call) in ("Pipeline", "make_pipeline")
        for name in ast.walk(call)
        if isinstance(name, ast.Name | ast.Call)
    )
    is_encoded = any(LEARNING.get(called(one)) in CATEGORY_KINDS for one in members)
    return is_encoded or "category" in program.strings or needs_column_names(program)


@remembered
def has_numbered_columns(program: Program) -> bool:
    """Whether a frame's columns may be named by numbers, which would be taken for positions."""
    for call in program.calls_by_name.get("DataFrame", ()):
        data, names = argument(call, 0, "data"), argument(call, 2, "columns")
        is_named = names is not None and (
            is_column_key(program, names) or "feature_names" in program.text(names)
        )
        if data and not is_named and not isinstance(value_of(program, data), ast.Dict | ast.List):
            return True
    reads = (
        call
        for name in ("read_csv", "read_excel", "read_table")
        for call in program.calls_by_name.get(name, ())
    )
    return any(
        is_constant(keyword(call, "header"), None) and not keyword(call, "names") for call in reads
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
    source = receiver(fill)
    match source:  # an earlier fix has let it learn from the training rows
        case ast.Subscript(value=ast.Attribute(value=column, attr="iloc"), slice=ast.Name(id=rows)):
            source = column if rows.startswith("train_rows") else source
    if not alike(source, table) or any(changes(program, name, learner, user, among)):
        return ""
    maker = imported(program, change, "sklearn.impute.SimpleImputer", user)
    return f'{maker}(strategy="{_STRATEGIES[called(fill)]}")'
