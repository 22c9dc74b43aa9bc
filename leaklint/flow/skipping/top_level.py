"""The statements of an imported module that can wait until the name that they bind is used."""

from __future__ import annotations

import ast
from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from leaklint.project.outline import Definition, Mentions


class TopLevel(NamedTuple):
    waiting: dict[str, list[ast.stmt]]
    at_once: list[ast.stmt]


_divided: WeakKeyDictionary[ast.Module, TopLevel] = WeakKeyDictionary()


def top_level_of(tree: ast.Module) -> TopLevel:
    if tree not in _divided:
        _divided[tree] = _divide(tree.body)
    return _divided[tree]


def _divide(block: list[ast.stmt]) -> TopLevel:
    statements = [one for node in block for one in _one_name_each(node)]
    named = [(node, _bound_by(node) or _filled_by(node)) for node in statements]
    others = Mentions([node for node, name in named if not name])
    # A star import may bind any name again, and so it keeps its place among the others.
    if "*" in others.imports:
        return TopLevel({}, block)
    bindings = Counter(map(_bound_by, statements))
    local = {node.name for node in block if isinstance(node, Definition)}
    eager = {*others.stores, *others.imports}
    for node, name in named:
        decorators = _decorators_in(node)
        # `@register` and `@app.command()` may file the function away.
        eager.update({name, *decorators} if decorators & {*local, "", "task"} else ())
    waiting: dict[str, list[ast.stmt]] = {}
    at_once = []
    for node, name in named:
        if name and bindings[name] == 1 and name not in eager:
            waiting.setdefault(name, []).append(node)
        else:
            at_once.append(node)
    return TopLevel(waiting, at_once)


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.ImportFrom) and len(node.names) > 1:
        parts = [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
        return [ast.copy_location(part, node) for part in parts]
    return [node]


def _bound_by(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.ImportFrom(names=[alias]) | ast.Import([alias]) if alias.name != "*":
            return alias.asname or alias.name.partition(".")[0]
        case ast.Assign([ast.Name(name)], value) if _is_literal(value):
            return name
    return ""


def _filled_by(node: ast.stmt) -> str:
    match node:
        case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant())], value):
            return name if _is_literal(value) else ""
    return ""


def _is_literal(node: ast.expr | None) -> bool:
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return all(map(_is_literal, node.elts))
    if isinstance(node, ast.Dict):
        return all(map(_is_literal, (*node.keys, *node.values)))
    return isinstance(node, ast.Constant)


def _decorators_in(node: ast.stmt) -> set[str]:
    """Empty text stands for `@app.command`. A method's `@name.setter` files nothing away."""
    own = getattr(node, "decorator_list", ())
    members = node.body if isinstance(node, ast.ClassDef) else ()
    inner = (one for member in members for one in getattr(member, "decorator_list", ()))
    return {_name_of(one) for one in own} | {_name_of(one) for one in inner} - {""}


def _name_of(decorator: ast.expr) -> str:
    return getattr(getattr(decorator, "func", decorator), "id", "")
