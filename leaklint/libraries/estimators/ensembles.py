"""Models that hand their rows on to other models, and estimators that are never fitted again."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Self

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.experiments import Fit
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import steps_in
from leaklint.flow.python.access import attribute_of
from leaklint.flow.values import Seq, Unknown
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.estimators.transformers import FEATURES, Estimator, clone
from leaklint.libraries.handlers import FunctionHandler, named

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class Frozen(Estimator):
    """Cloning and fitting leave it as it is."""

    def __init__(self, inner: Value) -> None:
        super().__init__("FrozenEstimator", {})
        self.inner = inner

    def fresh(self) -> Self:
        return self

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self.inner if name == "estimator" else attribute_of(m, self.inner, name, site)

    def method(self, call: Call, name: str) -> Value:
        if name in ("fit", "set_params", "set_output"):
            return self
        if name in ("fit_transform", "fit_predict"):
            call, name = call.passing(call.arg(0, *FEATURES)), name.removeprefix("fit_")
        return call.m.call_method(call, self.inner, name)


class Blind(Model):
    """A model that never reads the features, such as `DummyClassifier`."""

    def _reading(self, m: Machine, table: Table) -> Table:
        return table.holding(Column())

    def train(self, call: Call, features: Table, labels: Table | None) -> Fit:
        reads_labels = self.params.get("strategy") not in ("constant", "uniform")
        return super().train(call, features, labels if reads_labels else None)


class Ensemble(Blind):
    """It fits clones of its members. What it learns itself, it learns from their output."""

    def __init__(self, name: str, members: list[Value], *, learns: bool) -> None:
        super().__init__(name, {})
        self.members = members
        self.learns = learns

    def fresh(self) -> Self:
        twin = super().fresh()
        twin.members = [clone(member) for member in self.members]
        return twin

    def train(self, call: Call, features: Table, labels: Table | None) -> Fit:
        m = call.m
        self.members = [clone(member) for member in self.members]
        for member in self.members:
            m.call_method(call.passing(features.copy(), labels), member, "fit")
        fit = super().train(call, features, labels)
        frozen = [member.inner for member in self.members if isinstance(member, Frozen)]
        if frozen and self.learns:
            fit.first_stage = getattr(frozen[0], "fit", None)
        else:
            # The members' fits tell all that there is to tell.
            m.record.fits.remove(fit)
            self.fit = None
        return fit

    def use(self, call: Call, features: Table, *, scored: bool) -> Table:
        m, steps = call.m, super().use(call, features, scored=scored).steps
        for member in self.members:
            inner = call.passing(features.copy())
            steps |= steps_in(m, m.call_method(inner, member, "score" if scored else "predict"))
        if scored:
            return statistic(steps)
        return features.holding(Column(steps, object())).shaped(Form.ARRAY)


def _members(call: Call) -> list[Value]:
    given = call.arg(None, "estimators", "estimator", "base_estimator")
    if not isinstance(given, Seq):
        return [] if given is None else [given]
    pairs = [item.items for item in given.items if isinstance(item, Seq) and item.items]
    return [pair[-1] for pair in pairs if pair[-1] != "drop"]


def _ensemble(call: Call, name: str, *, learns: bool) -> Value:
    members = _members(call)
    if call.arg(None, "cv") == "prefit":
        members = [member if isinstance(member, Frozen) else Frozen(member) for member in members]
    # This one needs no fit of its own, where its member has had one.
    is_ready = name == "FixedThresholdClassifier" and members
    if is_ready or not all(type(member) in (Model, Unknown) for member in members):
        return Ensemble(name, members, learns=learns)
    model = Model(name, call.by_name())
    if any(isinstance(member, Unknown) and member.is_made for member in members):
        model.guess = Guess(Ground.UNSEEN, call.site, name)
    return model


def _ensembles(names: str, *, learns: bool) -> dict[str, FunctionHandler]:
    return {f"*.{name}": partial(_ensemble, name=name, learns=learns) for name in names.split()}


FUNCTIONS: dict[str, FunctionHandler] = {
    **_ensembles(
        "CalibratedClassifierCV TunedThresholdClassifierCV StackingClassifier StackingRegressor",
        learns=True,
    ),
    **_ensembles(
        """VotingClassifier VotingRegressor BaggingClassifier BaggingRegressor AdaBoostClassifier
        AdaBoostRegressor FixedThresholdClassifier OutputCodeClassifier ClassifierChain
        RegressorChain RANSACRegressor SelfTrainingClassifier BalancedBaggingClassifier
        EasyEnsembleClassifier RUSBoostClassifier""",
        learns=False,
    ),
    **named("DummyClassifier DummyRegressor", lambda call: Blind("dummy", call.kwargs), "*"),
    "*.FrozenEstimator": lambda call: Frozen(call.arg(0, "estimator")),
}
