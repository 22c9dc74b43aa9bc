"""Removing an assignment whose last reader a rewrite takes away."""

import ast
from collections.abc import Collection

from leaklint.fixes.change import Change
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, calls_in
from leaklint.fixes.code.variables import definition, readers

_PURE = frozenset({"concat", "concatenate", "vstack", "append", "list", "reset_index", "copy"})


def remove_if_unused(
    program: Program, change: Change, variable: ast.Name, gone: Collection[ast.AST]
) -> None:
    """Only where it builds an object or a stack, which has no other effect."""
    given = definition(program, variable.id, program.statement(variable))
    if given is None or not assigned_name(given) or given in change.removed:
        return
    is_pure = all(called(call) in _PURE or called(call)[:1].isupper() for call in calls_in(given))
    is_read = any(reader not in gone for reader in readers(program, variable.id, given))
    if is_pure and not is_read and ";" not in program.line(given.lineno):
        change.removed.append(given)
