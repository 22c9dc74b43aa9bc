"""A model class of the project that is as large as a library's, and is taken as one of those.

Its `fit` learns from the rows that it is given, and keeps what it learns to itself. If nothing has
learned from those rows before, a mistake inside it lies wholly in its module, whose check finds it.
"""

from __future__ import annotations

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek, tables_in
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.python.calls import run_method
from leaklint.flow.values import Function, Instance
from leaklint.libraries.estimators.models import PREDICTING, SCORING, Model, examples_in
from leaklint.libraries.estimators.transformers import FEATURES, LABELS
from leaklint.project import signs
from leaklint.project.outline import outline_of


class LargeModel(Model):
    """Stands in for an instance whose `fit` was not entered."""

    unentered: tuple[Call, Function] | None = None


def answers_for(call: Call, instance: Instance, name: str) -> bool:
    """Whether `method` takes the place of the class's own code."""
    model = instance.stand_in
    if not isinstance(model, LargeModel):
        is_fit = _fits(name) and call.arg(0, *FEATURES) is not None
        return is_fit and model is None and _is_large(call, instance) and _is_safe(call, instance)
    if _predicts(name):
        if not (tables_in(call) and _refits(instance.of.methods())):
            return True
    elif _is_safe(call, instance):
        return True
    instance.stand_in = None
    if model.unentered and model.fit and not _fits(name):
        run_method(model.unentered[0], instance, model.unentered[1])
    return False


def method(call: Call, instance: Instance, name: str) -> Value:
    if not isinstance(model := instance.stand_in, LargeModel):
        model = instance.stand_in = LargeModel(instance.of.name, {})
        model.unlisted()
    features, labels = examples_in(call, call.arg(0, *FEATURES), call.arg(1, *LABELS))
    if _fits(name):
        if features is not None:
            fit = model.train(call, features, labels)
            fit.guess = None if labels else Guess(Ground.UNSEEN, call.site, instance.of.name)
            model.unentered = call.snapshot(), instance.of.methods()[name]
        return instance
    if _predicts(name) and features is not None:
        return model.use(call, features, scored=name in SCORING)
    return unseen_call(call, called=name, of=instance)


def _fits(name: str) -> bool:
    return f"{name}_".startswith("fit_") and name not in ("fit_transform", "fit_predict")


def _predicts(name: str) -> bool:
    return name in PREDICTING or name in SCORING or name.startswith("predict_")


def _is_large(call: Call, instance: Instance) -> bool:
    relevance, own = call.m.relevance, instance.of.own_method
    if own is None or instance.of.holder_of("transform"):
        return False
    source = own.scope.source
    return not relevance.is_linted(source) and relevance.is_large(source, own.node)


def _is_safe(call: Call, instance: Instance) -> bool:
    """Its own splits would show that an earlier step saw the rows that they hold out."""
    tables = tables_in(call) + (tables_in(instance.made_with) if instance.made_with else [])
    has_learned = any(call.m.learned(table.steps) for table in tables)
    return not (has_learned and _may_split(call, instance)) and not _may_hold_its_labels(call)


def _may_split(call: Call, instance: Instance) -> bool:
    methods = instance.of.methods().values()
    return call.m.relevance.may_reach(
        signs.of_a_split, [(method.scope.source, method.node) for method in methods], {}
    )


def _refits(methods: dict[str, Function]) -> bool:
    """`predict` calls `fit_transform`, which is a mistake that only a caller shows."""
    names = list(filter(_predicts, methods))
    for name in names:
        mentions = outline_of(methods[name].scope.source.tree).of(methods[name].node)
        if ".fit_transform" in mentions.words:
            return True
        own = {read[1] for read in mentions.reads if read[0] == "self" and len(read) == 2}
        names += [other for other in methods if other in own and other not in names]
    return False


def _may_hold_its_labels(call: Call) -> bool:
    """In `fit(table, table["sold"])`, only the class's code tells whether it drops the column."""
    features, labels = (peek(call.m, call.arg(*at)) for at in ((0, *FEATURES), (1, *LABELS)))
    if not (isinstance(features, Table) and isinstance(labels, Table)):
        return False
    if {path.origin for path in features.rows}.isdisjoint(path.origin for path in labels.rows):
        return False
    names = {key for key in labels.columns if isinstance(key, str)} - features.dropped
    return any(name in features.columns or features.rest for name in names)
