"""Code that picks columns by their type."""

import ast

from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, holds, keyword, name_of, receiver
from leaklint.fixes.code.variables import definition, is_steady, value_of

_TEXT = frozenset({"object", "O", "category", "string", "str"})


def picks_text_columns(program: Program, key: ast.expr | None) -> bool:
    """`df.select_dtypes("object").columns`, one of those in a loop, or a test of each type."""
    match key:
        case ast.Name():
            if loop := loop_over(program, key):
                return _is_tested(program, key, loop) or picks_text_columns(program, loop.iter)
            statement = program.statement(key)
            given, value = definition(program, key.id, statement), value_of(program, key)
            is_same = given is not None and is_steady(program, [key.id], given, statement)
            return is_same and value is not key and picks_text_columns(program, value)
        case ast.Call() if called(key) == "select_dtypes":
            wanted = _types_named(argument(key, 0, "include"))
            return bool(wanted and wanted <= _TEXT) or "number" in _types_named(
                keyword(key, "exclude")
            )
        case ast.Call() if called(key) in ("list", "tolist", "to_list"):
            return picks_text_columns(program, receiver(key) or argument(key, 0))
        case ast.Attribute(value=table, attr="columns"):
            return picks_text_columns(program, table)
        case ast.ListComp(elt=ast.Name(id=name), generators=[clause]):
            return name_of(clause.target) == name and (
                any(_shows_text(test, name) for test in clause.ifs)
                or picks_text_columns(program, clause.iter)
            )
    return False


def picks_all_numbers(call: ast.Call) -> bool:
    """`select_dtypes("number")`, which takes whole numbers and floats alike."""
    return not keyword(call, "exclude") and "number" in _types_named(argument(call, 0, "include"))


def _is_tested(program: Program, key: ast.Name, loop: ast.For) -> bool:
    """Within `if df[column].dtype == "object":`."""
    branches = (up for up in program.ancestors(key) if isinstance(up, ast.If) and holds(loop, up))
    return any(
        _shows_text(up.test, key.id) and any(holds(one, key) for one in up.body) for up in branches
    )


def _shows_text(test: ast.expr, column: str) -> bool:
    match test:
        case ast.Compare(
            left=ast.Attribute(value=ast.Subscript(slice=key), attr="dtype" | "dtypes"),
            ops=[ast.Eq()],
            comparators=[wanted],
        ):
            return name_of(key) == column and _types_named(wanted) <= _TEXT
    return False


def _types_named(node: ast.expr | None) -> set[str]:
    parts = getattr(node, "elts", [node] if node else [])
    return {
        name_of(one) or getattr(one, "attr", "") or str(getattr(one, "value", "")) for one in parts
    }


def asks_for_types(program: Program, table: ast.expr) -> bool:
    """`df.dtypes`, `df[column].dtype`, or `df.select_dtypes(...).columns`."""
    up = program.parents[table]
    if isinstance(up, ast.Subscript) and up.value is table:
        up = program.parents[up]
    if getattr(up, "attr", "") == "select_dtypes":
        return getattr(program.parents[program.parents[up]], "attr", "") == "columns"
    return getattr(up, "attr", "") in ("dtype", "dtypes")
