"""Networks: each fit adds to their weights, where other models start afresh."""

from __future__ import annotations

from typing import Self

from leaklint.domain.experiments import Fit
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.values import LibraryObject, Unknown
from leaklint.libraries.estimators.models import PREDICTING, SCORING, TRAINING, Model

# What a network can be asked with no chance that its weights are set anew.
_KEEPS_WEIGHTS = (
    TRAINING
    | PREDICTING
    | SCORING
    | frozenset(
        """train eval to cuda cpu compile summary zero_grad parameters state_dict save
    save_weights""".split()  # noqa: SIM905
    )
)


class Network(Model):
    def __init__(self, name: str) -> None:
        super().__init__(name, {})

    def may_be_renewed(self) -> None:
        self.memory.doubt()

    def hand_to_unseen(self) -> None:
        self.may_be_renewed()

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        self.may_be_renewed()
        return super().attribute(m, name, site)

    def method(self, call: Call, name: str) -> Value:
        if name not in _KEEPS_WEIGHTS:
            self.may_be_renewed()
        return _Weights(self) if name == "parameters" else super().method(call, name)

    def snapshot(self) -> Self:
        """A checkpoint may be written on any pass of a loop, so it stands for the last."""
        return self

    def resumes(self) -> bool:
        return True

    def train(self, call: Call, features: Table, labels: Table | None) -> Fit:
        earlier, fit = self.fit, super().train(call, features, labels)
        fit.earlier = earlier
        return fit


class _Weights(LibraryObject):
    """`model.parameters()`: an optimiser takes them whole, and a loop may set each anew."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def each(self, m: Machine, loop: Loop) -> Value:
        self.network.may_be_renewed()
        return Unknown(loop=loop)
