"""Caps on the interpreter's work. One that is reached is recorded with its place, as a `Cap`."""

import ast
from typing import Self

DEEPEST_CALL = 40
LONGEST_UNROLLED = 64
MOST_UNROLLED_PASSES = 512
"""Of loops within loops."""
MOST_RUNS = 24
MOST_CHEAP_RUNS = 128
"""Of a short script with a model, until it has spent `CHEAP` statements."""
CHEAP = 5_000
THOROUGH = 1_000
"""No cap: past this many statements, imported code is first asked what it can lead to."""
STATEMENTS = 40_000
STATEMENTS_PER_LINE = 10
# Past this share of the budget, loops are no longer unrolled and no further arms are tried.
_THRIFT = 0.5


class OutOfBudgetError(Exception):
    pass


class Budget:
    def __init__(self, lines: int) -> None:
        self._total = STATEMENTS + STATEMENTS_PER_LINE * lines
        self.left = self._total

    @property
    def spent(self) -> int:
        return self._total - self.left

    @classmethod
    def for_code(cls, tree: ast.Module) -> Self:
        return cls(max((statement.end_lineno or 0 for statement in tree.body), default=0))

    @property
    def is_low(self) -> bool:
        return self.left < self._total * _THRIFT

    @property
    def is_long(self) -> bool:
        return self._total - self.left > THOROUGH

    def spend(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise OutOfBudgetError
