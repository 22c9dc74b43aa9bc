"""What has been done to some columns of a frame since it was loaded or split."""

import ast
from typing import NamedTuple

from leaklint.fixes.code.columns import column_names, concerning, dropped_columns
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    assigned_name,
    called,
    end,
    is_constant,
    keyword,
    name_of,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.variables import changes, definition, value_of

_LEAVING_VALUES = frozenset({"copy", "reset_index", "dropna", "drop_duplicates", "sort_values"})


class History(NamedTuple):
    origin: ast.stmt
    table: str
    """Its name at the origin."""
    writes: list[ast.Name]
    """The occurrences that may have changed the columns since, in order."""


def history(
    program: Program, table: str, statement: ast.stmt, columns: frozenset[str]
) -> History | None:
    """None if the table has no one origin."""
    writes: list[ast.Name] = []
    while (given := definition(program, table, statement)) is not None:
        among = concerning(program, table, statement, columns)
        found = [*changes(program, table, given, statement, among)]
        for loop in _loops_over(program).get(table, ()):  # `for table in (train, test):`
            each = concerning(program, name_of(loop.target), loop, columns).changing.names
            found += within(
                each, max(start(loop.body[0]), end(given)), min(end(loop), start(statement))
            )
        writes += (mention for mention in found if not _is_harmless(program, mention, columns))
        source = _source(program, given.value, columns) if assigned_name(given) else None  # type: ignore[attr-defined]
        if source is None:
            return History(given, table, sorted(writes, key=start))
        table, statement = source.id, given
    return None


def is_as_parsed(
    program: Program, table: str, statement: ast.stmt, columns: frozenset[str]
) -> bool:
    """Whether `read_csv` chose the columns' types, so that none holds only numbers as text."""
    past = history(program, table, statement, columns)
    load = getattr(past and past.origin, "value", None)
    if past is None or past.writes or not isinstance(load, ast.Call) or called(load) != "read_csv":
        return False
    is_typed = any(one.arg in ("dtype", "converters", None) for one in load.keywords)
    return not is_typed and columns.isdisjoint(_compared_with_words(program))


@remembered
def _compared_with_words(program: Program) -> set[object]:
    """`df["age"] != "?"` may drop the rows that made `read_csv` take a column for text."""
    return {
        getattr(node.left, "attr", None) or getattr(getattr(node.left, "slice", 0), "value", None)
        for node in program.parents
        if isinstance(node, ast.Compare)
        and isinstance(getattr(node.comparators[0], "value", None), str)
    }


@remembered
def _loops_over(program: Program) -> dict[str, list[ast.For]]:
    found: dict[str, list[ast.For]] = {}
    for loop in (node for node in program.parents if isinstance(node, ast.For)):
        for table in getattr(value_of(program, loop.iter), "elts", ()):
            found.setdefault(name_of(table), []).append(loop)
    return found


def _is_harmless(program: Program, mention: ast.Name, columns: frozenset[str]) -> bool:
    up = program.parents[mention]
    if isinstance(up, ast.List | ast.Tuple):  # the loops over it are looked at
        return isinstance(mention.ctx, ast.Load)
    call = program.parents[up]
    return isinstance(call, ast.Call) and _source(program, call, columns) is mention


def _are_dummies(program: Program, tables: list[ast.expr]) -> bool:
    return all(called(value_of(program, one)) == "get_dummies" for one in tables)


def _source(program: Program, node: ast.expr, columns: frozenset[str]) -> ast.Name | None:
    """The table that an expression takes these columns from, with their values as they were."""
    inner, named = receiver(node), None
    match node:
        case ast.Name():
            return node
        case ast.Subscript(value=table, slice=key):
            listed = isinstance(value_of(program, key), ast.List) and column_names(program, key)
            is_kept = isinstance(key, ast.Compare) or (listed and listed >= columns)
            return _source(program, table, columns) if is_kept else None
        case ast.Call(args=[table]) if called(node) == "get_dummies":
            inner, named = table, column_names(program, keyword(node, "columns"))
        case ast.Call(args=[ast.List(elts=[table, *added])]) if called(node) == "concat":
            is_sideways = is_constant(keyword(node, "axis"), 1) and _are_dummies(program, added)
            inner, named = table, frozenset() if is_sideways else None
        case ast.Call(args=[_], keywords=[]) if called(node) == "join":
            named = frozenset()  # it refuses a second column of the same name
        case ast.Call() if called(node) in _LEAVING_VALUES:
            named = frozenset()
        case ast.Call():
            named = column_names(program, dropped_columns(node))
    is_kept = inner is not None and named is not None and named.isdisjoint(columns)
    return _source(program, inner, columns) if inner and is_kept else None
