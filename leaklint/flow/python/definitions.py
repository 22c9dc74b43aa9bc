"""Defining functions and classes."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.values import Class, Function, Scope

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Decorated = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_STYLES = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
    "setter": "setter",
}


def make_function(
    m: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
) -> Function:
    spec = node.args
    defaults: dict[str, Value] = {}
    if spec.defaults:
        positional = spec.posonlyargs + spec.args
        for position, value in enumerate(spec.defaults, -len(spec.defaults)):
            defaults[positional[position].arg] = m.evaluate(value)
    for position, default in enumerate(spec.kw_defaults):
        if default is not None:
            defaults[spec.kwonlyargs[position].arg] = m.evaluate(default)
    return Function(node, m.frame.scope, defaults)


def define_function(m: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = make_function(m, node)
    # Other decorators are taken to leave the function's treatment of rows as it is.
    for decorator in node.decorator_list:
        name = getattr(decorator, "attr", None) or getattr(decorator, "id", "")
        function.style = _STYLES.get(name, function.style)
    if function.style != "setter":
        bound = m.library.decorated(m, function) if node.decorator_list else function
        m.frame.scope.bind(node.name, bound)
        m.defined[node] = function
        _register(m, node, function)


def _register(m: Machine, node: Decorated, defined: Value) -> None:
    """A decorator of this module may file what it is given: `@register("scale")`."""
    for decorator in node.decorator_list:
        name = decorator.func if isinstance(decorator, ast.Call) else decorator
        module = m.frame.scope.module
        found = module.names.get(name.id) if isinstance(name, ast.Name) else None
        if type(found) is Function and found.scope.module is module:
            m.call(Call(m, m.site(decorator), [defined]), m.evaluate(decorator))


def define_class(m: Machine, node: ast.ClassDef) -> None:
    made = Class(node.name, [m.evaluate(base) for base in node.bases])
    frame, outer = m.frame, m.frame.scope
    body = frame.scope = Scope(outer.source, outer)
    m.run_block(node.body)
    frame.scope = outer
    made.attributes = body.names
    for value in body.names.values():
        if type(value) is Function and value.scope is body:
            value.owner, value.scope = made, outer
    for statement in node.body:
        if type(statement) is ast.AnnAssign and isinstance(statement.target, ast.Name):
            made.fields.append(statement.target.id)
    outer.bind(node.name, made)
    _register(m, node, made)
