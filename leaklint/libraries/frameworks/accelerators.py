"""Hugging Face's `Accelerator` and Lightning's `Fabric`, which wrap a hand-written loop."""

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.values import LibraryObject, Seq, Unknown
from leaklint.libraries.handlers import FunctionHandler

_HANDS_BACK = frozenset(
    """prepare prepare_model prepare_data_loader unwrap_model gather gather_for_metrics setup
    setup_module setup_dataloaders to_device""".split()  # noqa: SIM905
)


class Accelerator(LibraryObject):
    def __init__(self, call: Call) -> None:
        pass

    def method(self, call: Call, name: str) -> Value:
        if name == "backward":
            return call.m.library.call(call, "torch.backward")
        if name in _HANDS_BACK and call.args:
            return Seq(call.args, is_tuple=True) if call.args[1:] else call.args[0]
        return Unknown()


def handler_for(parts: list[str]) -> FunctionHandler | None:
    return Accelerator if parts[-1] == "Accelerator" else None
