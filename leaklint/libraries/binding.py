"""Binding a call by its real signature, so that no spelling of an argument is overlooked."""

from __future__ import annotations

from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.libraries.effects import ABSENT, FUNCTIONS, UNKNOWN, Effect
from leaklint.libraries.effects.signatures import Signature

# With one of these, a call has no usual behaviour to fall back on.
_DECISIVE = frozenset({"axis", "how", "replace"})


def bind(call: Call, signature: Signature | None) -> bool:
    """False if the call has an argument whose effect is not known."""
    if signature is None:
        call.parameters = ()
        return True
    call.parameters = signature.parameters
    if call.kwargs and not signature.knows(call.kwargs):
        return False
    if call.is_open and not signature.takes_any and _spreads_keywords(call):
        if any(call.arg(None, name) is None for name in _DECISIVE & signature.known):
            return False
    return not signature.unfollowed or all(
        (value := call.arg(None, name)) is None or value is False for name in signature.unfollowed
    )


def _spreads_keywords(call: Call) -> bool:
    return any(word.arg is None for word in getattr(call.site.node, "keywords", ()))


def effect_of(call: Call, effect: Effect) -> Effect | None:
    """What this very call does; None if that depends on a value that is out of sight."""
    if any(isinstance(call.arg(s.position, s.name), Thing) for s in effect.switches):
        return None

    def argument(position: int | None, name: str) -> object:
        value = call.arg(position, name)
        return ABSENT if value is None else UNKNOWN if isinstance(value, Thing) else value

    return effect.given(argument)


def write_back(call: Call, qualified: str, result: Value) -> None:
    """`np.divide(X, peak, out=X)` and `scale(X, copy=False)` overwrite an array."""
    target = call.arg(None, "out")
    if target is None and (row := FUNCTIONS.get(qualified.rpartition(".")[2])) and row.switches:
        effect = effect_of(call, row)
        target = call.arg(0) if effect and effect.mutates else None
    if type(target) is Table and type(result) is Table and target.form is Form.ARRAY:
        target.become(result.shaped(Form.ARRAY))
