"""Networks: each fit adds to their weights, where other models start afresh."""

from __future__ import annotations

import ast
from typing import Self

from leaklint.domain.amounts import running
from leaklint.domain.experiments import Fit
from leaklint.domain.site import Site
from leaklint.domain.symbols import CLOCK, Loop, Value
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
        self._renewed = next(CLOCK)
        self._carrying: list[Fit] = []

    def may_be_renewed(self) -> None:
        self._renewed = next(CLOCK)
        for fit in self._carrying:
            if fit.carried_over and running(fit.carried_over.loop):
                fit.carried_over = None
        self._carrying = []

    def hand_to_unseen(self) -> None:
        self.may_be_renewed()

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        self.may_be_renewed()
        return super().attribute(m, name, site)

    def method(self, call: Call, name: str) -> Value:
        if name not in _KEEPS_WEIGHTS:
            self.may_be_renewed()
        return _Weights(self) if name == "parameters" else super().method(call, name)

    def fresh(self) -> Self:
        twin = super().fresh()
        twin._renewed, twin._carrying = next(CLOCK), []
        return twin

    def train(self, call: Call, features: Table, labels: Table | None) -> Fit:
        earlier, fit = self.fit, super().train(call, features, labels)
        fit.earlier = earlier
        for cut, _ in (side for path in features.rows for side in path.sides):
            loop = running(cut.loop)
            # Forward folds never validate on rows that an earlier fold trained on.
            if loop and loop.born > self._renewed and cut.splitter not in ("", "TimeSeriesSplit"):
                fit.carried_over = cut if cut.is_folds and _takes_every_pass(loop) else None
                self._carrying.append(fit)
        return fit


def _takes_every_pass(loop: Loop) -> bool:
    """Not `next(folds)`, `if fold != wanted: continue` or a `break`, which may run one fold."""
    if loop.node is None:
        return False
    counters = {name.id for name in ast.walk(loop.node.target) if isinstance(name, ast.Name)}
    for statement in loop.node.body:
        tested = ast.walk(statement.test) if isinstance(statement, ast.If) else ()
        if isinstance(statement, ast.Break | ast.Return) or any(
            getattr(name, "id", None) in counters for name in tested
        ):
            return False
    return True


class _Weights(LibraryObject):
    """`model.parameters()`: an optimiser takes them whole, and a loop may set each anew."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def each(self, m: Machine, loop: Loop) -> Value:
        self.network.may_be_renewed()
        return Unknown(loop=loop)
