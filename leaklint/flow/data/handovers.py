"""Noting what code out of sight is given. No finding rests on this: the audit reads it."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from leaklint.domain.record import Handover
from leaklint.domain.symbols import CLOCK, Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.values import Instance, Mapping, Method, Partial, Seq, Unknown

MOST_THINGS = 64


def hand_over(call: Call, callee: str, *others: Value, reaches_all: bool = False) -> Handover:
    """`callee` is empty where its name is not known. It gets `others` as well as the arguments."""
    m = call.m
    things = list(dict.fromkeys(_things([*others, *call.args, *call.kwargs.values()])))
    for thing in things:
        if len(things) < MOST_THINGS:
            things += [part for part in _things(_parts_of(thing)) if part not in things]
    is_discarded = type(m.statement) is ast.Expr and m.statement.value is call.site.node
    snapshots = tuple([thing.copy() if type(thing) is Table else thing for thing in things])
    handover = Handover(call.site, callee, snapshots, next(CLOCK), is_discarded, reaches_all)
    tables = [thing for thing in things if type(thing) is Table]
    handover.is_per_row = bool(tables) and all(table.is_row for table in tables)
    if things or reaches_all:
        m.record.handovers.append(handover)
    return handover


def _things(values: Iterable[Value]) -> list[Thing]:
    return [value for value in values if isinstance(value, Thing)]


def _parts_of(thing: Thing) -> Iterable[Value]:
    if type(thing) is Unknown:
        stored = [*thing.members.values()][:MOST_THINGS] if thing.members else []
        return (thing.table, thing.stand_in, *stored)
    if type(thing) is Seq:
        return thing.items[:MOST_THINGS]
    if type(thing) is Mapping:
        return thing.values()[:MOST_THINGS]
    if type(thing) is Instance:
        return (thing.stand_in, *thing.attributes.values())
    if type(thing) is Partial:
        return (thing.function, *thing.args, *thing.kwargs.values())
    return (thing.receiver,) if type(thing) is Method else ()
