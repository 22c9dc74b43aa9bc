"""Telling a pandas frame from a dict, a bunch or an archive, which are indexed in the same way."""

import ast

from leaklint.fixes.naming import imports_of
from leaklint.fixes.program import Program
from leaklint.fixes.syntax import called, root
from leaklint.fixes.variables import mentions, value_of

_ONLY_PANDAS = frozenset(
    """iloc loc head info describe drop dropna fillna isnull isna groupby columns median mode apply
    value_counts""".split()  # noqa: SIM905
)
_MAKERS = frozenset({"DataFrame", "concat", "merge", "get_dummies"})


def is_frame(program: Program, table: ast.Name) -> bool:
    if any(
        source == "polars" for name in ("pl", "polars") for source, _ in imports_of(program, name)
    ):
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
