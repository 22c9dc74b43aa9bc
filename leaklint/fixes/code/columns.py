"""Telling a choice of columns from a choice of rows, and a look at a table from a use of it."""

import ast

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    argument,
    called,
    is_constant,
    keyword,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.variables import Mentions, definition, is_steady, value_of, variable

FRAME_ATTRIBUTES = frozenset(
    """T columns dtypes dtype shape size ndim axes index values empty loc iloc at iat flat str dt
    cat plot style""".split()  # noqa: SIM905
)
_LISTING_COLUMNS = frozenset({"list", "tolist", "to_list", "drop", "difference"})


@remembered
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
            if given and value is not key and is_steady(program, [name], given, statement):
                return column_names(program, value)
    return None


def _united(parts: list[frozenset[str] | None]) -> frozenset[str] | None:
    return None if None in parts else frozenset(name for part in parts for name in part or ())


def columns_picked(program: Program, table: ast.expr) -> frozenset[str] | None:
    """The columns that a table's use is confined to: `df["a"]`, `df.a`, `df.loc[m, "a"]`."""
    up = program.parents[table]
    if isinstance(up, ast.Subscript) and up.value is table:
        return column_names(program, up.slice)
    if not isinstance(up, ast.Attribute):
        return None
    match program.parents[up]:
        case ast.Subscript(slice=ast.Tuple(elts=[_, key])) if up.attr in ("loc", "at"):
            return column_names(program, key)
        case ast.Call(func=function) if function is up:
            return None
    return None if up.attr in FRAME_ATTRIBUTES else frozenset({up.attr})


def concerning(
    program: Program, name: str, at: ast.AST, columns: frozenset[str] | None
) -> Mentions:
    """A table's occurrences, without those that are confined to other columns."""
    every = variable(program, name, at)
    return every if columns is None else _concerning(program, every, columns)


@remembered
def _concerning(program: Program, every: Mentions, columns: frozenset[str]) -> Mentions:
    index = _by_column(program, every)
    found = {mention for column in (None, *columns) for mention in index.get(column, ())}
    return Mentions(program, sorted(found, key=start))


@remembered
def _by_column(program: Program, every: Mentions) -> dict[str | None, list[ast.Name]]:
    index: dict[str | None, list[ast.Name]] = {}
    for mention in every.names:
        for column in columns_picked(program, mention) or [None]:
            index.setdefault(column, []).append(mention)
    return index


def loop_over(program: Program, variable: ast.Name) -> ast.For | None:
    loops = (up for up in program.ancestors(variable) if isinstance(up, ast.For))
    return next(
        (loop for loop in loops if name_of(loop.target) == variable.id and loop.iter != variable),
        None,
    )


@remembered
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
        case ast.Subscript(value=ast.Attribute(attr="columns")):
            return True
        case ast.Attribute(value=ast.Subscript(value=ast.Attribute(attr="dtypes")), attr="index"):
            return True
        case ast.Call(func=ast.Attribute(value=inner)) | ast.Call(args=[inner]):
            return called(key) in _LISTING_COLUMNS and is_column_key(program, inner)
        case ast.Name():
            loop = loop_over(program, key)
            value = loop.iter if loop else value_of(program, key)
            is_frame = bool(loop) and called(value) == "select_dtypes"  # which yields its names
            is_named = not loop and _is_given_as_columns(program, variable(program, key.id, key))
            return is_frame or is_named or (value is not key and is_column_key(program, value))
    return False


@remembered
def _is_given_as_columns(program: Program, mentions: Mentions) -> bool:
    """`columns=names`, or `df[names] = scaler.fit_transform(df[names])` for a helper's list."""

    def shows_it(mention: ast.Name) -> bool:
        up = program.parents[mention]
        if called(getattr(program.parents[up], "value", None)) == "fit_transform":
            made = definition(program, mention.id, program.statement(mention))
            return bool(program.functions(called(getattr(made, "value", None))))
        return getattr(up, "arg", "") == "columns"

    return any(shows_it(one) for one in mentions.names if isinstance(one.ctx, ast.Load))


def dropped_columns(call: ast.Call) -> ast.expr | None:
    """The key of a `drop` that removes columns and no rows."""
    if called(call) != "drop" or keyword(call, "index"):
        return None
    axis = call.args[1] if call.args[1:] else keyword(call, "axis")
    if is_constant(axis, 1, "columns"):
        return call.args[0] if call.args else keyword(call, "labels") or keyword(call, "columns")
    return None if call.args else keyword(call, "columns")


def picks_text_columns(program: Program, key: ast.expr | None) -> bool:
    """`df.select_dtypes("object").columns`, or one of those in a loop."""
    match key:
        case ast.Name():
            loop = loop_over(program, key)
            value = loop.iter if loop else value_of(program, key)
            return value is not key and picks_text_columns(program, value)
        case ast.Call() if called(key) == "select_dtypes":
            wanted = column_names(program, argument(key, 0, "include"))
            is_text = wanted is not None and wanted <= {"object", "O", "category", "string", "str"}
            return is_text or column_names(program, keyword(key, "exclude")) == frozenset(
                {"number"}
            )
        case ast.Call() if called(key) in ("list", "tolist", "to_list"):
            return picks_text_columns(program, receiver(key) or argument(key, 0))
        case ast.Attribute(value=table, attr="columns"):
            return picks_text_columns(program, table)
    return False
