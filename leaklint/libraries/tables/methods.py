"""The methods of frames, series, arrays and tensors."""

from __future__ import annotations

import ast

from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Retains, Table, row_numbers, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine, note_numbered, out_of_sight
from leaklint.flow.data.deriving import computed, looked_up
from leaklint.flow.python.iteration import Zipped
from leaklint.flow.python.operators import binary, compare
from leaklint.flow.values import Mapping, Seq, Unknown
from leaklint.libraries import effects
from leaklint.libraries.handlers import MethodHandler, named
from leaklint.libraries.series import rolling, shifts
from leaklint.libraries.step_making import STATISTICS, distinct, learned_in_place, summarise
from leaklint.libraries.tables import (
    column_methods,
    files,
    grouping,
    joining,
    polars,
    row_methods,
    sampling,
)
from leaklint.libraries.tables.applying import apply_to_rows, apply_to_whole
from leaklint.libraries.tables.column_names import (
    ColumnNames,
)
from leaklint.libraries.tables.indexing import change_in_place, table_item


def call_table_method(call: Call, table: Table, name: str) -> Value:
    handler = METHODS.get(name)
    if handler is not None:
        result = handler(call, table)
    elif name in STATISTICS:
        position = 1 if name in ("quantile", "corr", "corrwith") else 0
        axis = None if name == "value_counts" else call.arg(position, "axis", "dim")
        axis = None if position and name != "quantile" else axis
        result = summarise(call, table, name, axis, is_method=True)
    elif table.is_row or table.form is Form.SERIES or not table.holds_rows:
        result = table.recomputed().veiled(keeps_leads=False)
    else:
        result = out_of_sight(call.m, table, call.site)
    in_place = call.kwargs.get("inplace") is True or name in _IN_PLACE
    if in_place and isinstance(result, Table):
        change_in_place(table, result)
        return table if name.endswith("_") else None
    return result


def _same(call: Call, table: Table) -> Value:
    return table.copy()


def _to_array(call: Call, table: Table) -> Value:
    return table.converted(Form.ARRAY)


def _to_list(call: Call, table: Table) -> Value:
    return table.converted(Form.LIST)


def _iterated(call: Call, table: Table) -> Value:
    """`list(table)`: the names of a frame, and the rows of anything else."""
    is_frame = table.form is Form.FRAME and table.holds_rows and not table.is_row
    is_frame = is_frame and not all(path.origin.is_vague for path in table.rows)
    return ColumnNames(table.copy()) if is_frame else _to_list(call, table)


def _astype(call: Call, table: Table) -> Value:
    dtype = call.arg(0, "dtype")
    if isinstance(dtype, Unknown):
        lent = peek(call.m, dtype)
        return table.plus(call.m.mark(MarkKind.LISTED, call.site) | (lent.steps if lent else 0))
    return table.copy()


def with_operands(use: Kind | None) -> MethodHandler:
    """An element-wise method: its arguments' steps reach the result."""

    def handle(call: Call, table: Table) -> Value:
        m, result = call.m, table.plus(0)
        for value in call.values():
            if isinstance(value, Mapping) and value.exact and table.form is Form.FRAME:
                if all(isinstance(key, str) for key in value.entries):
                    result = _by_column(call, result, value, use)
                    continue
            if other := peek(m, value):
                result = combine(m, [result, other], use, call.site)
                if other.holds_rows and use is Kind.IMPUTE and table.only_column:
                    made = result.derivation()
                    result = table.plus(result.steps).derived(lambda _: made)  # noqa: B023
        return result

    return handle


def _fill(call: Call, table: Table) -> Value:
    return shifts.fill_along_rows(call, table) or with_operands(Kind.IMPUTE)(call, table)


def _replace(call: Call, table: Table) -> Value:
    """`replace(0, median)` fills gaps, where `replace(codes)` looks values up."""
    how = call.arg(0, "to_replace")
    is_lookup = isinstance(how, Mapping) and bool(how.steps)
    return with_operands(None if is_lookup else Kind.IMPUTE)(call, table)


def _by_column(call: Call, table: Table, values: Mapping, use: Kind | None) -> Table:
    for name, value in values.entries.values():
        if other := peek(call.m, value):
            column = combine(call.m, [table.select([name]), other], use).blended()
            table = table.with_columns({name: column})
    return table


def _operator(op: ast.operator | ast.cmpop) -> MethodHandler:
    def handle(call: Call, table: Table) -> Value:
        if isinstance(op, ast.cmpop):
            return compare(call.m, op, table, call.arg(0, "other"), call.site)
        return binary(call.m, op, table, call.arg(0, "other"), call.site)

    return handle


def _map(call: Call, table: Table) -> Value:
    how = call.arg(0, "arg", "func", "function")
    lookup = peek(call.m, how)
    if lookup is not None:
        found = combine(call.m, [table, statistic(lookup.steps, lookup.blended().origins)])
        return computed(call.m, looked_up(found.recomputed()), call.site)
    if isinstance(how, Mapping):
        found = table.plus(call.m.mark(MarkKind.LISTED, call.site))
        return computed(call.m, found if how.exact else looked_up(found), call.site)
    return apply_to_rows(call, table, how)


def _apply(call: Call, table: Table) -> Value:
    function, axis = call.arg(0, "func"), call.arg(1, "axis")
    if isinstance(function, str):
        return call_table_method(call.passing(), table, function)
    if table.form is Form.SERIES or table.is_row or axis in (1, "columns"):
        inner = call.passing(**{**call.kwargs, "axis": axis})
        return apply_to_rows(inner, table, function)
    return apply_to_whole(call, table, function)


def _aggregate(call: Call, table: Table) -> Value:
    how = call.arg(0, "func")
    if isinstance(how, Seq | Mapping):
        return summarise(call, table, "describe", call.arg(1, "axis"), is_method=True)
    if isinstance(how, str):
        return call_table_method(call.passing(**call.kwargs), table, how)
    return apply_to_whole(call, table, how)


def _pipe(call: Call, table: Table) -> Value:
    return call.m.call(call.passing(table, *call.args[1:], **call.kwargs), call.arg(0))


def _append(call: Call, table: Table) -> Value:
    other = call.table(0, "other")
    return joining.stack_rows(call, [table, other]) if other else table.copy()


def _rank(call: Call, table: Table) -> Value:
    if call.arg(0, "axis") == 1 or table.group_keys is not None:
        return table.recomputed().veiled()
    return learned_in_place(call, Kind.SCALE, table, "rank", is_method=True)


def factorize(call: Call, table: Table) -> Value:
    codes = learned_in_place(
        call, Kind.CODES, table, "factorize", is_method=call.node_of(0) is None
    )
    return Seq([codes, statistic(codes.steps)], is_tuple=True)


def _unique(call: Call, table: Table) -> Value:
    return distinct(call.m, table, call.site)


def _position_of(call: Call, values: Table) -> Value:
    note_numbered(call.m, values)
    return with_operands(None)(call, values)


def _words(call: Call, table: Table) -> Value:
    return table.recomputed().veiled().plus(call.m.mark(MarkKind.WORDS, call.site))


def _each_row(call: Call, table: Table) -> Value:
    return table.shaped(Form.LIST)


def _numbered_rows(call: Call, table: Table) -> Value:
    return Unknown() if table.form is Form.FRAME and table.holds_rows else _numbered(table)


def _numbered(table: Table) -> Value:
    labels = table.copy() if table.is_summary else row_numbers(table.rows)
    return Zipped([labels, table.shaped(Form.LIST)])


def _get(call: Call, table: Table) -> Value:
    return table_item(call.m, table, call.arg(0), call.site)


def _size(call: Call, table: Table) -> Value:
    return cutting.length_of(table.rows) if call.arg(0) == 0 and table.rows else Unknown()


def _of_types(call: Call, table: Table) -> Value:
    kinds = [v for arg in call.values() for v in getattr(arg, "items", [arg])]
    names = [str(getattr(kind, "name", kind)) for kind in kinds]
    has_numbers = any("number" in name or "float" in name for name in names)
    keeps = has_numbers != ("exclude" in call.kwargs) or not names
    return table.uncertain(Retains.NUMBERS if keeps else Retains.UNKNOWN)


def _plot(call: Call, table: Table) -> Value:
    files.note_plotted(call.m, [table])
    return Unknown()


def _plain(effect: effects.Effect) -> MethodHandler:
    return {"array": _to_array, "sparse": _to_array, "list": _to_list}.get(effect.returns, _same)


# A method that takes a part out, as `pop` does, returns that part and not the changed table.
_IN_PLACE = frozenset(
    name for name, effect in effects.METHODS.items() if effect.mutates and effect.returns == "same"
)

METHODS: dict[str, MethodHandler] = {
    **{name: _plain(effect) for name, effect in effects.METHODS.items() if effect.is_plain},
    **column_methods.METHODS,
    **row_methods.METHODS,
    **shifts.METHODS,
    **rolling.METHODS,
    **named("select_dtypes _get_numeric_data", _of_types),
    "set_axis": lambda _, table: table.uncertain(),
    **named("add_prefix add_suffix", lambda _, t: t.holding(None, {object(): t.blended()})),
    **named("fillna fill_null fill_nan combine_first update", _fill),
    **named("replace replace_strict", _replace),
    **named("clip clamp clamp_ where mask clip_lower clip_upper", with_operands(Kind.BOUNDS)),
    **named("dot matmul", lambda call, t: combine(call.m, [t, call.table(0) or t]).merged()),
    **named("add add_", _operator(ast.Add())),
    **named("sub subtract sub_", _operator(ast.Sub())),
    **named("mul multiply mul_ pow", _operator(ast.Mult())),
    **named("div divide truediv div_", _operator(ast.Div())),
    **named("map applymap map_elements progress_map", _map),
    **named("apply progress_apply parallel_apply", _apply),
    **named("agg aggregate transform", _aggregate),
    **named("groupby group_by", grouping.group_by),
    **named("merge join", lambda call, t: joining.merge(call, t, call.table(0, "right", "other"))),
    **named("append _append extend vstack union", _append),
    **named(
        "to_csv to_json to_parquet to_pickle to_feather to_excel write_csv write_parquet",
        files.save,
    ),
    **named("plot hist boxplot bar barh pie scatter", _plot),
    **named("split tokenize findall", _words),
    **named("itertuples", _each_row),
    **named("items iteritems", _numbered_rows),
    **named("with_columns", polars.with_columns),
    **named("select", polars.select),
    "__iter__": _iterated,
    "align": joining.align,
    "astype": _astype,
    "backward": lambda call, loss: call.m.library.call(call.passing(loss), "torch.backward"),
    "eq": _operator(ast.Eq()),
    "factorize": factorize,
    "ge": _operator(ast.GtE()),
    "get": _get,
    "get_column": _get,
    "gt": _operator(ast.Gt()),
    "index": _position_of,
    "iterrows": lambda _, table: _numbered(table),
    "keys": lambda _, table: table.copy() if table.is_summary else ColumnNames(table.copy()),
    "le": _operator(ast.LtE()),
    "lt": _operator(ast.Lt()),
    "ne": _operator(ast.NotEq()),
    "pipe": _pipe,
    "pivot_table": grouping.pivot_table,
    "rank": _rank,
    "sample": sampling.sample,
    "size": _size,
    "unique": _unique,
}
