"""Variables that lose their values to `%reset`, or are out of sight under `%%python`.

Imports, functions and classes are kept: code that uses one again has got it back in some way.
"""

import ast
from collections.abc import Iterable, Iterator

from leaklint.sources.stand_ins import FORGOTTEN, OWN_PROCESS, UNKNOWN, statements_at

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def forget_variables(body: list[ast.stmt]) -> list[ast.stmt]:
    """Carry out the marks that stand for those magics, now that the code above them is known."""
    result: list[ast.stmt] = []
    variables: set[str] = set()
    walked = 0
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Constant(str(word))])) if (
                name == FORGOTTEN
            ):
                variables.update(_assigned(result[walked:]))
                lost = {variable for variable in variables if word in variable}
                variables -= lost
                result += _unknown(lost, statement)
                walked = len(result)
            case ast.FunctionDef(name) if name == OWN_PROCESS:
                variables.update(_assigned(result[walked:]))
                used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
                statement.body[:0] = _unknown(variables & used, statement)
                result.append(statement)
                walked = len(result)
            case _:
                result.append(statement)
    return result


def _assigned(statements: list[ast.stmt]) -> Iterator[str]:
    pending: list[ast.AST] = list(statements)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def _unknown(names: Iterable[str], at: ast.stmt) -> list[ast.stmt]:
    code = "\n".join(f"{name} = {UNKNOWN}" for name in sorted(names))
    return statements_at(code, at.lineno, at.col_offset)
