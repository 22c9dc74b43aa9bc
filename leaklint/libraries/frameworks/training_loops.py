"""Hand-written training: a forward pass whose loss is differentiated trains the network."""

from __future__ import annotations

from leaklint.domain.experiments import Experiment
from leaklint.domain.overlap import Relation, relate
from leaklint.domain.rows import role_of_rows
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import steps_in
from leaklint.flow.machine import Machine
from leaklint.flow.values import Unknown
from leaklint.libraries.estimators.models import ForwardPass, Model
from leaklint.libraries.estimators.networks import Network
from leaklint.libraries.handlers import FunctionHandler

_GRADIENT = "last gradient"


class _Gradient(Thing):
    def __init__(self, output: ForwardPass) -> None:
        self.output = output


def _backward(call: Call) -> Value:
    m = call.m
    for output in m.ledger.predictions_in(steps_in(m, call.arg(0))):
        if not isinstance(output, ForwardPass) or output.has_trained:
            continue
        output.has_trained = True
        if output.experiment and _is_validation(output.experiment):
            # A gradient on held-out rows may be for a saliency map, or for an attack.
            m.notes[_GRADIENT] = _Gradient(output)
        else:
            _train(m, output)
            m.notes[_GRADIENT] = output.network
    return None


def _is_validation(experiment: Experiment) -> bool:
    trained, used = experiment.fit.features.rows, experiment.used.rows
    is_apart = relate(trained, used) is Relation.DISJOINT
    return is_apart and role_of_rows(used) == "test" and role_of_rows(trained) == "train"


def _train(m: Machine, output: ForwardPass) -> None:
    if output.experiment in m.record.experiments:
        m.record.experiments.remove(output.experiment)
    output.experiment = None
    earlier = output.network.fit
    fit = output.network.train(Call(m, output.site, []), output.features, None)
    fit.earlier, fit.calls, fit.supervised = earlier, output.calls, True
    fit.is_self_taught = not output.was_compared
    fit.subject = getattr(output.site.node, "func", None)


def optimiser_step(call: Call, optimiser: Unknown) -> Value:
    """The optimiser that trains a network also steps after a gradient on its validation rows."""
    m = call.m
    gradient = m.notes.get(_GRADIENT)
    if isinstance(gradient, Model):
        m.notes.setdefault(("optimiser", gradient), optimiser)
    elif isinstance(gradient, _Gradient):
        output = gradient.output
        if output.experiment and m.notes.get(("optimiser", output.network)) is optimiser:
            # One helper that is run on both sides is more likely a last refit on all the rows.
            if output.site == output.experiment.fit.site:
                _train(m, output)
            elif output.was_compared:  # and not only made surer of itself, with no labels
                output.experiment.stepped = call.site
    return None


def _sequential(call: Call) -> Value:
    network = Network("Sequential")
    layers = call.arg(0, "layers")
    network.layers = list(getattr(layers, "items", call.args))
    return network


def _functional(call: Call) -> Value:
    network = Network("Model")
    network.layers = [call.arg(1, "outputs")]
    return network


class Layer(Model):
    """A Keras layer hands on the steps of any preprocessing layer before it."""

    def call(self, call: Call) -> Value:
        return call.arg(0) if isinstance(call.arg(0), Table) else Unknown()


FUNCTIONS: dict[str, FunctionHandler] = {
    "*.Sequential": _sequential,
    "keras.Model": _functional,
    "*.DataParallel": lambda call: call.arg(0),
    "*.DistributedDataParallel": lambda call: call.arg(0),
    "torch.backward": _backward,
    "torch.compile": lambda call: call.arg(0),
}
