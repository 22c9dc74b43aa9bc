"""Finds where values stand in UTF-8 JSON without building them, which `json` cannot do."""

import json
import re
from typing import Any

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_SPACE = re.compile(rb"\s*")
_SCALAR = re.compile(_STRING + rb"|[\w.+-]+", re.S)
_KEY = re.compile(rb"(%s)\s*:\s*" % _STRING, re.S)
_TO_BRACKET = re.compile(rb"[\w\s,:.+-]*+(?:%s[\w\s,:.+-]*+)*+([\[\]{}])" % _STRING, re.S)
_SEPARATOR = re.compile(rb"\s*(?:,\s*|(?=[\]}]))")


class MalformedJsonError(Exception):
    pass


def outline(content: bytes, start: int, shape: Any) -> tuple[Any, int]:
    """The value at `start` with a `slice` for each part that `shape` does not open, and its end.

    A shape is a dict of the shapes of some members, a list of the one shape of all items, or None.
    """
    start = _match(_SPACE, content, start).end()
    opening = content[start : start + 1]
    is_object = isinstance(shape, dict) and opening == b"{"
    if not is_object and not (isinstance(shape, list) and opening == b"["):
        end = _end_of_value(content, start)
        return slice(start, end), end
    members: dict[Any, Any] = {}
    position = _match(_SPACE, content, start + 1).end()
    while content[position : position + 1] not in (b"]", b"}"):
        if is_object:
            found = _match(_KEY, content, position)
            key = load(found[1])
            members[key], position = outline(content, found.end(), shape.get(key))
        else:
            members[len(members)], position = outline(content, position, shape[0])
        position = _match(_SEPARATOR, content, position).end()
    return members if is_object else list(members.values()), position + 1


def load(value: bytes) -> Any:
    try:
        return json.loads(value.decode("utf-8", "replace"), strict=False)
    except ValueError:
        raise MalformedJsonError from None


def _end_of_value(content: bytes, position: int) -> int:
    if content[position : position + 1] not in (b"[", b"{"):
        return _match(_SCALAR, content, position).end()
    depth = 0
    while True:
        bracket = _match(_TO_BRACKET, content, position)
        position = bracket.end()
        depth += 1 if bracket[1] in b"[{" else -1
        if not depth:
            return position


def _match(pattern: re.Pattern[bytes], content: bytes, position: int) -> re.Match[bytes]:
    if found := pattern.match(content, position):
        return found
    raise MalformedJsonError
