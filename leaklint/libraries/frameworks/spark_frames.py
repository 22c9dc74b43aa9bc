"""Spark's data frames. Their expressions and most methods do as those of polars do."""

from __future__ import annotations

from functools import partial

from leaklint.domain.rows import CutKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import out_of_sight
from leaklint.flow.data.cutting import length_of, split, without
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.machine import Machine
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import External, LibraryObject, Mapping, Seq, Unknown, symbol_of
from leaklint.libraries.expressions.expression import Expression
from leaklint.libraries.frameworks.wrappers import Wrapper
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.storage import save

_SAME = frozenset(
    """cache persist unpersist checkpoint localCheckpoint repartition coalesce alias hint dropna
    distinct dropDuplicates drop_duplicates""".split()  # noqa: SIM905
)
_AS_TABLE_METHOD = {
    **named("filter where", "filter"),
    **named("union unionAll unionByName", "vstack"),
    **named("groupBy groupby", "group_by"),
    **named("fillna fill", "fillna"),
    **{name: name for name in ("join", "limit", "select", "replace")},
}
_STATISTICS = {
    **named("mean avg", "mean"),
    **named("stddev stddev_samp stddev_pop", "std"),
    **named("median percentile_approx", "median"),
    **{name: name for name in ("min", "max")},
}
_READERS = frozenset({"csv", "parquet", "json", "orc", "load", "table", "text", "sql"})
_PARSING = ("path", "format", "header", "inferschema", "schema", "sep", "delimiter", "multiline")
_SESSION = "pyspark.sql.SparkSession"


class Frame(Wrapper):
    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name in ("na", "stat"):
            return _Missing(self.table)
        if name == "write":
            return _Writer(self.table)
        if name in ("rdd", "schema"):
            return Unknown(name)
        return m.library.table_attribute(m, self.table, name, site)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        part = m.library.table_item(m, self.table, key, site)
        return part if isinstance(key, str) else self.wrapped(part)

    def method(self, call: Call, name: str) -> Value:
        m, table = call.m, self.table
        if name in _SAME:
            return Frame(table.copy())
        if name in ("select", "agg") and (summary := self._summary(call)):
            return summary
        if name in _AS_TABLE_METHOD:
            if name in ("filter", "where") and isinstance(call.arg(0), str):
                return self.wrapped(self.delegated(call, "query"))
            return self.wrapped(self.delegated(call, _AS_TABLE_METHOD[name]))
        if name == "withColumn" and isinstance(column := call.arg(0, "colName"), str):
            inner = call.passing(**{column: call.arg(1, "col")})
            return self.wrapped(self.delegated(inner, "with_columns"))
        if name == "withColumnRenamed":
            names = Mapping()
            old, new = call.arg(0, "existing"), call.arg(1, "new")
            names.entries[symbol_of(old)] = (old, new)
            return self.wrapped(self.delegated(call.passing(columns=names), "rename"))
        if name == "drop":
            return self.wrapped(self.delegated(call.passing(columns=Seq(call.args)), "drop"))
        if name == "randomSplit":
            return random_split(call, table)
        if name == "sample":
            return self._sample(call)
        if name == "sampleBy":
            return self._sample(call.passing(call.arg(1, "fractions"), call.arg(2, "seed")))
        if name in ("subtract", "exceptAll") and (other := peek(m, call.arg(0, "other"))):
            return Frame(without(m, table, other.rows, call.site))
        if name == "approxQuantile":
            return m.library.summarise(call.passing(), table.select([call.arg(0)]), "quantile")
        if name in ("orderBy", "sort"):
            return Frame(table.reordered(("sorted", *map(symbol_of, call.args))))
        if name == "toPandas":
            return table.copy()
        if name == "count":
            return length_of(table.rows)
        if name in ("withColumn", "withColumns", "toDF", "selectExpr"):
            return Frame(table.uncertain())
        if name in ("transform", "crossJoin", "intersect"):
            return Frame(out_of_sight(m, table, call.site))
        return Unknown()

    def _summary(self, call: Call) -> Table | None:
        """`df.agg(F.mean("age"))`, whose one row is then taken by `first()` or `collect()`."""
        given = [item for value in call.args for item in items_of(value) or [value]]
        if not given or not all(isinstance(item, _Statistic) for item in given):
            return None
        outputs = [item.evaluate(call.m, self.table) for item in given if type(item) is _Statistic]
        return peek(call.m, Seq(outputs)) or statistic(0)

    def _sample(self, call: Call) -> Value:
        # `withReplacement` comes first, and may be left out.
        rest = [value for value in call.args if not isinstance(value, bool)]
        share, seed = [*rest, None, None][:2]
        inner = call.passing(
            frac=call.arg(None, "fraction", default=share),
            replace=call.arg(0, "withReplacement") is True,
            random_state=call.arg(None, "seed", default=seed),
        )
        return self.wrapped(self.delegated(inner, "sample"))


class _Missing(Frame):
    def method(self, call: Call, name: str) -> Value:
        return Frame(self.table).method(call, "dropna" if name == "drop" else name)


class _Writer(LibraryObject):
    def __init__(self, table: Table) -> None:
        self._table = table
        self._mode: Value = None

    def method(self, call: Call, name: str) -> Value:
        if name == "mode":
            self._mode = call.arg(0, "saveMode")
        elif name in _READERS or name in ("save", "saveAsTable"):
            mode = call.arg(None, "mode", default=self._mode)
            return save(call.passing(call.arg(0, "path", "name"), mode=mode), self._table)
        return self


class _Statistic(Expression):
    """An expression that sums a column up."""

    def method(self, call: Call, name: str) -> Value:
        result = super().method(call, name)
        if name == "alias" and isinstance(result, Expression):
            return _Statistic(result.recipe, result.name)
        return result


def random_split(call: Call, table: Table) -> Value:
    weights, seed = call.arg(0, "weights"), symbol_of(call.arg(1, "seed"))
    key = None if seed is None else (table.rows, table.order, seed, symbol_of(weights))
    cut = call.m.cut(CutKind.RANDOM, key, call.site)
    cut.seed = seed
    note_scatter(call.m, cut)
    return Seq([Frame(side) for side in split(table, cut, len(items_of(weights) or [0, 1]))])


def _column(call: Call, value: Value) -> Value:
    is_name = isinstance(value, str | Unknown)
    return call.m.library.call(call.passing(value), "polars.col" if is_name else "polars.lit")


def _statistic(call: Call, name: str) -> Value:
    column = call.arg(0, "col")
    column = column if isinstance(column, Expression) else _column(call, column)
    result = call.m.call_method(call.passing(), column, name)
    return _Statistic(result.recipe, result.name) if isinstance(result, Expression) else Unknown()


class _Reader(LibraryObject):
    """`spark.read`. Options may pick a sheet or a version, so other options give other rows."""

    def __init__(self, options: tuple[Value, ...]) -> None:
        self._options = options

    def method(self, call: Call, name: str) -> Value:
        given = [tuple(call.args[:2])] if name == "option" else [*call.kwargs.items()]
        picking = [pair for pair in given if pair and str(pair[0]).lower() not in _PARSING]
        options = (*self._options, *(part for pair in picking for part in pair))
        if name not in _READERS:
            return _Reader(options)
        inner = call.passing(call.arg(0, "path", "tableName", "sqlQuery"))
        inner.kwargs = {"filters": Seq(list(options))} if options else {}
        table = call.m.library.call(inner, "pandas.read_parquet")
        return Frame(table) if isinstance(table, Table) else table


def _from_rows(call: Call) -> Value:
    table = call.table(0, "data")
    if table and table.holds_rows:
        return Frame(table.uncertain())
    return _Reader(()).method(call.passing(), "load")


def _as_polars(call: Call, name: str) -> Value:
    return call.m.library.call(call, f"polars.{name}")


def _unseen_expression(call: Call) -> Value:
    return Expression(lambda m, frame: Unknown(), call.m.derived("column", *call.args))


def adopted(call: Call, table: Table, name: str) -> Value:
    return Frame(table).method(call, name)


def handler_for(parts: list[str]) -> FunctionHandler | None:
    name = parts[-1]
    if "functions" in parts:
        if name in _STATISTICS:
            return partial(_statistic, name=_STATISTICS[name])
        if name in ("col", "lit", "when", "coalesce"):
            return partial(_as_polars, name=name)
        # `from pyspark.sql.functions import *` would otherwise claim every unbound name.
        return _unseen_expression if name in ("count", "rand", "expr", "lag", "lead") else None
    if not {"SparkSession", "SQLContext"}.intersection(parts):
        return None
    if name == "createDataFrame":
        return _from_rows
    if name in _READERS or name in ("format", "option", "options", "schema"):
        return lambda call: _Reader(()).method(call, name)
    return lambda call: External(_SESSION)
