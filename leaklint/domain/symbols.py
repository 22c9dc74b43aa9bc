"""What every value is made of. Constants are plain Python values."""

import ast
from collections.abc import Hashable
from itertools import count
from typing import TypeAlias

CLOCK = count()
"""Orders the making of loops and containers."""


class Thing:
    """Any value that is not a constant. Things are equal only to themselves."""

    __slots__ = ()

    def rules_out(self, key: Hashable) -> bool:
        """As the key of a column: whether that column surely has not this name."""
        return False


class Count(int):
    """The length of a known list. A range of it is worth unrolling, to index that list."""


Value: TypeAlias = Thing | str | int | float | None
CONSTANT_TYPES: frozenset[type] = frozenset({str, int, float, bool, Count, type(None)})
"""Hot code asks `type(value) in ...`, since an `isinstance` that fails takes five times as long."""


class Loop(Thing):
    """A loop whose body is run once and stands for every pass."""

    __slots__ = ("active", "born", "node", "start", "step", "stop")

    def __init__(self) -> None:
        self.active = True
        self.born = next(CLOCK)
        self.node: ast.For | ast.AsyncFor | None = None
        self.start: Value = None
        self.stop: Value = None
        self.step: Value = None
        """None for 1."""
