"""An expression runs when a frame is there to run it on."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from leaklint.domain.derivation import Mix
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Affixed, Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine
from leaklint.flow.data.deriving import computed
from leaklint.flow.python import operators
from leaklint.flow.values import Function, LibraryObject, Seq, Unknown, constants_in
from leaklint.libraries.step_making import STATISTICS, lent_step

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Recipe = Callable[["Machine", Table], Value]
# What follows one of these works within each row's own value: `col("readings").list.mean()`.
NAMESPACES = frozenset({"list", "arr", "struct", "bin"})


_OF_EACH_VALUE = frozenset({"log", "log1p", "log10", "exp", "sqrt", "sign", "cut"})
UNNAMED = "when"


class Expression(LibraryObject):
    truth = None

    def __init__(self, recipe: Recipe, name: Value) -> None:
        self.recipe = recipe
        self.name = name
        """The column or columns that it is written to."""

    def evaluate(self, m: Machine, frame: Table) -> Value:
        return self.recipe(m, frame)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "name":
            return _Naming(self.recipe, self.name)
        if name in NAMESPACES or name in ("str", "dt", "cat"):
            return self._then(lambda m, table: m.library.table_attribute(m, table, name, site))
        return self

    def _then(self, change: Recipe) -> Expression:
        def recipe(m: Machine, frame: Table) -> Value:
            table = peek(m, self.evaluate(m, frame))
            return change(m, table) if table else Unknown()

        return Expression(recipe, self.name)

    def method(self, call: Call, name: str) -> Value:
        if name == "alias":
            return Expression(self.recipe, call.arg(0, "name"))
        if name in ("suffix", "prefix"):
            return Expression(self.recipe, self._affixed(call, name))
        if name == "keep":
            return Expression(self.recipe, self.name)
        if name == "then":
            given = call.arg(0, "statement")
            return Expression(
                lambda m, frame: self._run(call, name, frame),
                name_of(given) if self.name == UNNAMED else self.name,
            )
        if name == "exclude":
            return self._without(call)
        if name == "over":
            return Expression(lambda m, frame: self._over(call, frame), self.name)
        if name == "not_":
            return self.operate(call.m, ast.Invert(), [self], call.site)
        if name in ("map_batches", "pipe"):
            given = call.arg(0, "function")
            if name == "pipe":
                return call.m.call(call.passing(self, *call.args[1:], **call.kwargs), given)
            return self._then(lambda m, table: m.call(call.passing(table), given))
        return Expression(lambda m, frame: self._run(call, name, frame), self.name)

    def _run(self, call: Call, name: str, frame: Table) -> Value:
        m = call.m
        receiver, inner = self.evaluate(m, frame), run_arguments(call, frame)
        if name in ("then", "otherwise", "when"):
            return combined(m, [receiver, *inner.values()])
        if type(receiver) is Table:
            if name in ("len", "count", "n_unique"):
                return counted(call, receiver)
            if name in _OF_EACH_VALUE:
                return computed(m, receiver.recomputed(), call.site)
            if name in STATISTICS:
                # No argument of these is an axis: `std(1)`, `quantile(0.5, "linear")`.
                inner = inner.passing(*inner.args[: name == "quantile"])
        return m.call_method(inner, receiver, name)

    def _affixed(self, call: Call, side: str) -> Value:
        affix, names = call.arg(0, side), constants_in(self.name)
        if not isinstance(affix, str):
            return call.m.derived(side, self)
        pattern = Affixed(**{side: affix})
        return Seq([pattern.around(name) for name in names]) if names else pattern

    def _without(self, call: Call) -> Expression:
        gone, names = key_of(call), constants_in(self.name)
        fewer = self._then(
            lambda m, table: m.call_method(call.passing(columns=gone), table, "drop")
        )
        if names:
            fewer.name = Seq([name for name in names if name not in (constants_in(gone) or ())])
        return fewer

    def _over(self, call: Call, frame: Table) -> Value:
        groups, by = frame.copy(), run_arguments(call, frame)
        keys = by.arg(0, "partition_by") if len(by.args) < 2 else Seq(by.args)
        given = peek(call.m, keys)
        names: Iterable[Hashable] = given.columns if given else constants_in(keys) or {keys}
        groups.group_keys = frozenset(names)
        result = self.evaluate(call.m, groups)
        if not (isinstance(result, Table) and result.is_summary and frame.holds_rows):
            return result
        # Each row gets the statistic of its group, which tells which group that is.
        made = Mix((None, *(frame.column(name).made for name in names)), call.site, call.m.calls)
        return frame.holding(result.blended()._replace(identity=object(), made=made)).shaped(
            Form.SERIES
        )

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        def recipe(m: Machine, frame: Table) -> Value:
            values = evaluated(m, operands, frame)
            if isinstance(node, ast.unaryop):
                return operators.unary(m, node, values[0], site)
            if isinstance(node, ast.cmpop):
                return operators.compare(m, node, values[0], values[1], site)
            assert isinstance(node, ast.operator)
            return operators.binary(m, node, values[0], values[1], site)

        return Expression(recipe, self.name if operands[0] is self else name_of(operands[0]))


class _Naming(Expression):
    """`.name`, whose methods all give the result new names."""

    def method(self, call: Call, name: str) -> Value:
        if name in ("suffix", "prefix", "keep"):
            return super().method(call, name)
        return Expression(self.recipe, Affixed())


def name_of(value: Value) -> Value:
    """The column that a result goes to: that of its first operand."""
    return (
        value.name if isinstance(value, Expression) else value if type(value) is str else "literal"
    )


def key_of(call: Call) -> Value:
    return Seq(call.args) if len(call.args) > 1 else call.arg(0, "name", "columns")


def counted(call: Call, table: Table) -> Value:
    """A count for each group is a frequency. The length of a whole table is no step."""
    if table.group_keys is None or not table.holds_rows:
        return Unknown()
    step = lent_step(call, Kind.FREQUENCY, table, "len", is_method=True)
    step.of = frozenset()
    return table.holding(None).plus(step.bit).veiled()


def evaluated(m: Machine, values: list[Value], frame: Table) -> list[Value]:
    return [v.evaluate(m, frame) if isinstance(v, Expression) else v for v in values]


def run_arguments(call: Call, frame: Table) -> Call:
    """The call, with a value in place of each expression."""
    inner = call.passing(*evaluated(call.m, call.args, frame))
    values = evaluated(call.m, [*call.kwargs.values()], frame)
    inner.kwargs = dict(zip(call.kwargs, values, strict=True))
    inner.parameters = call.parameters
    return inner


def run_on(m: Machine, value: Value, frame: Table, site: Site) -> Value:
    """For a value, pandas also takes a function of the frame: `df.loc[lambda t: ...]`."""
    if isinstance(value, Expression):
        return value.evaluate(m, frame)
    return m.call(Call(m, site, [frame]), value) if type(value) is Function else value


def combined(m: Machine, values: list[Value]) -> Value:
    tables = [table for value in values if (table := peek(m, value))]
    return combine(m, tables, Kind.BOUNDS) if tables else None
