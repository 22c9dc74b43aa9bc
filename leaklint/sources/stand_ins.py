"""Code that takes the place of what is not Python, or could not be read."""

import ast

_UNKNOWN_NAME = "__unread__"
UNKNOWN = f"{_UNKNOWN_NAME}()"
"""An expression of which the analysis can know nothing."""

OWN_SCOPE = "__own_scope__"
OWN_PROCESS = "__own_process__"
FORGOTTEN = "__forgotten__"


def forgetting(word: str) -> str:
    """A mark for `forget_variables`: the variables with `word` in their names lose their values."""
    return f"{FORGOTTEN} = {_UNKNOWN_NAME}({word!r})"


def is_forgetting_mark(statement: ast.stmt) -> bool:
    if type(statement) is ast.Assign:
        return getattr(statement.targets[0], "id", None) == FORGOTTEN
    return type(statement) is ast.FunctionDef and statement.name == OWN_PROCESS


def statements_at(code: str, line: int, column: int) -> list[ast.stmt]:
    """Made-up code, all of it in one place."""
    module = ast.parse(code)
    for node in ast.walk(module):
        if isinstance(node, ast.stmt | ast.expr):
            node.lineno = node.end_lineno = line
            node.col_offset = node.end_col_offset = column
    return module.body


def is_stand_in(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(func=ast.Name(id=name))):
            return name == _UNKNOWN_NAME
        case ast.If(body=[ast.Pass()], orelse=[]) | ast.While(body=[ast.Pass()], orelse=[]):
            return True
    return isinstance(statement, ast.Pass)


def in_own_scope(body: list[ast.stmt], sees_names: bool = True) -> list[ast.stmt]:
    """Statements that run `body` at once, and keep none of the names that it binds."""
    if not body:
        return []
    name = OWN_SCOPE if sees_names else OWN_PROCESS
    function, call = statements_at(f"def {name}(): 0\n{name}()", body[0].lineno, body[0].col_offset)
    assert isinstance(function, ast.FunctionDef)
    function.body = body
    function.end_lineno, function.end_col_offset = body[-1].end_lineno, body[-1].end_col_offset
    return [function, call]
