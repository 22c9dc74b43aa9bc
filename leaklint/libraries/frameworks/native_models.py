"""Models with interfaces of their own: boosting libraries, statsmodels and gensim."""

from __future__ import annotations

import re

from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import masked, pick_rows
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.machine import Machine
from leaklint.flow.values import Mapping, Seq, Unknown
from leaklint.libraries.estimators.models import Model, examples_in
from leaklint.libraries.estimators.resuming import Memory
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.splitting.validation import cross_validate
from leaklint.libraries.step_making import learn, spelled
from leaklint.libraries.tables.storage import stored

_TRAINING_SET = ("dtrain", "train_set", "pool")


class Booster(Model):
    def resumes(self) -> bool:
        return True

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        """Some of its trees."""
        return self.snapshot()

    def method(self, call: Call, name: str) -> Value:
        if name in ("copy", "model_to_string", "save_raw"):
            return self.snapshot()
        if name not in ("update", "refit"):
            return super().method(call, name)
        # `refit` leaves this booster as it is.
        booster = self if name == "update" else self.snapshot()
        booster.memory = Memory(self.memory.fits)
        data = call.arg(0, "data", *_TRAINING_SET)
        features, labels = examples_in(
            call, data, call.arg(1, "label") if name == "refit" else None
        )
        if features is not None:
            booster.train(call, features, labels).supervised = True
        return booster

    def train_natively(self, call: Call) -> None:
        features, labels = examples_in(call, call.arg(1, *_TRAINING_SET), None)
        if features is None:
            return
        fit = self.train(call, features, labels)
        fit.subject, fit.data, fit.supervised = None, call.node_of(1, *_TRAINING_SET), True
        watched = call.arg(3, "evals", "valid_sets")
        for entry in watched.items if isinstance(watched, Seq) else [watched]:
            self.watch(call, entry, stops=self._stops_early(call))


def _train(call: Call) -> Value:
    params = call.arg(0, "params")
    entries = params.entries.values() if isinstance(params, Mapping) else ()
    booster = Booster("Booster", {key: value for key, value in entries if isinstance(key, str)})
    booster.train_natively(call)
    return booster


def _booster(call: Call) -> Value:
    if not call.values():
        return Booster("Booster", {})
    path = call.arg(None, "model_file")
    saved = call.arg(None, "model_str") if path is None else stored(call, path)
    return saved.snapshot() if isinstance(saved, Model) else unseen_call(call, "Booster")


def _cv(call: Call) -> Value:
    data = call.arg(0 if not isinstance(call.arg(0), Mapping | Unknown) else 1, *_TRAINING_SET)
    return cross_validate(call, Booster("Booster", {}), data, None, call.arg(None, "folds"))


class Regression(Model):
    """A statsmodels model: it is given its data when it is built."""

    def __init__(self, features: Table | None, labels: Table | None, terms: list[str]) -> None:
        super().__init__("regression", {}, "linear")
        self.features, self.labels, self.terms = features, labels, terms

    def method(self, call: Call, name: str) -> Value:
        if name.startswith("fit"):
            if self.features is not None:
                self.train(call, self.features, self.labels).data = None
            return self
        if self.terms and (table := call.table(0, "exog")):
            call = call.passing(table.select(self.terms))
        return super().method(call, name)


def _regression(call: Call) -> Value:
    features, labels = examples_in(call, call.arg(1, "exog"), call.arg(0, "endog"))
    return Regression(features, labels, [])


def _formula(call: Call) -> Value:
    formula, table = call.arg(0, "formula"), call.table(1, "data")
    if table is not None and (subset := call.arg(2, "subset")) is not None:
        table = pick_rows(call.m, table, peek(call.m, subset) or subset, call.site)
    weights = peek(call.m, call.arg(None, "weights"))
    table = masked(table, weights.condition) if table and weights and weights.condition else table
    if table is None or not isinstance(formula, str) or "~" not in formula:
        return Regression(table and table.uncertain(), None, [])
    label, terms = (re.findall(r"[A-Za-z_]\w*\b(?![.(])", side) for side in formula.split("~", 1))
    return Regression(table.select(terms).uncertain(), table.select(label[:1]), terms)


def _word_vectors(call: Call) -> Value:
    table = call.table(0, "sentences", "documents", "corpus")
    if table is None or not table.holds_rows:
        return Unknown()
    return statistic(learn(call, Kind.VOCABULARY, table, spelled(call, "Word2Vec")).bit)


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("xgboost.train lightgbm.train", _train),
    **named("xgboost.Booster lightgbm.Booster", _booster),
    **named("xgboost.cv lightgbm.cv catboost.cv", _cv),
    **named(
        "OLS WLS GLS GLM Logit Probit MNLogit Poisson RLM QuantReg", _regression, "statsmodels"
    ),
    **named("ols wls glm logit probit mnlogit poisson from_formula", _formula, "statsmodels"),
    **named("Word2Vec FastText Doc2Vec", _word_vectors, "gensim"),
    "statsmodels.add_constant": lambda call: call.table(0, "data") or Unknown(),
}
