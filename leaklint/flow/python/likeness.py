"""Choosing a few of many items, so that each way in which they differ is met."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.values import (
    External,
    Function,
    Instance,
    LibraryObject,
    Mapping,
    Method,
    Partial,
    Seq,
)

_DEEPEST = 3
_WIDEST = 16
_Field = tuple[Hashable, ...]


def representatives(items: list[Value]) -> list[int]:
    """Of 70 settings that differ in `C` and `scale`: the lowest and highest `C`, and each `scale`.

    Gives their positions. Those that differ in a field with few values come first.
    """
    fields: dict[_Field, dict[Hashable, int]] = {}
    for position, item in enumerate(items):
        for field, trait in _traits(item, ()):
            fields.setdefault(field, {}).setdefault(trait, position)
    chosen: dict[int, None] = {}
    for traits in sorted(fields.values(), key=len):
        numbers = sorted(trait for trait in traits if isinstance(trait, int | float))
        between = set(numbers[1:-1]) - {0}
        chosen.update(dict.fromkeys(at for trait, at in traits.items() if trait not in between))
    return list(chosen)


def _traits(item: Value, field: _Field) -> Iterator[tuple[_Field, Hashable]]:
    if isinstance(item, Seq | Mapping | Instance):
        yield field, item.of if isinstance(item, Instance) else type(item).__name__
        for key, part in _parts(item)[:_WIDEST] if len(field) < _DEEPEST else ():
            yield from _traits(part, (*field, key))
    elif isinstance(item, Partial):
        yield from _traits(Seq([item.function, *item.args, *item.kwargs.values()]), field)
    else:
        yield field, _likeness(item)


def _parts(holder: Seq | Mapping | Instance) -> list[tuple[Hashable, Value]]:
    if isinstance(holder, Seq):
        return list(enumerate(holder.items[:_WIDEST]))
    if isinstance(holder, Instance):
        return list(holder.attributes.items())
    return [(key if isinstance(key, str) else None, v) for key, v in holder.entries.values()]


def _likeness(item: Value) -> Hashable:
    if isinstance(item, Table):
        return item.rows, item.steps
    if isinstance(item, Function):
        return item.node
    if isinstance(item, External):
        return External, item.name
    if isinstance(item, Method):
        return _likeness(item.receiver), item.name
    if isinstance(item, LibraryObject):
        return item.likeness()
    return (type(item).__name__,) if isinstance(item, Thing) else item
