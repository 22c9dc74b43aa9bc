"""Helpers that only call the user's own functions: `reduce`, pools of workers, caches."""

from __future__ import annotations

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.python.access import item_of
from leaklint.flow.python.iteration import unrolled_items
from leaklint.flow.values import External, LibraryObject, Seq, Unknown
from leaklint.libraries.handlers import FunctionHandler, named


def _reduce(call: Call) -> Value:
    m, listed = call.m, unrolled_items(call.m, call.arg(1))
    items = [*call.args[2:], *listed] if listed is not None else None
    if not items:
        return unseen_call(call, call.callee)
    result = items[0]
    for item in items[1:]:
        result = m.call(call.passing(result, item), call.arg(0))
    return result


class Pending(LibraryObject):
    """What a worker will return."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def method(self, call: Call, name: str) -> Value:
        return self.value if name == "result" else Unknown()


class Pool(LibraryObject):
    def method(self, call: Call, name: str) -> Value:
        if name in ("map", "imap"):
            return call.m.call(call.passing(*call.args), External("builtins.map"))
        if name == "submit":
            return Pending(call.m.call(call.passing(*call.args[1:], **call.kwargs), call.arg(0)))
        return unseen_call(call)


class Cache(LibraryObject):
    """`joblib.Memory().cache(function)` gives what the function does."""

    def method(self, call: Call, name: str) -> Value:
        return call.arg(0, "func", default=Unknown()) if name == "cache" else Unknown()


class Getter(LibraryObject):
    def __init__(self, call: Call) -> None:
        self.keys = call.args

    def call(self, call: Call) -> Value:
        items = [item_of(call.m, call.arg(0), key, call.site) for key in self.keys]
        return items[0] if len(items) == 1 else Seq(items, is_tuple=True)


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("ThreadPoolExecutor ProcessPoolExecutor", lambda call: Pool(), "concurrent"),
    **named("Pool ThreadPool", lambda call: Pool(), "multiprocessing"),
    "functools.reduce": _reduce,
    "joblib.Memory": lambda call: Cache(),
    "operator.itemgetter": Getter,
}
