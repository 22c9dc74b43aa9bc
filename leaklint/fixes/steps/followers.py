"""Statements between a step and its split that need the step, and can move down with it."""

import ast
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile

from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import draws, is_bare_look
from leaklint.fixes.code.side_effects import is_self_contained, saves
from leaklint.fixes.code.syntax import called, end, holds, is_stored, start, within
from leaklint.fixes.code.variables import disturbances, may_change, readers, variable
from leaklint.fixes.steps.parts import Parts
from leaklint.fixes.steps.splits import as_split

# With more, a reviewer would no longer see the step in the diff.
_MOST_FOLLOWERS = 10
_STUCK = "code before the split cannot move"


def followers(
    program: Program, users: Iterable[ast.Name], moving: Collection[ast.stmt], parts: Parts
) -> list[ast.stmt]:
    """In order. `users` read what the `moving` statements make; those below the split may stay."""
    split, first = parts.last.statement, min(moving, key=start)
    found: set[ast.stmt] = set()
    pending = [user for user in users if program.statement(user) not in moving]
    for user in pending:
        if start(user) >= end(split):
            is_sure = program.dominates(split, program.statement(user))
            is_sure = is_sure or not _may_be_skipped(program, first, split)
            require(is_sure, f"code that needs `{user.id}` may run without the split")
            continue
        around = program.enclosing(program.statement(user))
        statement = next((up for up in around if program.are_siblings(up, split)), None)
        if statement in found:
            continue
        if (
            statement is None
            or start(statement) <= start(first)
            or any(holds(statement, one) for one in moving)
            or not is_self_contained(program, statement, may_save=True)
        ):
            raise Doubt(f"code before the split needs `{user.id}`")
        for one in _with_its_figure(program, statement):
            found.add(one)
            pending += _dependents(program, one, split)
        require(len(found) <= _MOST_FOLLOWERS, f"much code before the split needs `{user.id}`")
    following = sorted(found, key=start)
    for statement in following:
        _require_same_inputs(program, statement, found, parts)
    _require_still_shown(program, following, first, split)
    return following


def _dependents(program: Program, statement: ast.stmt, split: ast.stmt) -> Iterator[ast.Name]:
    """Whatever reads or assigns a variable that the statement changes."""
    for name in program.names_in(statement):
        if may_change(program, name):
            is_shared = not is_stored(name) and has_other_name(program, name.id, statement)
            require(not is_shared, f"`{name.id}` also goes by another name")
            yield from readers(program, name.id, statement)
            yield from within(variable(program, name.id, name).names, end(statement), end(split))


def _with_its_figure(program: Program, statement: ast.stmt) -> list[ast.stmt]:
    """A plot takes along the lines that open, label and show its figure."""
    if not draws(program, statement):
        return [statement]
    cell = program.source.span(statement).cell

    def is_of_figure(one: ast.stmt) -> bool:
        is_near = program.are_siblings(one, statement) and program.source.span(one).cell == cell
        return is_near and draws(program, one) and not _shows_figure(program, one)

    above = [*takewhile(is_of_figure, program.preceding(statement))]
    below = [*takewhile(is_of_figure, program.following(statement))]
    last = statement
    if not _shows_figure(program, statement):
        last = next(program.following([statement, *below][-1]), statement)
    figure = [*above, statement] if last is statement else [*above, statement, *below, last]
    is_whole = _shows_figure(program, last) and program.source.span(last).cell == cell
    require(is_whole and all(is_self_contained(program, one) for one in figure), _STUCK)
    return figure


def _shows_figure(program: Program, statement: ast.stmt) -> bool:
    return "show" in map(called, program.calls_in(statement))


def _require_same_inputs(
    program: Program, statement: ast.stmt, found: set[ast.stmt], parts: Parts
) -> None:
    """Only other followers, which keep their order, may change what it reads."""
    split, names = parts.last.statement, program.ids_in(statement)
    changed = (one for name in names for one in disturbances(program, name, statement, split))
    is_same = all(not found.isdisjoint(program.enclosing(program.statement(n))) for n in changed)
    require(is_same and names.isdisjoint(parts.rebound), _STUCK)
    if any(saves(program, call) for call in program.calls_in(statement)):
        passed = takewhile(lambda one: one is not split, program.following(statement))
        is_unread = all(
            as_split(program, one) or is_self_contained(program, one, may_save=one in found)
            for one in passed
        )
        require(is_unread, "code before the split may read the file that is saved")


def _require_still_shown(
    program: Program, following: list[ast.stmt], first: ast.stmt, split: ast.stmt
) -> None:
    """A notebook shows the value of `X.head()` only at the end of a cell."""
    span = program.source.span
    below = next(program.following(split), None)
    is_last = below is None or span(below).cell != span(split).cell
    for statement in following:
        if span(statement).cell not in (span(first).cell, span(split).cell):
            is_shown = is_last and statement is following[-1]
            require(is_shown or not is_bare_look(program, statement), _STUCK)


def _may_be_skipped(program: Program, step: ast.stmt, split: ast.stmt) -> bool:
    """Whether the code can leave the block between the two, and go on."""
    is_caught = any(getattr(up, "handlers", None) for up in program.enclosing(split))
    jumps = (
        one for one in program.between(step, split) if isinstance(one, ast.Break | ast.Continue)
    )
    return is_caught or any(holds(program.loops_around(one)[0], split) for one in jumps)
