"""Models: fitting one records what it was trained on, and using it records an experiment."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from typing import TYPE_CHECKING, Self

from leaklint.domain.basis import Guess
from leaklint.domain.experiments import Experiment, Family, Fit, Prediction, Proof, Tuning
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import CutKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, steps_in, tables_in, with_rows
from leaklint.flow.data.combining import side_by_side
from leaklint.flow.data.cutting import less_a_few, masked, split
from leaklint.flow.data.deriving import is_shuffled, note_scatter
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.text import is_text
from leaklint.flow.values import Instance, LibraryObject, Mapping, Seq, Unknown, symbol_of
from leaklint.libraries.estimators.classes import SEMI_SUPERVISED
from leaklint.libraries.estimators.resuming import Memory
from leaklint.libraries.estimators.transformers import FEATURES, LABELS, Estimator, Transformer
from leaklint.libraries.tables.applying import is_callable
from leaklint.libraries.tables.datasets import Dataset, dataset_of
from leaklint.libraries.tables.storage import save, stored

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

TRAINING = frozenset({"fit", "partial_fit", "fit_generator", "train_on_batch"})
PREDICTING = frozenset(
    {"predict", "predict_proba", "predict_log_proba", "decision_function", "predict_classes"}
    | {"predict_generator", "predict_on_batch", "score_samples", "get_prediction"}
    | {"inplace_predict", "predict_joint_log_proba", "staged_predict", "staged_predict_proba"}
    | {"staged_decision_function"}
)
SCORING = frozenset({"score", "evaluate", "evaluate_generator", "test_on_batch"})
# What a forest tells of a row is a feature that was learned from the labels.
_EMBEDDING = frozenset({"transform", "fit_transform", "fit_predict", "apply", "decision_path"})
_VALIDATION = ("validation_data", "eval_set")
_RANKINGS = frozenset({"feature_importances_", "coef_", "pvalues", "tvalues"})
_RANKING_METHODS = frozenset({"feature_importance", "get_feature_importance", "get_score"})
_RETURNS_SELF = frozenset(
    {"to", "cuda", "cpu", "eval", "train", "float", "double", "set_params", "get_booster"}
)

_UNTRAINING = _RETURNS_SELF | {"add", "kneighbors", "radius_neighbors", "summary", "t_test"}


def examples_in(call: Call, features: Value, labels: Value) -> tuple[Table | None, Table | None]:
    m = call.m
    if isinstance(features, Dataset | Instance):
        dataset = dataset_of(call, features)
        has_labels = isinstance(dataset.parts, Seq) and len(dataset.parts.items) > 1
        features, labels = dataset.part(m, 0), dataset.part(m, -1) if has_labels else labels
    if isinstance(features, Seq) and features.exact:
        # The several inputs of a network describe the same rows.
        # `model.fit([words, numbers], y)`
        inputs = [table for item in features.items if (table := peek(m, item)) and table.holds_rows]
        features = side_by_side(inputs) if len(inputs) > 1 and not inputs[0].is_row else features
    table, answers = m.as_table(features), m.as_table(labels)
    if table and isinstance(features, Mapping):
        # `{"X": X, "weight": w}`: which entries are features is up to the model.
        table = table.uncertain()
    return table and with_rows(m, table).copy(), answers and answers.copy()


def called_held_out(call: Call, table: Table) -> Table:
    """Rows that are given where a framework takes its one validation or test set."""
    return table.plus(call.m.mark(MarkKind.HELD_OUT, call.site))


def weighted(call: Call, features: Table, labels: Table | None) -> tuple[Table, Table | None]:
    """`sample_weight=is_train`: a row of no weight is not trained on."""
    weights = peek(call.m, call.arg(2, "sample_weight"))
    if weights is None or not weights.condition or weights.rows != features.rows:
        # Ones and zeros that the code fills in may leave rows out as well.
        hidden = call.m.ledger.mask_of(MarkKind.HIDDEN)
        is_by_hand = weights and not weights.steps & ~hidden and not weights.blended().origins
        return less_a_few(call.m, features, call.site) if is_by_hand else features, labels
    return masked(features, weights.condition), labels and masked(labels, weights.condition)


class Tuned(LibraryObject):
    """The value of a parameter that a search chose."""

    truth = None

    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning


def tuned_parameters(tuning: Tuning) -> Mapping:
    """`best_params_`. One entry answers any key, and the named one survives `Model(**best)`."""
    value, parameters = Tuned(tuning), Mapping(exact=False)
    parameters.entries = {value: (value, value), "best_params_": ("best_params_", value)}
    return parameters


class Model(Estimator):
    def __init__(self, name: str, params: dict[str, Value], family: Family = "other") -> None:
        super().__init__(name, params)
        self.family = family
        self.fit: Fit | None = None
        self.guess: Guess | None = None
        self.is_listed = True
        self.is_pretrained = False
        self._without_validation: dict[Fit, Fit] = {}
        self.layers: list[Value] = []
        """Of a network: a preprocessing layer among them shapes every input."""
        self._learned: dict[Kind, int] = {}
        self.identity = object()
        self.memory = Memory()
        self._is_partial = False

    def fresh(self) -> Self:
        twin = copy.copy(self)
        twin.fit, twin._learned, twin.memory = None, {}, Memory()
        return twin

    def resumes(self) -> bool:
        """Whether its next fit adds to the last. A warm linear model ends up as a cold one does."""
        return self._is_partial or (
            self.params.get("warm_start") is True and (self.family == "other" or "SGD" in self.name)
        )

    def unlisted(self) -> Self:
        self.is_listed = False
        return self

    def likeness(self) -> Hashable:
        return self if self.fit or self.layers else (type(self).__name__, self.family)

    def was_fitted(self) -> bool | None:
        return self.fit is not None if self.is_listed and not self.is_pretrained else None

    def has(self, name: str) -> bool | None:
        return True if name in ("fit", "predict") else None

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name in _RANKINGS:
            return self._ranking(m)
        if name in ("best_estimator_", "booster_", "regressor_"):
            return self
        if name == "labels_" and self.fit:
            return self.fit.features.merged(self._step(m, Kind.OTHER)).veiled().shaped(Form.ARRAY)
        is_method = name in PREDICTING or name in SCORING or name in self.params
        return super().attribute(m, name, site) if is_method else m.derived(name, self)

    def store_attribute(self, call: Call, name: str, value: Value) -> None:
        if name.endswith("_") and not name.endswith(("_in_", "classes_")):
            # `model.coef_ = ...`
            hand_over(call, "", self)
        super().store_attribute(call, name, value)

    def _step(self, m: Machine, kind: Kind) -> int:
        """The model as a learning step, where what it learned is written into features."""
        fit = self.fit
        if fit is None:
            return 0
        if kind not in self._learned:
            learner = Learner(self.name, fit.data, fit.subject)
            step = m.new_step(kind, learner, fit.features.rows, fit.site)
            step.calls = fit.calls
            self._learned[kind] = step.bit
        return self._learned[kind]

    def _ranking(self, m: Machine) -> Value:
        return statistic(self._step(m, Kind.SELECT)) if self.fit else Unknown()

    def method(self, call: Call, name: str) -> Value:
        m = call.m
        if name in TRAINING or name in ("fit_predict", "fit_transform"):
            answers = None if name == "fit_generator" else call.arg(1, *LABELS)
            features, labels = examples_in(call, call.arg(0, *FEATURES, "generator"), answers)
            if features is not None:
                self._is_partial = name == "partial_fit"
                fit = self.train(call, *weighted(call, features, labels))
                # A data set brings its own labels, whether or not they are in sight.
                fit.supervised = fit.supervised or isinstance(call.arg(0, *FEATURES), Dataset)
                self._validate(call)
            if name in TRAINING:
                return self
        if call.arg(None, "pred_leaf", "pred_contrib", "pred_contribs") is True:
            name = "apply"
        if name in PREDICTING or name in SCORING:
            features, _ = examples_in(call, call.arg(0, *FEATURES, "exog"), None)
            if features is None:
                return Unknown()
            output = self.use(call, features, scored=name in SCORING)
            # Cluster numbers that become a feature carry what the clustering learned.
            clusters = name == "predict" and self.name.endswith("KMeans")
            return output.plus(self._step(m, Kind.OTHER)) if clusters else output
        if (
            name in _EMBEDDING
            and not is_callable(call.arg(0))
            and (table := call.table(0, *FEATURES))
        ):
            is_supervised = self.fit is not None and self.fit.supervised
            step = self._step(m, Kind.SELECT if is_supervised else Kind.OTHER)
            output = table.merged(step or m.mark(MarkKind.UNSEEN, call.site))
            return output.veiled().shaped(Form.ARRAY)
        if name in _RANKING_METHODS:
            return self._ranking(m)
        if name in ("save", "save_model", "save_weights"):
            return save(call, copy.copy(self))
        if name == "state_dict":
            return copy.copy(self)
        if name in ("load_state_dict", "load_weights", "load_model"):
            saved = call.arg(0) if name == "load_state_dict" else stored(call, call.arg(0))
            if isinstance(saved, Model) and saved.fit and (not self.fit or name == "load_model"):
                self.fit, self.layers = saved.fit, saved.layers
                self.memory = Memory(saved.memory.fits) if name == "load_model" else self.memory
            elif not isinstance(saved, Model) and not self.fit:
                # Stored weights that are then trained further may have seen any rows.
                hand_over(call.passing(), "", self)
        elif name not in _UNTRAINING and any(isinstance(value, Table) for value in call.args):
            hand_over(call, "", self)
        if name == "set_params":
            self.params = self.params | call.kwargs
        if name == "add":
            self.layers.append(call.arg(0))
        return self if name in _RETURNS_SELF else Unknown()

    def call(self, call: Call) -> Value:
        """A forward pass. It is training if the gradient of its result is then taken."""
        tables = tables_in(call)
        if not any(table.holds_rows for table in tables):
            first = call.table(0)
            tables = [first] if first else []
        table = peek(call.m, Seq([table for table in tables if table.rows == tables[0].rows]))
        if table is None or not table.holds_rows:
            return Unknown()
        if self.is_pretrained and self.fit is None:
            call.m.record.pretrained.add(call.site)
        output = ForwardPass(call, self, table, self._experiment(call, table))
        return _output_of(call.m, output, table)

    def _reading(self, m: Machine, table: Table) -> Table:
        """What the model makes use of, when it is handed `table`."""
        steps = 0
        for layer in self.layers:
            steps |= layer.steps if isinstance(layer, Transformer) else steps_in(m, layer)
        return table.plus(steps)

    def train(self, call: Call, features: Table, labels: Table | None) -> Fit:
        m = call.m
        if self.params.get("ignored_features"):
            features = features.uncertain()
        fit = Fit(self._reading(m, features), labels, call.site, m.calls)
        fit.family, fit.model, fit.is_repeated = self.family, self.identity, m.loops > 0
        fit.guess = self.guess
        fit.tuning = next((v.tuning for v in self.params.values() if isinstance(v, Tuned)), None)
        fit.subject, fit.data = call.receiver_node, call.node_of(0, *FEATURES)
        fit.maker, fit.is_listed = self.name, self.is_listed
        fit.takes_unlabelled_rows = self.name in SEMI_SUPERVISED
        m.record.fits.append(fit)
        start = call.arg(None, "xgb_model", "init_model")
        if isinstance(start := stored(call, start) if is_text(start) else start, Model):
            self.memory = Memory(start.memory.fits)
        elif not self.resumes():
            self.memory = Memory()
        self.memory.add(fit)
        self.fit, self._learned = fit, {}
        return fit

    def _validate_within(self, call: Call, fit: Fit) -> None:
        """Keras's `validation_split` holds out the last rows of what it is given."""
        m = call.m
        share = symbol_of(call.arg(None, "validation_split"))
        # A further fit of this model on the same table holds out the same rows.
        key = (self.identity, fit.features.rows, fit.features.order, share)
        cut = m.cut(CutKind.FLAG, key, call.site)
        if is_shuffled(fit.features):
            note_scatter(m, cut)
        training, held_out = split(fit.features, cut)
        inner = copy.copy(fit)
        inner.features = training
        inner.earlier = fit.earlier and self._without_validation.get(fit.earlier, fit.earlier)
        self._without_validation[fit] = inner
        experiment = Experiment(inner, held_out, call.site, m.calls)
        experiment.note_score(Proof.MONITOR, call.site)
        m.record.inner_experiments.append(experiment)

    def _validate(self, call: Call) -> None:
        if self.fit and call.arg(None, "validation_split") and not call.arg(None, *_VALIDATION):
            self._validate_within(call, self.fit)
        given = call.arg(None, *_VALIDATION)
        is_pair = isinstance(given, Seq) and not isinstance(
            next(iter(given.items), 0), Seq | Dataset
        )
        is_pair = is_pair or "validation_data" in call.kwargs
        for entry in given.items if isinstance(given, Seq) and not is_pair else [given]:
            is_keras = "validation_data" in call.kwargs
            self.watch(call, entry, stops=self._stops_early(call), is_held_out=is_keras)

    def _stops_early(self, call: Call) -> bool:
        options = self.params | call.kwargs
        callbacks = options.get("callbacks")
        makers = [getattr(item, "maker", "") for item in getattr(callbacks, "items", [])]
        return options.get("early_stopping_rounds") is not None or any(
            maker.endswith(("EarlyStopping", "early_stopping")) for maker in makers
        )

    def watch(self, call: Call, entry: Value, *, stops: bool, is_held_out: bool = False) -> None:
        """Rows that are scored while the model trains."""
        first = entry.items[0] if isinstance(entry, Seq) and entry.items else entry
        features, _ = examples_in(call, first, None)
        if features is not None and is_held_out:
            features = called_held_out(call, features)
        if features is not None and (experiment := self._experiment(call, features)):
            experiment.data = None
            experiment.note_score(Proof.MONITOR, call.site)
            experiment.chose = call.site if stops else None

    def _experiment(self, call: Call, features: Table, fit: Fit | None = None) -> Experiment | None:
        m, fit = call.m, fit or self.fit
        if fit is None:
            return None
        experiment = Experiment(fit, self._reading(m, features), call.site, m.calls)
        experiment.data = call.node_of(0, *FEATURES)
        m.record.experiments.append(experiment)
        return experiment

    def use(self, call: Call, features: Table, *, scored: bool) -> Table:
        m, output = call.m, None
        if self.is_pretrained and self.fit is None:
            m.record.pretrained.add(call.site)
        for fit in (self.fit, *self.memory.earlier_on(features.rows)):
            experiment = self._experiment(call, features, fit)
            mark = Prediction(m.ledger.next_bit, call.site, experiment)
            output = _output_of(m, mark, features).plus(output.steps if output else 0)
            if scored and experiment:
                experiment.note_score(Proof.METRIC, call.site)
        assert output is not None
        return statistic(output.steps) if scored else output


class ForwardPass(Prediction):
    """A network's output, which `backward` may yet show to have been training."""

    __slots__ = ("calls", "features", "has_trained", "network", "was_compared")

    def __init__(
        self, call: Call, network: Model, features: Table, experiment: Experiment | None
    ) -> None:
        super().__init__(call.m.ledger.next_bit, call.site, experiment)
        self.calls = call.m.calls
        self.network = network
        self.features = features
        self.has_trained = False
        self.was_compared = False

    def set_against(self, truth: Table) -> None:
        self.was_compared = True


def _output_of(m: Machine, output: Prediction, features: Table) -> Table:
    m.ledger.add(output)
    return features.holding(Column(output.bit, object())).shaped(Form.ARRAY)
