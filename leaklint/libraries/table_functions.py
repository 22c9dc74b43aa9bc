"""Functions of pandas, NumPy, SciPy and their kin that take tables."""

from __future__ import annotations

import ast

from leaklint.flow import cutting
from leaklint.flow.call import Call
from leaklint.flow.coercion import peek
from leaklint.flow.combining import combine, note_numbered
from leaklint.flow.iteration import Range
from leaklint.flow.operators import binary, unary
from leaklint.flow.steps import Kind
from leaklint.flow.tables import Column, Table, statistic
from leaklint.flow.values import Mapping, Seq, Slice, Unknown, Value, constants_in
from leaklint.libraries import grouping, table_methods
from leaklint.libraries.applying import apply_to_rows, apply_to_whole
from leaklint.libraries.column_names import ColumnNames, drop_columns, select_columns
from leaklint.libraries.handlers import FunctionHandler, MethodHandler, named
from leaklint.libraries.indexing import with_assigned
from leaklint.libraries.learning import (
    STATISTICS,
    distinct,
    learn,
    learned_in_place,
    lent_step,
    runs_along_rows,
    summarise,
)
from leaklint.libraries.sampling import filled_array, numbers_for
from leaklint.libraries.table_attributes import has_listed_categories, with_names

_DATA = ("a", "x", "X", "data", "input", "arg", "values", "sequences")


def _on_table(handler: MethodHandler, *, is_sure: bool = True) -> FunctionHandler:
    """A function of a table. Unless `is_sure`, its argument may be a plain number."""

    def handle(call: Call) -> Value:
        value = call.arg(0, *_DATA)
        table = call.m.as_table(value) if is_sure else peek(call.m, value)
        return handler(call, table) if table else value if not is_sure else Unknown()

    return handle


def _as_method(name: str) -> FunctionHandler:
    def handle(call: Call, table: Table) -> Value:
        inner = call.passing(*call.args[1:])
        inner.kwargs = {key: value for key, value in call.kwargs.items() if key not in _DATA}
        return table_methods.call_table_method(inner, table, name)

    return _on_table(handle)


def _statistic(name: str) -> FunctionHandler:
    def handle(call: Call, table: Table) -> Value:
        source = call.arg(0)
        if isinstance(source, Seq) and not table.is_summary and _lists_tables(source):
            # As in the mean of several models' predictions: across tables, not across rows.
            return table.copy()
        position = 2 if name.endswith(("quantile", "percentile")) else 1
        axis = None if name == "corrcoef" else call.arg(position, "axis", "dim")
        return summarise(call, table, name, axis, is_method=False)

    return _on_table(handle)


def _lists_tables(items: Seq) -> bool:
    return items.exact or all(isinstance(item, Table) and not item.loop for item in items.items)


def _element_wise(use: Kind | None) -> FunctionHandler:
    def handle(call: Call) -> Value:
        tables = [table for value in call.values() if (table := peek(call.m, value))]
        if not tables and (first := call.table(0)) and isinstance(call.arg(0), Unknown):
            tables = [first]
        return combine(call.m, tables, use) if tables else Unknown()

    return handle


def _where(call: Call) -> Value:
    mask = peek(call.m, call.arg(0))
    if len(call.args) != 1 or mask is None:
        filling = mask is not None and any(cut.on_missing for cut, _ in mask.condition)
        result = _element_wise(Kind.IMPUTE if filling else Kind.BOUNDS)(call)
        return result.recomputed() if isinstance(result, Table) else result
    return Seq([_row_numbers_of(call, mask)], exact=False)


def _row_numbers_of(call: Call, mask: Table) -> Value:
    if not mask.holds_rows or mask.is_row:
        return mask.copy()
    condition = mask.condition or cutting.flag_of(call.m, mask, call.site)
    return cutting.masked(mask, condition).holding(None).shaped("index")


def _rescaled(call: Call, table: Table) -> Value:
    return table.plus(call.m.mark(Kind.RESCALED, call.site) if table.holds_rows else 0)


def _learning(kind: Kind, maker: str, axis_at: int | None = None) -> FunctionHandler:
    def handle(call: Call, table: Table) -> Value:
        if axis_at is not None and not runs_along_rows(call.arg(axis_at, "axis")):
            return _rescaled(call, table)
        return learned_in_place(call, kind, table, maker)

    return _on_table(handle)


def _normalize(call: Call, table: Table) -> Value:
    if call.arg(None, "axis") == 0:
        return learned_in_place(call, Kind.SCALE, table, "normalize")
    return _rescaled(call, table)


def _box_cox(call: Call, table: Table) -> Value:
    if call.arg(1, "lmbda") is not None:
        return _element_wise(Kind.SCALE)(call)
    result = learned_in_place(call, Kind.SCALE, table, "boxcox")
    return Seq([result, statistic(result.steps)], is_tuple=True)


def _cut(call: Call, table: Table) -> Value:
    bins = call.arg(1, "bins")
    if isinstance(bins, int):
        return _with_edges(call, table, learned_in_place(call, Kind.BINS, table, "cut"))
    edges = peek(call.m, bins)
    # Listed edges that only reach out to the column's extremes sort no row differently.
    if edges is None or (
        isinstance(bins, Seq) and not all(isinstance(b, Table) for b in bins.items)
    ):
        edges = statistic(0)
    result = combine(call.m, [table, edges], Kind.BINS).recomputed()
    return result.plus(call.m.mark(Kind.LISTED, call.site))


def _with_edges(call: Call, table: Table, result: Table) -> Value:
    if call.arg(None, "retbins") is True:
        return Seq([result.recomputed(), statistic(result.steps)], is_tuple=True)
    return result.recomputed()


def _quantile_cut(call: Call, table: Table) -> Value:
    return _with_edges(call, table, learned_in_place(call, Kind.BINS, table, "qcut"))


def _dummies(call: Call, table: Table) -> Value:
    m, columns = call.m, call.arg(None, "columns")
    source = table if columns is None else select_columns(m, table, columns)
    is_listed = has_listed_categories(m, source) or table.is_row or not table.holds_rows
    bit = 0
    if not is_listed:
        step = learn(call, Kind.DUMMIES, table, "get_dummies")
        # Left to choose, it expands only text, so not what an earlier step has numbered.
        bit, step.inputs = step.bit, source.steps if columns or table.form == "series" else 0
    if columns is not None:
        made = Column(source.steps | bit, None, source.blended().origins)
        return drop_columns(m, table, columns).with_columns({object(): made})
    if table.rest is None and table.form == "series":
        return table.merged(bit).shaped("frame")
    result = table.plus(bit)
    # A text label gives way to its dummies, so a name no longer tells which column it is.
    return result.recomputed().uncertain() if table.rest is None else _renewed(result)


def _renewed(table: Table) -> Table:
    table.rest = table.rest and table.rest._replace(identity=object())
    return table


def _categorical(call: Call, table: Table) -> Value:
    categories = call.arg(1, "categories")
    if categories is None:
        return table.shaped("series")
    lent = peek(call.m, categories)
    return table.plus(call.m.mark(Kind.LISTED, call.site) | (lent.steps if lent else 0))


def _frame(call: Call) -> Value:
    m, data = call.m, call.arg(0, "data")
    if isinstance(data, Mapping):
        return _frame_of_columns(call, data)
    table = m.as_table(data)
    if table is None:
        index = peek(m, call.arg(1, "index"))
        return Table(index.rows if index and index.holds_rows else ())
    names = call.arg(2, "columns")
    if table.form == "frame" and isinstance(data, Table) and constants_in(names) and table.exact:
        if table.rest is None and all(name in table.columns for name in constants_in(names) or ()):
            return select_columns(m, table, names)
    if names is not None and not table.is_summary:
        table = table.copy() if _keeps_names(table, names) else with_names(table, names)
    return table.shaped("frame")


def _keeps_names(table: Table, names: Value) -> bool:
    return isinstance(names, ColumnNames) and table.only_column is None


def _frame_of_columns(call: Call, data: Mapping) -> Value:
    gathered = peek(call.m, data)
    if gathered is None or not gathered.holds_rows:
        return gathered or Table(())
    frame = gathered.holding(None).shaped("frame")
    for name, value in data.entries.values():
        frame = with_assigned(call.m, frame, name, value, call.site)
    return frame


def _series(call: Call) -> Value:
    table = call.table(0, "data")
    if table is None:
        return Table(()).shaped("series")
    return table_methods.renamed(table, call.arg(None, "name")).shaped("series")


def _arange(call: Call) -> Value:
    start, stop = (0, call.arg(0)) if len(call.args) < 2 else call.args[:2]
    return cutting.numbers_up_to(start, stop) or Range(start, stop)


def _split(call: Call, table: Table) -> Value:
    bounds = call.arg(1, "indices_or_sections")
    if not runs_along_rows(call.arg(2, "axis")):
        return Seq([table.uncertain()], exact=False)
    if not isinstance(bounds, Seq) or not bounds.exact:
        return Unknown()
    edges = zip([None, *bounds.items], [*bounds.items, None], strict=True)
    return Seq([cutting.pick_rows(call.m, table, Slice(*pair), call.site) for pair in edges])


def _delete(call: Call, table: Table) -> Value:
    key = call.arg(1, "obj")
    if call.arg(2, "axis") == 1:
        return drop_columns(call.m, table, key).uncertain()
    gone = peek(call.m, key)
    if gone is not None and gone.holds_rows and not gone.is_row:
        return cutting.without(call.m, table, gone.rows, call.site)
    return cutting.pick_rows(call.m, table, Unknown(), call.site)


def _unique(call: Call, table: Table) -> Value:
    values = distinct(call.m, table, call.site)
    extras = [name for name, value in call.kwargs.items() if name.startswith("return_") and value]
    if not extras or not isinstance(values, Table):
        return values
    note_numbered(call.m, values)
    codes = table.plus(values.steps)
    return Seq([values, *(codes if name == "return_inverse" else values for name in extras)])


def _relevance(call: Call, table: Table) -> Value:
    """A score for each column against the labels, as a selector would compute it."""
    if not table.holds_rows or table.is_row:
        return Unknown()
    other = peek(call.m, call.arg(1))
    if other is not None and other.holds_rows and other.rows != table.rows:
        if other.rows[0].origin is table.rows[0].origin:
            table = table.on_rows(table.rows + other.rows)
    return statistic(lent_step(call, Kind.SELECT, table, "score"))


def _permutation_importance(call: Call) -> Value:
    table = call.table(1, "X")
    return _relevance(call.passing(), table) if table else Unknown()


def _along_axis(call: Call) -> Value:
    table = call.table(2, "arr")
    if table is None:
        return Unknown()
    apply = apply_to_whole if runs_along_rows(call.arg(1, "axis")) else apply_to_rows
    return apply(call.passing(axis=1), table, call.arg(0))


def _operator(op: ast.operator) -> FunctionHandler:
    return lambda call: binary(call.m, op, call.arg(0), call.arg(1), call.site)


def _like(call: Call, table: Table) -> Value:
    return Table(table.rows).shaped("array")


def _row_sorted(call: Call, table: Table) -> Value:
    return table.copy() if table.is_summary else numbers_for(call, table).reordered()


def _argsort(call: Call, table: Table) -> Value:
    return table.copy() if table.is_summary else table.holding(None).shaped("index").reordered()


_same = _on_table(lambda call, table: table.copy())
_numbers = _on_table(lambda call, table: table.copy(), is_sure=False)

FUNCTIONS: dict[str, FunctionHandler] = {
    **{f"numpy.{name}": _statistic(name) for name in STATISTICS},
    **{f"statistics.{name}": _statistic(name) for name in STATISTICS},
    **named(
        "abs absolute round around floor ceil rint int32 int64 float32 float64", _numbers, "numpy"
    ),
    **named("ceil floor", lambda call: call.arg(0), "math"),
    **named("reshape ravel squeeze unsqueeze expand_dims copy flatten cast", _same, "numpy"),
    **named("atleast_2d pad pad_sequences pad_sequence to_categorical", _same, "numpy"),
    **named("one_hot softmax sigmoid sign real flip swapaxes moveaxis", _same, "numpy"),
    **named("to_numeric to_datetime to_timedelta from_pandas", _same, "pandas"),
    **named("pad_sequences to_categorical", _same, "*"),
    **named("log log1p log2 log10 sqrt cbrt exp expm1 square", _on_table(_rescaled), "numpy"),
    **named("sin cos tanh arcsinh power boxcox1p", _on_table(_rescaled), "numpy"),
    **named("roll diff cumsum sliding_window_view", _as_method("shift"), "numpy"),
    **named("clip clamp maximum minimum", _element_wise(Kind.BOUNDS), "numpy"),
    **named("select nan_to_num", _element_wise(Kind.IMPUTE), "numpy"),
    **named("digitize searchsorted", _element_wise(Kind.BINS), "numpy"),
    **named("linspace", _element_wise(None), "numpy"),
    **named("dot matmul", _as_method("dot"), "numpy"),
    **named("divide true_divide div", _operator(ast.Div()), "numpy"),
    **named("subtract sub", _operator(ast.Sub()), "numpy"),
    **named("multiply", _operator(ast.Mult()), "numpy"),
    **named("add", _operator(ast.Add()), "numpy"),
    **named("logical_and", _operator(ast.BitAnd()), "numpy"),
    **named("logical_or", _operator(ast.BitOr()), "numpy"),
    **named("logical_not invert", lambda c: unary(c.m, ast.Invert(), c.arg(0), c.site), "numpy"),
    **named("numpy.isnan pandas.isnull pandas.isna math.isnan", _as_method("isnull")),
    **named("numpy.isfinite pandas.notnull pandas.notna", _as_method("notnull")),
    **named("isin in1d", _as_method("isin"), "numpy"),
    **named("zeros_like ones_like empty_like full_like", _on_table(_like), "numpy"),
    **named("flatnonzero", _on_table(_row_numbers_of), "numpy"),
    **named("where nonzero", _where, "numpy"),
    **named("delete setdiff1d", _on_table(_delete), "numpy"),
    **named("numpy.unique pandas.unique", _on_table(_unique)),
    **named("triu tril sort", _on_table(_row_sorted, is_sure=False), "numpy"),
    **named("boxcox yeojohnson", _on_table(_box_cox), "scipy"),
    **named("zscore", _learning(Kind.SCALE, "zscore", 1), "*"),
    **named("rankdata", _learning(Kind.SCALE, "rankdata"), "scipy"),
    **named("winsorize", _learning(Kind.BOUNDS, "winsorize"), "*"),
    **named("whiten", _learning(Kind.SCALE, "whiten"), "scipy"),
    **named("scale", _learning(Kind.SCALE, "scale", 1), "sklearn"),
    **{
        f"*.{name}": _learning(Kind.SCALE, name, 9)
        for name in ("minmax_scale", "maxabs_scale", "robust_scale", "quantile_transform")
    },
    **named("power_transform minmax_scaling", _learning(Kind.SCALE, "power_transform"), "*"),
    **named("f_classif f_regression r_regression chi2", _on_table(_relevance), "sklearn"),
    **named("mutual_info_classif mutual_info_regression", _on_table(_relevance), "*"),
    **named("ttest_ind f_oneway pearsonr spearmanr mannwhitneyu", _on_table(_relevance), "scipy"),
    **named("DataFrame from_dict from_records", _frame, "pandas"),
    "*.permutation_importance": _permutation_importance,
    "numpy.apply_along_axis": _along_axis,
    "numpy.arange": _arange,
    "numpy.argsort": _on_table(_argsort),
    "numpy.ndarray": filled_array,
    "numpy.split": _on_table(_split),
    "numpy.take": _as_method("take"),
    "numpy.transpose": _as_method("transpose"),
    "pandas.Categorical": _on_table(_categorical),
    "pandas.Series": _series,
    "pandas.crosstab": grouping.crosstab,
    "pandas.cut": _on_table(_cut),
    "pandas.factorize": _on_table(table_methods.factorize),
    "pandas.get_dummies": _on_table(_dummies),
    "pandas.pivot_table": _as_method("pivot_table"),
    "pandas.qcut": _on_table(_quantile_cut),
    "pandas.value_counts": _as_method("value_counts"),
    "sklearn.normalize": _on_table(_normalize),
}
