"""Binding a call by its real signature, so that no spelling of an argument is overlooked."""

from __future__ import annotations

from leaklint.domain.symbols import Thing
from leaklint.flow.arguments import Call
from leaklint.libraries.effects import ABSENT, UNKNOWN, Effect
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
    if call.is_open and not signature.takes_any:
        if any(call.arg(None, name) is None for name in _DECISIVE & signature.known):
            return False
    return not any(call.arg(None, name) for name in signature.unfollowed)


def effect_of(call: Call, effect: Effect) -> Effect | None:
    """What this very call does; None if that depends on a value that is out of sight."""
    if any(isinstance(call.arg(s.position, s.name), Thing) for s in effect.switches):
        return None

    def argument(position: int | None, name: str) -> object:
        value = call.arg(position, name)
        return ABSENT if value is None else UNKNOWN if isinstance(value, Thing) else value

    return effect.given(argument)
