"""The functions that start a polars expression, and the methods that run one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Affixed, Table, is_known
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import apply_statistics
from leaklint.flow.values import External, Seq
from leaklint.libraries.expressions.expression import (
    UNNAMED,
    Expression,
    combined,
    counted,
    evaluated,
    key_of,
    name_of,
)
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.column_names import drop_columns, select_columns
from leaklint.libraries.tables.indexing import with_assigned

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def _outputs(call: Call) -> list[tuple[Value, Value]]:
    listed = [item for arg in call.args for item in (arg.items if isinstance(arg, Seq) else [arg])]
    by_position = [(getattr(item, "name", item), item) for item in listed]
    return by_position + list(call.kwargs.items())


def _written(call: Call, frame: Table, onto: Table) -> Table:
    m = call.m
    for name, output in _outputs(call):
        is_expression = isinstance(output, Expression)
        if isinstance(output, Expression):
            output = output.evaluate(m, frame)
        elif isinstance(output, str):
            output = select_columns(m, frame, output)
        elif (table := peek(m, output)) is None:
            if name not in call.kwargs:
                continue
        elif not isinstance(name, str):
            name = next(iter(table.columns), None) if table.only_column else None  # type: ignore[assignment]
        if name is None and is_expression and (table := peek(m, output)) and table.holds_rows:
            # `pl.exclude("id") * 2` gives each column that it read, under its own name.
            apply_statistics(m, table.steps, None)
            kept = onto.select(table.dropped - onto.dropped if table.rest and onto.rest else ())
            onto = onto.with_columns(
                {k: c for k, c in kept.columns.items() if is_known(k)} | table.columns
            )
            onto.rest = table.rest or onto.rest
            onto = onto if table.exact else onto.uncertain()
        elif isinstance(name, Affixed) and (table := peek(m, output)):
            apply_statistics(m, table.steps, None)
            onto = onto.with_columns({name: table.blended()._replace(identity=object())})
        else:
            onto = with_assigned(m, onto, name or m.derived("column", output), output, call.site)
    return onto


def with_columns(call: Call, frame: Table) -> Value:
    return _written(call, frame, frame).copy()


def select(call: Call, frame: Table) -> Value:
    outputs = _outputs(call)
    if not call.kwargs and not any(isinstance(output, Expression) for _, output in outputs):
        return select_columns(call.m, frame, key_of(call))
    if len(outputs) == 1 and isinstance(only := outputs[0][1], Expression):
        table = peek(call.m, only.evaluate(call.m, frame)) if only.name is None else None
        if table is not None:
            return table
    chosen = _written(call, frame, frame.holding(None))
    apply_statistics(call.m, chosen.steps, None)
    return chosen


def _column(call: Call) -> Expression:
    key = key_of(call)
    if isinstance(key, External) or str(key).startswith("^"):
        # By type or by pattern: `pl.col(pl.Float64)`, `pl.col("^lag_.*$")`.
        return _some_columns(call)
    return Expression(
        lambda m, frame: select_columns(m, frame, key), None if type(key) is int else key
    )


def _some_columns(call: Call) -> Expression:
    return Expression(lambda m, frame: frame.uncertain(), None)


def _by_ends(side: str) -> FunctionHandler:
    def handle(call: Call) -> Value:
        ends = [Affixed(**{side: end}) for end in call.args if isinstance(end, str)]
        if len(ends) < len(call.args):
            return _some_columns(call)

        def recipe(m: Machine, frame: Table) -> Value:
            others = [key for key in frame.columns if all(end.rules_out(key) for end in ends)]
            return frame.drop(others).uncertain()

        return Expression(recipe, None)

    return handle


def _exclude(call: Call) -> Value:
    key = key_of(call)
    return Expression(lambda m, frame: drop_columns(m, frame, key), None)


def _of_columns(name: str) -> FunctionHandler:
    def handle(call: Call) -> Value:
        names = call.args[:1] if name == "quantile" else call.args
        return _column(call.passing(*names)).method(call.passing(*call.args[len(names) :]), name)

    return handle


def _row_wise(call: Call) -> Expression:
    def recipe(m: Machine, frame: Table) -> Value:
        values = evaluated(m, [item for _, item in _outputs(call)], frame)
        columns = [select_columns(m, frame, v) if isinstance(v, str) else v for v in values]
        return combined(m, [*columns])

    return Expression(recipe, name_of(next((item for _, item in _outputs(call)), None)))


def _when(call: Call) -> Value:
    return Expression(_row_wise(call).recipe, UNNAMED)


def _literal(call: Call) -> Value:
    return Expression(lambda m, frame: call.arg(0), "literal")


def _length(call: Call) -> Value:
    return Expression(lambda m, frame: counted(call, frame), "len")


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("polars.col pandas.col polars.by_name", _column),
    "polars.lit": _literal,
    "polars.exclude": _exclude,
    "polars.all": lambda call: Expression(lambda m, frame: frame.copy(), None),
    **named("len count", _length, "polars"),
    **named("numeric float by_dtype matches", _some_columns, "polars"),
    "polars.starts_with": _by_ends("prefix"),
    "polars.ends_with": _by_ends("suffix"),
    **named("coalesce concat_list concat_arr", _row_wise, "polars"),
    "polars.when": _when,
    "polars.nth": _column,
    **named("sum_horizontal mean_horizontal max_horizontal min_horizontal", _row_wise, "polars"),
    **{
        f"polars.{name}": _of_columns(name)
        for name in ("mean", "median", "std", "var", "min", "max", "sum", "quantile")
    },
}
