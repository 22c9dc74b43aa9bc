"""Unwraps the code that nbconvert hides in strings: `get_ipython().run_cell_magic("time", ...)`."""

import ast
import copy
import re
from typing import Any

from leaklint.sources.decoding import unify_line_ends, utf8
from leaklint.sources.ipython.magic_names import CODE_ON_FIRST_LINE, RUN_CODE
from leaklint.sources.notebooks.cell_parsing import parse_cell
from leaklint.sources.parsing import Parsed, Skipped
from leaklint.sources.positions import Edit, EditedText, Position, relocate

_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
_MAX_DEPTH = 100
_OPENING = r"""[uUrR]?('''|\"\"\"|'|")"""
_ESCAPE = r"""\\(?:x..|u.{4}|U.{8}|N\{[^}]*\}|[0-7]{1,3}|[\n\\'"abfnrtv])"""


def unwrap_magics(body: list[ast.stmt], text: str, lines_before: int) -> Parsed:
    """`body` was parsed from `text`. The statements that are given are left as they are."""
    unwrapper = _Unwrapper(text, lines_before)
    return Parsed(unwrapper.block(body, 0), unwrapper.skipped)


class _Unwrapper:
    def __init__(self, text: str, lines_before: int) -> None:
        self._lines_before = lines_before
        self._lines = utf8(text).split(b"\n")
        self.skipped: list[Skipped] = []

    def block(self, body: list[Any], depth: int) -> list[Any]:
        return [new for old in body for new in self._statement(old, depth)]

    def _statement(self, statement: Any, depth: int) -> list[Any]:
        if isinstance(statement, ast.Expr | ast.Assign):
            return self._unwrap(statement)
        fields = [field for field in _BLOCK_FIELDS if getattr(statement, field, None)]
        if fields and depth < _MAX_DEPTH:
            statement = copy.copy(statement)
            for field in fields:
                setattr(statement, field, self.block(getattr(statement, field), depth + 1))
        return [statement]

    def _unwrap(self, statement: ast.Expr | ast.Assign) -> list[ast.stmt]:
        body = [new for part in _magic_code(statement.value) for new in self._parse(*part)]
        if all(isinstance(new, ast.Pass) for new in body):
            return [statement]
        if isinstance(statement, ast.Expr):
            return body
        if not _gives_result(statement.value):
            return [*body, statement]
        if len(body) == 1 and isinstance(body[0], ast.Expr):
            statement = copy.copy(statement)
            statement.value = body[0].value
        return [statement]

    def _parse(self, prefix: str, literal: ast.Constant) -> list[ast.stmt]:
        edited = self._unescape(literal, prefix)
        body, skipped = parse_cell(unify_line_ends(prefix + str(literal.value)), 0)

        def place(line: int, column: int, is_end: bool) -> Position:
            if edited is None:
                return literal.lineno, literal.col_offset
            return edited.original_position(line, column, is_end)

        relocate(body, place)
        for part in skipped:
            line = place(part.line, 0, is_end=False)[0] - self._lines_before
            self.skipped.append(Skipped(line, line, part.reason))
        return body

    def _unescape(self, literal: ast.Constant, prefix: str) -> EditedText | None:
        """The literal's text, edited into its value. None if it is spelt in some unusual way."""
        first, last = literal.lineno, literal.end_lineno or literal.lineno
        lines = self._lines[first - 1 - self._lines_before : last - self._lines_before]
        lines[-1] = lines[-1][: literal.end_col_offset]
        spelling = b"\n".join(lines)[literal.col_offset :].decode("utf-8", "replace")
        if not (opening := re.match(_OPENING, spelling)):
            return None
        end = len(spelling) - len(opening[1])
        edits = [Edit(0, opening.end(), prefix), Edit(end, len(spelling), "")]
        if spelling[0] not in "rR":
            for escape in re.compile(_ESCAPE).finditer(spelling, opening.end(), end):
                try:
                    value = utf8(escape[0]).decode("unicode_escape")
                except UnicodeError:
                    return None
                edits.append(Edit(*escape.span(), "" if value == "\r" else value))
        edited = EditedText(spelling, edits, (literal.lineno, literal.col_offset))
        return edited if edited.text == unify_line_ends(prefix + str(literal.value)) else None


def _magic_code(call: ast.expr) -> list[tuple[str, ast.Constant]]:
    """The literals that hold a magic's code, each with what stood before it in the notebook."""
    match call:
        case ast.Call(func=ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args=args):
            match method, args:
                case "run_cell_magic", [ast.Constant(str(name)), line, ast.Constant(str()) as code]:
                    if not isinstance(line, ast.Constant):
                        return [(f"%%{name}\n", code)]
                    if name in CODE_ON_FIRST_LINE & RUN_CODE and isinstance(line.value, str):
                        return [(f"%{name} ", line), (f"%%{name}\n", code)]
                    return [(f"%%{name} {line.value!s}\n", code)]
                case "run_line_magic", [ast.Constant(str(name)), ast.Constant(str()) as code]:
                    return [(f"%{name} ", code)]
                case "magic", [ast.Constant(str()) as code]:
                    return [("%", code)]
    return []


def _gives_result(call: ast.expr) -> bool:
    """`%time` gives the value of its code. `%prun -r` gives a profile."""
    prefix, literal = _magic_code(call)[0]
    return (prefix + str(literal.value)).lstrip("%").split()[:1] == ["time"]
