"""A forecast is made from no rows. The rows that it is set against are the ones that score it."""

from __future__ import annotations

from leaklint.domain.experiments import Experiment, Fit, Prediction
from leaklint.domain.rows import Cut
from leaklint.domain.tables import Column, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import vague_origin
from leaklint.flow.data.cutting import split
from leaklint.libraries.estimators.models import Model


class Forecast(Prediction):
    __slots__ = ("_calls", "_fit", "_record", "covers")

    def __init__(self, call: Call, fit: Fit | None) -> None:
        super().__init__(call.m.ledger.next_bit, call.site, None)
        self._fit, self._calls, self._record = fit, call.m.calls, call.m.record
        self.covers: Table | None = None

    def set_against(self, truth: Table) -> None:
        truth = self.covers or truth
        if self._fit and not (self.experiment and self.experiment.used.rows == truth.rows):
            # It comes out in the units of the training series, however it is converted back.
            used = self._fit.features.on_rows(truth.rows)
            # Other series, as in transfer learning, are prepared by steps of their own.
            origins = {path.origin for path in self._fit.features.rows}
            if any(path.origin in origins for path in truth.rows):
                used = used.plus(truth.steps)
            self.experiment = Experiment(self._fit, used, self.site, self._calls)
            self._record.experiments.append(self.experiment)


def train_on_series(call: Call, model: Model, series: Table, *names: str) -> None:
    # The series is its own label: as features, it would seem to hold the answer.
    fit = model.train(call, series.veiled(keeps_leads=False).uncertain(), None)
    fit.supervised, fit.data = True, call.node_of(0, *names)


def backtest(call: Call, model: Model, series: Table, cut: Cut, *, retrains: bool) -> Table:
    """Forecasts of the last part of a series, each made from what comes before it."""
    earlier, later = split(series, cut)
    if retrains:
        model = model.fresh()
        train_on_series(call, model, earlier, "series", "df")
        cut.is_folds = True
    output = forecast(call, model)
    # Whatever they are set against, only the rows that they cover count.
    for mark in call.m.ledger.predictions_in(output.steps):
        assert isinstance(mark, Forecast)
        mark.covers = later
    return output


def forecast(call: Call, model: Model, names: list[str] | None = None) -> Table:
    """`names` are its columns, where they are known."""
    output = Forecast(call, model.fit)
    call.m.ledger.add(output)
    column, rows = Column(output.bit, object()), (vague_origin(call.m),)
    return Table(rows, None, dict.fromkeys(names, column)) if names else Table(rows, column)
