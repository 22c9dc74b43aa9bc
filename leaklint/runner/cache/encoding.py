"""Cached results as JSON. Nothing but strings, numbers and known named tuples comes out of it."""

import json
from typing import Any, NamedTuple

from leaklint import results, scores
from leaklint.project.facts import Fact

_RECORDS = {
    name: kind for name, kind in (vars(results) | vars(scores)).items() if hasattr(kind, "_fields")
}


class Kept(NamedTuple):
    value: Any
    facts: tuple[Fact, ...]


def encode(entries: dict[str, Kept], most_bytes: int) -> bytes:
    """Where they take too much room, the earliest entries are left out."""
    kept = list(entries.items())
    while True:
        # Files that import the same modules share most of their facts.
        numbers: dict[Fact, int] = {}
        rows = [
            [key, _plain(value), [numbers.setdefault(fact, len(numbers)) for fact in facts]]
            for key, (value, facts) in kept
        ]
        text = json.dumps([list(numbers), rows], separators=(",", ":"))
        if len(text) <= most_bytes or not kept:
            return text.encode("ascii")
        kept = kept[len(kept) // 4 + 1 :]


def decode(content: bytes) -> dict[str, Kept]:
    try:
        table, rows = json.loads(content)
        facts = list(map(Fact._make, table))
        return {
            key: Kept(_restored(value), tuple(map(facts.__getitem__, numbers)))
            for key, value, numbers in rows
        }
    except (ValueError, TypeError, LookupError, RecursionError):
        return {}


def _plain(value: object) -> object:
    if not isinstance(value, tuple):
        return value
    items = list(map(_plain, value))
    return items if type(value) is tuple else {type(value).__name__: items}


def _restored(value: object) -> object:
    if isinstance(value, dict):
        ((name, fields),) = value.items()
        return _RECORDS[name]._make(map(_restored, fields))
    return tuple(map(_restored, value)) if isinstance(value, list) else value
