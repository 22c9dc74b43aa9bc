"""Whether the text of a function shows that it changes what it is given."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from leaklint.flow.skipping.idle_code import looked_up
from leaklint.flow.skipping.liveness import holders_of, may_alias
from leaklint.flow.skipping.plain_code import (
    IN_PLACE,
    FunctionNode,
    head_of,
    lines_of,
    parameters_of,
)
from leaklint.flow.values import Class, Function
from leaklint.project.outline import nodes_in

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_CHANGING = frozenset(
    "append extend insert update setdefault pop remove sort fill add shuffle copyto put".split()  # noqa: SIM905
)


class _Uses(NamedTuple):
    changes: bool
    helpers: list[tuple[ast.expr, bool]]
    """Those that are handed an argument in turn, each with whether its result is thrown away."""


_uses: WeakKeyDictionary[FunctionNode, _Uses] = WeakKeyDictionary()


def changes_its_input(m: Machine, function: Function, kind: Class | None) -> bool:
    """By itself, or through helpers that are called for their effect. `kind` is that of `self`.

    Its own `X = fill(X)` and `return fill(X)` count as such calls too.
    """
    pending = [function]
    for caller in pending:
        if isinstance(node := caller.node, ast.Lambda):
            return True
        if node not in _uses:
            _uses[node] = _read(node)
        if _uses[node].changes:
            return True
        for name, is_discarded in _uses[node].helpers:
            if is_discarded or caller is function:
                callee = looked_up(m, caller, name, kind if caller.owner else None)
                if type(callee) is Function and callee not in pending:
                    pending.append(callee)
    return False


def _read(function: FunctionNode) -> _Uses:
    keywords = function.args.kwarg
    given = set(parameters_of(function)) - {"self", keywords and keywords.arg}
    helpers = []
    for line in lines_of(function):
        node = line.node
        if given.isdisjoint(line.reads):
            continue
        if isinstance(node, ast.AugAssign) and not given.isdisjoint(holders_of(node.target)):
            return _Uses(True, [])
        for part in nodes_in(head_of(node)):
            if not given.isdisjoint(_changed_by(part)):
                return _Uses(True, [])
            if type(part) is ast.Call and _hands_on(part, node, given):
                helpers.append((part.func, type(node) is ast.Expr))
        if may_alias(node):
            given |= line.binds
            if "self" in given:  # any other method can reach it now
                return _Uses(True, [])
    return _Uses(False, helpers)


def _hands_on(call: ast.Call, statement: ast.stmt, given: set[str]) -> bool:
    arguments = (*call.args, *(word.value for word in call.keywords))
    handed = given.intersection(name for value in arguments for name in holders_of(value))
    if isinstance(statement, ast.Assign):
        handed.intersection_update(holders_of(statement.targets[0]))
    return bool(handed) and getattr(statement, "value", None) is call


def _changed_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute | ast.Subscript):
        return [] if type(node.ctx) is ast.Load else holders_of(node)
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return []
    options = [word for word in node.keywords if word.arg in IN_PLACE]
    if not options and node.func.attr not in _CHANGING:
        return []
    # `rows.append(X)` changes `rows`, and `np.random.shuffle(X)` changes `X`.
    is_of_a_function = options or node.func.attr in ("shuffle", "copyto", "put")
    others = [*node.args[:1], *(word.value for word in options)] if is_of_a_function else []
    return [name for part in (node.func.value, *others) for name in holders_of(part)]
