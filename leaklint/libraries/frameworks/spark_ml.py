"""Spark ML: `fit` gives a new object, and each stage reads some columns and adds others."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from functools import partial

from leaklint.domain.experiments import Proof
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import Cut, CutKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.cutting import split
from leaklint.flow.data.scoring import mark_scored
from leaklint.flow.machine import Machine
from leaklint.flow.python.iteration import each_of, items_of
from leaklint.flow.values import LibraryObject, Seq, Unknown
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.frameworks import spark_frames
from leaklint.libraries.frameworks.spark_frames import Frame
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.step_making import learn
from leaklint.libraries.tables.column_names import keys_in, select_columns

LEARNING = {
    **named("StandardScaler MinMaxScaler MaxAbsScaler RobustScaler", Kind.SCALE),
    **named("CountVectorizer IDF Word2Vec", Kind.VOCABULARY),
    **named("ChiSqSelector UnivariateFeatureSelector", Kind.SELECT),
    **named("StringIndexer VectorIndexer OneHotEncoder OneHotEncoderEstimator", Kind.CODES),
    "Imputer": Kind.IMPUTE,
    "PCA": Kind.PROJECT,
    "QuantileDiscretizer": Kind.BINS,
    "TargetEncoder": Kind.TARGET,
    "VarianceThresholdSelector": Kind.FILTER,
}


class Stage(LibraryObject):
    def __init__(self, call: Call, name: str) -> None:
        self.name = name
        self.params = dict(call.kwargs)
        self.built = call.site

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return m.derived(name, self)

    def method(self, call: Call, name: str) -> Value:
        if name == "setParams":
            self.params = self.params | call.kwargs
        elif name.startswith("set"):
            self.params = self.params | {name[3:4].lower() + name[4:]: call.arg(0, "value")}
        elif name.startswith("get"):
            return self.params.get(name[3:4].lower() + name[4:]) or Unknown()
        elif name in ("fit", "transform", "evaluate") and (table := call.table(0, "dataset")):
            if name == "fit":
                return self.fitted(call, table)
            output = self.applied(call, table)
            return Frame(output) if name == "transform" else _scored(call, output)
        else:
            return Unknown()
        return self

    def fitted(self, call: Call, table: Table) -> Stage:
        return self

    def applied(self, call: Call, table: Table) -> Table:
        return table


class _Assembled:
    """The identity of a column of vectors, by which a model finds the columns that went in."""

    def __init__(self, inputs: Table) -> None:
        self.inputs = inputs


class Feature(Stage):
    _steps = 0

    def _pairs(self) -> list[tuple[Value, Hashable]]:
        """What is read for each column that is written."""
        given = self.params
        read = given.get("inputCol") or given.get("inputCols") or given.get("featuresCol")
        if read is None and self.name.endswith("Selector"):
            read = "features"
        outputs = given.get("outputCols") or given.get("outputCol")
        written = (keys_in(outputs) if outputs else []) or [Unknown()]
        each = items_of(read)
        if each and len(each) == len(written) > 1:
            return list(zip(each, written, strict=True))
        return [(read, key) for key in written]

    def _read(self, m: Machine, table: Table, columns: Value) -> Table:
        # Which columns `RFormula` or `SQLTransformer` reads is out of sight.
        return table.holding(Column()) if columns is None else select_columns(m, table, columns)

    def fitted(self, call: Call, table: Table) -> Stage:
        twin, kind = copy.copy(self), LEARNING.get(self.name)
        is_idle = self.params.get("withStd") is False and not self.params.get("withMean")
        if kind is not None and not is_idle:
            learner = Learner(self.name, call.node_of(0, "dataset"), None, self.built)
            twin._steps = learn(
                call, kind, self._read(call.m, table, self._pairs()[0][0]), learner
            ).bit
        return twin

    def applied(self, call: Call, table: Table) -> Table:
        m = call.m
        steps = self._steps or m.mark(MarkKind.RESCALED, self.built)
        for columns, key in self._pairs():
            inputs = self._read(m, table, columns)
            column = inputs.merged(steps).blended()
            if self.name == "VectorAssembler":
                column = column._replace(identity=_Assembled(inputs))
            table = table.with_columns({key: column})
        return table


class Predictor(Stage):
    _model: Model | None = None

    def _features(self, m: Machine, table: Table) -> Table:
        if self.name == "ALS":
            names = [self.params.get(f"{side}Col", side) for side in ("user", "item")]
            return select_columns(m, table, Seq(names))
        features = select_columns(m, table, self.params.get("featuresCol", "features"))
        assembled = features.blended().identity
        if isinstance(assembled, _Assembled):
            inputs = assembled.inputs.on_rows(table.rows)
            return inputs.plus(features.steps & ~inputs.steps)
        return features

    def fitted(self, call: Call, table: Table) -> Stage:
        twin = copy.copy(self)
        twin._model = Model(self.name, {})
        labels = table.select(
            [self.params.get("labelCol") or self.params.get("ratingCol", "label")]
        )
        is_supervised = not self.name.endswith(("Means", "Mixture", "LDA"))
        twin._model.train(call, self._features(call.m, table), labels if is_supervised else None)
        return twin

    def applied(self, call: Call, table: Table) -> Table:
        if self._model is None:
            return table
        output = self._model.use(call, self._features(call.m, table), scored=False).blended()
        name = self.params.get("predictionCol", "prediction")
        return table.with_columns(dict.fromkeys((name, "probability", "rawPrediction"), output))


class Pipeline(Stage):
    def _stages(self, m: Machine) -> list[Value]:
        stages = self.params.get("stages")
        return list(stages.items) if isinstance(stages, Seq) else each_of(m, stages)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.params.get("stages") if name == "stages" else super().attribute(m, name, site)

    def fitted(self, call: Call, table: Table) -> Stage:
        stages, twin = self._stages(call.m), copy.copy(self)
        for position, stage in enumerate(stages):
            if isinstance(stage, Stage):
                stages[position] = stage = stage.fitted(call, table)
            if position < len(stages) - 1:
                table = _through(call, stage, table)
        twin.params = {"stages": Seq(stages)}
        return twin

    def applied(self, call: Call, table: Table) -> Table:
        for stage in self._stages(call.m):
            table = _through(call, stage, table)
        return table


def _through(call: Call, stage: Value, table: Table) -> Table:
    if isinstance(stage, Stage):
        return stage.applied(call, table)
    return table.plus(call.m.mark(MarkKind.UNSEEN, call.site)).uncertain()


class Search(Stage):
    """`CrossValidator` and `TrainValidationSplit`. Each then refits on all that it was given."""

    _best: Stage | None = None

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self._best if name == "bestModel" and self._best else m.derived(name, self)

    def fitted(self, call: Call, table: Table) -> Stage:
        estimator, twin = self.params.get("estimator"), copy.copy(self)
        if isinstance(estimator, Stage):
            training, held_out = split(table, Cut(CutKind.FOLD, call.site))
            _scored(call, estimator.fitted(call, training).applied(call, held_out))
            twin._best = estimator.fitted(call, table)
        return twin

    def applied(self, call: Call, table: Table) -> Table:
        return _through(call, self._best, table)


class Evaluator(Stage):
    """It scores the predictions that the frame already holds."""


def _scored(call: Call, table: Table) -> Value:
    m = call.m
    steps = table.steps & m.ledger.mask_of(MarkKind.PREDICTION)
    mark_scored(m, steps, call.site, Proof.METRIC)
    return statistic(steps)


_BY_MODULE: dict[str, type[Stage]] = {
    **named("classification regression clustering recommendation", Predictor),
    "evaluation": Evaluator,
    "feature": Feature,
}
_BY_NAME: dict[str, type[Stage]] = {
    **named("CrossValidator TrainValidationSplit", Search),
    "Pipeline": Pipeline,
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    if "ml" not in parts:
        return spark_frames.handler_for(parts)
    name = parts[-1]
    kind = _BY_NAME.get(name) or _BY_MODULE.get(parts[-2])
    return partial(kind, name=name) if kind and name[:1].isupper() else None
