"""Selectors that are built on a model: they may borrow its fit, or predict with it."""

from __future__ import annotations

from functools import partial
from typing import Self

from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import steps_in
from leaklint.flow.python.access import attribute_of
from leaklint.libraries.estimators.ensembles import Frozen
from leaklint.libraries.estimators.models import PREDICTING, SCORING, Model
from leaklint.libraries.estimators.transformers import LABELS, Transformer
from leaklint.libraries.handlers import FunctionHandler


class Eliminator(Transformer):
    """`RFE` also predicts, with a model that it trained on the rows that it was fitted on."""

    _model: Model | None = None

    def fresh(self) -> Self:
        twin = super().fresh()
        twin._model = None
        return twin

    def _fit(self, call: Call, table: Table, *, adds: bool) -> None:
        super()._fit(call, table, adds=adds)
        self._model = Model(self.name, {})
        fit = self._model.train(call, table.copy(), call.table(1, *LABELS))
        # Most only ever select, so the fit counts from its first use.
        call.m.record.fits.remove(fit)

    def method(self, call: Call, name: str) -> Value:
        model, fits = self._model, call.m.record.fits
        if not (model and model.fit and (name in PREDICTING or name in SCORING)):
            return super().method(call, name)
        if model.fit not in fits:
            fits.append(model.fit)
        return model.method(call, name)


class Borrower(Transformer):
    """`SelectFromModel(prefit=True)` chooses by whatever its model was trained on."""

    def _fit(self, call: Call, table: Table, *, adds: bool) -> None:
        self.is_fitted = True

    def method(self, call: Call, name: str) -> Value:
        m, model = call.m, self.params.get("estimator")
        ranking = attribute_of(m, model, "feature_importances_", call.site)
        self.steps = m.learned(steps_in(m, ranking)) or m.mark(MarkKind.UNSEEN, self.built)
        return super().method(call, name)


def _from_model(call: Call) -> Value:
    params = call.by_name()
    is_prefit = params.get("prefit") is True or isinstance(params.get("estimator"), Frozen)
    return (Borrower if is_prefit else Transformer)(
        "SelectFromModel", params, Kind.SELECT, call.site
    )


def _eliminator(call: Call, name: str) -> Value:
    return Eliminator(name, call.by_name(), Kind.SELECT, call.site)


FUNCTIONS: dict[str, FunctionHandler] = {
    "sklearn.SelectFromModel": _from_model,
    **{f"sklearn.{name}": partial(_eliminator, name=name) for name in ("RFE", "RFECV")},
}
