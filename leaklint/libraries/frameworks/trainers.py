"""What trainers share: they are handed a network and data sets, and run the loops themselves."""

from __future__ import annotations

import ast

from leaklint.domain.experiments import Fit
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.values import Instance, Unknown
from leaklint.libraries.estimators.models import Model
from leaklint.libraries.estimators.networks import Network


def network_of(m: Machine, value: Value) -> Model:
    """The model that keeps the weights of `value`, whatever is known of its class."""
    if isinstance(value, Model):
        return value
    if not isinstance(value, Instance | Unknown):
        return Network("model")
    if not isinstance(value.stand_in, Model):
        value.stand_in = Network("model")
    return value.stand_in


def train(call: Call, network: Model, features: Table, model: ast.expr | None) -> Fit:
    fit = network.train(call, features, None)
    fit.supervised, fit.subject, fit.data = True, model, None
    return fit


def use(call: Call, network: Model, features: Table, *, scored: bool) -> Table:
    known = len(call.m.record.experiments)
    output = network.use(call, features, scored=scored)
    for experiment in call.m.record.experiments[known:]:
        experiment.data = None
    return output
