"""Code that gives a filled column other values, and what is known of the type of those."""

import ast
from collections.abc import Sequence
from typing import Literal, NamedTuple

from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import argument, called, name_of, receiver
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.steps.folds.pipeline_members import class_of

Result = Literal["numbers", "same", "unknown"]
_SMOOTH = ("log", "log1p", "log10", "sqrt", "abs", "clip")
_ARITHMETIC = (*_SMOOTH, "round", "where")


class Recoding(NamedTuple):
    statement: ast.stmt
    table: str
    """The name of the frame below the statement."""
    unseen_picks: int
    """How many choices of columns below it are out of sight."""
    columns: frozenset[str] | None = None
    """None for whichever hold text."""
    result: Result = "unknown"
    is_continuous: bool = False
    """Whether it may give any value between two that it gives, unlike a code."""


def leave_numbers(recodings: Sequence[Recoding], were_numbers: bool) -> bool:
    """The last comes first."""
    known = next((one.result for one in recodings if one.result != "same"), None)
    return were_numbers if known is None else known == "numbers"


def result_of(program: Program, statement: ast.stmt, whole: ast.stmt) -> Result:
    """`whole` is the statement, or a loop or a branch around it."""
    value = getattr(statement, "value", None)
    if value is None:
        return "unknown"
    target = getattr(statement, "targets", [None])[0]
    is_every_row = isinstance(getattr(target, "value", None), ast.Name)
    around = (up for up in program.enclosing(statement) if up.lineno >= whole.lineno)
    is_certain = is_every_row and all(isinstance(up, ast.For) or up is statement for up in around)
    if _gives_numbers(program, value):
        return "numbers" if is_certain else "same"
    keys = {one.slice for one in ast.walk(value) if isinstance(one, ast.Subscript)}
    texts = (one for one in ast.walk(value) if isinstance(getattr(one, "value", 0), str))
    is_plain = all(called(call) in _ARITHMETIC for call in program.calls_in(value))
    is_plain &= keys.issuperset(texts) and not isinstance(value, ast.Compare)
    return "same" if is_plain else "unknown"


def is_continuous(program: Program, statement: ast.stmt, table: str) -> bool:
    """`np.log(df["a"] + 1)`, or a cap such as `np.where(df["a"] > top, top, df["a"])`."""

    def varies(node: ast.expr | None) -> bool:
        match node:
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow()):
                return varies(node.left) or varies(node.right)
            case ast.Call(args=[_, *branches]) if called(node) == "where" and len(branches) == 2:
                return any(map(varies, branches))
            case ast.Call(args=[kind]) if called(node) == "astype":
                return "float" in ast.unparse(kind) and varies(receiver(node))
            case ast.Call() if called(node) in _SMOOTH:
                return varies(receiver(node)) or varies(argument(node, 0))
        return isinstance(node, ast.Subscript | ast.Attribute) and name_of(node.value) == table

    return isinstance(statement, ast.Assign) and varies(statement.value)


def _gives_numbers(program: Program, value: ast.expr) -> bool:
    if not isinstance(value, ast.Call):
        return False
    given = value_of(program, argument(value, 0) or value)
    if called(value) == "astype":
        return ast.unparse(given).strip("'").removeprefix("np.").startswith(("int", "float"))
    if called(value) == "map" and isinstance(given, ast.Dict):
        return all(type(getattr(one, "value", "")) in (int, float) for one in given.values)
    subject = receiver(value)
    is_encoded = subject is not None and class_of(program, subject) == "LabelEncoder"
    return is_encoded and called(value) in ("transform", "fit_transform")
