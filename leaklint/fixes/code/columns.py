"""Telling a choice of columns from a choice of rows, and a look at a table from a use of it."""

import ast

from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    called,
    calls_in,
    is_constant,
    is_in_place,
    keyword,
    name_of,
    root,
)
from leaklint.fixes.code.variables import changes, definition, value_of

_LOOKS = frozenset(
    """print display head tail info describe isnull isna notnull sum any len type format nunique
    unique value_counts Counter""".split()  # noqa: SIM905
)
_LISTING_COLUMNS = frozenset({"list", "tolist", "to_list", "drop", "difference"})


def column_names(program: Program, key: ast.expr | None) -> frozenset[str] | None:
    """The columns that a key names, if they are written out."""
    match key:
        case ast.Constant(value=str(name)):
            return frozenset({name})
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            return _united([column_names(program, part) for part in parts])
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            sides = [value_of(program, side) for side in (left, right)]
            if all(isinstance(side, ast.List) for side in sides):
                return _united([column_names(program, side) for side in sides])
        case ast.Name(id=name):
            if loop := loop_over(program, key):
                return column_names(program, loop.iter)
            statement = program.statement(key)
            given, value = definition(program, name, statement), value_of(program, key)
            if given and value is not key and not changes(program, name, given, statement):
                return column_names(program, value)
    return None


def _united(parts: list[frozenset[str] | None]) -> frozenset[str] | None:
    return None if None in parts else frozenset(name for part in parts for name in part or ())


def loop_over(program: Program, variable: ast.Name) -> ast.For | None:
    loops = (up for up in program.ancestors(variable) if isinstance(up, ast.For))
    return next(
        (loop for loop in loops if name_of(loop.target) == variable.id and loop.iter != variable),
        None,
    )


def is_column_key(program: Program, key: ast.expr) -> bool:
    """Whether `table[key]` picks columns, even if nobody can say which."""
    match key:
        case ast.Constant(value=str()) | ast.JoinedStr() | ast.Attribute(attr="columns"):
            return True
        case ast.List(elts=parts):
            return all(is_column_key(program, part) for part in parts)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return is_column_key(program, left) and is_column_key(program, right)
        case ast.ListComp(elt=ast.Name(), generators=[clause]):
            return is_column_key(program, clause.iter)
        case ast.Call(func=ast.Attribute(value=inner)) | ast.Call(args=[inner]):
            return called(key) in _LISTING_COLUMNS and is_column_key(program, inner)
        case ast.Name():
            loop = loop_over(program, key)
            value = loop.iter if loop else value_of(program, key)
            return value is not key and is_column_key(program, value)
    return False


def dropped_columns(call: ast.Call) -> ast.expr | None:
    """The key of a `drop` that removes columns and no rows."""
    if called(call) != "drop" or keyword(call, "index"):
        return None
    axis = call.args[1] if call.args[1:] else keyword(call, "axis")
    if is_constant(axis, 1, "columns"):
        return call.args[0] if call.args else keyword(call, "labels") or keyword(call, "columns")
    return None if call.args else keyword(call, "columns")


def is_look(statement: ast.stmt) -> bool:
    """Whether it only shows a table's head, size or summary, which any table has."""
    return isinstance(statement, ast.Expr) and not any(
        called(call) not in _LOOKS or is_in_place(call) for call in calls_in(statement)
    )


def is_shown(statement: ast.stmt) -> bool:
    """Whether it only prints or plots."""
    if not isinstance(statement, ast.Expr):
        return False
    return is_look(statement) or name_of(root(statement.value)) in ("plt", "sns")
