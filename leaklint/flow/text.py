"""Strings that are only partly known, such as a file name in an unknown folder."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.symbols import CONSTANT_TYPES, Thing, Value
from leaklint.flow.values import Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

LONGEST_TEXT = 400


def is_text(value: Value) -> bool:
    return type(value) is str or (type(value) is Unknown and value.is_text)


def hint_of(value: Value) -> str:
    """The known parts of a string, or else the name that holds it."""
    if isinstance(value, Thing):
        return value.name if type(value) is Unknown else ""
    return str(value)


def joined_text(m: Machine, parts: list[Value]) -> Value:
    known = CONSTANT_TYPES.issuperset(map(type, parts))
    text = ("" if known else " ").join(map(hint_of, parts))
    if known and len(text) <= LONGEST_TEXT:
        return text
    result = m.derived("text", *parts)
    result.name, result.is_text = text[-LONGEST_TEXT:], True
    words = [part.literal if type(part) is Unknown else part for part in parts]
    result.literal = max(
        (w for w in words if type(w) is str and w.isidentifier()), key=len, default=""
    )
    spelled = [path_of(part) if isinstance(part, Thing) else str(part) for part in parts]
    if None not in spelled and len(path := "".join(filter(None, spelled))) <= LONGEST_TEXT:
        result.path = path
    return result


def path_of(value: Value) -> str | None:
    return value if isinstance(value, str) else value.path if type(value) is Unknown else None


def spelled_as(value: Unknown, path: str) -> Unknown:
    value.path, value.is_text = path, True
    return value
