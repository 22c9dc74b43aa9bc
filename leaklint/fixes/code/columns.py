"""Telling a choice of columns from a choice of rows, and a look at a table from a use of it."""

import ast
from itertools import product

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    argument,
    called,
    is_constant,
    is_unpacking,
    keyword,
    name_of,
    start,
)
from leaklint.fixes.code.variables import Mentions, definition, is_steady, value_of, variable

FRAME_ATTRIBUTES = frozenset(
    """T columns dtypes dtype shape size ndim axes index values empty loc iloc at iat flat str dt
    cat plot style""".split()  # noqa: SIM905
)
_PLOTS_BY_NAME = frozenset(
    """scatterplot lineplot histplot kdeplot barplot countplot boxplot violinplot stripplot
    swarmplot pointplot regplot catplot relplot displot jointplot""".split()  # noqa: SIM905
)
_NAMING_COLUMNS = frozenset(
    "x y hue size style col row units weights values index columns".split()  # noqa: SIM905
)
_LISTING_COLUMNS = frozenset({"list", "tolist", "to_list", "drop", "difference"})


@remembered
def column_names(program: Program, key: ast.expr | None) -> frozenset[str] | None:
    """The columns that a key names, if they are written out."""
    match key:
        case ast.Constant(value=str(name)):
            return frozenset({name})
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
            return _united([column_names(program, part) for part in parts])
        case ast.JoinedStr(values=parts):
            return _spelled_from(program, parts)
        case ast.BinOp(left=left, op=ast.Add(), right=right) if _is_text(left) or _is_text(right):
            return _spelled_from(program, [left, right])
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            sides = [value_of(program, side) for side in (left, right)]
            if all(isinstance(side, ast.List) for side in sides):
                return _united([column_names(program, side) for side in sides])
        case ast.Name(id=name):
            if loop := loop_over(program, key):
                return column_names(program, loop.iter)
            statement = program.statement(key)
            given, value = definition(program, name, statement), value_of(program, key)
            if value is not key and (not given or is_steady(program, [name], given, statement)):
                return column_names(program, value)
    return None


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _spelled_from(program: Program, parts: list[ast.expr]) -> frozenset[str] | None:
    """`column + "_code"`, in a loop over listed columns."""
    choices = []
    for part in parts:
        is_plain = isinstance(part, ast.FormattedValue) and part.conversion < 0
        word = part.value if is_plain and not part.format_spec else part  # type: ignore[attr-defined]
        is_counter = isinstance(word, ast.Name) and loop_over(program, word)
        if (names := column_names(program, word)) is None or not (is_counter or _is_text(word)):
            return None
        choices.append(names)
    is_few = sum(len(names) > 1 for names in choices) <= 1
    return frozenset(map("".join, product(*choices))) if is_few else None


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


def positions_picked(key: ast.expr) -> frozenset[int] | None:
    """The columns of `X[:, key]`, if they are written out and counted from the front."""
    match key:
        case ast.Constant(value=int(at)):
            return frozenset({at})
        case ast.Slice(lower=None | ast.Constant(), upper=ast.Constant(value=int(stop)), step=None):
            first = getattr(key.lower, "value", None) or 0
            return frozenset(range(first, stop)) if isinstance(first, int) else None
        case ast.List(elts=parts) if all(isinstance(one, ast.Constant) for one in parts):
            found = [positions_picked(one) for one in parts]
            return None if None in found else frozenset(at for one in found for at in one or ())
    return None


def columns_consulted(program: Program, table: ast.expr) -> frozenset[str] | None:
    """Of a call that is given a whole frame, and is told by name which columns to read."""
    up = program.parents[table]
    call = program.parents.get(up)
    if not isinstance(call, ast.Call) or is_unpacking(call):
        return None
    if getattr(up, "attr", "") == "groupby":
        keys = column_names(program, argument(call, 0, "by"))
        is_counted = getattr(program.parents[call], "attr", "") == "size"
        is_picked = isinstance(program.parents[call], ast.Subscript)
        return (
            keys
            if is_counted
            else _united([keys, columns_picked(program, call) if is_picked else None])
        )
    if getattr(up, "arg", "") != "data" or call.args:
        return None
    is_pivot = called(call) == "pivot_table" and keyword(call, "values")
    is_plot = called(call) in _PLOTS_BY_NAME and (keyword(call, "x") or keyword(call, "y"))
    if not (is_pivot or is_plot):
        return None
    given = (one.value for one in call.keywords if one.arg in _NAMING_COLUMNS)
    return _united([column_names(program, one) for one in given])
