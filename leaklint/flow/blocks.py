"""What the text of a block shows without running it: whether it leaves, works or sets a flag."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache

from leaklint.project.outline import nodes_in

_REPORTING = frozenset({"print", "display", "info", "debug", "warn", "warning", "error", "write"})
_LEAVING = frozenset({"exit", "quit", "_exit", "stop"})
_BINDING = (ast.Assign, ast.AnnAssign, ast.Return, ast.Import, ast.ImportFrom)
RESULT = "return"
"""Stands for the name of the function that returns a constant."""


def _called_name(statement: ast.stmt) -> str | None:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        callee = statement.value.func
        return getattr(callee, "attr", None) or getattr(callee, "id", "")
    return None


def aborts(block: list[ast.stmt]) -> bool:
    return bool(block) and (isinstance(block[-1], ast.Raise) or _called_name(block[-1]) in _LEAVING)


def leaves(block: list[ast.stmt]) -> bool:
    return aborts(block) or (
        bool(block) and isinstance(block[-1], ast.Return | ast.Continue | ast.Break)
    )


def matters(block: list[ast.stmt]) -> bool:
    """Whether running this block could change a finding."""
    return not aborts(block) and any(map(_statement_matters, block))


def _statement_matters(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return matters(statement.body) or matters(statement.orelse)
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return):
        return not isinstance(statement.value, ast.Constant | ast.JoinedStr | None)
    if isinstance(statement, ast.Expr):
        return _called_name(statement) not in (None, *_REPORTING)
    return not isinstance(
        statement, ast.Pass | ast.Break | ast.Continue | ast.Assert | ast.Import | ast.ImportFrom
    )


def only_renames(block: list[ast.stmt]) -> bool:
    """`device = "cpu"` or `X = X_raw`: the code that follows works with or without it."""
    return any(isinstance(statement, _BINDING) for statement in block) and all(
        isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Name)
        for statement in filter(_statement_matters, block)
    )


@lru_cache(maxsize=4096)
def flags_set_by(node: ast.stmt) -> frozenset[str]:
    """The names, attributes and keys that an arm of this statement gives a constant."""
    arms = [getattr(node, "body", []), getattr(node, "orelse", [])]
    arms += [part.body for part in getattr(node, "handlers", None) or getattr(node, "cases", [])]
    return frozenset(name for arm in arms for statement in arm for name in _flags(statement))


def _flags(statement: ast.stmt) -> Iterator[str]:
    value = getattr(statement, "value", None)
    parts = value.elts if isinstance(value, ast.Tuple) else [value]
    if not any(isinstance(part, ast.Constant) for part in parts):
        return
    if isinstance(statement, ast.Return):
        yield RESULT
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        for target in (
            statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        ):
            yield from filter(None, map(_last_name, getattr(target, "elts", [target])))


@lru_cache(maxsize=4096)
def flags_read_by(test: ast.expr) -> frozenset[str]:
    return frozenset(filter(None, map(_last_name, nodes_in([test]))))


def _last_name(node: ast.AST) -> str | None:
    """`scale`, of `scale`, `self.scale` or `options["scale"]`."""
    if isinstance(node, ast.Subscript):
        key = getattr(node.slice, "value", None)
        return key if isinstance(key, str) else None
    return getattr(node, "id", None) or getattr(node, "attr", None)
