"""Splitters, and cross-validation lowered to a fold cut, a clone, a fit and a score."""

from __future__ import annotations

import ast
import copy
from typing import TYPE_CHECKING, Self

from leaklint.domain.rows import Cut, CutKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table, row_numbers, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, with_rows
from leaklint.flow.data.cutting import rows_counted_by, split
from leaklint.flow.data.scoring import experiments_behind, mark_scored
from leaklint.flow.python.iteration import Range
from leaklint.flow.values import Instance, LibraryObject, Seq, Unknown, symbol_of
from leaklint.libraries.estimators.classes import FOLD_SPLITTERS
from leaklint.libraries.estimators.models import Model, examples_in
from leaklint.libraries.estimators.transformers import FEATURES, LABELS, Estimator, clone
from leaklint.libraries.frameworks.datasets import Dataset
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.splitting.sampling import numbers_for, seed_of
from leaklint.libraries.tables.grouping import keys_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def train_test_split(call: Call) -> Value:
    m = call.m
    arrays = call.args or [call.kwargs[name] for name in ("X", "y") if name in call.kwargs]
    tables = [
        numbers_for(call, value.stop) if isinstance(value, Range) else m.as_table(value)
        for value in arrays
    ]
    first = next((with_rows(m, table) for table in tables if table), None)
    if first is None or (call.is_open and not call.args):
        return Unknown()
    seed, shuffles = seed_of(call), call.arg(None, "shuffle", default=True)
    sizes = tuple(symbol_of(call.kwargs.get(name)) for name in ("test_size", "train_size"))
    is_stratified = call.arg(None, "stratify") is not None
    # Arguments out of sight may hold a seed, and two such calls may then draw the same rows.
    is_repeatable = seed is not None or shuffles is False or call.is_open
    key = (first.rows, first.order, seed, sizes, is_stratified) if is_repeatable else None
    cut = m.cut(CutKind.FLAG if shuffles is False else CutKind.RANDOM, key, call.site)
    cut.seed = cut if call.is_open or m.notes.get("seeded") else seed
    parts: list[Value] = []
    for value, table in zip(arrays, tables, strict=True):
        if isinstance(value, Dataset):
            parts += value.split(cut)
        else:
            parts += split(with_rows(m, table), cut) if table else [Unknown(), Unknown()]
    return Seq(parts)


class Folds(LibraryObject):
    """What `split` gives: pairs of row numbers."""

    truth = None

    def __init__(self, numbers: Table, cut: Cut) -> None:
        self.numbers, self.cut = numbers, cut

    def each(self, m: Machine, loop: Loop) -> Value:
        return Seq(list(split(self.numbers, self.cut)), is_tuple=True)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self.each(m, Loop())

    def method(self, call: Call, name: str) -> Value:
        return self.each(call.m, Loop())

    def unpack(self, m: Machine, count: int) -> list[Value] | None:
        return [self.each(m, Loop()) for _ in range(count)]


class Splitter(LibraryObject):
    def __init__(self, name: str, call: Call) -> None:
        self.name = name
        self.built = call
        self.count = call.arg(0, "n_splits")

    def _folds(self, call: Call, table: Table) -> Folds:
        is_single = self.count == 1 and self.name not in FOLD_SPLITTERS
        seed = seed_of(self.built)
        key = (self.name, table.rows, table.order, symbol_of(self.count), seed)
        cut = call.m.cut(CutKind.RANDOM if is_single else CutKind.FOLD, key, call.site)
        cut.seed = seed
        if (groups := call.arg(2, "groups")) is not None:
            cut.columns = keys_of(call.m, groups)
        return Folds(row_numbers(table.rows), cut)

    def method(self, call: Call, name: str) -> Value:
        if name != "split":
            return Unknown()
        table, labels = call.table(0, "X"), peek(call.m, call.arg(1, "y"))
        if (table is None or not table.rows) and labels is not None:
            table = labels
        return self._folds(call, with_rows(call.m, table)) if table else Unknown()

    def each(self, m: Machine, loop: Loop) -> Value:
        """Early scikit-learn gave a splitter the labels or a length, and looped over it."""
        source = self.built.arg(0, "y", "n")
        if peek(m, source) is None and not rows_counted_by(source):
            return Unknown()
        return self._folds(self.built, numbers_for(self.built, source)).each(m, loop)


def cross_validate(call: Call, estimator: Value, data: Value, labels: Value, cv: Value) -> Table:
    m = call.m
    features, answers = examples_in(call, data, labels)
    # Folds that the user lists may well be a plain training and validation set.
    is_listed = isinstance(cv, Seq) or getattr(cv, "maker", "").endswith("PredefinedSplit")
    if features is None or features.is_row or is_listed:
        return statistic(0)
    cut = Cut(CutKind.FOLD, call.site)
    if (groups := call.arg(None, "groups")) is not None:
        cut.columns = keys_of(m, groups)
    training, held_out = split(features, cut)
    model = clone(estimator)
    if not isinstance(model, Estimator | Instance):
        model = Model("model", {})
    m.call_method(call.passing(training, answers and split(answers, cut)[0]), model, "fit")
    output = peek(m, m.call_method(call.passing(held_out), model, "predict"))
    steps = output.steps if output else 0
    mark_scored(m, steps, call.site)
    for experiment in experiments_behind(m, steps):
        experiment.data = experiment.fit.data = _data_node(call, data)
        experiment.fit.subject = call.receiver_node if call.arg(0) is data else call.node_of(0)
    return statistic(steps)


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
        self.best: Value = None

    def fresh(self) -> Self:
        twin = copy.copy(self)
        twin.best = None
        return twin

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.best if name == "best_estimator_" and self.best else m.derived(name, self)

    def method(self, call: Call, name: str) -> Value:
        if name != "fit":
            return call.m.call_method(call, self.best, name) if self.best else Unknown()
        data, labels = call.arg(0, *FEATURES), call.arg(1, *LABELS)
        cross_validate(call, self.estimator, data, labels, self.params.get("cv"))
        best = clone(self.estimator)
        self.best = best if isinstance(best, Estimator | Instance) else Model("model", {})
        call.m.call_method(call, self.best, "fit")
        return self


def _note_seed(call: Call) -> Value:
    """Once NumPy has been seeded twice, two splits with no seed of their own may be the same."""
    call.m.notes["seeded"] = call.m.notes.get("seeded") is not None
    return None


FUNCTIONS: dict[str, FunctionHandler] = {
    "*.train_test_split": train_test_split,
    **named("cross_val_score cross_validate learning_curve validation_curve", _cross_val, "*"),
    "*.permutation_test_score": _cross_val,
    "*.cross_val_predict": _cross_val_predict,
    "numpy.seed": _note_seed,
}
