"""Darts: its series, its transformers and its forecasting models."""

from __future__ import annotations

import ast
from functools import partial

from leaklint.domain.rows import CutKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table, whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.combining import stack
from leaklint.flow.data.cutting import split
from leaklint.flow.data.scoring import mark_scored
from leaklint.flow.machine import Machine
from leaklint.flow.python.iteration import items_of
from leaklint.flow.python.operators import binary
from leaklint.flow.values import LibraryObject, Seq, Unknown, symbol_of
from leaklint.libraries import utilities
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.estimators.transformers import Transformer
from leaklint.libraries.frameworks.forecasting.forecasts import backtest, forecast, train_on_series
from leaklint.libraries.frameworks.wrappers import Wrapper, unwrapped
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.tables.column_names import select_columns

_SAME = frozenset({"astype", "copy", "with_static_covariates", "with_columns_renamed", "strip"})
_AS_TABLE = frozenset(
    """values all_values univariate_values pd_series pd_dataframe to_series
    to_dataframe""".split()  # noqa: SIM905
)


class Series(Wrapper):
    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self.wrapped(m.library.table_item(m, self.table, key, site))

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        if not isinstance(node, ast.operator):
            return Unknown()
        return self.wrapped(binary(m, node, unwrapped(operands[0]), unwrapped(operands[1]), site))

    def method(self, call: Call, name: str) -> Value:
        if name in ("split_after", "split_before"):
            return self._split(call, name, call.arg(0, "split_point"))
        if name in ("drop_after", "drop_before"):
            # Both leave the point itself out.
            keeps_start = name == "drop_after"
            how = "split_before" if keeps_start else "split_after"
            return self._split(call, how, call.arg(0, "split_point")).items[not keeps_start]
        if name in ("append", "concatenate") and (other := call.table(0, "other")):
            return Series(stack([self.table, other]))
        if name in _SAME:
            return Series(self.table.copy())
        if name in ("head", "tail", "plot"):
            return self.wrapped(self.delegated(call, name))
        return self.table.copy() if name in _AS_TABLE else Unknown()

    def _split(self, call: Call, how: str, point: Value) -> Seq:
        cut = call.m.cut(CutKind.FLAG, (self.table.rows, how, symbol_of(point)), call.site)
        return Seq([Series(side) for side in split(self.table, cut)], is_tuple=True)


class Step(LibraryObject):
    """Handed a list of series, it keeps a state for each."""

    def __init__(self, call: Call, name: str) -> None:
        learns = name == "Scaler" or (name == "BoxCox" and call.arg(1, "lmbda") is None)
        self._unfitted = Transformer(name, {}, Kind.SCALE if learns else None, call.site)
        self._states = [self._unfitted]

    def method(self, call: Call, name: str) -> Value:
        given = call.arg(0, "series", "data")
        series = given.items if isinstance(given, Seq) else [given]
        if isinstance(given, Seq) and not given.exact and len(series) != 1:
            return Unknown()
        if name in ("fit", "fit_transform"):
            self._states = [self._unfitted.fresh() for _ in series]
        results = [
            state.method(call.passing(unwrapped(one)), name)
            for state, one in zip(self._states * len(series), series, strict=False)
        ]
        outputs: list[Value] = [Series(r) if isinstance(r, Table) else Unknown() for r in results]
        if name == "fit":
            return self
        return Seq(outputs, given.exact) if isinstance(given, Seq) else outputs[0]


class Pipeline(LibraryObject):
    def __init__(self, call: Call) -> None:
        self._steps = items_of(call.arg(0, "transformers")) or [Unknown()]

    def method(self, call: Call, name: str) -> Value:
        series = call.arg(0, "data")
        for step in self._steps:
            each = "fit_transform" if name == "fit" else name
            series = call.m.call_method(call.passing(series), step, each)
        return self if name == "fit" else series


class Forecaster(Model):
    def method(self, call: Call, name: str) -> Value:
        if name == "fit":
            self.fit = None
            if series := call.table(0, "series"):
                train_on_series(call, self, series, "series")
                if watched := call.table(None, "val_series"):
                    # It often starts within the training rows, which then only serve as inputs.
                    self.watch(call, watched.veiled(keeps_leads=False), stops=False)
            return self
        if name == "predict":
            return Series(forecast(call, self))
        if name in ("historical_forecasts", "backtest") and (series := call.table(0, "series")):
            # Where `start` lies is not known, so no other cut is taken to cross this one.
            cut = call.m.cut(CutKind.FLAG, None, call.site)
            retrains = call.arg(None, "retrain") is not False
            output = backtest(call, self, series, cut, retrains=retrains)
            if name == "historical_forecasts":
                return Series(output)
            mark_scored(call.m, output.steps, call.site, truth=series)
        return Unknown()


def _from_table(call: Call, name: str) -> Value:
    if name == "from_csv":
        table = call.m.as_table(call.m.library.call(call.passing(call.arg(0)), "pandas.read_csv"))
    else:
        table = call.table(int(name == "from_times_and_values"), "df", "pd_series", "values")
    if table is None:
        return Unknown()
    if name == "from_group_dataframe":
        # One series stands for those of all the groups.
        columns = call.arg(3, "value_cols")
        values = table.uncertain() if columns is None else select_columns(call.m, table, columns)
        return Seq([Series(values)], exact=False)
    columns = call.arg(2, "value_cols") if name in ("from_dataframe", "from_csv") else None
    return Series(table.copy() if columns is None else select_columns(call.m, table, columns))


class _Download(LibraryObject):
    def __init__(self, call: Call, name: str) -> None:
        self._rows = call.m.origin(("darts", name))

    def method(self, call: Call, name: str) -> Value:
        return Series(whole_table(self._rows)) if name == "load" else Unknown()


_CONSTRUCTORS = (
    "from_dataframe",
    "from_group_dataframe",
    "from_series",
    "from_values",
    "from_times_and_values",
    "from_csv",
)


def adopted(call: Call, table: Table, name: str) -> Value:
    return Series(table).method(call, name)


def handler_for(parts: list[str]) -> FunctionHandler | None:
    name, is_class = parts[-1], parts[-1][:1].isupper()
    if name in _CONSTRUCTORS:
        return partial(_from_table, name=name)
    if "metrics" in parts:
        return utilities.metric
    if name == "fill_missing_values":
        return lambda call: call.arg(0, "series")
    if name == "Pipeline":
        return Pipeline
    if is_class and "transformers" in parts:
        return partial(Step, name=name)
    if is_class and "models" in parts:
        return lambda call: Forecaster(name, {})
    return partial(_Download, name=name) if is_class and "datasets" in parts else None
