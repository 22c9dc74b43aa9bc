"""`X = frame.values` waits until after the split, so that the parts still have named columns."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable, applies_if
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import takes_any_table
from leaklint.fixes.code.syntax import called, end, holds, name_of, receiver, start
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import definition, is_steady, readers, value_of
from leaklint.fixes.steps.splits import Split, as_split, draws_after_step

_NO_ARRAY = "no frame becomes an array just for the split"


def arrays_later(program: Program, detection: Detection) -> Change:
    calls = [cut.site.node for cut in draws_after_step(detection) if not cut.is_folds]
    is_one = len(set(calls)) == 1 and calls[0] in program.parents
    split = as_split(program, program.statement(calls[0])) if is_one else None
    array = split and value_of(program, split.call.args[0])
    frame = array and _frame_of(program, array)
    if split is None or array is None or frame is None:
        raise Inapplicable(_NO_ARRAY)
    change = Change()
    change.replaced[array] = program.quote(frame)
    # As the split gave them: writable, and stored row by row.
    lines = [f"{part} = {part}.values.copy()" for part in split.parts(0, 0)]
    if name := name_of(split.call.args[0]):
        applies_if(name != name_of(frame), _NO_ARRAY)
        if _is_read_below(program, split, name, frame):
            lines.append(f"{name} = {program.quote(array, {frame: name})}")
    change.insert_after(split.statement, *lines)
    return change


def _frame_of(program: Program, array: ast.expr) -> ast.expr | None:
    frame = None
    match array:
        case ast.Attribute(attr="values"):
            frame = array.value
        case ast.Call(args=[], keywords=[]) if called(array) == "to_numpy":
            frame = receiver(array)
        case ast.Call(args=[given], keywords=[]) if called(array) in ("array", "asarray"):
            frame = given if package_of(program, array) == "numpy" else None
    return frame if frame and type_of(program, frame) == "frame" else None


def _is_read_below(program: Program, split: Split, name: str, frame: ast.expr) -> bool:
    """Above the split, the array may only be looked at."""
    given = definition(program, name, split.statement)
    assert given is not None
    is_same = is_steady(program, {name, *program.ids_in(frame)}, given, split.statement)
    applies_if(is_same and program.are_siblings(given, split.statement), _NO_ARRAY)
    users = [one for one in readers(program, name, given) if one is not split.call.args[0]]
    below = [one for one in users if start(one) >= end(split.statement)]
    for user in users:
        if user in below:
            is_known = program.dominates(split.statement, program.statement(user))
            is_known &= name not in split.targets
        else:
            is_known = start(user) > start(given) and not holds(split.statement, user)
            is_known &= takes_any_table(program, user, "frame")
        applies_if(is_known, _NO_ARRAY)
    return bool(below)
