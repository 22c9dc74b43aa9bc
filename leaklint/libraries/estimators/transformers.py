"""Objects that are fitted and then transform."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Self

from leaklint.domain.basis import Guess
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Learner, Trait
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, with_rows
from leaklint.flow.data.combining import apply_statistics, note_numbered, out_of_sight
from leaklint.flow.data.cutting import masked
from leaklint.flow.guesses.labels import seem_labels
from leaklint.flow.values import (
    Instance,
    LibraryObject,
    Mapping,
    Method,
    Seq,
    Unknown,
    constants_in,
)
from leaklint.libraries.effects import settings
from leaklint.libraries.step_making import learn, upright
from leaklint.libraries.tables.categories import as_categorical
from leaklint.libraries.tables.column_names import drop_columns, mark_aligned

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

FEATURES = ("X", "x", "raw_documents", "texts", "data", "train_data", "y")
LABELS = ("y", "Y", "label", "labels")
FITTING = frozenset({"fit", "partial_fit", "fit_on_texts", "adapt"})
_ADDING = frozenset({"partial_fit", "fit_on_texts"})
TRANSFORMING = frozenset({"transform", "texts_to_sequences", "texts_to_matrix", "__call__"})
RESAMPLING = frozenset({"fit_resample", "fit_sample"})
_MIXING = frozenset({Kind.PROJECT, Kind.VOCABULARY, Kind.OTHER})
_COLUMN_LISTS = ("cols", "variables")
_CHOOSING = frozenset({Kind.SELECT, Kind.FILTER})


class Estimator(LibraryObject):
    """What transformers, models and their combinations share."""

    def __init__(self, name: str, params: dict[str, Value]) -> None:
        self.name = name
        self.params = params

    def is_one_of(self, classes: set[str]) -> bool | None:
        is_abstract = any("Base" in name or "Mixin" in name for name in classes)
        return self.name in classes or (None if is_abstract or not self.name else False)

    def fresh(self) -> Self:
        """An unfitted twin."""
        return copy.copy(self)

    def snapshot(self) -> Self:
        return copy.copy(self)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.params[name] if name in self.params else Method(self, name)

    def store_attribute(self, call: Call, name: str, value: Value) -> None:
        self.set_attribute(name, value)

    def set_attribute(self, name: str, value: Value) -> None:
        if not name.endswith("_"):
            self.params = self.params | {name: value}


def clone(value: Value, depth: int = 0) -> Value:
    if isinstance(value, Estimator):
        return value.fresh()
    if isinstance(value, Instance) and depth < 3:
        value.catch_up()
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
        self.guess: Guess | None = None
        self.steps = 0
        self.is_fitted = False

    def fresh(self) -> Self:
        twin = copy.copy(self)
        twin.steps, twin.is_fitted = 0, False
        return twin

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        is_state = name.endswith("_") or name in ("word_index", "word_counts", "k_feature_names")
        return self._state(m) if is_state else super().attribute(m, name, site)

    def was_fitted(self) -> bool | None:
        return self.is_fitted if self.kind else None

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
        if name == "sample" and self.kind is Kind.RESAMPLE:
            name = "fit_resample"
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
        if name == "transform_x_y":
            return Seq([self._transform(call, table), call.arg(1, "y")], is_tuple=True)
        if name in TRANSFORMING or name == "fit_transform":
            output = self._transform(call, table)
            if name == "transform" and self.name in settings.READS_LABELS_TO_TRANSFORM:
                return self._with_labels(call, output)
            if self._works_in_place(call, table) and isinstance(output, Table):
                table.become(output)
            return output
        if name == "inverse_transform":
            for step in call.m.ledger.steps_in(self.steps & table.steps):
                if step.calls and step.calls == call.m.calls and step.rows == table.rows:
                    step.traits.add(Trait.UNDONE)
            return table.minus(self.steps).plus(call.m.mark(MarkKind.UNSEEN, call.site))
        return Unknown()

    @property
    def learns(self) -> Kind | None:
        return settings.kind_given(self.name, self.kind, self.params)

    def _works_in_place(self, call: Call, table: Table) -> bool:
        """With `copy=False`, an array is overwritten. A frame is converted first."""
        copies = call.arg(None, "copy", default=self.params.get("copy"))
        return copies is False and table.form is Form.ARRAY and self.kind not in _MIXING

    def _with_labels(self, call: Call, output: Value) -> Value:
        m, labels = call.m, peek(call.m, call.arg(1, "y"))
        if labels is None or not isinstance(output, Table):
            return output
        fitted = [path for step in m.ledger.steps_in(self.steps) for path in step.rows]
        seen = output.on_rows(tuple(dict.fromkeys([*fitted, *output.rows])))
        return self._in_own_columns(output, learn(call, Kind.TARGET, seen, self._learner(call)).bit)

    def _learner(self, call: Call) -> Learner:
        return Learner(self.name, call.node_of(0, *FEATURES), call.receiver_node, self.built)

    def _own_columns(self) -> list[str | int] | None:
        return constants_in(self.params.get("cols") or self.params.get("variables"))

    def _in_own_columns(self, table: Table, steps: int) -> Table:
        names = self._own_columns()
        return (
            table.with_columns(table.select(names).plus(steps).columns)
            if names
            else table.plus(steps)
        )

    def _fit(self, call: Call, table: Table, *, adds: bool) -> None:
        earlier = self.steps if adds else 0
        self.steps, self.is_fitted = earlier, True
        kind = self.learns
        if kind is None or (table.is_row and not adds):
            return
        if kind is Kind.CODES and table.condition:
            # `False` and `True` get the same codes on each side.
            return
        weights = peek(call.m, call.arg(None, "sample_weight"))
        if weights and weights.condition:
            table = masked(table, weights.condition)
        step = learn(call, kind, table, self._learner(call))
        step.group_keys, step.guess = None, self.guess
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

    def _handing_on(self, call: Call, *args: Value) -> Call | None:
        """The call of the user's function; None if its keywords are out of sight."""
        inner, options = call.passing(*args), self.params.get("kw_args")
        if isinstance(options, Mapping):
            inner.kwargs = {k: v for k, v in options.entries.values() if isinstance(k, str)}
        return inner if options is None or isinstance(options, Mapping) else None

    def _transform(self, call: Call, table: Table) -> Value:
        m = call.m
        function = self.params.get("func")
        if self.name == "FunctionTransformer" and function is not None:
            if inner := self._handing_on(call, table):
                return m.call(inner, function)
            return out_of_sight(m, table, call.site).on_rows(table.rows)
        if self.name == "Normalizer" and upright(m, table):
            return m.library.call(call.passing(table), "sklearn.preprocessing.normalize")
        if self.name == "CyclicalFeatures" and (names := self._own_columns()):
            waves = table.select(names).plus(self.steps).columns
            return table.with_columns(
                {f"{n}_{f}": c for n, c in waves.items() for f in ("sin", "cos")}
            )
        if self.name == "DropFeatures":
            return drop_columns(m, table, self.params.get("features_to_drop") or Unknown())
        if self.name == "MatchCategories":
            table = as_categorical(call, table, ())
        elif self.name == "MatchVariables":
            mark_aligned(m, table)
            table = table.uncertain()
        steps = self.steps | (0 if self.learns else self._given_steps(m))
        if not self.steps:
            is_unseen = not self.is_fitted and self.learns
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
        if self._own_columns() and self.kind not in _CHOOSING:
            return self._in_own_columns(table, steps)
        result = table.plus(steps)
        if self.kind in (Kind.SCALE, Kind.IMPUTE) and "transform" not in self.params:
            result.form = Form.ARRAY
        result.retains = table.retained
        result.exact = table.exact and self.kind not in _CHOOSING
        return result

    def _given_steps(self, m: Machine) -> int:
        """What it is handed may itself have been learned: `Binarizer(threshold=X.mean())`."""
        given = peek(m, Seq([v for key, v in self.params.items() if key not in _COLUMN_LISTS]))
        if given is None or not given.is_summary:
            return 0
        note_numbered(m, given)
        apply_statistics(m, given.steps, Kind.IMPUTE if "Imputer" in self.name else None)
        return given.steps

    def _resample(self, call: Call, table: Table) -> Value:
        labels = call.table(1, *LABELS)
        if self.name == "FunctionSampler" and (function := self.params.get("func")) is not None:
            return call.m.call(self._handing_on(call, table, labels) or call.passing(), function)
        features = table.plus(self.steps).reordered()
        if labels is None:
            return Seq([features, Unknown()], is_tuple=True)
        labels = labels.copy()
        labels.order = features.order
        return Seq([features, labels], is_tuple=True)
