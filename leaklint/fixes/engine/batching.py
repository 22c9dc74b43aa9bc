"""Joining changes that have nothing to do with each other, so that one lint checks them all."""

import ast
from collections.abc import Iterator

from leaklint.fixes.change import Change
from leaklint.fixes.code.columns import columns_picked
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import is_stored, start
from leaklint.fixes.code.variables import may_change
from leaklint.fixes.edits.naming import reserve_names

_Data = tuple[str, str | None]
"""A variable, or one column of it."""
_ANY = "\0"
"""In place of a column: the variable as a whole, or any column of it."""


class Batch:
    """Two changes are independent if they lie apart, or work on other variables or columns."""

    def __init__(self, program: Program) -> None:
        self._program = program
        program.reserved.clear()
        self._changes: list[tuple[int, Change]] = []
        self._taken: set[ast.AST] = set()
        self._imports: dict[str, object] = {}
        self._stretches: dict[tuple[_Data, bool], list[tuple[int, int]]] = {}

    def admits(self, change: Change) -> bool:
        """Add the change, unless it has to wait for the result of the others."""
        gone = {*change.removed, *change.moved}
        edited = {*gone, *map(self._program.statement, change.replaced)}
        lines = [statement.lineno for statement in (*edited, *change.before, *change.after)]
        first, last = min(lines), max(lines)
        uses = {use for statement in edited for use in self._uses(statement)}
        if (
            not self._taken.isdisjoint({*edited, *change.exclusive})
            or any(self._imports.get(name, one) != one for name, one in change.imports.items())
            or any(
                # Changes come in the order of the file, or its reverse, so the latest is nearest.
                low <= last and first <= high
                for use in uses
                for rival in _rivals(*use)
                for low, high in self._stretches.get(rival, [])[-8:]
            )
        ):
            return False
        self._taken |= {*edited, *change.exclusive}
        self._imports |= change.imports
        for (name, column), writes in uses:
            for data in {(name, column), (name, _ANY)}:
                self._stretches.setdefault((data, writes), []).append((first, last))
        self._changes.append(
            (min(start(one)[0] for one in edited or [*change.before, *change.after]), change)
        )
        reserve_names(self._program, change)
        return True

    def _uses(self, statement: ast.stmt) -> Iterator[tuple[_Data, bool]]:
        """What it reads or writes. A loop or a branch is edited in its head alone."""
        program = self._program
        for name in program.names_in(statement):
            if program.statement(name) is statement:
                columns = None if is_stored(name) else columns_picked(program, name)
                for column in columns or [None]:
                    yield (name.id, column), may_change(program, name)

    def joined(self) -> Change:
        whole = Change()
        for _, change in sorted(self._changes, key=lambda entry: entry[0]):
            whole.replaced |= change.replaced
            whole.imports |= change.imports
            whole.above |= change.above
            whole.appended |= change.appended
            whole.removed += change.removed
            whole.moved += change.moved
            for statement, code in change.before.items():
                whole.insert_before(statement, *code)
            for statement, code in change.after.items():
                whole.insert_after(statement, *code)
        return whole


def _rivals(data: _Data, writes: bool) -> list[tuple[_Data, bool]]:
    name, column = data
    overlapping: list[_Data] = [(name, _ANY)] if column is None else [data, (name, None)]
    return [(other, does) for other in overlapping for does in (True, False) if writes or does]
