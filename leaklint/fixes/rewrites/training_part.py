"""LKL101: a step that is applied only to the parts of a table learns from the training part."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Trait
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, holds, name_of, receiver, start
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.edits.layout import move
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import Split, as_split, next_split, training_side


def learn_from_training_part(program: Program, detection: Detection) -> Change:
    change = Change()
    change.is_complete = learning.has_one_cut(detection)
    side = training_side(detection)
    parts: dict[ast.stmt, dict[ast.expr, str]] = {}
    splits = set()
    for step in learning.steps_of(program, detection, change):
        call, data = learning.call_of(step), learning.data_of(step)
        is_fit = (
            learning.is_fitted(step)
            and called(call) != "fit_transform"
            and Trait.EXTENDS not in step.traits
        )
        require(is_fit or learning.is_statistic(step), "the step is applied to the whole table")
        statement, table = program.statement(call), learning.table_in(program, data)
        split = _split_of(program, table.id, statement)
        splits.add(split.statement)
        arguments = [*call.args, *(given.value for given in call.keywords)] if is_fit else [data]
        for name in (name for given in arguments for name in program.names_in(given)):
            is_given = name in arguments or name.id in map(name_of, split.call.args)
            if is_given:
                part = _training_part(program, split, name, side)
                parts.setdefault(statement, {})[name] = part
            else:
                require(learning.picks_no_rows(program, name), "the step learns from chosen rows")
    require(len(splits) == 1, "the steps learn from several tables")
    for statement in sorted(parts, key=start):
        if start(statement) > start(split.statement):
            change.replaced |= parts[statement]
        else:
            _require_movable(program, statement, split, set(parts))
            code = [program.quote(statement, parts[statement])]
            change.insert_after(split.statement, *move(program, change, statement, code))
    return change


def _split_of(program: Program, table: str, statement: ast.stmt) -> Split:
    for earlier in program.preceding(statement):
        split = as_split(program, earlier)
        if split and table in map(name_of, split.call.args):
            return split
    return next_split(program, statement, table)


def _training_part(program: Program, split: Split, table: ast.Name, side: int) -> str:
    part, _ = split.parts(split.position_of(table.id), side)
    first, last = sorted((split.statement, program.statement(table)), key=start)
    names = [table.id, part] if first is split.statement else [table.id]
    is_same = table.id not in split.targets and is_steady(program, names, first, last)
    require(is_same, "the table changes between the split and the step")
    return part


def _require_movable(
    program: Program, statement: ast.stmt, split: Split, moving: set[ast.stmt]
) -> None:
    """Nothing above the split may need what it learns."""
    value = getattr(statement, "value", None)
    states = {assigned_name(statement)}
    states.add(
        name_of(receiver(value)) if called(value) in ("fit", "fit_on_texts", "adapt") else ""
    )
    if not any(states) or statement not in program.block(split.statement):
        raise Doubt("the step is applied to the whole table")
    for state in filter(None, states):
        require(state not in map(name_of, split.call.args), "it is applied to the whole table")
        for user in readers(program, state, statement):
            is_later = start(user) > start(split.statement) and not holds(split.statement, user)
            require(is_later or program.statement(user) in moving, "code before the split needs it")
    needed = program.ids_in(statement)
    is_same = is_steady(program, needed, statement, split.statement)
    require(is_same and not needed & set(split.targets), "its variables change before the split")
