"""Statements that put a whole table through a fitted object."""

import ast
from typing import NamedTuple

from leaklint.fixes.program import Program
from leaklint.fixes.syntax import assigned_name, called, is_unpacking, name_of, receiver
from leaklint.fixes.variables import changes, definition


class Transform(NamedTuple):
    """`result = subject.transform(data)`, or `fit_transform`."""

    statement: ast.stmt
    call: ast.Call
    subject: ast.expr
    data: ast.expr
    is_densified: bool
    finished: ast.stmt
    """The statement after which the result stands, which may be a later `toarray`."""


def transform_behind(program: Program, name: str, user: ast.stmt) -> Transform | None:
    statement = definition(program, name, user)
    if not isinstance(statement, ast.Assign) or not assigned_name(statement):
        return None
    is_densified = called(statement.value) in ("toarray", "todense")
    call = receiver(statement.value) if is_densified else statement.value
    if name_of(call) == name:  # `X = X.toarray()`
        earlier = transform_behind(program, name, statement)
        if (
            earlier is None
            or not is_densified
            or changes(program, name, earlier.statement, statement)
        ):
            return None
        return earlier._replace(is_densified=True, finished=statement)
    subject = receiver(call)
    if not isinstance(call, ast.Call) or subject is None or not call.args or is_unpacking(call):
        return None
    if called(call) not in ("transform", "fit_transform"):
        return None
    return Transform(statement, call, subject, call.args[0], is_densified, statement)
