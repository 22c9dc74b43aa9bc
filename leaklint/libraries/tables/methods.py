"""The methods of frames, series, arrays and tensors."""

from __future__ import annotations

import ast
from functools import partial

from leaklint.domain.marks import MarkKind
from leaklint.domain.reach import events_under
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Retains, Table, row_numbers, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data import cutting
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.data.combining import combine, note_numbered
from leaklint.flow.data.deriving import computed, looked_up, shared_class
from leaklint.flow.python.iteration import Zipped
from leaklint.flow.python.operators import binary, compare
from leaklint.flow.values import Mapping, Seq, Unknown
from leaklint.libraries import effects
from leaklint.libraries.binding import bind, write_back
from leaklint.libraries.blanks import blank_mark, is_blank
from leaklint.libraries.expressions.expression import Expression, run_arguments, run_on
from leaklint.libraries.handlers import MethodHandler, named
from leaklint.libraries.series import rolling, shifts
from leaklint.libraries.step_making import STATISTICS, distinct, learned_in_place, summarise
from leaklint.libraries.tables import (
    column_methods,
    files,
    grouping,
    joining,
    merging,
    polars,
    row_methods,
    sampling,
)
from leaklint.libraries.tables.applying import apply_to_rows, apply_to_whole, unfollowed
from leaklint.libraries.tables.categories import ListedType, with_type
from leaklint.libraries.tables.column_names import (
    ColumnNames,
    select_columns,
)
from leaklint.libraries.tables.indexing import change_in_place, table_item, with_assigned
from leaklint.libraries.tables.storage import save


def call_table_method(call: Call, table: Table, name: str) -> Value:
    handler = METHODS.get(name)
    if name not in _TAKE_EXPRESSIONS and any(isinstance(v, Expression) for v in call.values()):
        call = run_arguments(call, table)
    if not bind(call, effects.signature_of(name)):
        result: Value = unfollowed(call, table)
    elif handler is not None:
        result = handler(call, table)
    elif name in STATISTICS:
        result = summarise(call, table, name, _axis_of(call, table, name), is_method=True)
    else:
        result = unfollowed(call, table)
    if "out" in call.kwargs:
        write_back(call, name, result)
    in_place = call.arg(None, "inplace", "in_place") is True or name in _IN_PLACE
    if in_place and isinstance(result, Table):
        change_in_place(table, result)
        return table if name.endswith(("_", "_column")) or "in_place" in call.kwargs else None
    return result


def _axis_of(call: Call, table: Table, name: str) -> Value:
    is_column = table.form is Form.SERIES and not any(p.origin.is_vague for p in table.rows)
    if name in ("std", "var") and is_column and call.args:
        # A column has one axis, so this is polars' `std(ddof)`.
        return None
    return call.arg(None if call.parameters else 0, "axis", "dim") if name != "cov" else None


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
    return with_type(call, table, call.arg(0, "dtype", "dtypes"))


def _cast(call: Call, table: Table) -> Value:
    return _astype(call, table) if isinstance(call.arg(0), ListedType) else table.copy()


def with_operands(use: Kind | None) -> MethodHandler:
    """An element-wise method: its arguments' steps reach the result."""

    def handle(call: Call, table: Table) -> Value:
        m, result = call.m, table.plus(0)
        for value in call.values():
            if isinstance(value, Mapping) and value.exact and table.form is Form.FRAME:
                if all(isinstance(key, str) for key in value.entries):
                    result = _by_column(call, result, value, use)
                    continue
            if other := peek(m, run_on(m, value, table, call.site)):
                if use is Kind.IMPUTE and other.holds_rows and events_under([table.derivation()]):
                    # `sold.shift(1).fillna(sold)` only fills the first row.
                    other = other.veiled()
                result = combine(m, [result, other], use, call.site)
                if other.holds_rows and use is Kind.IMPUTE and table.only_column:
                    made = result.derivation()
                    result = table.plus(result.steps).derived(lambda _: made)  # noqa: B023
                elif use is Kind.IMPUTE and (picked_by := shared_class(m, table, other)):
                    result = computed(m, result, call.site, *picked_by)
        return result

    return handle


def _fill(call: Call, table: Table) -> Value:
    table = (
        table.minus(gaps)
        if (gaps := table.steps & call.m.ledger.mask_of(MarkKind.BLANKED))
        else table
    )
    if (strategy := call.arg(None, "strategy")) in ("mean", "min", "max"):
        return learned_in_place(call, Kind.IMPUTE, table, str(strategy), is_method=True)
    return shifts.fill_along_rows(call, table) or with_operands(Kind.IMPUTE)(call, table)


def _update(call: Call, table: Table) -> Value:
    other = peek(call.m, call.arg(0, "other"))
    if other is None or other.rest or not other.holds_rows or table.form is not Form.FRAME:
        return _fill(call, table)
    for name in other.columns:
        value = other.select([name])
        key = name if isinstance(name, str) else Unknown()
        table = with_assigned(call.m, table, key, value, call.site, keeps=True)
    return table


def _where(call: Call, table: Table, *, keeps: bool) -> Value:
    result, mask = with_operands(Kind.BOUNDS)(call, table), peek(call.m, call.arg(0, "cond"))
    if mask and table.only_column and is_blank(call.arg(1, "other")) and type(result) is Table:
        if keeps and mask.only_column and mask.only_column.origins == table.only_column.origins:
            # `age.where(raw_age.notna())` opens the gaps again that have been filled since.
            match call.site.node:
                case ast.Call(args=[ast.Call(func=ast.Attribute(attr="notna" | "notnull")), *_]):
                    result = result.minus(call.m.ledger.mask_of(Kind.IMPUTE) & ~mask.steps)
        return result.plus(blank_mark(call.m, table, mask, call.site, keeps=keeps))
    if mask and mask.only_column and not table.only_column and call.arg(1, "other") is None:
        # Whole rows are blanked, on their way to `dropna`.
        return cutting.some_of(call.m, result, call.site) if type(result) is Table else result
    return result


def _case_when(call: Call, table: Table) -> Value:
    pairs = getattr(call.arg(0, "caselist"), "items", [])
    parts = [part for pair in pairs for part in getattr(pair, "items", [])]
    return with_operands(Kind.BOUNDS)(call.passing(*parts), table)


def _replace(call: Call, table: Table) -> Value:
    """`replace(0, median)` fills gaps, where `replace(codes)` looks values up."""
    how = call.arg(0, "to_replace")
    if not isinstance(how, Mapping) and steps_in(call.m, how) & call.m.ledger.mask_of(Kind.CODES):
        # `kinds.replace(kinds.unique(), [0, 1])`
        new = call.arg(1, "value")
        is_text = isinstance(new, Seq) and any(isinstance(item, str) for item in new.items)
        is_own = steps_in(call.m, new) & steps_in(call.m, how) and isinstance(new, Seq)
        if is_text or is_own:
            # `[name.title() for name in names]` gives a value the same name wherever it stands.
            return table.recomputed()
        return _position_of(call, table.plus(steps_in(call.m, how)))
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


def _reflected(op: ast.operator) -> MethodHandler:
    return lambda call, table: binary(call.m, op, call.arg(0, "other"), table, call.site)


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
        return call_table_method(_along(call), table, function)
    if table.form is Form.SERIES or table.is_row or axis in (1, "columns"):
        inner = call.passing(**{**call.kwargs, "axis": axis})
        return apply_to_rows(inner, table, function)
    return apply_to_whole(call, table, function)


def _aggregate(call: Call, table: Table) -> Value:
    how = call.arg(0, "func")
    if isinstance(how, Seq | Mapping):
        return summarise(call, table, "describe", call.arg(1, "axis"), is_method=True)
    if isinstance(how, str):
        return call_table_method(_along(call), table, how)
    if call.arg(1, "axis") in (1, "columns"):
        return _apply(call, table)
    return apply_to_whole(call, table, how)


def _transform(call: Call, table: Table) -> Value:
    if isinstance(call.arg(0, "func"), Seq | Mapping):
        return table.recomputed().veiled(keeps_leads=False).uncertain()
    return _aggregate(call, table)


def _along(call: Call) -> Call:
    """The call that `apply("mean", axis=1)` makes."""
    inner = call.passing(**{key: value for key, value in call.kwargs.items() if key != "func"})
    if (axis := call.arg(1, "axis")) is not None:
        inner.kwargs["axis"] = axis
    return inner


def _pipe(call: Call, table: Table) -> Value:
    return call.m.call(call.passing(table, *call.args[1:], **call.kwargs), call.arg(0))


def _append(call: Call, table: Table) -> Value:
    other = call.table(0, "other")
    return joining.stack_rows(call, [table, other]) if other else table.copy()


def _rank(call: Call, table: Table) -> Value:
    if call.arg(0, "axis") in (1, "columns") or table.group_keys is not None:
        return table.recomputed().veiled()
    return learned_in_place(call, Kind.SCALE, table, "rank", is_method=True)


def factorize(call: Call, table: Table) -> Value:
    codes = learned_in_place(
        call, Kind.CODES, table, "factorize", is_method=call.node_of(0) is None
    )
    return Seq([codes, distinct(call.m, table, call.site)], is_tuple=True)


def _unique(call: Call, table: Table) -> Value:
    if call.arg(None, "keep") == "none":
        return METHODS["drop_duplicates"](call, table)
    return distinct(call.m, table, call.site)


def _dummies(call: Call, table: Table) -> Value:
    inner = call.passing(table, columns=call.arg(0, "columns"))
    return call.m.library.call(inner, "pandas.get_dummies")


def _hstack(call: Call, table: Table) -> Value:
    other = call.table(0, "columns")
    return joining.add_columns(call, [table, other]) if other else table.uncertain()


def _position_of(call: Call, values: Table) -> Value:
    note_numbered(call.m, values)
    return with_operands(None)(call, values)


def _words(call: Call, table: Table) -> Value:
    return table.recomputed().veiled().plus(call.m.mark(MarkKind.WORDS, call.site))


def _each_row(call: Call, table: Table) -> Value:
    return table.shaped(Form.LIST)


def _numbered_rows(call: Call, table: Table) -> Value:
    if table.form is Form.FRAME and table.is_row:
        # `{name: values.to(device) for name, values in batch.items()}`
        return Seq([Seq([Unknown(), table.uncertain()], is_tuple=True)], exact=False)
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


def _thinned(call: Call, table: Table) -> Value:
    is_of_columns = call.arg(None, "axis") in (1, "columns")
    if is_of_columns and len(table.rows) > 1:
        # A stack has gaps in each column that one of its parts lacks, such as the label.
        return table.uncertain()
    return table.copy() if is_of_columns else cutting.less_a_few(call.m, table, call.site)


def _plain(effect: effects.Effect) -> MethodHandler:
    return {"array": _to_array, "sparse": _to_array, "list": _to_list}.get(effect.returns, _same)


# A method that takes a part out, as `pop` does, returns that part and not the changed table.
_IN_PLACE = frozenset(
    name for name, effect in effects.METHODS.items() if effect.mutates and effect.returns == "same"
)

_TAKE_EXPRESSIONS = frozenset({"select", "with_columns", "assign", "drop", "pipe"})

METHODS: dict[str, MethodHandler] = {
    **{name: _plain(effect) for name, effect in effects.METHODS.items() if effect.is_plain},
    **named("dropna drop_nulls drop_nans asfreq", _thinned),
    **column_methods.METHODS,
    **merging.METHODS,
    **row_methods.METHODS,
    **shifts.METHODS,
    **rolling.METHODS,
    **named("select_dtypes _get_numeric_data", _of_types),
    **named("fillna fill_null fill_nan combine_first", _fill),
    **named("replace replace_strict", _replace),
    **named("clip clamp clamp_ clip_lower clip_upper", with_operands(Kind.BOUNDS)),
    "where": partial(_where, keeps=True),
    "mask": partial(_where, keeps=False),
    **named("dot matmul", lambda call, t: combine(call.m, [t, call.table(0) or t]).merged()),
    **named("add add_", _operator(ast.Add())),
    **named("sub subtract sub_", _operator(ast.Sub())),
    **named("mul multiply mul_ pow", _operator(ast.Mult())),
    **named("div divide truediv div_ floordiv mod", _operator(ast.Div())),
    **named("radd", _reflected(ast.Add())),
    **named("rsub rmul rdiv rtruediv", _reflected(ast.Div())),
    **named("map applymap map_elements progress_map", _map),
    **named("apply progress_apply parallel_apply", _apply),
    **named("agg aggregate", _aggregate),
    **named("groupby group_by", grouping.group_by),
    **named("append _append extend vstack union", _append),
    **named(
        "to_csv to_json to_parquet to_pickle to_feather to_excel to_hdf write_csv write_parquet",
        save,
    ),
    **named("plot hist boxplot bar barh pie scatter", _plot),
    **named("split tokenize findall", _words),
    **named("itertuples", _each_row),
    **named("items iteritems", _numbered_rows),
    **named("with_columns", polars.with_columns),
    **named("select", polars.select),
    "__iter__": _iterated,
    "case_when": _case_when,
    "cast": _cast,
    "hstack": _hstack,
    "to_series": lambda call, table: select_columns(call.m, table, call.arg(0, "index", default=0)),
    "qcut": lambda call, table: learned_in_place(call, Kind.BINS, table, "qcut", is_method=True),
    "to_dummies": _dummies,
    "transform": _transform,
    "update": _update,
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
