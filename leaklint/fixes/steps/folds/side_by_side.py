"""Tables that stand side by side, each made of some columns of one frame by steps of its own."""

import ast
from typing import NamedTuple

from leaklint.fixes.code.columns import dropped_columns, is_column_key
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    called,
    is_constant,
    is_everything,
    keyword,
)
from leaklint.fixes.steps.folds.links import Link


class Part(NamedTuple):
    links: list[Link]
    frame: ast.Name
    key: str
    """The code of its columns."""
    columns: ast.expr
    """The expression that picks them."""


def stacked_parts(program: Program, node: ast.expr) -> list[ast.expr]:
    """The `a` and `b` of `np.hstack((a, b))`, `np.c_[a, b]` or `pd.concat([a, b], axis=1)`."""
    match node:
        case ast.Subscript(value=ast.Attribute(attr="c_"), slice=ast.Tuple(elts=parts)):
            return parts
        case ast.Call(args=[ast.List(elts=parts) | ast.Tuple(elts=parts)]):
            axis = keyword(node, "axis")
            is_sideways = called(node) in ("hstack", "column_stack") or (
                called(node) in ("concat", "concatenate") and is_constant(axis, 1)
            )
            is_plain = all(one.arg in ("axis", "format") for one in node.keywords)
            is_known = package_of(program, node) in ("numpy", "pandas", "scipy")
            return parts if is_sideways and is_plain and is_known else []
    return []


def columns_of_frame(program: Program, node: ast.expr) -> tuple[ast.Name, str] | None:
    """The frame that an expression only picks columns of, and the code of those."""
    match node:
        case ast.Subscript(
            value=ast.Attribute(value=ast.Name() as frame, attr="loc" | "iloc"),
            slice=ast.Tuple(elts=[rows, ast.Slice() | ast.List()]),
        ) if is_everything(rows):
            pass
        case ast.Subscript(value=ast.Name() as frame, slice=key) if is_column_key(program, key):
            return frame, program.text(key)
        case ast.Call(func=ast.Attribute(value=ast.Name() as frame)):
            if called(node) != "select_dtypes" and not dropped_columns(node):
                return None
        case _:
            return None
    return frame, f"{program.text(node)}.columns"
