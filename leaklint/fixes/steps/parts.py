"""The variables that a table ends up in, after one split or two in a row."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.fixes.change import require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import end, name_of, start
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.steps.splits import Split, as_split, second_draw

_BETWEEN = "code between the two splits needs the step's result"


class Parts(NamedTuple):
    splits: list[Split]
    sides: list[int]
    """The side of each split that trains."""
    position: int
    """That of the table among the arguments of the first split."""
    others: list[str]
    """Every variable with some of its rows that later code reads, but for the one that trains."""

    @property
    def last(self) -> Split:
        return self.splits[-1]

    @property
    def training(self) -> str:
        return self._training(self.position)

    @property
    def rebound(self) -> set[str]:
        return {name for split in self.splits for name in split.targets}

    def training_part_of(self, table: ast.expr) -> str:
        return self._training(self.splits[0].position_of(table))

    def _training(self, position: int) -> str:
        name = self.splits[0].parts(position, self.sides[0])[0]
        for split, side in zip(self.splits[1:], self.sides[1:], strict=True):
            name = split.parts(split.position_of(ast.Name(name, ast.Load())), side)[0]
        return name


Dividing = Callable[[Split, int], Parts]
"""From a split and the position of a table among its arguments."""


def parts_after(
    program: Program, detection: Detection, split: Split, position: int, side: int
) -> Parts:
    """Where a validation set is taken from the training rows, the step has to go below that too."""
    training, held_out = split.parts(position, side)
    call, second_side = second_draw(detection)
    second = as_split(program, program.statement(call)) if call in program.parents else None
    if second is None or not program.are_siblings(second.statement, split.statement):
        return Parts([split], [side], position, [held_out])
    from leaklint.fixes.code.showing import is_look

    given = [name_of(one) for one in second.call.args]
    require(training in given, _BETWEEN)
    require(is_steady(program, {*given, held_out}, split.statement, second.statement), _BETWEEN)
    others = [second.parts(given.index(training), second_side)[1]]
    for name in (held_out, training):
        users = [u for u in readers(program, name, split.statement) if u not in second.call.args]
        above = (program.statement(u) for u in users if start(u) < end(second.statement))
        require(all(map(is_look, above)), _BETWEEN)
        if name not in second.targets and (users or name == held_out):
            others.append(name)
    return Parts([split, second], [side, second_side], position, others)
