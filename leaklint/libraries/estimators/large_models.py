"""A model class of the project that is as large as a library's, and is taken as one of those.

Its `fit` learns from the rows that it is given, and keeps what it learns to itself. If nothing has
learned from those rows before, a mistake inside it lies wholly in its module, whose check finds it.
"""

from __future__ import annotations

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.values import Function, Instance
from leaklint.libraries.estimators.models import PREDICTING, SCORING, Model, examples_in
from leaklint.libraries.estimators.transformers import FEATURES, LABELS
from leaklint.project import signs
from leaklint.project.outline import outline_of


class LargeModel(Model):
    """Stands in for an instance whose `fit` was not entered."""


def answers_for(call: Call, instance: Instance, name: str) -> bool:
    """Whether `method` takes the place of the class's own code."""
    is_taken = isinstance(instance.stand_in, LargeModel)
    if is_taken and _predicts(name):
        return True
    if not (is_taken or (_fits(name) and instance.stand_in is None and _is_large(call, instance))):
        return False
    tables = [table for value in call.values() if (table := peek(call.m, value))]
    # Its own splits would show that an earlier step saw the rows that they hold out.
    has_learned = any(call.m.learned(table.steps) for table in tables)
    if (has_learned and _may_split(call, instance)) or _may_hold_its_labels(call):
        instance.stand_in = None
        return False
    return True


def method(call: Call, instance: Instance, name: str) -> Value:
    if not isinstance(model := instance.stand_in, LargeModel):
        model = instance.stand_in = LargeModel(instance.of.name, {})
    features, labels = examples_in(call, call.arg(0, *FEATURES), call.arg(1, *LABELS))
    if _fits(name):
        if features is not None:
            fit = model.train(call, features, labels)
            fit.guess = None if labels else Guess(Ground.UNSEEN, call.site, instance.of.name)
        return instance
    if _predicts(name) and features is not None:
        return model.use(call, features, scored=name in SCORING)
    return unseen_call(call, called=name, of=instance)


def _fits(name: str) -> bool:
    return f"{name}_".startswith("fit_") and name not in ("fit_transform", "fit_predict")


def _predicts(name: str) -> bool:
    return name in PREDICTING or name in SCORING or name.startswith("predict_")


def _is_large(call: Call, instance: Instance) -> bool:
    m, kind = call.m, instance.of
    methods = kind.methods()
    if "transform" in methods:
        return False
    own = next(iter(methods.values()))
    is_imported = not m.relevance.is_linted(own.scope.source)
    return is_imported and m.relevance.is_large(own.scope.source, own.node) and not _refits(methods)


def _may_split(call: Call, instance: Instance) -> bool:
    code = [(method.scope.source, method.node) for method in instance.of.methods().values()]
    return call.m.relevance.may_reach(signs.of_a_split, [*code], {})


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
    names = {key for key in labels.columns if isinstance(key, str)} - features.dropped
    return any(name in features.columns or features.rest for name in names)
