"""Code that takes the place of what is not Python, or could not be read."""

import ast

_UNKNOWN_NAME = "__unread__"
UNKNOWN = f"{_UNKNOWN_NAME}()"
"""An expression of which the analysis can know nothing."""

OWN_SCOPE = "__own_scope__"


def is_stand_in(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(func=ast.Name(id=name))):
            return name == _UNKNOWN_NAME
        case ast.If(body=[ast.Pass()], orelse=[]) | ast.While(body=[ast.Pass()], orelse=[]):
            return True
    return isinstance(statement, ast.Pass)


def in_own_scope(body: list[ast.stmt]) -> list[ast.stmt]:
    """Statements that run `body` at once, and keep none of the names that it binds."""
    if not body:
        return []
    wrapper = ast.parse(f"def {OWN_SCOPE}(): pass\n{OWN_SCOPE}()")
    for node in ast.walk(wrapper):
        if isinstance(node, ast.stmt | ast.expr):
            node.lineno = node.end_lineno = body[0].lineno
            node.col_offset = node.end_col_offset = body[0].col_offset
    function = wrapper.body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = body
    function.end_lineno, function.end_col_offset = body[-1].end_lineno, body[-1].end_col_offset
    return wrapper.body
