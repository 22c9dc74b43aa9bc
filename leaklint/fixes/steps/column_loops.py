"""`for column in columns:` around a step and nothing else, which moves as a whole."""

import ast

from leaklint.fixes.change import Change, Line, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import name_of
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.edits.layout import indentation
from leaklint.fixes.steps.parts import Parts


def column_loop(program: Program, statements: list[ast.stmt]) -> ast.For | None:
    loop = program.parents[statements[0]]
    is_plain = isinstance(loop, ast.For) and name_of(loop.target) and not loop.orelse
    return loop if isinstance(loop, ast.For) and is_plain and loop.body == statements else None


def moved_in_loop(
    program: Program, change: Change, loop: ast.For, body: list[Line], parts: Parts
) -> list[Line]:
    counter, names = name_of(loop.target), program.ids_in(loop.iter)
    is_same = is_steady(program, names, loop, parts.last.statement) and not names & parts.rebound
    require(is_same and not program.calls_in(loop.iter), "the columns change before the split")
    for user in readers(program, counter, loop):
        is_reset = loop_over(program, user) or not isinstance(user.ctx, ast.Load)
        require(is_reset, f"later code reads `{counter}`")
    margin = indentation(program, loop.body[0]).removeprefix(indentation(program, loop))
    change.moved = [*(one for one in change.moved if one not in loop.body), loop]
    head = f"for {counter} in {program.quote(loop.iter)}:"
    return [loop, head, *(margin + line for line in body if isinstance(line, str))]
