"""Noting what code out of sight is given. No finding rests on this: the audit reads it."""

from __future__ import annotations

import ast

from leaklint.domain.record import Handover
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call


def hand_over(call: Call, callee: str, *others: Value, reaches_all: bool = False) -> Handover:
    """`callee` is empty where its name is not known. It gets `others` as well as the arguments."""
    statement = call.m.statement
    things = [
        value.copy() if type(value) is Table else value
        for value in (*others, *call.args, *call.kwargs.values())
        if isinstance(value, Thing)
    ]
    is_discarded = type(statement) is ast.Expr and statement.value is call.site.node
    handover = Handover(call.site, callee, things, is_discarded, reaches_all)
    if things or reaches_all:
        call.m.record.handovers.append(handover)
    return handover
