"""TorchMetrics and Hugging Face's `evaluate`: objects that add up a score batch by batch."""

from leaklint.domain.symbols import Value
from leaklint.domain.tables import statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import steps_in
from leaklint.flow.values import LibraryObject, Unknown
from leaklint.libraries import utilities
from leaklint.libraries.handlers import FunctionHandler


class Metric(LibraryObject):
    def __init__(self, call: Call) -> None:
        self._steps = 0

    def call(self, call: Call) -> Value:
        score = utilities.metric(call)
        self._steps |= steps_in(call.m, score)
        return score

    def method(self, call: Call, name: str) -> Value:
        if name in ("to", "cuda", "cpu", "clone"):
            return self
        if name in ("update", "forward", "add", "add_batch", "compute") and call.values():
            return self.call(call)
        if name == "reset":
            self._steps = 0
        return statistic(self._steps) if name == "compute" and self._steps else Unknown()


def handler_for(parts: list[str]) -> FunctionHandler | None:
    if parts[0] == "evaluate":
        return Metric if parts[1:] in (["load"], ["combine"]) else None
    if "functional" in parts:
        return utilities.metric
    # `MeanMetric` and its kin only average what they are given.
    is_score = parts[-1][:1].isupper() and not parts[-1].endswith("Metric")
    return Metric if is_score else None
