"""Objects that are fitted and then transform."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Self

from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner, Trait
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, with_rows
from leaklint.flow.guesses.labels import seem_labels
from leaklint.flow.values import Instance, LibraryObject, Method, Seq, Unknown, constants_in
from leaklint.libraries.estimators.classes import GIVEN_STATE
from leaklint.libraries.step_making import learn

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

FEATURES = ("X", "x", "raw_documents", "texts", "data", "train_data", "y")
LABELS = ("y", "Y", "label", "labels")
FITTING = frozenset({"fit", "partial_fit", "fit_on_texts", "adapt"})
_ADDING = frozenset({"partial_fit", "fit_on_texts"})
TRANSFORMING = frozenset({"transform", "texts_to_sequences", "texts_to_matrix", "__call__"})
RESAMPLING = frozenset({"fit_resample", "fit_sample"})
_MIXING = frozenset({Kind.PROJECT, Kind.VOCABULARY, Kind.OTHER})
_CHOOSING = frozenset({Kind.SELECT, Kind.FILTER})


class Estimator(LibraryObject):
    """What transformers, models and their combinations share."""

    def __init__(self, name: str, params: dict[str, Value]) -> None:
        self.name = name
        self.params = params

    def fresh(self) -> Self:
        """An unfitted twin."""
        return copy.copy(self)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.params[name] if name in self.params else Method(self, name)


def clone(value: Value, depth: int = 0) -> Value:
    if isinstance(value, Estimator):
        return value.fresh()
    if isinstance(value, Instance) and depth < 3:
        twin = Instance(value.of)
        twin.attributes = {
            name: clone(attribute, depth + 1) for name, attribute in value.attributes.items()
        }
        twin.stand_in = value.stand_in.fresh() if isinstance(value.stand_in, Estimator) else None
        return twin
    if isinstance(value, Unknown):
        unknown = Unknown(value.name)
        unknown.maker, unknown.is_loaded = value.maker, value.is_loaded
        return unknown
    return value


def features_of(call: Call) -> Table | None:
    table = call.table(0, *FEATURES)
    return table and with_rows(call.m, table)


class Transformer(Estimator):
    """A step of some kind; with no kind, one that learns nothing."""

    def __init__(self, name: str, params: dict[str, Value], kind: Kind | None, built: Site) -> None:
        super().__init__(name, params)
        self.kind = kind
        self.built = built
        self.steps = 0
        self.is_fitted = False

    def fresh(self) -> Self:
        twin = copy.copy(self)
        twin.steps, twin.is_fitted = 0, False
        return twin

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        is_state = name.endswith("_") or name in ("word_index", "word_counts", "k_feature_names")
        return self._state(m) if is_state else super().attribute(m, name, site)

    def has(self, name: str) -> bool | None:
        return self.is_fitted if name.endswith("_") else None

    def _state(self, m: Machine) -> Value:
        return statistic(self.steps) if self.steps else Unknown()

    def call(self, call: Call) -> Value:
        return self.method(call, "transform")

    def method(self, call: Call, name: str) -> Value:
        if name in ("set_output", "set_params"):
            self.params = self.params | call.kwargs
            return self
        if name in ("get_support", "get_feature_names_out", "get_feature_names", "get_vocabulary"):
            return self._state(call.m)
        table = features_of(call)
        if table is None:
            return self if name in FITTING else Unknown()
        if name in FITTING or name == "fit_transform" or name in RESAMPLING:
            self._fit(call, table, adds=name in _ADDING)
            if name in FITTING:
                self._note_fragment(call.m, table)
                return self
        if name in RESAMPLING:
            return self._resample(call, table)
        if name in TRANSFORMING or name == "fit_transform":
            return self._transform(call, table)
        if name == "inverse_transform":
            return table.minus(self.steps).plus(call.m.mark(MarkKind.UNSEEN, call.site))
        return Unknown()

    def _given_state(self) -> Value:
        given = self.params.get(GIVEN_STATE.get(self.name, ""))
        return None if given == "auto" else given

    def _learns(self) -> bool:
        params = self.params
        if self.kind is None or self._given_state() is not None or "mapping" in params:
            return False
        if self.name == "TfidfVectorizer" and params.get("vocabulary") is not None:
            return params.get("use_idf") is not False
        if self.name == "CategoricalImputer":
            return params.get("imputation_method") == "frequent"
        if self.name == "ValueClipper":
            return params.get("percentiles") is not None
        if params.get("with_mean") is False and params.get("with_std") is False:
            return False
        if self.name == "TfidfTransformer":
            return params.get("use_idf") is not False
        return params.get("strategy") != "constant" and params.get("k") != "all"

    def _fit(self, call: Call, table: Table, *, adds: bool) -> None:
        earlier = self.steps if adds else 0
        self.steps, self.is_fitted = earlier, True
        if self.kind is None or not self._learns() or (table.is_row and not adds):
            return
        learner = Learner(self.name, call.node_of(0, *FEATURES), call.receiver_node, self.built)
        step = learn(call, self.kind, table, learner)
        step.group_keys = None
        if earlier:
            step.traits.add(Trait.EXTENDS)
        if self._rejects_unseen():
            step.traits.add(Trait.REJECTS_UNSEEN)
        self.steps |= step.bit

    def _rejects_unseen(self) -> bool:
        handles = self.params.get("handle_unknown", "error") != "error" or "**" in self.params
        return not handles and self.name in ("OneHotEncoder", "OrdinalEncoder")

    def _note_fragment(self, m: Machine, table: Table) -> None:
        """In a fragment, a fit may be all there is to see."""
        if all(path.origin.is_vague for path in table.rows) and not seem_labels(table.rows):
            m.bound[self, ""] = table.plus(self.steps)

    def _transform(self, call: Call, table: Table) -> Value:
        m = call.m
        function = self.params.get("func")
        if self.name == "FunctionTransformer" and function is not None:
            return m.call(call.passing(table), function)
        given = peek(m, self._given_state() or self.params.get("vocabulary"))
        steps = self.steps | (given.steps if given and given.is_summary else 0)
        if not self.steps:
            is_unseen = not self.is_fitted and self._learns()
            mark = (
                MarkKind.UNSEEN
                if is_unseen
                else MarkKind.LISTED
                if self.kind
                else MarkKind.RESCALED
            )
            steps |= m.mark(mark, self.built)
        if self.kind in _MIXING or self.name in ("HashingVectorizer", "PolynomialFeatures"):
            mixed = table.merged(steps).shaped(Form.ARRAY)
            return mixed if self.name in ("PolynomialFeatures", "PCA") else mixed.veiled()
        columns = self.params.get("cols") or self.params.get("variables")
        if (names := constants_in(columns)) is not None:
            return table.with_columns(table.select(names).plus(steps).columns)
        result = table.plus(steps)
        if self.kind in (Kind.SCALE, Kind.IMPUTE) and "transform" not in self.params:
            result.form = Form.ARRAY
        result = result.uncertain() if self.name == "DropFeatures" else result
        result.retains = result.retained
        result.exact = table.exact and self.kind not in _CHOOSING and self.name != "DropFeatures"
        return result

    def _resample(self, call: Call, table: Table) -> Value:
        labels = call.table(1, *LABELS)
        features = table.plus(self.steps).reordered()
        if labels is None:
            return Seq([features, Unknown()], is_tuple=True)
        labels = labels.copy()
        labels.order = features.order
        return Seq([features, labels], is_tuple=True)
