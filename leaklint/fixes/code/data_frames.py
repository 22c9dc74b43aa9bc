"""Telling a pandas frame from a dict, a bunch or an archive, which are indexed in the same way."""

import ast

from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, root
from leaklint.fixes.code.variables import mentions, value_of

_ONLY_PANDAS = frozenset(
    """iloc loc head info describe drop dropna fillna isnull isna groupby columns median mode apply
    value_counts""".split()  # noqa: SIM905
)
_MAKERS = frozenset({"DataFrame", "concat", "merge", "get_dummies"})


def is_frame(program: Program, table: ast.Name) -> bool:
    if _uses_polars(program):
        return False
    for mention in mentions(program, table.id, table):
        up = program.parents[mention]
        has_list = isinstance(up, ast.Subscript) and isinstance(up.slice, ast.List)
        user = program.parents[up] if isinstance(up, ast.Subscript) else up
        if has_list or getattr(user, "attr", "") in _ONLY_PANDAS:
            return True
    value = value_of(program, table)
    if called(value).startswith("read_") or called(value) in _MAKERS:
        return True
    parent = root(value)
    is_derived = called(value) in ("copy", "drop", "dropna") or isinstance(value, ast.Subscript)
    return is_derived and parent is not None and is_frame(program, parent)


def is_still_frame(program: Program, table: ast.Name) -> bool:
    """A variable that once held a frame may hold an array by now, so only this place counts."""
    if _uses_polars(program):
        return False
    if getattr(program.parents[table], "attr", "") in ("iloc", "loc", "median", "mode"):
        return True
    maker = called(value_of(program, table))
    return maker in (*_MAKERS, "drop", "dropna", "read_csv", "read_excel", "read_parquet")


def _uses_polars(program: Program) -> bool:
    imports = (source for name in ("pl", "polars") for source, _ in imports_of(program, name))
    return "polars" in imports
