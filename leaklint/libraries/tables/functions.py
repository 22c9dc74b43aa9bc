"""Functions of pandas, NumPy, SciPy and their kin that take tables."""

from __future__ import annotations

import ast

from leaklint.domain.marks import MarkKind
from leaklint.domain.order import Sorting
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine, note_numbered
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.data.windows import segmented
from leaklint.flow.python.iteration import Range, items_of
from leaklint.flow.python.operators import binary, unary
from leaklint.flow.values import Seq, Slice, Unknown
from leaklint.libraries.blanks import blank_mark, is_blank
from leaklint.libraries.handlers import FunctionHandler, MethodHandler, named
from leaklint.libraries.series.filters import Components
from leaklint.libraries.step_making import (
    STATISTICS,
    distinct,
    runs_along_rows,
    summarise,
)
from leaklint.libraries.tables import grouping, methods
from leaklint.libraries.tables.applying import apply_to_rows, apply_to_whole
from leaklint.libraries.tables.column_names import drop_columns
from leaklint.libraries.tables.sampling import filled_array, numbers_for

_DATA = ("a", "x", "X", "data", "input", "arg", "values", "sequences")
_AXIS_COMES_LATE = ("tmean", "tstd", "tvar", "scoreatpercentile", "mquantiles")
_UNIQUE_EXTRAS = ("return_index", "return_inverse", "return_counts")


def on_table(handler: MethodHandler, *, is_sure: bool = True) -> FunctionHandler:
    """A function of a table. Unless `is_sure`, its argument may be a plain number."""

    def handle(call: Call) -> Value:
        value = call.arg(0, *_DATA)
        table = call.m.as_table(value) if is_sure else peek(call.m, value)
        return handler(call, table) if table else value if not is_sure else Unknown()

    return handle


def _as_method(name: str) -> FunctionHandler:
    def handle(call: Call, table: Table) -> Value:
        inner = call.passing(*call.args[1:])
        own = (*_DATA[:-2], *call.parameters[:1])
        inner.kwargs = {key: value for key, value in call.kwargs.items() if key not in own}
        return methods.call_table_method(inner, table, name)

    return on_table(handle)


def _statistic(name: str) -> FunctionHandler:
    def handle(call: Call, table: Table) -> Value:
        source = call.arg(0)
        lists_tables = isinstance(source, Seq) and _lists_tables(source)
        if (lists_tables and not table.is_summary) or isinstance(source, Components):
            # As in the mean of several models' predictions: across tables, not across rows.
            # `np.mean([first, second], axis=0)`
            return table.copy()
        position = 2 if name.endswith(("quantile", "percentile")) else 1
        axis = call.arg(None if call.parameters else position, "axis", "dim")
        axis = None if name in ("corrcoef", "cov") or name.endswith("_normmax") else axis
        axis = call.arg(None, "axis") if name in _AXIS_COMES_LATE else axis
        return summarise(call, table, name, axis, is_method=False)

    return on_table(handle)


def _lists_tables(items: Seq) -> bool:
    return items.exact or all(isinstance(item, Table) and not item.loop for item in items.items)


def element_wise(use: Kind | None) -> FunctionHandler:
    def handle(call: Call) -> Value:
        values = [v for value in call.values() for v in items_of(value) or [value]]
        tables = [table for value in values if (table := peek(call.m, value))]
        if not tables and (first := call.table(0)) and isinstance(call.arg(0), Unknown):
            tables = [first]
        return combine(call.m, tables, use, call.site) if tables else Unknown()

    return handle


def _rescaling(call: Call) -> Value:
    """A fixed formula, whose other arguments may be statistics: `boxcox1p(x, best)`."""
    result = element_wise(Kind.SCALE)(call)
    return rescaled(call, result) if isinstance(result, Table) else result


def _position_among(call: Call) -> Value:
    if values := peek(call.m, call.arg(0, "a")):
        note_numbered(call.m, values)
    return element_wise(Kind.BINS)(call)


def _overwrite(call: Call) -> Value:
    """`np.putmask(X, gaps, value)`"""
    target, result = peek(call.m, call.arg(0)), element_wise(Kind.IMPUTE)(call)
    if target and isinstance(result, Table):
        target.become(result)
    return None


def _isin(call: Call, table: Table) -> Value:
    inner = call.passing(call.arg(1, "test_elements"), invert=call.arg(None, "invert"))
    return methods.METHODS["isin"](inner, table)


def _where(call: Call) -> Value:
    mask = peek(call.m, call.arg(0))
    if len(call.args) != 1 or mask is None:
        filling = mask is not None and any(cut.on_missing for cut, _ in mask.condition)
        result = element_wise(Kind.IMPUTE if filling else Kind.BOUNDS)(call)
        result = result.recomputed() if isinstance(result, Table) else result
        if mask and isinstance(result, Table) and call.args[1:] == [1, 0]:
            result.condition = mask.condition
        elif mask and isinstance(result, Table) and any(map(is_blank, call.args[1:])):
            keeps = is_blank(call.arg(2))
            result = result.plus(blank_mark(call.m, result, mask, call.site, keeps=keeps))
        return result
    return Seq([_row_numbers_of(call, mask)], exact=False)


def _row_numbers_of(call: Call, mask: Table) -> Value:
    if not mask.holds_rows or mask.is_row:
        return mask.copy()
    condition = mask.condition or cutting.flag_of(call.m, mask, call.site)
    return cutting.masked(mask, condition).holding(None).shaped(Form.INDEX)


def rescaled(call: Call, table: Table) -> Table:
    return table.plus(call.m.mark(MarkKind.RESCALED, call.site) if table.holds_rows else 0)


def _arange(call: Call) -> Value:
    start, stop = (0, call.arg(0)) if len(call.args) < 2 else call.args[:2]
    step = call.arg(2, "step")
    return cutting.numbers_up_to(call.m, start, stop, step) or Range(start, stop, step)


def _split(call: Call, table: Table) -> Value:
    bounds = call.arg(1, "indices_or_sections")
    if table.is_row and type(bounds) is int:
        return Seq([segmented(call.m, table, call.site)], exact=False)
    if not runs_along_rows(call.arg(2, "axis")):
        return Seq([table.uncertain()], exact=False)
    if bounds == 2:
        bounds = Seq([binary(call.m, ast.Div(), cutting.length_of(table.rows), 2, call.site)])
    if not isinstance(bounds, Seq) or not bounds.exact:
        return unseen_call(call, "numpy.split")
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
    extras = [name for name in _UNIQUE_EXTRAS if call.arg(None, name)]
    if not extras or not isinstance(values, Table):
        return values
    note_numbered(call.m, values)
    codes = table.plus(values.steps)
    return Seq([values, *(codes if name == "return_inverse" else values for name in extras)])


def _unique_inverse(call: Call, table: Table) -> Value:
    return _unique(call.passing(return_inverse=True), table)


def _along_axis(call: Call) -> Value:
    table = call.table(2, "arr")
    if table is None:
        return Unknown()
    apply = apply_to_whole if runs_along_rows(call.arg(1, "axis")) else apply_to_rows
    return apply(call.passing(axis=1), table, call.arg(0))


def _operator(op: ast.operator) -> FunctionHandler:
    return lambda call: binary(call.m, op, call.arg(0), call.arg(1), call.site)


def _like(call: Call, table: Table) -> Value:
    return Table(table.rows).shaped(Form.ARRAY)


def _row_sorted(call: Call, table: Table) -> Value:
    return table.copy() if table.is_summary else numbers_for(call, table).reordered()


def _argsort(call: Call, table: Table) -> Value:
    numbers = table.holding(None).shaped(Form.INDEX)
    return table.copy() if table.is_summary else numbers.reordered(None, Sorting.ASCENDING)


def _flipped(call: Call, table: Table) -> Value:
    is_of_rows = table.form is Form.INDEX or call.arg(1, "axis") == 0
    if not is_of_rows or table.is_row:
        return table.copy()
    return cutting.pick_rows(call.m, table, Slice(step=-1), call.site)


def _date(call: Call) -> Value:
    """A written date stays its text, so that two periods can be compared."""
    return call.arg(0) if isinstance(call.arg(0), str) else _same(call)


_same = on_table(lambda call, table: table.copy())
_numbers = on_table(lambda call, table: table.copy(), is_sure=False)


def _of_a_number(call: Call) -> Value:
    """`math.sqrt(column.var())` has learned what its argument has."""
    number = call.arg(0)
    return number.copy() if isinstance(number, Table) and number.is_summary else unseen_call(call)


FUNCTIONS: dict[str, FunctionHandler] = {
    **{f"numpy.{name}": _statistic(name) for name in STATISTICS},
    **{f"statistics.{name}": _statistic(name) for name in STATISTICS},
    **named(
        "abs absolute round around floor ceil rint int32 int64 float32 float64", _numbers, "numpy"
    ),
    **named("sqrt log log1p log2 log10 exp fabs", _of_a_number, "math"),
    **named("ceil floor", lambda call: call.arg(0), "math"),
    **named("reshape ravel squeeze unsqueeze expand_dims copy flatten cast", _same, "numpy"),
    **named("atleast_2d pad pad_sequences pad_sequence to_categorical", _same, "numpy"),
    **named("one_hot softmax sigmoid sign real swapaxes moveaxis", _same, "numpy"),
    **named("to_numeric to_timedelta from_pandas", _same, "pandas"),
    **named("to_datetime Timestamp", _date, "pandas"),
    **named("pad_sequences to_categorical", _same, "*"),
    **named("log log1p log2 log10 sqrt cbrt exp expm1 square", on_table(rescaled), "numpy"),
    **named("sin cos tanh arcsinh", on_table(rescaled), "numpy"),
    **named("numpy.power numpy.interp scipy.boxcox1p scipy.inv_boxcox scipy.expit", _rescaling),
    **named("putmask place copyto", _overwrite, "numpy"),
    **named("split array_split", on_table(_split), "numpy"),
    **named("clip clamp maximum minimum fmax fmin", element_wise(Kind.BOUNDS), "numpy"),
    **named("select nan_to_num", element_wise(Kind.IMPUTE), "numpy"),
    **named("digitize", element_wise(Kind.BINS), "numpy"),
    **named("searchsorted", _position_among, "numpy"),
    **named("greater less greater_equal less_equal isclose", element_wise(Kind.BOUNDS), "numpy"),
    **named("cdf ppf sf", _rescaling, "scipy"),
    **named("linspace", element_wise(None), "numpy"),
    **named("dot matmul", _as_method("dot"), "numpy"),
    **named("divide true_divide floor_divide div mod", _operator(ast.Div()), "numpy"),
    **named("subtract sub", _operator(ast.Sub()), "numpy"),
    **named("multiply", _operator(ast.Mult()), "numpy"),
    **named("add", _operator(ast.Add()), "numpy"),
    **named("logical_and", _operator(ast.BitAnd()), "numpy"),
    **named("logical_or", _operator(ast.BitOr()), "numpy"),
    **named("logical_not invert", lambda c: unary(c.m, ast.Invert(), c.arg(0), c.site), "numpy"),
    **named("numpy.isnan pandas.isnull pandas.isna math.isnan", _as_method("isnull")),
    **named("numpy.isfinite pandas.notnull pandas.notna", _as_method("notnull")),
    **named("isin in1d", on_table(_isin), "numpy"),
    **named("zeros_like ones_like empty_like full_like", on_table(_like), "numpy"),
    **named("flatnonzero", on_table(_row_numbers_of), "numpy"),
    **named("where nonzero", _where, "numpy"),
    **named("delete setdiff1d", on_table(_delete), "numpy"),
    **named("numpy.unique pandas.unique", on_table(_unique)),
    **named("triu tril sort", on_table(_row_sorted, is_sure=False), "numpy"),
    "numpy.apply_along_axis": _along_axis,
    "numpy.arange": _arange,
    "numpy.argsort": on_table(_argsort),
    "numpy.flip": on_table(_flipped),
    "numpy.ndarray": filled_array,
    "numpy.take": _as_method("take"),
    "numpy.transpose": _as_method("transpose"),
    "numpy.unique_inverse": on_table(_unique_inverse),
    "pandas.crosstab": grouping.crosstab,
    "pandas.factorize": on_table(methods.factorize),
    "pandas.pivot_table": _as_method("pivot_table"),
    "pandas.value_counts": _as_method("value_counts"),
}
