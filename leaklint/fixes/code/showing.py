"""Code that only shows values, so that nothing but the screen depends on it."""

import ast
import re

from leaklint.fixes.code.columns import columns_picked
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    assigned_name,
    called,
    calls_in,
    flattened,
    is_in_place,
    name_of,
    root,
    start,
)
from leaklint.fixes.code.table_types import PANDAS, TableType
from leaklint.fixes.code.variables import readers, value_of

_LOOKS = frozenset(
    """print display head tail info describe isnull isna notnull sum any len type format nunique
    unique value_counts Counter sorted items min max mean std round duplicated sort_values tolist
    to_string to_dict list str repr Series DataFrame bincount""".split()  # noqa: SIM905
)
_DRAWING = frozenset({"plot", "hist", "boxplot", "bar", "barh", "pie", "scatter"})
_CHARTS = _DRAWING.union(
    "corr skew kurt median groupby select_dtypes abs enumerate range".split()  # noqa: SIM905
)
_SHAPED = (*PANDAS, "array", "vector")
_COUNTING = frozenset(
    "isnull isna notnull notna nunique value_counts duplicated describe shape dtypes".split()  # noqa: SIM905
)
_CHARTS_WITH_GAPS = frozenset(
    """countplot histplot displot kdeplot boxplot violinplot barplot scatterplot lineplot pairplot
    """.split()  # noqa: SIM905
)
_PLOTTING = ("matplotlib", "seaborn", "plotly", "missingno")


def is_look(statement: ast.stmt) -> bool:
    """Whether it only shows a table's head, size or summary, which any table has."""
    return isinstance(statement, ast.Expr) and all(
        called(call) in _LOOKS and not is_in_place(call) and not _rounds_to_whole(call)
        for call in calls_in(statement)
    )


def _rounds_to_whole(call: ast.Call) -> bool:
    """Which fails on a gap."""
    return name_of(call.func) == "round" and len(call.args) == 1


@remembered
def only_shows(program: Program, statement: ast.stmt, plots: bool) -> bool:
    """Also `counts = Counter(y)` if nothing but such code reads that, and a loop of such code."""
    if re.search(r"%\d*[di]\b|:[\d,]*d}", program.text(statement)) and _formats_value(
        program, statement
    ):
        return False
    if any(map(_looks_up_in_result, () if hasattr(statement, "body") else ast.walk(statement))):
        return False
    if not all(is_showing(program, call, plots) for call in program.calls_in(statement)):
        return False
    if isinstance(statement, ast.For | ast.If):
        inner = flattened([*statement.body, *statement.orelse])
        return all(only_shows(program, one, plots) for one in inner)
    if name := assigned_name(statement):
        users = [program.statement(user) for user in readers(program, name, statement)]
        return bool(program.calls_in(statement)) and all(
            start(user) > start(statement) and only_shows(program, user, plots) for user in users
        )
    return isinstance(statement, ast.Expr)


def is_shown_as_it_is(program: Program, table: ast.expr) -> bool:
    """Whether no code takes its values one by one, where a gap in a text would fail."""
    match up := program.parents[table]:
        case ast.Attribute(attr=name):
            return name in _COUNTING or (name != "sum" and is_shown_as_it_is(program, up))
        case ast.Subscript() | ast.Tuple():
            return is_shown_as_it_is(program, up)
        case ast.Call(func=function):
            is_whole = name_of(function) in ("print", "display", "len", "type", "Counter")
            return is_whole or (function is table and is_shown_as_it_is(program, up))
    return isinstance(up, ast.Expr | ast.FormattedValue)


def passes_over_gaps(program: Program, table: ast.expr) -> bool:
    """Whether it goes to a chart of pandas or seaborn, or to a summary, that leaves gaps out."""
    node: ast.AST = table
    if columns_picked(program, table):
        node = program.parents[table]
    up = program.parents[node]
    call = program.parents[up] if isinstance(up, ast.keyword) else up
    if isinstance(call, ast.Call) and call.func is not node:
        return name_of(root(call)) == "sns" and called(call) in _CHARTS_WITH_GAPS
    return getattr(up, "attr", "") in ("hist", "boxplot", "corr", "value_counts") or (
        getattr(up, "attr", "") == "plot" and "pie" not in program.text(program.statement(up))
    )


def _looks_up_in_result(node: ast.AST) -> bool:
    """`counts.value_counts()[key]`, where the key may no longer be."""
    match node:
        case ast.Subscript(value=ast.Call() | ast.Attribute(value=ast.Call()), slice=key):
            is_by_column = called(getattr(node, "value", None)) == "corr"
            return not (is_by_column or isinstance(key, ast.Slice | ast.Compare))
    return False


def _formats_value(program: Program, statement: ast.stmt) -> bool:
    """As a whole number, which a count is and a gap is not."""
    return not any(word in program.text(statement) for word in ("len(", "shape", "sum(", "unique("))


def is_showing(program: Program, call: ast.Call, plots: bool) -> bool:
    if is_in_place(call) or program.functions(called(call)) or _rounds_to_whole(call):
        return False
    name = called(call)
    return name in _LOOKS or (plots and (name in _CHARTS or _is_of_plotting(program, call)))


def draws(program: Program, statement: ast.stmt) -> bool:
    return any(
        called(call) in _DRAWING or _is_of_plotting(program, call)
        for call in program.calls_in(statement)
    )


def _is_of_plotting(program: Program, call: ast.Call) -> bool:
    first = root(call)
    made_by = value_of(program, first) if first else None  # `ax = sns.heatmap(...)`
    calls = [call, made_by] if isinstance(made_by, ast.Call) else [call]
    return name_of(first) in ("plt", "sns") or any(
        package_of(program, one) in _PLOTTING for one in calls
    )


def is_bare_look(program: Program, statement: ast.stmt) -> bool:
    """An expression that is there for a notebook to show its value."""
    if not is_look(statement) or draws(program, statement):
        return False
    return called(getattr(statement, "value", None)) not in ("print", "display", "info")


def takes_any_table(program: Program, table: ast.expr, kind: TableType) -> bool:
    """Whether a look at a value works as well on a table of this type, whatever that holds."""
    up = program.parents[table]
    around = program.parents.get(up)
    match up:
        case ast.Expr() | ast.FormattedValue(format_spec=None):
            return is_look(program.statement(up))
        case ast.Tuple():
            return takes_any_table(program, up, "list")
        case ast.Call(func=ast.Name(id="print" | "display" | "type")):
            return takes_any_table(program, up, "list")
        case ast.Call(args=[_], keywords=[]) if called(up) == "DataFrame":
            return kind in ("frame", "array") and takes_any_table(program, up, "frame")
        case ast.Subscript(slice=ast.Slice(lower=None | ast.Constant(0), step=None)):
            return kind in (*_SHAPED, "list") and takes_any_table(program, up, kind)
        case ast.Attribute(attr="shape"):
            return kind in (*_SHAPED, "rows") and takes_any_table(program, up, "list")
        case ast.Attribute(attr="head" | "tail" | "info") if isinstance(around, ast.Call):
            return kind in PANDAS and takes_any_table(program, around, kind)
    return False
