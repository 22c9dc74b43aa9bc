"""Where a variable gets its value, who reads that value, and whether it changes on the way."""

import ast
from collections.abc import Iterable

from leaklint.fixes.change import require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    FITTING,
    FUNCTIONS,
    INLINE_SCOPES,
    LOOPS,
    assigned_name,
    called,
    end,
    holds,
    is_in_place,
    start,
)

_MUTATING = FITTING | {"insert", "pop", "update", "sort", "extend", "remove", "clear", "set_params"}


def is_inline_variable(program: Program, name: ast.Name) -> bool:
    """Whether it belongs to a lambda or a comprehension around it."""
    up: ast.AST = name
    while not isinstance(up := program.parents[up], ast.stmt):
        if not isinstance(up, INLINE_SCOPES):
            continue
        if isinstance(up, ast.Lambda):
            if any(isinstance(a, ast.arg) and a.arg == name.id for a in ast.walk(up.args)):
                return True
        elif any(
            name.id in program.ids_in(clause.target) for clause in getattr(up, "generators", ())
        ):
            return True
    return False


def _owner(program: Program, name: str, scope: ast.AST) -> ast.AST:
    """The scope whose variable a name means, seen from `scope`."""
    while scope is not program.source.tree:
        declared = [n for n in program.declared.get(name, ()) if program.scope(n) is scope]
        stores = (n for n in program.mentions.get(name, ()) if not isinstance(n.ctx, ast.Load))
        is_shared = any(isinstance(node, ast.Global | ast.Nonlocal) for node in declared)
        if not is_shared and (declared or any(program.scope(n) is scope for n in stores)):
            break
        scope = program.scope(scope)
    return scope


def mentions(program: Program, name: str, at: ast.AST) -> list[ast.Name]:
    """Every occurrence of the variable that `name` means at a node."""
    if name not in program.variables:
        owners: dict[ast.AST, ast.AST] = {}
        variables = program.variables[name] = {}
        for mention in program.mentions.get(name, ()):
            scope = program.scope(mention)
            if scope not in owners:
                owners[scope] = _owner(program, name, scope)
            if not is_inline_variable(program, mention):
                variables.setdefault(owners[scope], []).append(mention)
    return program.variables[name].get(_owner(program, name, program.scope(at)), [])


def _assignments_after(program: Program, name: str, statement: ast.stmt) -> list[ast.stmt]:
    stores = (n for n in mentions(program, name, statement) if isinstance(n.ctx, ast.Store))
    later = (program.statement(store) for store in stores if start(store) >= end(statement))
    return [given for given in later if isinstance(given, ast.Assign)]


def readers(program: Program, name: str, statement: ast.stmt) -> list[ast.Name]:
    """The occurrences that may see the value which `name` has after a statement."""
    require(name not in program.unread_words, f"`{name}` is used by code that was not read")
    scope = program.scope(statement)
    resets = _assignments_after(program, name, statement)
    last = next((given for given in resets if given in program.block(statement)), None)
    loops = [up for up in program.enclosing(statement) if isinstance(up, LOOPS)]
    found = []
    for mention in mentions(program, name, statement):
        is_updated = isinstance(program.parents[mention], ast.AugAssign)
        if isinstance(mention.ctx, ast.Store) and not is_updated:
            continue
        if program.scope(mention) is not scope:
            found.append(mention)
        elif start(mention) >= end(statement):
            if last is not None and end(mention) > end(last):
                continue
            user = program.statement(mention)
            if not any(program.dominates(given, user) for given in resets):
                found.append(mention)
        elif last is None and loops and loops[-1] is not statement and holds(loops[-1], mention):
            given = definition(program, name, program.statement(mention))
            if given is None or not holds(loops[-1], given):
                found.append(mention)
    return found


def definition(program: Program, name: str, statement: ast.stmt) -> ast.stmt | None:
    """The one statement that last bound a name, whichever way the code came to `statement`."""
    stores = [n for n in program.mentions.get(name, ()) if not isinstance(n.ctx, ast.Load)]
    scope = program.scope(statement)
    earlier = [
        store
        for store in stores
        if start(store) < start(statement)
        and program.scope(store) is scope
        and not is_inline_variable(program, store)
    ]
    if not earlier:
        return None
    found = program.statement(earlier[-1])
    if not isinstance(found, ast.Assign) or not program.dominates(found, statement):
        return None
    loops = [u for u in program.enclosing(statement) if isinstance(u, LOOPS) and u is not statement]
    again = (loop for loop in loops if not holds(loop, found))
    return None if any(holds(loop, store) for loop in again for store in stores) else found


def value_of(program: Program, node: ast.expr, statement: ast.stmt | None = None) -> ast.expr:
    """What a name was assigned, if that is certain. Anything else stands for itself."""
    if isinstance(node, ast.Name):
        given = definition(program, node.id, statement or program.statement(node))
        if isinstance(given, ast.Assign) and assigned_name(given):
            return given.value
    return node


def may_change(program: Program, mention: ast.Name) -> bool:
    """Whether this occurrence rebinds the variable, alters its value, or lets others alter it."""
    if not isinstance(mention.ctx, ast.Load):
        return True
    parent = program.parents[mention]
    if isinstance(parent, ast.List | ast.Tuple):
        return isinstance(program.parents[parent], ast.For | ast.Assign)
    if isinstance(parent, ast.Assign):
        return True
    if isinstance(parent, ast.Call) and parent.func is not mention:
        return "shuffle" in called(parent) or _is_changing_helper(program, parent)
    node: ast.AST = mention
    while isinstance(up := program.parents[node], ast.Attribute | ast.Subscript):
        if up.value is not node:
            return False
        if not isinstance(up.ctx, ast.Load):
            return True
        node = up
    if not isinstance(up, ast.Call) or up.func is not node:
        return False
    is_appended = called(up) == "append" and isinstance(program.parents[up], ast.Expr)
    return is_in_place(up) or called(up) in _MUTATING or is_appended


def _is_changing_helper(program: Program, call: ast.Call) -> bool:
    helpers = [n for n in program.declared.get(called(call), ()) if isinstance(n, FUNCTIONS)]
    return any(
        (isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load))
        or (isinstance(node, ast.Call) and (is_in_place(node) or called(node) in _MUTATING))
        or isinstance(node, ast.AugAssign)
        for helper in helpers
        for node in ast.walk(helper)
    )


def changes(program: Program, name: str, first: ast.stmt, last: ast.stmt) -> list[ast.Name]:
    """The occurrences that may change a variable after `first` has run and before `last` does."""
    loops = [
        loop
        for loop in program.enclosing(last)
        if isinstance(loop, LOOPS) and loop is not last and not holds(loop, first)
    ]
    scope = program.scope(last)
    return [
        mention
        for mention in mentions(program, name, last)
        if (
            end(first) <= start(mention) < start(last)
            or (loops and holds(loops[-1], mention) and not holds(last, mention))
            or (program.scope(mention) is not scope and not _is_outside(program, mention, last))
        )
        and may_change(program, mention)
    ]


def _is_outside(program: Program, mention: ast.Name, statement: ast.stmt) -> bool:
    return program.scope(mention) in program.ancestors(statement)


def is_steady(program: Program, names: Iterable[str], first: ast.stmt, last: ast.stmt) -> bool:
    return not any(changes(program, name, first, last) for name in names)
