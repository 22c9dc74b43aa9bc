"""LKL401: `["text"]` becomes `"text"`."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import name_of
from leaklint.fixes.code.variables import readers, value_of


def unwrap_column(program: Program, detection: Detection) -> Change:
    node = detection.at.site.node
    entry = program.parents.get(node)
    if isinstance(node, ast.Call) and isinstance(entry, ast.Tuple):
        node = entry.elts[-1]  # the finding is on the vectoriser, since the list stands elsewhere
    if not isinstance(node, ast.expr):
        raise Doubt("the list is not in sight")
    listed = value_of(program, node)
    if not isinstance(listed, ast.List) or len(listed.elts) != 1:
        raise Doubt("the list does not name one column")
    require(not isinstance(listed.elts[0], ast.Starred), "the list does not name one column")
    change = Change()
    if listed is node or readers(program, name_of(node), program.statement(listed)) == [node]:
        require("#" not in program.text(listed), "a comment would be lost")
        change.replaced[listed] = program.quote(listed.elts[0])
    else:
        change.replaced[node] = f"{name_of(node)}[0]"
    return change
