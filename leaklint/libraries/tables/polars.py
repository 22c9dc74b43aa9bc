"""Polars expressions: recipes that run when a frame is there to run them on."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import apply_statistics, combine
from leaklint.flow.python import operators
from leaklint.flow.values import LibraryObject, Seq
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.column_names import drop_columns, select_columns
from leaklint.libraries.tables.grouping import keys_of
from leaklint.libraries.tables.indexing import with_assigned

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Recipe = Callable[["Machine", Table], Value]


class Expression(LibraryObject):
    truth = None

    def __init__(self, recipe: Recipe, name: Value) -> None:
        self.recipe = recipe
        self.name = name
        """The column or columns that it is written to."""

    def evaluate(self, m: Machine, frame: Table) -> Value:
        return self.recipe(m, frame)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self

    def method(self, call: Call, name: str) -> Value:
        if name == "alias":
            return Expression(self.recipe, call.arg(0))
        if name in ("suffix", "prefix"):
            return Expression(self.recipe, call.m.derived(name, self))
        if name == "over":
            return Expression(lambda m, frame: self._over(call, frame), self.name)

        def recipe(m: Machine, frame: Table) -> Value:
            receiver, args = self.evaluate(m, frame), _evaluated(m, call.args, frame)
            if name in ("then", "otherwise", "when"):
                return _combined(m, [receiver, *args])
            inner = call.passing(*args, **call.kwargs)
            return m.call_method(inner, receiver, "value_counts" if name == "len" else name)

        return Expression(recipe, self.name)

    def _over(self, call: Call, frame: Table) -> Value:
        groups = frame.copy()
        groups.group_keys = keys_of(call.m, Seq(call.args))
        return self.evaluate(call.m, groups)

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        def recipe(m: Machine, frame: Table) -> Value:
            values = _evaluated(m, operands, frame)
            if isinstance(node, ast.unaryop):
                return operators.unary(m, node, values[0], site)
            if isinstance(node, ast.cmpop):
                return operators.compare(m, node, values[0], values[1], site)
            assert isinstance(node, ast.operator)
            return operators.binary(m, node, values[0], values[1], site)

        return Expression(recipe, self.name)


def _evaluated(m: Machine, values: list[Value], frame: Table) -> list[Value]:
    return [v.evaluate(m, frame) if isinstance(v, Expression) else v for v in values]


def _combined(m: Machine, values: list[Value]) -> Value:
    tables = [table for value in values if (table := peek(m, value))]
    return combine(m, tables, Kind.BOUNDS) if tables else None


def _outputs(call: Call) -> list[tuple[Value, Value]]:
    listed = [item for arg in call.args for item in (arg.items if isinstance(arg, Seq) else [arg])]
    by_position = [(getattr(item, "name", item), item) for item in listed]
    return by_position + list(call.kwargs.items())


def _written(call: Call, frame: Table, onto: Table) -> Table:
    m = call.m
    for name, output in _outputs(call):
        if isinstance(output, Expression):
            output = output.evaluate(m, frame)
        elif isinstance(output, str):
            output = select_columns(m, frame, output)
        elif (table := peek(m, output)) is None:
            continue
        else:
            name = next(iter(table.columns), None) if table.only_column else None  # type: ignore[assignment]
        onto = with_assigned(m, onto, name or m.derived("column", output), output, call.site)
    return onto


def with_columns(call: Call, frame: Table) -> Value:
    return _written(call, frame, frame).copy()


def select(call: Call, frame: Table) -> Value:
    outputs = _outputs(call)
    if not any(isinstance(output, Expression) for _, output in outputs):
        return select_columns(call.m, frame, Seq(call.args) if len(call.args) > 1 else call.arg(0))
    if len(outputs) == 1 and isinstance(only := outputs[0][1], Expression):
        table = peek(call.m, only.evaluate(call.m, frame)) if only.name is None else None
        if table is not None:
            return table
    chosen = _written(call, frame, frame.holding(None))
    apply_statistics(call.m, chosen.steps, None)
    return chosen


def _column(call: Call) -> Value:
    key = Seq(call.args) if len(call.args) > 1 else call.arg(0)
    return Expression(lambda m, frame: select_columns(m, frame, key), key)


def _exclude(call: Call) -> Value:
    key = Seq(call.args) if len(call.args) > 1 else call.arg(0)
    return Expression(lambda m, frame: drop_columns(m, frame, key), None)


def _of_columns(name: str) -> FunctionHandler:
    def handle(call: Call) -> Value:
        column = _column(call)
        assert isinstance(column, Expression)
        return column.method(call.passing(), name)

    return handle


def _row_wise(call: Call) -> Value:
    def recipe(m: Machine, frame: Table) -> Value:
        values = _evaluated(m, [item for _, item in _outputs(call)], frame)
        columns = [select_columns(m, frame, v) if isinstance(v, str) else v for v in values]
        return _combined(m, [*columns])

    return Expression(recipe, call.m.derived("column", *call.args))


def _literal(call: Call) -> Value:
    return Expression(lambda m, frame: call.arg(0), "literal")


FUNCTIONS: dict[str, FunctionHandler] = {
    "polars.col": _column,
    "polars.lit": _literal,
    "polars.exclude": _exclude,
    "polars.all": lambda call: Expression(lambda m, frame: frame.copy(), None),
    **named("when coalesce sum_horizontal mean_horizontal max_horizontal", _row_wise, "polars"),
    **{f"polars.{name}": _of_columns(name) for name in ("mean", "median", "std", "min", "max")},
}
