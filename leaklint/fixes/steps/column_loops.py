"""`for column in columns:` that ends in a step. That end moves, in a loop of its own."""

import ast
from typing import NamedTuple

from leaklint.fixes.change import Change, Line, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import alike, is_stored, name_of
from leaklint.fixes.code.variables import is_steady, may_change, readers
from leaklint.fixes.edits.layout import indentation, move_unchanged
from leaklint.fixes.steps.parts import Parts


class ColumnLoop(NamedTuple):
    loop: ast.For
    staying: list[ast.stmt]
    """They work on the turn's own column, before the step does."""
    reporting: list[ast.stmt]
    """They show what the step has learned."""


def column_loop(program: Program, statements: list[ast.stmt], table: str) -> ColumnLoop | None:
    loop = program.parents[statements[0]]
    if not isinstance(loop, ast.For) or not name_of(loop.target) or loop.orelse:
        return None
    block, at = program.place(statements[0])
    staying, own, rest = block[:at], block[at:][: len(statements)], block[at + len(statements) :]
    needed = {name for one in (*own, *rest) for name in program.ids_in(one)} - {table}
    is_apart = all(_keeps_to_its_column(program, one, loop, table, needed) for one in staying)
    is_shown = all(is_look(one) and table not in program.ids_in(one) for one in rest)
    return ColumnLoop(loop, staying, rest) if own == statements and is_apart and is_shown else None


def _keeps_to_its_column(
    program: Program, statement: ast.stmt, loop: ast.For, table: str, needed: set[str]
) -> bool:
    """It never sees what the step did in an earlier turn, and sets nothing for the step."""
    names = program.names_in(statement)
    keys = (getattr(program.parents[one], "slice", None) for one in names if one.id == table)
    is_needed = any(one.id in needed and may_change(program, one) for one in names)
    is_own = any(program.functions(one.id) for one in names) or any(map(is_stored, names))
    is_plain = isinstance(statement, ast.Assign | ast.Expr) and not (is_needed or is_own)
    return is_plain and all(alike(key, loop.target) for key in keys)


def moved_in_loop(
    program: Program, change: Change, found: ColumnLoop, body: list[Line], parts: Parts
) -> list[Line]:
    loop, split = found.loop, parts.last.statement
    counter, names = name_of(loop.target), program.ids_in(loop.iter)
    names |= {name for one in found.reporting for name in program.ids_in(one)} - {counter}
    is_same = is_steady(program, names, loop, split) and not names & parts.rebound
    require(is_same and not program.calls_in(loop.iter), "the columns change before the split")
    for user in readers(program, counter, loop):
        is_reset = loop_over(program, user) or not isinstance(user.ctx, ast.Load)
        require(is_reset, f"later code reads `{counter}`")
    body = [
        *body,
        *(line for one in found.reporting for line in move_unchanged(program, change, one)),
    ]
    margin = indentation(program, loop.body[0]).removeprefix(indentation(program, loop))
    head = f"for {counter} in {program.quote(loop.iter)}:"
    lines = [head, *(margin + line for line in body if isinstance(line, str))]
    if found.staying:
        return [*(line for line in body if not isinstance(line, str)), *lines]
    change.moved = [*(one for one in change.moved if one not in loop.body), loop]
    return [loop, *lines]
