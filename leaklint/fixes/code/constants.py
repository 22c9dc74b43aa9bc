"""Settings that are written out, though in another scope than the code that reads them."""

import ast

from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, assigned_value, is_unpacking
from leaklint.fixes.code.variables import value_of, variable


def is_whole_number(program: Program, node: ast.expr) -> bool:
    """`SEED` at the top of the file, or a parameter that gets nothing but such numbers."""
    value = value_of(program, node)
    if not isinstance(value, ast.Name):
        return isinstance(value, ast.Constant) and isinstance(value.value, int)
    stores, helper = variable(program, value.id, value).stores.names, program.scope(value)
    given = [assigned_value(program.statement(one), value.id) for one in stores]
    if isinstance(helper, ast.FunctionDef) and value.id in (a.arg for a in helper.args.args):
        given += _arguments_for(program, helper, value.id)
    elif any(not isinstance(one, ast.arg) for one in program.declared.get(value.id, ())):
        return False
    found = [one and _at_the_top(program, one) for one in given]
    return bool(found) and all(type(getattr(one, "value", None)) is int for one in found)


def _arguments_for(program: Program, helper: ast.FunctionDef, name: str) -> list[ast.expr | None]:
    names = [one.arg for one in helper.args.args]
    default = dict(zip(reversed(names), reversed(helper.args.defaults), strict=False)).get(name)
    at = names.index(name) - (names[0] == "self")
    calls = program.calls_by_name.get(helper.name, [])
    return [
        default,
        *(None if is_unpacking(c) else argument(c, at, name) or default for c in calls),
    ]


def _at_the_top(program: Program, node: ast.expr) -> ast.expr | None:
    if not isinstance(node, ast.Name):
        return node
    stores = variable(program, node.id, node).stores.names
    is_once = len(stores) == 1 and node.id not in program.declared
    return assigned_value(program.statement(stores[0]), node.id) if is_once else None
