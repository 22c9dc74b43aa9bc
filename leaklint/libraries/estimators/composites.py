"""Estimators made of others: pipelines, column transformers and unions."""

from __future__ import annotations

import copy
from itertools import repeat
from typing import TYPE_CHECKING, Self

from leaklint.domain.marks import MarkKind
from leaklint.domain.record import ColumnList
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Trait
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import side_by_side
from leaklint.flow.values import LibraryObject, Mapping, Seq, Slice, Unknown, constants_in
from leaklint.libraries.estimators.classes import UNDERSAMPLERS
from leaklint.libraries.estimators.models import PREDICTING, SCORING, Model
from leaklint.libraries.estimators.transformers import (
    LABELS,
    RESAMPLING,
    Estimator,
    Transformer,
    clone,
    features_of,
)
from leaklint.libraries.handlers import FunctionHandler, named
from leaklint.libraries.tables.column_names import drop_columns, select_columns

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_TEXT_VECTORISERS = ("CountVectorizer", "TfidfVectorizer", "HashingVectorizer")
_FITS = frozenset({"fit", "fit_transform", "fit_predict"}) | RESAMPLING
_LISTS = ("steps", "transformer_list")


def _is_sampler(part: Value) -> bool:
    return isinstance(part, Transformer) and (
        part.kind is Kind.RESAMPLE or part.name in UNDERSAMPLERS
    )


def _pass_through(call: Call, part: Value, table: Table, labels: Value, *, fits: bool) -> Table:
    m = call.m
    if part is None or isinstance(part, str):
        return table
    if _is_sampler(part):
        drawn = m.call_method(call.passing(table, labels), part, "fit_resample") if fits else None
        return (isinstance(drawn, Seq) and peek(m, drawn.items[0])) or table
    inner = call.passing(table.copy(), labels) if fits else call.passing(table.copy())
    output = peek(m, m.call_method(inner, part, "fit_transform" if fits else "transform"))
    if output is None or not output.holds_rows:
        return table.plus(m.mark(MarkKind.UNSEEN, call.site)).uncertain()
    return output.on_rows(table.rows)


class Composite(Estimator):
    def __init__(self, name: str, parts: list[tuple[Value, Value]]) -> None:
        super().__init__(name, {})
        self.parts = parts

    @property
    def parts(self) -> list[tuple[Value, Value]]:
        return [(name, part) for name, part in _entries(self.listed, 2)]

    @parts.setter
    def parts(self, parts: list[tuple[Value, Value]]) -> None:
        # The user's code gets this very list as `steps`, and may change it.
        self.listed: Value = Seq([Seq(list(pair), is_tuple=True) for pair in parts])

    def set_attribute(self, name: str, value: Value) -> None:
        if name in _LISTS:
            self.listed = value
        super().set_attribute(name, value)

    def _set_params(self, call: Call) -> None:
        """`scale="passthrough"` replaces a part, and `scale__with_std=False` changes one."""
        for key, value in call.kwargs.items():
            name, _, inner = key.partition("__")
            if not inner:
                self.set_attribute(key, value)
                self.parts = [(old, value if old == key else part) for old, part in self.parts]
            elif isinstance(part := dict(self.parts).get(name), Estimator):
                part.method(call.passing(**{inner: value}), "set_params")

    def snapshot(self) -> Self:
        twin = copy.copy(self)
        twin.parts = [(n, p.snapshot() if isinstance(p, Estimator) else p) for n, p in self.parts]
        return twin

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name in ("named_steps", "named_transformers_"):
            return _Parts(self)
        if name in _LISTS:
            return self.listed
        return super().attribute(m, name, site) if name in PREDICTING else Unknown()


class _Parts(LibraryObject):
    """`named_steps`, which answers to a key or to an attribute."""

    def __init__(self, whole: Composite) -> None:
        self.mapping = Mapping()
        self.mapping.entries = {name: (name, part) for name, part in whole.parts}

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.item(m, name, site)

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return self.mapping.entries.get(key, (key, Unknown()))[1]

    def method(self, call: Call, name: str) -> Value:
        return call.m.call_method(call, self.mapping, name)


class Pipeline(Composite):
    """It shares its parts with whoever else holds them, unless it has a cache."""

    def fresh(self) -> Self:
        twin = copy.copy(self)
        twin.parts = [(name, clone(part)) for name, part in self.parts]
        return twin

    def was_fitted(self) -> bool | None:
        last = self.parts[-1][1] if self.parts else None
        return last.was_fitted() if isinstance(last, LibraryObject) else None

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        if isinstance(key, Slice) and (known := key.as_constant()):
            return Pipeline(self.name, self.parts[known])
        if isinstance(key, int) and -len(self.parts) <= key < len(self.parts):
            return self.parts[key][1]
        return next((part for name, part in self.parts if name == key), Unknown())

    def method(self, call: Call, name: str) -> Value:
        if name in ("set_params", "set_output"):
            self._set_params(call)
            return self
        table = features_of(call)
        if table is None or not self.parts:
            return self if name == "fit" else Unknown()
        if not (name in _FITS or name in PREDICTING or name in SCORING or name == "transform"):
            return Unknown()
        if name in _FITS and self.params.get("memory") is not None:
            self.parts = [*self.fresh().parts[:-1], self.parts[-1]]
        labels, last = call.arg(1, *LABELS), self.parts[-1][1]
        for _, part in self.parts[:-1]:
            table = _pass_through(call, part, table, labels, fits=name in _FITS)
        if last is None or isinstance(last, str):
            return self if name == "fit" else table
        inner = call.passing(table, labels) if name in _FITS | SCORING else call.passing(table)
        for key, value in call.kwargs.items():
            step, _, option = key.partition("__")
            if step == self.parts[-1][0] and option == "sample_weight":
                inner.kwargs[option] = value
        result = call.m.call_method(inner, last, name)
        return self if name == "fit" else result


class ByColumns(Composite):
    """A column transformer, which fits clones of its parts, or a union, which fits them itself."""

    def __init__(
        self, name: str, parts: list[tuple[Value, Value]], columns: list[Value], remainder: Value
    ) -> None:
        super().__init__(name, parts)
        self.columns = columns
        self.params = {"remainder": remainder}

    def set_attribute(self, name: str, value: Value) -> None:
        if name == "transformers":
            entries = _entries(value, 3)
            self.parts, self.columns = [(n, p) for n, p, _ in entries], [c for *_, c in entries]
        super().set_attribute(name, value)

    def fresh(self) -> Self:
        parts = [(name, clone(part)) for name, part in self.parts]
        return type(self)(self.name, parts, self.columns, clone(self.params["remainder"]))

    def method(self, call: Call, name: str) -> Value:
        if name in ("set_params", "set_output"):
            self._set_params(call)
            return self
        table = features_of(call) if name in _FITS or name == "transform" else None
        if table is None:
            return self if name == "fit" else Unknown()
        m, fits, labels = call.m, name in _FITS, call.arg(1, *LABELS)
        if fits and (self.columns or self.params.get("n_jobs") not in (None, 1)):
            self.parts = [(key, clone(part)) for key, part in self.parts]
            self.set_attribute("remainder", clone(self.params["remainder"]))
        outputs, left = [table.holding(None)], table
        dummies = m.ledger.steps_in(table.steps & m.ledger.mask_of(Kind.DUMMIES))
        unaligned = [step for step in dummies if Trait.ALIGNED not in step.traits]
        for (_, part), columns in zip(self.parts, self.columns or repeat(Slice()), strict=False):
            left = drop_columns(m, left, columns)
            if part != "drop" and not (
                type(columns) is Seq and columns.exact and not columns.items
            ):
                chosen = select_columns(m, table, columns)
                outputs.append(_pass_through(call, part, chosen, labels, fits=fits))
        if (remainder := self.params["remainder"]) not in (None, "drop"):
            outputs.append(_pass_through(call, remainder, left, labels, fits=fits))
            for step in unaligned:
                # Picking other columns by name does not put the remaining dummies in order.
                step.traits.discard(Trait.ALIGNED)
        return self if name == "fit" else side_by_side(outputs).shaped(Form.FRAME)


def _entries(listed: Value, width: int) -> list[list[Value]]:
    items = listed.items if isinstance(listed, Seq) else []
    return [item.items for item in items if isinstance(item, Seq) and len(item.items) == width]


def _lower_name(part: Value) -> str:
    return part.name.lower() if isinstance(part, Estimator) else ""


def _pipeline(call: Call) -> Value:
    steps = call.arg(0, "steps")
    if not _entries(steps, 2) and not (isinstance(steps, Seq) and steps.exact and not steps.items):
        return Unknown("pipeline")
    pipeline = _make_pipeline(call.passing(memory=call.arg(None, "memory")))
    pipeline.listed = steps
    return pipeline


def _make_pipeline(call: Call) -> Pipeline:
    pipeline = Pipeline("Pipeline", [(_lower_name(part), part) for part in call.args])
    pipeline.params = {"memory": call.arg(None, "memory")}
    return pipeline


def _by_columns(call: Call, entries: list[list[Value]]) -> Value:
    for _, part, columns in entries:
        first = part.parts[0][1] if isinstance(part, Pipeline) and part.parts else part
        if isinstance(first, Transformer) and first.name in _TEXT_VECTORISERS:
            names = constants_in(columns)
            if isinstance(columns, Seq) and names:
                is_here = columns.site and _stands_in(columns.site, call)
                site = columns.site if columns.site and is_here else first.built
                call.m.record.column_lists.append(ColumnList(site, call.m.calls, first.name, names))
    remainder = call.arg(None, "remainder") if entries else "passthrough"
    parts = [(name, part) for name, part, _ in entries]
    return ByColumns("ColumnTransformer", parts, [columns for *_, columns in entries], remainder)


def _stands_in(site: Site, call: Call) -> bool:
    """A list that is written elsewhere may have other uses, so the finding does not go on it."""
    outer = call.site.node
    lines = range(outer.lineno, (outer.end_lineno or outer.lineno) + 1)
    return site.source is call.site.source and site.node.lineno in lines


def _column_transformer(call: Call) -> Value:
    entries = _entries(call.arg(0, "transformers"), 3)
    return _by_columns(call, entries) if entries else Unknown()


def _make_column_transformer(call: Call) -> Value:
    pairs = _entries(Seq(call.args), 2)
    return _by_columns(call, [[_lower_name(part), part, columns] for part, columns in pairs])


def _union(call: Call, parts: list[tuple[Value, Value]]) -> Value:
    union = ByColumns("FeatureUnion", parts, [], None)
    # Other processes fit copies.
    union.set_attribute("n_jobs", call.arg(None, "n_jobs"))
    return union


def _wrapper(call: Call) -> Value:
    """An estimator that behaves, as far as rows go, like the one that it wraps."""
    inner = call.arg(0, "estimator", "regressor", "feature_encoder")
    if not isinstance(inner, Estimator):
        return Model("wrapper", call.kwargs)
    twin = inner.fresh()
    if (variables := call.arg(None, "variables")) is not None:
        twin.set_attribute("variables", variables)
    return twin


FUNCTIONS: dict[str, FunctionHandler] = {
    "*.Pipeline": _pipeline,
    "*.make_pipeline": _make_pipeline,
    "*.ColumnTransformer": _column_transformer,
    "*.make_column_transformer": _make_column_transformer,
    "*.FeatureUnion": lambda call: _union(
        call, [(name, part) for name, part in _entries(call.arg(0, "transformer_list"), 2)]
    ),
    "*.make_union": lambda call: _union(call, [(_lower_name(part), part) for part in call.args]),
    **named("SklearnTransformerWrapper OneVsRestClassifier OneVsOneClassifier", _wrapper, "*"),
    **named("MultiOutputClassifier MultiOutputRegressor TransformedTargetRegressor", _wrapper, "*"),
    "category_encoders.NestedCVWrapper": _wrapper,
    "category_encoders.PolynomialWrapper": _wrapper,
    "sklearn.clone": lambda call: clone(call.arg(0, "estimator")),
}
