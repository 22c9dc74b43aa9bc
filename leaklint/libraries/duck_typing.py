"""Objects that no table describes, known by how they are used: fit, transform, predict, split."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.amounts import loop_of
from leaklint.domain.basis import Ground, Guess
from leaklint.domain.experiments import Fit
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import Path, role_of_rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Value
from leaklint.domain.tables import whole_table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.objects import kind_by_name, seems_a_network, seems_a_splitter
from leaklint.flow.guesses.sides import is_side_key, side_named_by
from leaklint.flow.python.calls import run_method
from leaklint.flow.text import is_text
from leaklint.flow.values import External, Function, Instance, LibraryObject, Seq, Unknown
from leaklint.libraries.estimators import large_models
from leaklint.libraries.estimators.classes import LEARNING
from leaklint.libraries.estimators.models import PREDICTING, SCORING, TRAINING, Model, examples_in
from leaklint.libraries.estimators.networks import Network
from leaklint.libraries.estimators.transformers import (
    FEATURES,
    FITTING,
    LABELS,
    RESAMPLING,
    TRANSFORMING,
    Estimator,
    Transformer,
)
from leaklint.libraries.frameworks.packages import telling_method
from leaklint.libraries.frameworks.training_loops import optimiser_step
from leaklint.libraries.harmless import is_familiar, is_pretrained
from leaklint.libraries.locations import path_attribute, path_method
from leaklint.libraries.series.filters import decomposed_by_method
from leaklint.libraries.splitting.splitters import Splitter
from leaklint.libraries.step_making import STATISTICS
from leaklint.libraries.tables.attributes import TABLE_ATTRIBUTES, table_attribute
from leaklint.libraries.tables.datasets import Dataset
from leaklint.libraries.tables.methods import METHODS, call_table_method
from leaklint.libraries.utilities import run_objective

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

# Methods that strings, dicts, paths and networks have too. They do not show a value to be a table.
_COMMON_METHODS = frozenset(
    """get items keys split replace join append extend update pop insert count to add filter select
    sort cache union cuda cpu float double half type size plot rename query findall tokenize
    collect transform sub view limit resample stack item index unfold""".split()  # noqa: SIM905
)
_NETWORK_METHODS = frozenset({"parameters", "zero_grad", "state_dict", "load_state_dict"})
_MOVES = frozenset({"to", "cuda", "cpu", "float", "double", "eval", "train"})


def _model_for(value: Unknown, name: str) -> Model:
    """A familiar library's model learns from what it is given alone, unless it was stored."""
    maker = value.provenance.maker if value.provenance else ""
    model = Model(name, {})
    model.is_pretrained = is_pretrained(maker)
    return model if is_familiar(maker) and "load" not in maker else model.unlisted()


class Unlisted(Estimator):
    """An object that was fitted. What it is asked next shows whether it is a step or a model."""

    def __init__(self, value: Unknown, site: Site) -> None:
        super().__init__(value.maker.rpartition(".")[2] or value.name, {})
        kind = kind_by_name(value.maker or value.name) or kind_by_name(value.name)
        self.transformer = Transformer(self.name, {}, kind, site)
        self.transformer.guess = Guess(Ground.NAME, site, value.maker or self.name)
        self.model = _model_for(value, self.name)
        if value.is_made:
            self.model.guess = Guess(Ground.UNSEEN, site, self.name)
        self.is_loaded = value.is_loaded

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        is_step = self.transformer.kind not in (None, Kind.OTHER)
        return (self.transformer if is_step else self.model).attribute(m, name, site)

    def method(self, call: Call, name: str) -> Value:
        step, model = self.transformer, self.model
        if name in RESAMPLING and step.kind is Kind.OTHER:
            step.kind = None
        if name in ("fit", "partial_fit"):
            if step.kind is not None:
                step.method(call, name)
            if step.kind in (None, Kind.OTHER):
                model.method(call, name)
            return self
        if name in FITTING | TRANSFORMING | RESAMPLING or name.endswith("_transform"):
            output = step.method(call, name)
            if step.kind is None and (table := peek(call.m, output)) and name not in RESAMPLING:
                return (
                    table.plus(call.m.mark(MarkKind.UNSEEN, call.site))
                    .uncertain()
                    .veiled(keeps_leads=False)
                )
            return output
        if self.is_loaded and (name in PREDICTING or name in SCORING):
            self._assume_training(call)
        return model.method(call, name)

    def _assume_training(self, call: Call) -> None:
        """A stored model was trained elsewhere, so not through steps fitted on the test rows."""
        m, table = call.m, peek(call.m, call.arg(0, *FEATURES))
        steps = m.ledger.steps_in(table.steps) if table else []
        if self.model.fit is None and steps:
            if all(step.learner.built and role_of_rows(step.rows) == "test" for step in steps):
                unseen = whole_table(Path()).plus(m.mark(MarkKind.UNSEEN, call.site))
                self.model.fit = Fit(unseen, None, call.site, m.calls)


def unfollowed(call: Call, qualified: str) -> Unknown:
    """A library's call with an argument that no table lists. Its name then tells nothing."""
    result = unseen_call(call, qualified)
    if qualified.rpartition(".")[2] in LEARNING:
        nameless = Unknown()
        nameless.maker = "estimator"
        result.stand_in = Unlisted(nameless, call.site)
    return result


def as_namesake(made: Value, qualified: str, site: Site) -> Value:
    """`acme.StandardScaler()` is taken for the well-known class, by its name alone."""
    if isinstance(made, Transformer):
        made.guess = Guess(Ground.NAME, site, qualified)
    elif isinstance(made, Model):
        made.unlisted()
    elif isinstance(made, Splitter):
        made.is_listed = False
    return made


def unknown_method(call: Call, receiver: Unknown, name: str) -> Value:
    m = call.m
    if receiver.path is not None and (path := path_method(call, receiver, name)):
        return path
    if name == "get" and receiver.members and isinstance(key := call.arg(0), str):
        if key in receiver.members and receiver.table is None:
            return receiver.members[key]
    stand_in = receiver.stand_in or _recognise(call, receiver, name)
    if stand_in is not None:
        receiver.stand_in = stand_in
        result = stand_in.method(call, name)
        return receiver if result is stand_in else result
    if result := telling_method(call, receiver, name):
        return result
    if name == "step" and not call.args:
        return optimiser_step(call, receiver)
    if name in ("items", "values") and not call.args and peek(m, receiver) is None:
        # The values of a dict that is out of sight are things of their own, not rows of a table.
        # `for table in tables.values():`
        item = Seq([Unknown(), Unknown()], is_tuple=True) if name == "items" else Unknown()
        return Seq([item], exact=False)
    if modes := decomposed_by_method(call, name):
        return modes
    if name == "optimize":
        return run_objective(call)
    if name in _MOVES and peek(m, receiver) is None:
        return receiver
    is_table_method = name in METHODS or name in STATISTICS
    table = peek(m, receiver)
    if table is None and is_table_method and _shows_a_table(receiver, name):
        table = m.as_table(receiver)
    if table is not None and (is_table_method or table.is_row):
        return call_table_method(call, table, name)
    result = unseen_call(
        call.passing(receiver, *call.values()) if table else call, called=name, of=receiver
    )
    result.loop = result.loop or loop_of(receiver)
    if is_side_key(name):
        result.name = name
    if name in ("split", "strip", "lower", "readlines", "read", "decode") and not result.table:
        result.parent, result.loop = receiver, receiver.loop
    result.from_data = result.from_data or receiver.from_data
    return result


def _shows_a_table(receiver: Unknown, name: str) -> bool:
    if name not in _COMMON_METHODS:
        return not is_text(receiver)
    return name in ("append", "join") and side_named_by(receiver) is not None


def _recognise(call: Call, receiver: Unknown, name: str) -> LibraryObject | None:
    if name in _NETWORK_METHODS or name in ("compile", "load_weights"):
        return _model_for(receiver, receiver.name) if not call.args or name != "compile" else None
    first = call.arg(0, *FEATURES)
    if first is None or isinstance(first, str | Function):
        return None
    if name == "split":
        if peek(call.m, first) or seems_a_splitter(receiver):
            splitter = Splitter(receiver.maker, call.passing())
            splitter.is_listed = False
            return splitter
        return None
    is_use = name in PREDICTING or name in SCORING or name in TRANSFORMING
    if name.startswith("fit") or name in FITTING or name in TRAINING:
        return Unlisted(receiver, call.site)
    if is_use and not (name == "transform" and peek(call.m, receiver) and not receiver.inputs):
        return Unlisted(receiver, call.site)
    return None


def unknown_call(call: Call, callee: Unknown) -> Value:
    is_network = seems_a_network(callee) and call.values()
    if callee.stand_in is None and is_network and peek(call.m, call.values()[0]):
        callee.stand_in = _model_for(callee, callee.name)
    stand_in = callee.stand_in
    if isinstance(stand_in, Unlisted):
        return stand_in.model.call(call)
    if stand_in is not None:
        return stand_in.call(call)
    return unseen_call(
        call, callee.name if not callee.is_made else "", callee.maker or callee.name, callee
    )


def unknown_attribute(m: Machine, holder: Unknown, name: str, site: Site) -> Value:
    if holder.stand_in is not None:
        return holder.stand_in.attribute(m, name, site)
    if holder.path is not None and (path := path_attribute(m, holder, name)):
        return path
    table = peek(m, holder)
    shows_a_table = name in TABLE_ATTRIBUTES or name in ("values", "index", "str", "dt")
    if table is None and shows_a_table:
        table = m.as_table(holder)
    if table is None or (is_side_key(name) and holder.inputs):
        return None
    return table_attribute(m, table, name, site)


def _is_network(instance: Instance) -> bool:
    bases = instance.of.outside_bases
    return any(base.endswith(("Module", ".Model", "Sequential")) for base in bases)


def instance_method(call: Call, instance: Instance, name: str, function: Function | None) -> Value:
    m = call.m
    if name in ("__call__", "forward") and _is_network(instance):
        outputs = m.ledger.mask_of(MarkKind.PREDICTION)
        if any((table := peek(m, value)) and table.steps & outputs for value in call.args[:1]):
            return unseen_call(call)
        return _model_of(instance).call(call)
    if function is None:
        return _inherited_method(call, instance, name)
    if isinstance(instance.stand_in, Network):
        instance.stand_in.may_be_renewed()
    if large_models.answers_for(call, instance, name):
        return large_models.method(call, instance, name)
    is_model = instance.of.holder_of("predict") and instance.of.holder_of("fit")
    if not is_model or not (name == "fit" or name in PREDICTING):
        return run_method(call, instance, function)
    # A model written from scratch counts as one; a wrapper leaves that to the model inside it.
    # `self.weights = solve(X, y)`, as against `self.inner.fit(X, y)`
    fits, features = len(m.record.fits), examples_in(call, call.arg(0, *FEATURES), None)[0]
    result = run_method(call, instance, function)
    if name == "fit" and len(m.record.fits) == fits and features is not None:
        fit = _model_of(instance).train(call, features, call.table(1, *LABELS))
        fit.guess = Guess(Ground.UNSEEN, call.site, instance.of.name)
    elif name != "fit" and isinstance(instance.stand_in, Model) and features is not None:
        return instance.stand_in.use(call, features, scored=False)
    return result


def _model_of(instance: Instance) -> Model:
    if not isinstance(instance.stand_in, Model):
        name = instance.of.name
        instance.stand_in = Network(name) if _is_network(instance) else Model(name, {})
    return instance.stand_in


def _inherited_method(call: Call, instance: Instance, name: str) -> Value:
    m, kind = call.m, instance.of
    if name == "fit_transform" and kind.holder_of("transform"):
        m.call_method(call, instance, "fit")
        return m.call_method(call.passing(call.arg(0, *FEATURES)), instance, "transform")
    if name == "score" and kind.holder_of("predict"):
        output = m.call_method(call.passing(call.arg(0, *FEATURES)), instance, "predict")
        return m.call(call.passing(output), External("sklearn.metrics.score"))
    if instance.stand_in is None and _is_network(instance):
        _model_of(instance)
    elif instance.stand_in is None:
        arguments = call if name == "__init__" else call.passing()
        for base in kind.outside_bases:
            made = m.library.call(arguments, base) if "." in base else None
            if isinstance(made, Estimator | Dataset):
                instance.stand_in = made
                break
    if instance.stand_in is None or name == "__init__":
        return (
            instance if name.startswith(("fit", "set_")) else unseen_call(call, "", name, instance)
        )
    result = instance.stand_in.method(call, name)
    return instance if result is instance.stand_in else result
