"""Conditions that constants do not decide: one choice each, and further runs for the others."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from leaklint.domain.symbols import Thing, Value
from leaklint.flow.values import Unknown

Choice = tuple[Hashable, bool]
_REPORTING = frozenset({"print", "display", "info", "debug", "warn", "warning", "error", "write"})
_LEAVING = frozenset({"exit", "quit", "_exit", "stop"})


class Exploration:
    """Plans the runs of one entry point, until each arm that matters has been taken."""

    def __init__(self) -> None:
        self._taken: set[Choice] = set()
        self._wanted: dict[Choice, tuple[Choice, ...]] = {}
        self._tries: dict[Choice, int] = {}
        self._forced: dict[Hashable, bool] = {}
        self._facts: dict[tuple[Hashable, Hashable], bool] = {}
        self._equal_to: dict[Hashable, Hashable] = {}
        self._first_asked: dict[tuple[Hashable, Hashable], Choice] = {}
        self.enclosing: list[Choice] = []

    def choose(self, node: Hashable, test: Value, usual: bool, other_matters: bool) -> bool:
        """The arm to take. A condition met twice in one run gets the same answer."""
        fact = test.fact if isinstance(test, Unknown) and test.fact else (test, True, True)
        subject, value, equal = fact
        holds = self._facts.get((subject, value))
        if holds is None and subject in self._equal_to and not isinstance(value, Thing):
            holds = False
        if holds is None:
            holds = self._forced.get(node, usual) == equal
            self._facts[subject, value] = holds
            if holds and not isinstance(value, Thing | bool):
                self._equal_to[subject] = value
            self._first_asked[subject, value] = (node, equal)
        answer = holds == equal
        self._taken.add((node, answer))
        if answer != usual or other_matters:
            self._want((node, not answer), subject, value, not holds)
        return answer

    def _want(self, choice: Choice, subject: Hashable, value: Hashable, holds: bool) -> None:
        if choice in self._taken or choice in self._wanted:
            return
        needs = [*self.enclosing, choice]
        # The answer was settled where the condition, or a rival one, was first asked.
        if asked := self._first_asked.get((subject, value)):
            needs.append((asked[0], holds == asked[1]))
        elif asked := self._first_asked.get((subject, self._equal_to.get(subject))):
            needs.append((asked[0], not asked[1]))
        self._wanted[choice] = tuple(needs)

    def plan_next(self) -> bool:
        """Prepare another run; False when none is needed."""
        self._forced, self._facts, self._equal_to, self._first_asked = {}, {}, {}, {}
        self.enclosing = []
        # Inner arms go first: to leave an outer arm would put them out of reach.
        for choice, needs in sorted(self._wanted.items(), key=lambda want: -len(want[1])):
            if choice in self._taken or self._tries.get(choice, 0) >= 2:
                continue
            if all(self._forced.get(node, arm) == arm for node, arm in needs):
                self._forced.update(needs)
                self._tries[choice] = self._tries.get(choice, 0) + 1
        return bool(self._forced)


def _called_name(statement: ast.stmt) -> str | None:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        callee = statement.value.func
        return getattr(callee, "attr", None) or getattr(callee, "id", "")
    return None


def aborts(block: list[ast.stmt]) -> bool:
    return bool(block) and (isinstance(block[-1], ast.Raise) or _called_name(block[-1]) in _LEAVING)


def leaves(block: list[ast.stmt]) -> bool:
    return aborts(block) or (
        bool(block) and isinstance(block[-1], ast.Return | ast.Continue | ast.Break)
    )


def matters(block: list[ast.stmt]) -> bool:
    """Whether running this block could change a finding."""
    return not aborts(block) and any(map(_statement_matters, block))


def _statement_matters(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return matters(statement.body) or matters(statement.orelse)
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return):
        return not isinstance(statement.value, ast.Constant | ast.JoinedStr | None)
    if isinstance(statement, ast.Expr):
        return _called_name(statement) not in (None, *_REPORTING)
    return not isinstance(
        statement, ast.Pass | ast.Break | ast.Continue | ast.Assert | ast.Import | ast.ImportFrom
    )
