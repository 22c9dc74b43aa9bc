"""`value_counts().index[0]` is the mode, which the other rewrites know as a statistic."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, applies_if
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, receiver, root


def as_mode(program: Program, detection: Detection) -> Change:
    """Every one in the file that takes the same column, so that both sides stay alike."""
    change, own = Change(), _picked(program, detection.at.site.node)
    applies_if(own, "the step does not pick the commonest value")
    key = _column(detection.at.site.node)
    for call in program.calls_by_name["value_counts"]:
        column, whole = receiver(call), _picked(program, call)
        if column and whole and _column(call) == key:
            change.replaced[whole] = f"{program.quote(column)}.mode()[0]"
    return change


def _column(call: ast.AST) -> str:
    column = receiver(call)
    table = root(column)
    return ast.unparse(column).removeprefix(table.id) if column and table else ""


def _is_attribute(call: ast.Call) -> bool:
    column = receiver(call)
    return isinstance(column, ast.Attribute) and isinstance(column.value, ast.Name)


def _picked(program: Program, call: ast.AST) -> ast.expr | None:
    """The expression around a column's counts that gives its commonest value."""
    match call:
        case ast.Call(args=[], keywords=[]) if called(call) == "value_counts" and _column(call):
            key = getattr(receiver(call), "slice", None)
            is_counter = isinstance(key, ast.Name) and loop_over(program, key)
            is_column = isinstance(key, ast.Constant) or is_counter or _is_attribute(call)
            match program.parents.get(program.parents.get(call, call)):
                case ast.Subscript(value=ast.Attribute(attr="index"), slice=ast.Constant(0)) as up:
                    return up if is_column else None
                case ast.Call(func=ast.Attribute(attr="idxmax"), args=[], keywords=[]) as up:
                    return up if is_column else None
    return None
