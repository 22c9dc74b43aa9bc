"""The data sets of XGBoost, LightGBM and CatBoost."""

from __future__ import annotations

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.values import Seq
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.datasets import Dataset, paired


class Matrix(Dataset):
    def method(self, call: Call, name: str) -> Value:
        m = call.m
        if name == "create_valid":
            return _matrix(call)
        if name in ("subset", "slice"):
            rows = call.arg(0, "used_indices", "rindex")
            return Matrix(self.item(m, peek(m, rows) or rows, call.site))
        if name == "set_weight":
            self.parts = _weighted(call, self, call.arg(0, "weight")).parts
        if name == "set_label":
            self.parts = Seq([self.part(m, 0), call.table(0, "label")], is_tuple=True)
        return self.part(m, 0) if name == "get_data" else super().method(call, name)


def _matrix(call: Call) -> Value:
    pair = paired(call)
    return _weighted(call, pair, call.arg(None, "weight")) if isinstance(pair, Dataset) else pair


def _weighted(call: Call, pair: Dataset, given: Value) -> Matrix:
    weights = peek(call.m, given)
    if weights and weights.condition:
        # A row of no weight is not trained on.
        return Matrix(pair.item(call.m, weights, call.site))
    return Matrix(pair.parts)


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("DMatrix QuantileDMatrix", _matrix, "*"),
    **named("lightgbm.Dataset catboost.Pool", _matrix),
}
