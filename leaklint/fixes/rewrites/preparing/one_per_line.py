"""`a, b = fit(a), fit(b)` becomes two statements, so that the second can use the first."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import name_of
from leaklint.fixes.edits.layout import move


def one_per_line(program: Program, detection: Detection) -> Change:
    match statement := program.statement(detection.at.site.node):
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            names = list(map(name_of, targets))
            is_paired = all(names) and len(names) == len(values)
            is_apart = all(
                program.ids_in(value).isdisjoint(names[:at]) and not isinstance(value, ast.Starred)
                for at, value in enumerate(values)
            )
            is_own = any(program.functions(name) for name in program.ids_in(statement))
            if is_paired and is_apart and not is_own:
                change = Change()
                code = [f"{n} = {program.quote(v)}" for n, v in zip(names, values, strict=True)]
                change.insert_before(statement, *move(program, change, statement, code))
                return change
    raise Inapplicable("the two sides do not share a statement")
