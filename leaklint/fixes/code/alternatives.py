"""The values that an expression may have, where they are picked from a written-out collection."""

import ast

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    arguments,
    called,
    is_constant,
    name_of,
    parameters_given,
    receiver,
)
from leaklint.fixes.code.variables import is_steady, value_of, variable


@remembered
def alternatives(program: Program, node: ast.expr) -> list[ast.expr]:
    """`entry["grid"]`, in `for entry in models.values():`. What is unknown stands for itself."""
    found: list[ast.expr] | None = None
    match node:
        case ast.Name() if (value := value_of(program, node)) is not node:
            given, user = program.statement(value), program.statement(node)
            found = [value] if is_steady(program, [node.id], given, user) else None
        case ast.Name():
            found = _of_counter(program, node) or _of_parameter(program, node)
        case ast.Subscript(value=whole, slice=key):
            found = _flat([_picked(one, key) for one in alternatives(program, whole)])
    return [node] if found is None else [v for one in found for v in alternatives(program, one)]


def _flat(lists: list[list[ast.expr] | None]) -> list[ast.expr] | None:
    return None if None in lists else [one for each in lists for one in each or ()]


def _picked(whole: ast.expr, key: ast.expr) -> list[ast.expr] | None:
    if isinstance(whole, ast.Dict) and all(whole.keys):
        pairs = zip(whole.keys, whole.values, strict=True)
        is_any = not isinstance(key, ast.Constant)
        return [v for k, v in pairs if is_any or is_constant(k, getattr(key, "value", 0))] or None
    if isinstance(whole, ast.List | ast.Tuple) and not isinstance(key, ast.Slice):
        at = getattr(key, "value", None)
        return (whole.elts[at : at + 1] if isinstance(at, int) else whole.elts) or None
    return None


def _of_counter(program: Program, name: ast.Name) -> list[ast.expr] | None:
    stores = set(map(program.statement, variable(program, name.id, name).stores.names))
    loop = next((up for up in program.ancestors(name) if up in stores), None)
    if not isinstance(loop, ast.For) or any(loop in program.ancestors(one) for one in stores):
        return None
    source = receiver(loop.iter) if called(loop.iter) in ("items", "values") else loop.iter
    found: list[list[ast.expr] | None] = []
    for whole in alternatives(program, source or loop.iter):
        items = getattr(whole, "elts", None)
        if isinstance(whole, ast.Dict) and all(whole.keys) and source is not loop.iter:
            pairs = zip(filter(None, whole.keys), whole.values, strict=True)
            items = [ast.Tuple([k, v]) if called(loop.iter) == "items" else v for k, v in pairs]
        found += [_unpacked(loop.target, one, name.id) for one in items] if items else [None]
    return _flat(found)


def _of_parameter(program: Program, name: ast.Name) -> list[ast.expr] | None:
    helper, own = program.scope(name), variable(program, name.id, name)
    if not isinstance(helper, ast.FunctionDef) or own.changing.names:
        return None
    calls = program.calls_by_name.get(helper.name, [])
    given = [
        one
        for call in calls
        for one in arguments(call)
        if parameters_given(helper, call, one) == [name.id] and program.scope(call) is not helper
    ]
    return given if len(given) == len(program.mentions.get(helper.name, ())) > 0 else None


def _unpacked(target: ast.expr, value: ast.expr, name: str) -> list[ast.expr] | None:
    if name_of(target) == name:
        return [value] if hasattr(value, "lineno") else None
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple | ast.List):
        parts = (_unpacked(t, v, name) for t, v in zip(target.elts, value.elts, strict=False))
        return next(filter(None, parts), None)
    return None
