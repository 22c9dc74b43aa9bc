"""Statements between a step and its split that need the step, and can move down with it."""

import ast
from collections.abc import Collection, Iterable

from leaklint.fixes.change import require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import assigned_name, called, end, holds, start, within
from leaklint.fixes.code.variables import is_steady, readers, variable
from leaklint.fixes.steps.parts import Parts

_READING_STATE = frozenset({"len", "list", "get_feature_names", "get_feature_names_out", "tolist"})
# `submitted = pd.DataFrame(scaler.transform(unlabelled))`
_APPLYING = frozenset({"transform", "toarray", "DataFrame", "texts_to_sequences", "pad_sequences"})


def followers(
    program: Program, users: Iterable[ast.Name], moving: Collection[ast.stmt], parts: Parts
) -> list[ast.stmt]:
    """In order. `users` read what the `moving` statements make; those below the split may stay."""
    split = parts.last
    cells = {program.source.span(one).cell for one in (*moving, split.statement)}
    first = min(map(start, moving))
    found: set[ast.stmt] = set()
    pending = list(users)
    for user in pending:
        statement = program.statement(user)
        if statement in moving or statement in found:
            continue
        if start(user) >= end(split.statement):
            is_sure = program.dominates(split.statement, statement)
            is_sure = is_sure or not _may_be_skipped(
                program, min(moving, key=start), split.statement
            )
            require(is_sure, f"code that needs `{user.id}` may run without the split")
            continue
        name = assigned_name(statement)
        calls = set(map(called, program.calls_in(statement)))
        is_plain = is_look(statement) or (name and calls <= _READING_STATE | _APPLYING)
        is_near = program.are_siblings(statement, split.statement) and start(statement) > first
        is_near &= program.source.span(statement).cell in cells and not holds(split.statement, user)
        require(is_plain and is_near, f"code before the split needs `{user.id}`")
        found.add(statement)
        pending += readers(program, name, statement) if name else ()
    made = {name.id for name in pending}
    for statement in found:
        names = program.ids_in(statement)
        is_same = is_steady(program, names - made, statement, split.statement)
        # What it assigns may not be assigned anew on its way down.
        own = variable(program, assigned_name(statement), statement).changing.names
        passed = map(program.statement, within(own, end(statement), start(split.statement)))
        is_same &= all(one in found or one in moving for one in passed)
        require(is_same and names.isdisjoint(parts.rebound), "code before the split cannot move")
    return sorted(found, key=start)


def _may_be_skipped(program: Program, step: ast.stmt, split: ast.stmt) -> bool:
    """Whether the code can leave the block between the two, and go on."""
    is_caught = any(getattr(up, "handlers", None) for up in program.enclosing(split))
    jumps = (
        one for one in program.between(step, split) if isinstance(one, ast.Break | ast.Continue)
    )
    return is_caught or any(holds(program.loops_around(one)[0], split) for one in jumps)
