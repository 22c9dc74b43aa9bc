"""`X.columns = names` joins the `DataFrame` call above it, so that the two move as one."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, assigned_name, called
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.edits.layout import with_keyword


def name_columns(program: Program, detection: Detection) -> Change:
    step = program.statement(detection.at.site.node)
    for made in (step, next(program.following(step), step)):
        match made, next(program.following(made), None):
            case (
                ast.Assign(targets=[table], value=ast.Call(args=[_], keywords=[]) as frame),
                ast.Assign(
                    targets=[ast.Attribute(value=owner, attr="columns")], value=names
                ) as naming,
            ) if called(frame) == "DataFrame" and assigned_name(made) and alike(table, owner):
                # Given a frame, `columns` would pick and not name.
                is_plain = type_of(program, frame.args[0]) == "array" and not program.calls_in(
                    names
                )
                if is_plain and assigned_name(made) not in program.ids_in(names):
                    change, given = Change(), f"columns={program.quote(names)}"
                    change.replaced[frame] = with_keyword(program.quote(frame), given)
                    change.removed.append(naming)
                    return change
    raise Inapplicable("the result's columns are not named on the next line")
