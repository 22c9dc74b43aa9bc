"""Parses one logical line by itself, be it a statement, a header or a clause."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from leaklint.sources.ipython.line_magics import (
    ESCAPE,
    bare_edits,
    code_edits,
    neutralising_edits,
    runs_code_apart,
)
from leaklint.sources.parsing import PARSE_ERRORS
from leaklint.sources.positions import Edit, EditedText, Position, relocate
from leaklint.sources.recovery.logical_lines import LogicalLine
from leaklint.sources.recovery.other_versions import dialect_edits
from leaklint.sources.stand_ins import UNKNOWN, in_own_scope

_FIRST_WORD = re.compile(r"@|(?:async\s+)?(\w*)")
_ASSIGNMENT = re.compile(r"\w+(?:\s*,\s*\w+)*\s*=(?!=)\s*(?=\S)")

# The least code that must stand before and after a clause for it to parse.
_CONTEXTS = {
    "elif": ("if 1:pass\n", ""),
    "else": ("if 1:pass\n", ""),
    "except": ("try:pass\n", ""),
    "finally": ("try:pass\n", ""),
    "try": ("", "\nfinally:pass"),
    "case": ("match 1:\n ", ""),
    "@": ("", "\ndef f():pass"),
}
# Headers that let the body of a broken one still be read.
_STAND_IN_HEADERS = {
    "if": f"if {UNKNOWN}:",
    "with": f"if {UNKNOWN}:",
    "elif": f"elif {UNKNOWN}:",
    "for": f"while {UNKNOWN}:",
    "while": f"while {UNKNOWN}:",
    "else": "else:",
    "try": "try:",
    "except": "except:",
    "finally": "finally:",
}


class Piece(NamedTuple):
    """A parsed line. A clause comes inside the statement that its context makes of it."""

    statements: list[ast.stmt]
    keyword: str
    opens_block: bool


def parse_line(line: LogicalLine, lines_before: int) -> Piece | str:
    """The parsed line, or the reason why it cannot be read."""
    reason = ""
    for edits in _readings(line.text):
        try:
            piece = _parse(line, edits, lines_before)
        except PARSE_ERRORS as error:
            reason = reason or _describe(error)
            continue
        if runs_code_apart(line.text):
            return piece._replace(statements=in_own_scope(piece.statements))
        return piece
    return reason


def stand_in_for(line: LogicalLine, lines_before: int) -> Piece | None:
    """What takes the place of a line that cannot be read. None if its block must go with it."""
    keyword, text = _keyword(line.text), line.text
    if keyword in ("def", "class") or (keyword in ("match", "case") and text.endswith(":")):
        return None
    # The line may be valid in a newer Python, so its names must not keep their old values.
    if (assignment := _ASSIGNMENT.match(text)) and not line.is_unfinished:
        edit = Edit(assignment.end(), len(text), UNKNOWN)
    else:
        edit = Edit(0, len(text), _STAND_IN_HEADERS.get(keyword, "pass"))
    try:
        return _parse(line, [edit], lines_before)
    except PARSE_ERRORS:
        return _parse(line, [Edit(0, len(text), "pass")], lines_before)


def _readings(text: str) -> Iterator[list[Edit]]:
    if not ESCAPE.match(text):
        yield []
        yield from bare_edits(text)
        yield from dialect_edits(text)
        return
    if unwrapping := code_edits(text):
        yield unwrapping
        shift = unwrapping[0].end
        for edits in dialect_edits(text[shift:]):
            yield unwrapping + [Edit(start + shift, end + shift, new) for start, end, new in edits]
    else:
        yield neutralising_edits(text)


def _parse(line: LogicalLine, edits: list[Edit], lines_before: int) -> Piece:
    first_line = lines_before + line.line
    edited = EditedText(line.text, edits, (first_line, line.offset)) if edits else None
    text = edited.text if edited else line.text
    keyword, opens_block = _keyword(text), text.endswith(":")
    if keyword == "case" and not _is_case_clause(text):
        keyword = ""
    before, after = _CONTEXTS.get(keyword, ("", ""))
    if opens_block:
        after = ("\n case _:pass" if keyword == "match" else "pass") + after
    statements = ast.parse(before + text + after).body
    extra_lines, extra_columns = before.count("\n"), len(before.rpartition("\n")[2])
    last_line = text.count("\n") + 1

    def place(row: int, column: int, is_end: bool) -> Position:
        row -= extra_lines
        if not 1 <= row <= last_line:
            return first_line, line.offset
        if row == 1:
            column -= extra_columns
        if edited:
            return edited.original_position(row, column, is_end)
        return first_line + row - 1, column + line.offset if row == 1 else column

    relocate(statements, place)
    return Piece(statements, keyword, opens_block)


def _keyword(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return (found[1] or found[0]) if found else ""


def _is_case_clause(text: str) -> bool:
    """`case` is also an ordinary name."""
    try:
        ast.parse(text)
    except PARSE_ERRORS:
        return ":" in text
    return False


def _describe(error: Exception) -> str:
    if isinstance(error, RecursionError | MemoryError):
        return "the expression is nested too deeply"
    if isinstance(error, SyntaxError):
        # The parser counts from the start of the statement, not of the file.
        return re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return "it holds a character that Python does not allow"
