"""Estimators made of others: pipelines, column transformers and unions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from leaklint.domain.marks import MarkKind
from leaklint.domain.record import ColumnList
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import side_by_side
from leaklint.flow.values import Mapping, Seq, Slice, Unknown, constants_in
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

    def _by_name(self) -> Mapping:
        mapping = Mapping()
        mapping.entries = {name: (name, part) for name, part in self.parts}
        return mapping

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name in ("named_steps", "named_transformers_"):
            return self._by_name()
        if name == "steps":
            return Seq([Seq(list(pair), is_tuple=True) for pair in self.parts])
        return super().attribute(m, name, site) if name in PREDICTING else Unknown()


class Pipeline(Composite):
    """It shares its parts with whoever else holds them."""

    def fresh(self) -> Self:
        return type(self)(self.name, [(name, clone(part)) for name, part in self.parts])

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        if isinstance(key, Slice) and (known := key.as_constant()):
            return Pipeline(self.name, self.parts[known])
        if isinstance(key, int) and -len(self.parts) <= key < len(self.parts):
            return self.parts[key][1]
        return next((part for name, part in self.parts if name == key), Unknown())

    def method(self, call: Call, name: str) -> Value:
        if name in ("set_params", "set_output"):
            self.parts = [(key, call.kwargs.get(str(key), part)) for key, part in self.parts]
            return self
        table = features_of(call)
        if table is None or not self.parts:
            return self if name == "fit" else Unknown()
        if not (name in _FITS or name in PREDICTING or name in SCORING or name == "transform"):
            return Unknown()
        labels, last = call.arg(1, *LABELS), self.parts[-1][1]
        for _, part in self.parts[:-1]:
            table = _pass_through(call, part, table, labels, fits=name in _FITS)
        if last is None or isinstance(last, str):
            return self if name == "fit" else table
        inner = call.passing(table, labels) if name in _FITS | SCORING else call.passing(table)
        result = call.m.call_method(inner, last, name)
        return self if name == "fit" else result


class ByColumns(Composite):
    """A column transformer or a union. It fits clones of its parts."""

    def __init__(
        self, name: str, parts: list[tuple[Value, Value]], columns: list[Value], remainder: Value
    ) -> None:
        super().__init__(name, parts)
        self.columns = columns
        self.remainder = remainder

    def fresh(self) -> Self:
        parts = [(name, clone(part)) for name, part in self.parts]
        return type(self)(self.name, parts, self.columns, clone(self.remainder))

    def method(self, call: Call, name: str) -> Value:
        if name in ("set_params", "set_output"):
            return self
        table = features_of(call) if name in _FITS or name == "transform" else None
        if table is None:
            return self if name == "fit" else Unknown()
        m, fits, labels = call.m, name in _FITS, call.arg(1, *LABELS)
        if fits:
            self.parts = [(key, clone(part)) for key, part in self.parts]
        outputs, left = [table.holding(None)], table
        for (_, part), columns in zip(self.parts, self.columns, strict=True):
            left = drop_columns(m, left, columns)
            if part != "drop":
                chosen = select_columns(m, table, columns)
                outputs.append(_pass_through(call, part, chosen, labels, fits=fits))
        if self.remainder not in (None, "drop"):
            outputs.append(_pass_through(call, self.remainder, left, labels, fits=fits))
        return self if name == "fit" else side_by_side(outputs).shaped(Form.FRAME)


def _entries(listed: Value, width: int) -> list[list[Value]]:
    items = listed.items if isinstance(listed, Seq) else []
    return [item.items for item in items if isinstance(item, Seq) and len(item.items) == width]


def _lower_name(part: Value) -> str:
    return part.name.lower() if isinstance(part, Estimator) else ""


def _pipeline(call: Call) -> Value:
    entries = _entries(call.arg(0, "steps"), 2)
    if not entries:
        return Unknown("pipeline")
    return Pipeline("Pipeline", [(name, part) for name, part in entries])


def _make_pipeline(call: Call) -> Value:
    return Pipeline("Pipeline", [(_lower_name(part), part) for part in call.args])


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


def _union(parts: list[tuple[Value, Value]]) -> Value:
    return ByColumns("FeatureUnion", parts, [Slice() for _ in parts], None)


def _wrapper(call: Call) -> Value:
    """An estimator that behaves, as far as rows go, like the one that it wraps."""
    inner = call.arg(0, "estimator", "transformer", "regressor")
    return clone(inner) if isinstance(inner, Estimator) else Model("wrapper", call.kwargs)


def _frozen(call: Call) -> Value:
    return Unknown()


FUNCTIONS: dict[str, FunctionHandler] = {
    "*.Pipeline": _pipeline,
    "*.make_pipeline": _make_pipeline,
    "*.ColumnTransformer": _column_transformer,
    "*.make_column_transformer": _make_column_transformer,
    "*.FeatureUnion": lambda call: _union(
        [(name, part) for name, part in _entries(call.arg(0, "transformer_list"), 2)]
    ),
    "*.make_union": lambda call: _union([(_lower_name(part), part) for part in call.args]),
    **named("SklearnTransformerWrapper OneVsRestClassifier OneVsOneClassifier", _wrapper, "*"),
    **named("MultiOutputClassifier MultiOutputRegressor TransformedTargetRegressor", _wrapper, "*"),
    "*.FrozenEstimator": _frozen,
    "sklearn.clone": lambda call: clone(call.arg(0, "estimator")),
}
