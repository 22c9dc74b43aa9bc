"""Noting what code out of sight is given. No finding rests on this: the audit reads it."""

from __future__ import annotations

from leaklint.domain.record import Handover
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call


def hand_over(call: Call, callee: str, *others: Value, reaches_all: bool = False) -> Handover:
    """`callee` is empty where its name is not known. It gets `others` as well as the arguments."""
    things = [
        value.copy() if type(value) is Table else value
        for value in (*others, *call.args, *call.kwargs.values())
        if isinstance(value, Thing)
    ]
    handover = Handover(call.site, callee, things, call.is_discarded, reaches_all)
    if things or reaches_all:
        call.m.record.handovers.append(handover)
    return handover
