"""The forecasters of statsmodels, pmdarima and Prophet."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.values import LibraryObject, Seq, Unknown
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.frameworks.forecasting.forecasts import forecast, train_on_series
from leaklint.libraries.handlers import FunctionHandler

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_OF_STATSMODELS = frozenset(
    """ARIMA ARMA SARIMAX AutoReg VAR VARMAX ExponentialSmoothing SimpleExpSmoothing Holt ETSModel
    ThetaModel UnobservedComponents""".split()  # noqa: SIM905
)
_SERIES = ("endog", "y", "df")


class Forecaster(Model):
    def __init__(self, name: str, series: Table | None = None) -> None:
        super().__init__(name, {})
        self._series = series
        """statsmodels is given it when the model is built."""

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "fittedvalues":
            return forecast(Call(m, site, []), self)
        return super().attribute(m, name, site)

    def method(self, call: Call, name: str) -> Value:
        if name == "fit":
            return self._fit(call, self._series or call.table(0, *_SERIES))
        if name in ("append", "extend", "apply", "update"):
            # Which forecasts come before it has seen each of these rows is not followed.
            hand_over(call, "", self)
            return Unknown()
        if name in ("get_forecast", "get_prediction"):
            return _Intervals(forecast(call, self))
        if name in ("forecast", "predict", "predict_in_sample"):
            output = forecast(call, self)
            has_bounds = call.arg(None, "return_conf_int") is True
            return Seq([output, Unknown()], is_tuple=True) if has_bounds else output
        is_setting = name.startswith("add_")
        return self if is_setting else Unknown()

    def _fit(self, call: Call, series: Table | None) -> Value:
        if series is not None and series.holds_rows:
            train_on_series(call, self, series, *_SERIES)
            if self.fit and self._series:
                self.fit.data = None
        return self


class _Intervals(LibraryObject):
    def __init__(self, mean: Table) -> None:
        self._mean = mean

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self._mean if name == "predicted_mean" else Unknown()

    def method(self, call: Call, name: str) -> Value:
        return self._mean if name == "summary_frame" else Unknown()


def handler_for(parts: list[str]) -> FunctionHandler | None:
    package, name = parts[0], parts[-1]
    if package == "statsmodels" and name in _OF_STATSMODELS:
        return lambda call: Forecaster(name, call.table(0, "endog"))
    if package != "statsmodels" and name in ("Prophet", "NeuralProphet", "ARIMA", "AutoARIMA"):
        return lambda call: Forecaster(name)
    if name == "auto_arima":
        return lambda call: Forecaster(name).method(call, "fit")
    return None
