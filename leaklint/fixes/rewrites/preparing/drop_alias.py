"""`X = scaled`: the step's result takes the name that it is split under."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, applies_if
from leaklint.fixes.code.call_effects import TRANSFORMS
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, end, is_stored, name_of, start, within
from leaklint.fixes.code.variables import definition, readers, variable
from leaklint.fixes.steps.splits import as_split, draws_after_step

_MAKING = {*TRANSFORMS, "fit_resample", "fit_sample"}


def drop_alias(program: Program, detection: Detection) -> Change:
    change = Change()
    calls = {cut.site.node for cut in draws_after_step(detection)} & program.parents.keys()
    for split in filter(None, (as_split(program, program.statement(call)) for call in calls)):
        for given in split.call.args:
            alias = definition(program, name_of(given), split.statement)
            if isinstance(alias, ast.Assign) and alias not in change.removed:
                _rename(program, change, alias)
    applies_if(change.removed, "the result is not split under a second name")
    return change


def _rename(program: Program, change: Change, alias: ast.Assign) -> None:
    old, new = name_of(alias.value), assigned_name(alias)
    made = definition(program, old, alias)
    if made is None or not new or not program.are_siblings(made, alias):
        return
    if _MAKING.isdisjoint(map(called, program.calls_in(made))) or program.loops_around(alias):
        return
    users, others = readers(program, old, made), variable(program, new, alias)
    is_alone = all(
        end(made) <= start(one) < end(alias) and program.scope(one) is program.scope(alias)
        for one in users
    )
    is_free = not within(others.names, end(made), start(alias)) and len(others.by_scope) == 1
    stores = [one for one in program.names_in(made) if is_stored(one)]
    if is_alone and is_free and new not in {*map(name_of, stores), *program.unread_words}:
        renamed = [*(one for one in stores if one.id == old), *users]
        change.replaced |= {one: new for one in renamed if one is not alias.value}
        change.removed.append(alias)
