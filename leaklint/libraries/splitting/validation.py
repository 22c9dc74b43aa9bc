"""Cross-validation and searches, lowered to a fold cut, a clone, a fit and a score."""

from __future__ import annotations

import ast
import copy
from typing import TYPE_CHECKING, Self

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.experiments import Tuning
from leaklint.domain.rows import Cut, CutKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import split
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.scoring import experiments_behind, mark_scored, note_private
from leaklint.flow.values import Instance, Seq, Unknown
from leaklint.libraries.estimators.models import Model, Tuned, examples_in, tuned_parameters
from leaklint.libraries.estimators.transformers import FEATURES, LABELS, Estimator, clone
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.splitting.splitters import Folds, Splitter, note_scheme

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def cross_validate(call: Call, estimator: Value, data: Value, labels: Value, cv: Value) -> Table:
    m = call.m
    features, answers = examples_in(call, data, labels)
    # Folds that the user lists may well be a plain training and validation set.
    # `cv=[(train_rows, valid_rows)]`
    is_listed = isinstance(cv, Seq) or getattr(cv, "maker", "").endswith("PredefinedSplit")
    if features is None or features.is_row or is_listed:
        return statistic(0)
    cut = Cut(CutKind.FOLD, call.site)
    if isinstance(cv, Unknown) and cv.provenance and cv.provenance.maker:
        hand_over(call.passing(features), cv.provenance.maker)
    elif isinstance(cv, Splitter) and not cv.is_listed:
        hand_over(call.passing(features), cv.name)
    note_scheme(call, cut, _splitter_name(call, cv), call.arg(None, "groups"), labels)
    training, held_out = split(features, cut)
    model = _fresh_model(call, estimator)
    earlier = len(m.record.experiments)
    m.call_method(call.passing(training, answers and split(answers, cut)[0]), model, "fit")
    # A search inside what is cross-validated only tunes it. The outer folds give the score.
    note_private(m.record.experiments[earlier:], training, m.ledger.next_bit)
    output = peek(m, m.call_method(call.passing(held_out), model, "predict"))
    steps = output.steps if output else 0
    mark_scored(m, steps, call.site)
    for experiment in experiments_behind(m, steps):
        experiment.data = experiment.fit.data = _data_node(call, data)
        experiment.fit.subject = call.receiver_node if call.arg(0) is data else call.node_of(0)
    return statistic(steps)


def _splitter_name(call: Call, cv: Value) -> str:
    if isinstance(cv, Splitter):
        return cv.name
    if isinstance(cv, Folds):
        return cv.cut.splitter if not call.arg(None, "groups") else ""
    return "KFold" if isinstance(cv, int) or (cv is None and not call.is_open) else ""


def _fresh_model(call: Call, estimator: Value) -> Value:
    if isinstance(estimator, Estimator | Instance):
        return clone(estimator)
    model = Model("", {}).unlisted()
    if isinstance(estimator, Unknown) and estimator.is_made:
        model.guess = Guess(Ground.UNSEEN, call.site, estimator.maker)
    return model


def _data_node(call: Call, data: Value) -> ast.expr | None:
    position = next((n for n, value in enumerate(call.args) if value is data), len(call.args))
    return call.node_of(position, *FEATURES, "dtrain", "train_set")


def _cross_val(call: Call) -> Value:
    estimator, data = call.arg(0, "estimator"), call.arg(1, "X")
    return cross_validate(call, estimator, data, call.arg(2, "y"), call.arg(None, "cv"))


def _cross_val_predict(call: Call) -> Value:
    scores, table = _cross_val(call), call.table(1, "X")
    return table.holding(scores.rest) if table and isinstance(scores, Table) else Unknown()


class Search(Estimator):
    """It cross-validates clones, then refits one more on all that it was given."""

    def __init__(self, name: str, call: Call) -> None:
        super().__init__(name, call.kwargs)
        self.estimator = call.arg(0, "estimator")
        self.cv = call.arg(None, "cv", default=Unknown() if call.is_open else None)
        self.best: Value = None
        self.tuning: Tuning | None = None

    def fresh(self) -> Self:
        twin = copy.copy(self)
        twin.best = None
        return twin

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "best_params_" and self.tuning:
            return tuned_parameters(self.tuning)
        return self.best if name == "best_estimator_" and self.best else m.derived(name, self)

    def store_attribute(self, call: Call, name: str, value: Value) -> None:
        if name == "best_estimator_":
            self.best = value

    def method(self, call: Call, name: str) -> Value:
        if name != "fit":
            return call.m.call_method(call, self.best, name) if self.best else Unknown()
        data, labels = call.arg(0, *FEATURES), call.arg(1, *LABELS)
        cross_validate(call, self.estimator, data, labels, self.cv)
        table = peek(call.m, data)
        self.tuning = Tuning(table.rows, call.site, call.m.calls) if table else None
        self.best = _fresh_model(call, self.estimator)
        if isinstance(self.best, Model) and self.tuning:
            self.best.params = self.best.params | {"best_params_": Tuned(self.tuning)}
        call.m.call_method(call, self.best, "fit")
        return self


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("cross_val_score cross_validate learning_curve validation_curve", _cross_val, "*"),
    "*.permutation_test_score": _cross_val,
    "*.cross_val_predict": _cross_val_predict,
}
