"""`return train_test_split(X, y)` gets variables, so that a step can go below it."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable, applies_if
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import is_unpacking, name_of
from leaklint.fixes.edits.layout import move
from leaklint.fixes.steps.splits import draws_after_step, is_split_call

_NOT_RETURNED = "the split is not returned as it is"


def name_parts(program: Program, detection: Detection) -> Change:
    step = detection.at.site.node
    for call in (cut.site.node for cut in draws_after_step(detection)):
        statement = program.parents.get(call)
        if isinstance(statement, ast.Return) and isinstance(call, ast.Call):
            if is_split_call(program, call) and program.scope(call) is program.scope(step):
                return _named(program, statement, call)
    raise Inapplicable(_NOT_RETURNED)


def _named(program: Program, statement: ast.Return, call: ast.Call) -> Change:
    tables, helper = list(map(name_of, call.args)), program.scope(statement)
    assert isinstance(helper, ast.stmt)
    names = [f"{table}_{side}" for table in tables for side in ("train", "test")]
    is_plain = all(tables) and len(set(tables)) == len(tables) and not is_unpacking(call)
    is_free = program.ids_in(helper).isdisjoint(names) and not any(
        program.scope(one) is helper for name in names for one in program.declared.get(name, ())
    )
    applies_if(is_plain and is_free, _NOT_RETURNED)
    change, parts = Change(), ", ".join(names)
    code = [f"{parts} = {program.quote(call)}", f"return [{parts}]"]
    change.insert_before(statement, *move(program, change, statement, code))
    return change
