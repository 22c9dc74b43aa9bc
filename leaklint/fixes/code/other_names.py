"""Whether an object can be reached by another way than its variable."""

import ast

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    COMPOSITES,
    arguments,
    assigned_name,
    called,
    end,
    is_stored,
    name_of,
    parameters_given,
    start,
    within,
)
from leaklint.fixes.code.variables import (
    Mentions,
    definition,
    owning_scope,
    readers,
    value_of,
    variable,
)

_HOLDING = frozenset({"dict", "partial", "SimpleNamespace", "setattr", "setdefault"})
_NOT_KEEPING = frozenset({"print", "display", "type", "deepcopy", "clone"})
# Their results read the table when they are used, and not when they are made.
_LAZY = frozenset({"groupby", "rolling", "expanding", "resample", "ewm"})


def has_other_name(program: Program, name: str, statement: ast.stmt) -> bool:
    """Whether what a statement does to an object may be seen without this name for it."""
    given = definition(program, name, statement)
    value = getattr(given, "value", None) if assigned_name(given) else None
    is_picked = isinstance(value, ast.Subscript) and _is_container(program, value.value)
    if len(getattr(given, "targets", ())) > 1:  # `raw = X = ...`
        return True
    if isinstance(value, ast.Name) or is_picked or (given is None and _is_handed(program, name)):
        return True
    if isinstance(value, ast.Call) and _gives_back_a_table(program, value, statement):
        return True
    is_object = called(value)[:1].isupper() and called(value) not in ("DataFrame", "Series")
    escapes = _escapes(program, variable(program, name, statement), is_object)
    return bool(within(escapes, end(given) if given else (0, 0), start(statement)))


def _gives_back_a_table(program: Program, call: ast.Call, since: ast.stmt) -> bool:
    """Whether a helper returns a global or its argument, which later code reads by that name."""
    target = assigned_name(program.statement(call))
    for helper in program.functions(called(call)):
        returned = (node.value for node in ast.walk(helper) if isinstance(node, ast.Return))
        for result in (one for one in returned if isinstance(one, ast.Name)):
            if definition(program, result.id, program.statement(result)):
                continue
            is_global = owning_scope(program, result.id, helper) is not helper
            others = (
                [result.id]
                if is_global
                else [
                    name_of(one)
                    for one in arguments(call)
                    if result.id in parameters_given(helper, call, one)
                ]
            )
            for other in set(others) - {"", target}:
                if any(program.scope(one) is not helper for one in readers(program, other, since)):
                    return True
    return False


def _is_container(program: Program, node: ast.expr) -> bool:
    return isinstance(value_of(program, node), ast.List | ast.Dict | ast.Tuple | ast.DictComp)


@remembered
def _is_handed(program: Program, name: str) -> bool:
    """A parameter, an import or the variable of a loop."""
    stores = filter(is_stored, program.mentions.get(name, ()))
    return name in program.declared or any(hasattr(program.statement(n), "body") for n in stores)


@remembered
def _escapes(program: Program, mentions: Mentions, is_object: bool) -> list[ast.Name]:
    """Where it gets a second name, or goes into a container or another object that is kept.

    Any call may keep an estimator, as `partial` does, and so may a method that is not called.
    """

    def is_kept(node: ast.AST) -> bool:
        up = program.parents[node]
        if isinstance(up, ast.List | ast.Tuple | ast.Dict | ast.keyword):
            return is_kept(up)
        if isinstance(up, ast.Call) and up.func is not node:
            is_appended = called(up) == "append" and isinstance(program.parents[up], ast.Expr)
            is_taken = is_object and called(up) not in _NOT_KEEPING
            own = program.declared.get(called(up), ())
            is_holder = called(up) in _HOLDING or any(isinstance(c, ast.ClassDef) for c in own)
            return is_appended or is_taken or is_holder or called(up) in COMPOSITES
        if isinstance(up, ast.Attribute) and up.attr in _LAZY:
            return isinstance(program.parents[program.parents[up]], ast.Assign)
        if isinstance(up, ast.Attribute) and is_object and not up.attr.endswith("_"):
            return is_kept(up)
        return isinstance(up, ast.Assign | ast.arguments)

    return [name for name in mentions.names if not is_stored(name) and is_kept(name)]
