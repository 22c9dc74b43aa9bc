"""One running module or function, and the ways in which a block of it can end."""

from __future__ import annotations

import ast
from collections.abc import Container
from enum import Enum, auto

from leaklint.domain.symbols import Value
from leaklint.flow.values import Function, Scope, Seq


class Signal(Enum):
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()
    RAISE = auto()


class Frame:
    __slots__ = ("function", "idle", "receiver", "returned", "returned_on", "scope", "yielded")

    def __init__(self, scope: Scope, function: Function | None = None) -> None:
        self.scope = scope
        self.function = function
        self.idle: Container[ast.stmt] = ()
        """Statements that need not be run."""
        self.receiver: Value = None
        self.returned: list[Value] = []
        """More than one value where both arms of a condition ran."""
        self.returned_on: Value = None
        """That condition."""
        self.yielded: Seq | None = None
