"""Caps on the interpreter's work. One that cuts the analysis short leaves a warning."""

DEEPEST_CALL = 40
LONGEST_UNROLLED = 64
MOST_RUNS = 24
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
        self.warnings: dict[str, None] = {}

    @property
    def is_low(self) -> bool:
        return self.left < self._total * _THRIFT

    def warn(self, what: str) -> None:
        self.warnings[f"analysis cut short: {what}"] = None

    def spend(self) -> None:
        self.left -= 1
        if self.left < 0:
            self.warn(f"stopped after interpreting {self._total:,} statements")
            raise OutOfBudgetError
