"""LKL101: a step that is applied only to the parts of a table learns from the training part."""

import ast
from bisect import bisect_left

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Trait
from leaklint.fixes.change import Change, Inapplicable, applies_if, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    alike,
    assigned_name,
    called,
    holds,
    name_of,
    receiver,
    root,
    start,
)
from leaklint.fixes.code.variables import Mentions, is_steady, readers, variable
from leaklint.fixes.edits.layout import move_unchanged
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import Split, as_split, training_side

_WHOLE = "the step is applied to the whole table"


def training_part(program: Program, detection: Detection) -> Change:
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
        applies_if(is_fit or learning.is_statistic(step), _WHOLE)
        statement, table = program.statement(call), learning.table_in(program, data)
        split = _split_of(program, table.id, statement)
        splits.add(split.statement)
        arguments = [*call.args, *(given.value for given in call.keywords)] if is_fit else [data]
        if is_fit and not name_of(data) and any(alike(data, one) for one in split.call.args):
            parts.setdefault(statement, {})[data] = _training_part(program, split, data, side)
            arguments.remove(data)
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
            change.replaced |= parts[statement]
            change.insert_after(split.statement, *move_unchanged(program, change, statement))
    return change


def _split_of(program: Program, table: str, statement: ast.stmt) -> Split:
    """The nearest one above, or else the next one."""
    splits = _splits_of(program, variable(program, table, statement))
    above = bisect_left(splits, start(statement), key=lambda split: start(split.statement))
    if above and program.dominates(splits[above - 1].statement, statement):
        return splits[above - 1]
    if splits[above : above + 1] and program.are_siblings(splits[above].statement, statement):
        return splits[above]
    raise Inapplicable("the step's table does not go straight to `train_test_split`")


@remembered
def _splits_of(program: Program, table: Mentions) -> list[Split]:
    found = ((name, as_split(program, program.statement(name))) for name in table.names)
    return [split for name, split in found if split and name in map(root, split.call.args)]


def _training_part(program: Program, split: Split, table: ast.expr, side: int) -> str:
    part, _ = split.parts(split.position_of(table), side)
    first, last = sorted((split.statement, program.statement(table)), key=start)
    read = program.ids_in(table)
    names = {*read, part} if first is split.statement else read
    is_same = read.isdisjoint(split.targets) and is_steady(program, names, first, last)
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
    if not any(states) or not program.are_siblings(statement, split.statement):
        raise Inapplicable(_WHOLE)
    for state in filter(None, states):
        applies_if(state not in map(name_of, split.call.args), _WHOLE)
        is_shared = state != assigned_name(statement) and has_other_name(program, state, statement)
        require(not is_shared, f"`{state}` also goes by another name")
        for user in readers(program, state, statement):
            is_later = start(user) > start(split.statement) and not holds(split.statement, user)
            applies_if(
                is_later or program.statement(user) in moving,
                f"code before the split needs `{state}`",
            )
    needed = program.ids_in(statement)
    is_same = is_steady(program, needed, statement, split.statement)
    require(
        is_same and not needed & set(split.targets), "the step's variables change before the split"
    )
