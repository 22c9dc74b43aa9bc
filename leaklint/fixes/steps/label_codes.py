"""A `LabelEncoder` after a fill with the mode. That fill adds no category, so the fit can stay."""

import ast

from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, called, name_of, receiver
from leaklint.fixes.code.variables import value_of


def label_encoding(program: Program, statement: ast.stmt) -> ast.Call | None:
    """The call of `df["a"] = encoder.fit_transform(df["a"])`."""
    match statement:
        case ast.Assign(
            targets=[ast.Subscript(slice=ast.Constant()) as column],
            value=ast.Call(func=ast.Attribute(attr="fit_transform"), args=[data]) as call,
        ) if alike(column, data) and name_of(encoder := receiver(call)) and not call.keywords:
            assert encoder is not None
            return call if called(value_of(program, encoder)) == "LabelEncoder" else None
    return None


def fills_with_mode(statement: ast.stmt) -> bool:
    match getattr(statement, "value", None):
        case ast.Call(
            func=ast.Attribute(value=column, attr="fillna"),
            args=[ast.Subscript(value=ast.Call(func=ast.Attribute(value=source, attr="mode")))],
        ):
            return alike(column, source)
    return False
