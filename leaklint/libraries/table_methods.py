"""The methods of frames, series, arrays and tensors."""

from __future__ import annotations

import ast
import re

from leaklint.flow import cutting
from leaklint.flow.call import Call
from leaklint.flow.coercion import peek
from leaklint.flow.combining import combine, note_numbered, out_of_sight
from leaklint.flow.iteration import Zipped
from leaklint.flow.operators import binary, compare
from leaklint.flow.rows import CutKind, Equal, narrow, role_of_rows
from leaklint.flow.steps import Kind
from leaklint.flow.tables import Column, Table, row_numbers, statistic
from leaklint.flow.values import Mapping, Seq, Slice, Unknown, Value, constants_in, symbol_of
from leaklint.libraries import files, grouping, joining, polars, sampling, training_loops
from leaklint.libraries.applying import apply_to_rows, apply_to_whole, is_callable
from leaklint.libraries.column_names import (
    ColumnNames,
    drop_columns,
    mark_aligned,
    select_columns,
)
from leaklint.libraries.handlers import MethodHandler, named
from leaklint.libraries.indexing import Indexer, change_in_place, table_item, with_assigned
from leaklint.libraries.learning import STATISTICS, distinct, learned_in_place, summarise


def call_table_method(call: Call, table: Table, name: str) -> Value:
    handler = METHODS.get(name)
    if handler is not None:
        result = handler(call, table)
    elif name in STATISTICS:
        position = 1 if name in ("quantile", "corr", "corrwith") else 0
        axis = None if name == "value_counts" else call.arg(position, "axis", "dim")
        axis = None if position and name != "quantile" else axis
        result = summarise(call, table, name, axis, is_method=True)
    elif table.is_row or table.form == "series" or not table.holds_rows:
        result = table.recomputed()
    else:
        result = out_of_sight(call.m, table, call.site)
    in_place = call.kwargs.get("inplace") is True or name in _IN_PLACE
    if in_place and isinstance(result, Table):
        change_in_place(call.m, table, result)
        return table if name.endswith("_") else None
    return result


def _same(call: Call, table: Table) -> Value:
    return table.copy()


def _to_array(call: Call, table: Table) -> Value:
    return table.shaped("index" if table.form == "index" else "array")


def _to_list(call: Call, table: Table) -> Value:
    return table.shaped("index" if table.form == "index" else "list")


def _iterated(call: Call, table: Table) -> Value:
    """`list(table)`: the names of a frame, and the rows of anything else."""
    is_frame = table.form == "frame" and table.holds_rows and not table.is_row
    is_frame = is_frame and not all(path.origin.is_vague for path in table.rows)
    return ColumnNames(table.copy()) if is_frame else _to_list(call, table)


def _astype(call: Call, table: Table) -> Value:
    dtype = call.arg(0, "dtype")
    if isinstance(dtype, Unknown):
        lent = peek(call.m, dtype)
        return table.plus(call.m.mark(Kind.LISTED, call.site) | (lent.steps if lent else 0))
    return table.copy()


def with_operands(use: Kind | None) -> MethodHandler:
    """An element-wise method: its arguments' steps reach the result."""

    def handle(call: Call, table: Table) -> Value:
        m, result = call.m, table.plus(0)
        for value in call.values():
            if isinstance(value, Mapping) and value.exact and table.form == "frame":
                if all(isinstance(key, str) for key in value.entries):
                    result = _by_column(call, result, value, use)
                    continue
            if other := peek(m, value):
                result = combine(m, [result, other], use)
                if other.holds_rows and use is Kind.IMPUTE and table.only_column:
                    result = table.plus(result.steps)
        return result

    return handle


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


def missing_mask(is_missing: bool) -> MethodHandler:
    def handle(call: Call, table: Table) -> Value:
        # Where a value is missing owes nothing to a step that changed the other values.
        mask = table.minus(call.m.learned(table.steps) if table.holds_rows else 0).recomputed()
        ((cut, _),) = cutting.flag_of(call.m, table, call.site, "missing")
        cut.on_missing = True
        mask.condition = ((cut, int(is_missing)),)
        return mask

    return handle


def is_in(call: Call, table: Table) -> Value:
    m, values = call.m, call.arg(0, "values", "other")
    members = peek(m, values)
    lends = members is not None and not members.holds_rows
    mask = combine(m, [table, members] if members and lends else [table], Kind.BOUNDS).recomputed()
    if members is not None and members.holds_rows:
        mask.condition = cutting.membership(m, table.rows, members.rows, call.site)
    else:
        mask.condition = cutting.flag_of(m, table, call.site, ("in", symbol_of(values)))
    return mask


def _between(call: Call, table: Table) -> Value:
    m = call.m
    low = compare(m, ast.GtE(), table, call.arg(0, "left"), call.site)
    high = compare(m, ast.LtE(), table, call.arg(1, "right"), call.site)
    return binary(m, ast.BitAnd(), low, high, call.site)


def _drop(call: Call, table: Table) -> Value:
    m = call.m
    labels, axis = call.arg(0, "labels"), call.arg(1, "axis")
    if "columns" in call.kwargs:
        return drop_columns(m, table, call.kwargs["columns"])
    if axis in (1, "columns") or (constants_in(labels) and isinstance(_first_label(labels), str)):
        every = Seq(call.args) if all(isinstance(arg, str) for arg in call.args) else labels
        return drop_columns(m, table, labels if axis in (1, "columns") else every)
    gone = peek(m, call.arg(0, "labels", "index"))
    if gone is not None and gone.holds_rows and table.holds_rows and not gone.is_row:
        return cutting.without(m, table, gone.rows, call.site)
    return drop_columns(m, table, labels) if gone is None else table.uncertain()


def _first_label(labels: Value) -> Value:
    return labels.items[0] if isinstance(labels, Seq) else labels


def _pop(call: Call, table: Table) -> Value:
    column = select_columns(call.m, table, call.arg(0, "item"))
    column.owner = None
    if table.form == "frame":
        table.become(drop_columns(call.m, table, call.arg(0, "item")))
    return column


def _assign(call: Call, table: Table) -> Value:
    m = call.m
    for name, value in call.kwargs.items():
        if is_callable(value):
            value = m.call(call.passing(table), value)
        table = with_assigned(m, table, name, value, call.site)
    return table.copy()


def _insert(call: Call, table: Table) -> Value:
    return with_assigned(call.m, table, call.arg(1, "column"), call.arg(2, "value"), call.site)


def renamed(table: Table, name: Value) -> Table:
    """A series, or the one statistic of a summary, under a new name."""
    if not isinstance(name, str) or not (table.only_column or table.is_summary):
        return table.copy()
    return table.holding(None, {name: table.blended()})


def _rename(call: Call, table: Table) -> Value:
    names = call.arg(0, "columns", "mapper", "mapping")
    if not isinstance(names, Mapping):
        return renamed(table, names) if isinstance(names, str) else table.uncertain()
    pairs = [(symbol_of(old), symbol_of(new)) for old, new in names.entries.values()]
    if table.is_summary and table.rest is not None:
        return table.copy()
    moved = {new: table.column(old) for old, new in pairs if table.rest or old in table.columns}
    return table.drop(old for old, _ in pairs).with_columns(moved)


def _set_index(call: Call, table: Table) -> Value:
    keys = call.arg(0, "keys")
    keeps = call.arg(1, "drop") is False or peek(call.m, keys)
    return table.copy() if keeps else drop_columns(call.m, table, keys)


def _reindex(call: Call, table: Table) -> Value:
    mark_aligned(call.m, table, call.arg(0, "columns"))
    index = peek(call.m, call.arg(0, "index", "labels"))
    if index is not None and index.holds_rows and "columns" not in call.kwargs:
        return table_item(call.m, table, index.shaped("index"), call.site)
    return table.uncertain()


def _filter(call: Call, table: Table) -> Value:
    first = call.arg(0, "items")
    if isinstance(first, polars.Expression):
        first = first.evaluate(call.m, table)
    return table.uncertain() if first is None else table_item(call.m, table, first, call.site)


def _query(call: Call, table: Table) -> Value:
    m, text = call.m, call.arg(0, "expr")
    found = isinstance(text, str) and re.fullmatch(r"\s*(\w+)\s*([=!]=)\s*(\S+)\s*", text)
    if found:
        cut = m.cut(CutKind.VALUE, ("query", found[1]), call.site)
        return table.on_rows(narrow(table.rows, cut, Equal(found[3], found[2] == "==")))
    cut = m.cut(CutKind.FLAG, None if text is None else ("query", symbol_of(text)), call.site)
    return table.on_rows(narrow(table.rows, cut, 0))


def _head(call: Call, table: Table) -> Value:
    return table_item(call.m, table, Slice(None, call.arg(0, "n", default=5)), call.site)


def _tail(call: Call, table: Table) -> Value:
    start = binary(call.m, ast.Sub(), 0, call.arg(0, "n", default=5), call.site)
    return table_item(call.m, table, Slice(start), call.site)


def _take(call: Call, table: Table) -> Value:
    if call.arg(1, "axis") == 1:
        return select_columns(call.m, table, call.arg(0))
    return Indexer(table).item(call.m, call.arg(0), call.site)


def _sorted(call: Call, table: Table) -> Value:
    return table.reordered(("sorted", symbol_of(call.arg(0, "by"))))


def _map(call: Call, table: Table) -> Value:
    how = call.arg(0, "arg", "func", "function")
    lookup = peek(call.m, how)
    if lookup is not None:
        return combine(call.m, [table, statistic(lookup.steps, lookup.blended().origins)])
    if isinstance(how, Mapping):
        return table.plus(call.m.mark(Kind.LISTED, call.site))
    return apply_to_rows(call, table, how)


def _apply(call: Call, table: Table) -> Value:
    function, axis = call.arg(0, "func"), call.arg(1, "axis")
    if isinstance(function, str):
        return call_table_method(call.passing(), table, function)
    if table.form == "series" or table.is_row or axis in (1, "columns"):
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
    result = joining.stack_rows(call, [table, other]) if other else table.copy()
    if table.form == "list":
        table.become(result)
    return result


def _rank(call: Call, table: Table) -> Value:
    if call.arg(0, "axis") == 1 or table.group_keys is not None:
        return table.recomputed()
    result = learned_in_place(call, Kind.SCALE, table, "rank")
    return _about_receiver(call, table, result)


def factorize(call: Call, table: Table) -> Value:
    codes = _about_receiver(call, table, learned_in_place(call, Kind.CODES, table, "factorize"))
    return Seq([codes, statistic(codes.steps)], is_tuple=True)


def _about_receiver(call: Call, table: Table, result: Table) -> Table:
    for step in call.m.record.marks_and_steps(result.steps & ~table.steps):
        step.data = step.data or call.receiver_node
    return result


def _unique(call: Call, table: Table) -> Value:
    return distinct(call.m, table, call.site)


def _position_of(call: Call, values: Table) -> Value:
    note_numbered(call.m, values)
    return with_operands(None)(call, values)


def _words(call: Call, table: Table) -> Value:
    return table.recomputed().plus(call.m.mark(Kind.WORDS, call.site))


def _each_row(call: Call, table: Table) -> Value:
    return table.shaped("list")


def _numbered_rows(call: Call, table: Table) -> Value:
    return Unknown() if table.form == "frame" and table.holds_rows else _numbered(table)


def _numbered(table: Table) -> Value:
    labels = table.copy() if table.is_summary else row_numbers(table.rows)
    return Zipped([labels, table.shaped("list")])


def _get(call: Call, table: Table) -> Value:
    return table_item(call.m, table, call.arg(0), call.site)


def _size(call: Call, table: Table) -> Value:
    return cutting.length_of(table.rows) if call.arg(0) == 0 and table.rows else Unknown()


def _plot(call: Call, table: Table) -> Value:
    files.note_plotted(call.m, [table])
    return Unknown()


def _regrouped(call: Call, table: Table) -> Table:
    """Other rows altogether, as after a pivot or a change of frequency."""
    if not table.holds_rows or table.is_row:
        return table.copy()
    origin = call.m.origin(("reshaped", table.rows), vague=True)
    origin.role = origin.role or role_of_rows(table.rows)
    return Table((origin,), Column(call.m.mark(Kind.UNSEEN, call.site), origin))


def transposed(call: Call, table: Table) -> Value:
    """Rows become columns. Transposing again gives the first table back, with any new steps."""
    if not table.holds_rows or table.is_row or (call.args and call.args[0] in (0, 1, 2)):
        return table.copy()
    if isinstance(order := call.arg(0), Seq) and order.items[:1] == [0]:
        return table.copy()
    m = call.m
    first = m.files.get(("transposed", table.rows))
    if isinstance(first, Table):
        return first.plus(m.mark(Kind.UNSEEN, call.site)).uncertain()
    result = _regrouped(call, table)
    m.files["transposed", result.rows] = table.copy()
    return result


_IN_PLACE = frozenset({"insert", "update", "extend", "sub_", "div_", "mul_", "add_", "clamp_"})

METHODS: dict[str, MethodHandler] = {
    **named("copy clone squeeze unsqueeze round abs dropna drop_duplicates drop_nulls", _same),
    **named("ffill bfill interpolate infer_objects convert_dtypes sort_index rename_axis", _same),
    **named("to cpu cuda detach float double long int half type contiguous item compute", _same),
    **named("lazy collect cast to_pandas to_dict requires_grad_ view permute unstack", _same),
    **named("droplevel asfreq explode persist cache", _same),
    **named("to_numpy toarray todense tocsr tocsc tocoo as_matrix numpy", _to_array),
    **named("reshape ravel flatten", _to_array),
    **named("tolist to_list", _to_list),
    **named("shift diff pct_change cumsum cummax cummin cumprod", lambda _, t: t.recomputed()),
    **named("select_dtypes _get_numeric_data set_axis", lambda _, t: t.uncertain()),
    **named("add_prefix add_suffix", lambda _, t: t.holding(None, {object(): t.blended()})),
    **named("fillna fill_null fill_nan combine_first update", with_operands(Kind.IMPUTE)),
    **named("replace replace_strict", with_operands(Kind.IMPUTE)),
    **named("clip clamp clamp_ where mask clip_lower clip_upper", with_operands(Kind.BOUNDS)),
    **named("dot matmul", lambda call, t: combine(call.m, [t, call.table(0) or t]).merged()),
    **named("add add_", _operator(ast.Add())),
    **named("sub subtract sub_", _operator(ast.Sub())),
    **named("mul multiply mul_ pow", _operator(ast.Mult())),
    **named("div divide truediv div_", _operator(ast.Div())),
    **named("isnull isna is_null is_nan", missing_mask(True)),
    **named("notnull notna is_not_null is_not_nan", missing_mask(False)),
    **named("isin is_in", is_in),
    **named("sort_values sort", _sorted),
    **named("nlargest nsmallest head limit", _head),
    **named("map applymap map_elements progress_map", _map),
    **named("apply progress_apply parallel_apply", _apply),
    **named("agg aggregate transform", _aggregate),
    **named("groupby group_by", grouping.group_by),
    **named("rolling expanding ewm", lambda _, table: grouping.Window(table)),
    **named("resample", lambda call, table: grouping.Window(_regrouped(call, table))),
    **named("merge join", lambda call, t: joining.merge(call, t, call.table(0, "right", "other"))),
    **named("append _append extend vstack union", _append),
    **named("to_csv to_parquet to_pickle to_feather to_excel write_csv write_parquet", files.save),
    **named("plot hist boxplot bar barh pie scatter", _plot),
    **named("melt pivot stack", _regrouped),
    **named("split tokenize findall", _words),
    **named("itertuples", _each_row),
    **named("items iteritems", _numbered_rows),
    **named("with_columns", polars.with_columns),
    **named("select", polars.select),
    "__iter__": _iterated,
    "align": joining.align,
    "assign": _assign,
    "astype": _astype,
    "backward": training_loops.backward,
    "between": _between,
    "drop": _drop,
    "eq": _operator(ast.Eq()),
    "factorize": factorize,
    "filter": _filter,
    "ge": _operator(ast.GtE()),
    "get": _get,
    "get_column": _get,
    "gt": _operator(ast.Gt()),
    "index": _position_of,
    "insert": _insert,
    "iterrows": lambda _, table: _numbered(table),
    "keys": lambda _, table: table.copy() if table.is_summary else ColumnNames(table.copy()),
    "le": _operator(ast.LtE()),
    "lt": _operator(ast.Lt()),
    "ne": _operator(ast.NotEq()),
    "pipe": _pipe,
    "pivot_table": grouping.pivot_table,
    "pop": _pop,
    "query": _query,
    "rank": _rank,
    "reindex": _reindex,
    "rename": _rename,
    "reset_index": lambda call, table: renamed(table, call.arg(None, "name")),
    "sample": sampling.sample,
    "set_index": _set_index,
    "size": _size,
    "tail": _tail,
    "take": _take,
    "xs": _take,
    "to_frame": lambda call, table: renamed(table, call.arg(0, "name")).shaped("frame"),
    "transpose": transposed,
    "unique": _unique,
}
