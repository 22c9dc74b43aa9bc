"""StatsForecast, and MLForecast and NeuralForecast, which share its interface."""

from __future__ import annotations

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.scoring import mark_scored
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import Mapping, Unknown
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.frameworks.forecasting.forecasts import forecast, train_on_series
from leaklint.libraries.handlers import FunctionHandler


class Forecaster(Model):
    def __init__(self, call: Call) -> None:
        super().__init__("forecaster", {})
        models = call.arg(0, "models")
        listed = items_of(models) or []
        # Each model's forecast is a column, named for its key or its class.
        self._columns = [
            str(model) if isinstance(models, Mapping) else _class_of(model) for model in listed
        ]

    def method(self, call: Call, name: str) -> Value:
        if name in ("fit", "forecast", "fit_predict"):
            frame = call.table(0 if name == "fit" else 1, "df")
            if frame is not None:
                target = call.arg(None, "target_col", default="y")
                train_on_series(call, self, frame.select([target]), "df")
                if self.fit and name != "fit":
                    self.fit.data = call.node_of(1, "df")
        if name in ("predict", "forecast", "fit_predict"):
            return forecast(call, self, self._columns if all(self._columns) else None)
        return self if name == "fit" else Unknown()


def _class_of(model: Value) -> str:
    made_by = getattr(model, "maker", "") or (model.name if isinstance(model, Model) else "")
    return made_by.rpartition(".")[2]


def _evaluate(call: Call) -> Value:
    """One frame holds the true values and the forecasts."""
    frame = call.arg(0, "df")
    if isinstance(frame, Table) and frame.holds_rows:
        truth = frame.select([call.arg(None, "target_col", default="y")])
        mark_scored(call.m, frame.steps, call.site, truth=truth)
    return Unknown()


def handler_for(parts: list[str]) -> FunctionHandler | None:
    if parts[-1] in ("StatsForecast", "MLForecast", "NeuralForecast"):
        return Forecaster
    is_score = parts[0] == "utilsforecast" and not {"losses", "evaluation"}.isdisjoint(parts)
    return _evaluate if is_score else None
