"""Hand-written training: a forward pass whose loss is differentiated trains the network."""

from __future__ import annotations

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import steps_in
from leaklint.flow.values import Unknown
from leaklint.libraries.estimators.models import ForwardPass, Model
from leaklint.libraries.handlers import FunctionHandler


def _backward(call: Call) -> Value:
    m = call.m
    for output in m.ledger.predictions_in(steps_in(m, call.arg(0))):
        if not isinstance(output, ForwardPass) or output.has_trained:
            continue
        if output.experiment in m.record.experiments:
            m.record.experiments.remove(output.experiment)
        output.experiment, output.has_trained = None, True
        earlier = output.network.fit
        fit = output.network.train(Call(m, output.site, []), output.features, None)
        fit.earlier = earlier
        fit.calls, fit.supervised = output.calls, True
        fit.subject = getattr(output.site.node, "func", None)
    return None


def _sequential(call: Call) -> Value:
    network = Model("Sequential", {})
    layers = call.arg(0, "layers")
    network.layers = list(getattr(layers, "items", call.args))
    return network


def _functional(call: Call) -> Value:
    network = Model("Model", {})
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
