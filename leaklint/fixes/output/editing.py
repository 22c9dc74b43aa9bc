"""From a change to the new text of the cells that it touches."""

import ast
import re
from typing import NamedTuple

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import holds
from leaklint.fixes.edits.layout import indentation, leading_comments, trailing_comment

_LINE = r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+"


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def lines_of(text: str) -> list[str]:
    """With their line ends. Only CR, LF and CRLF end a line of Python."""
    return re.findall(_LINE, text)


class _CellEditor:
    def __init__(self, text: str) -> None:
        ending = re.search(r"\r\n|\r|\n", text)
        self._newline = ending[0] if ending else "\n"
        self._is_open = not text.endswith(("\r", "\n"))
        self._text = text + self._newline * self._is_open
        self._lines = lines_of(self._text)
        self._edits: list[_Edit] = []

    def offset(self, line: int, column: int = 1) -> int:
        return sum(map(len, self._lines[: line - 1])) + column - 1

    def is_blank(self, line: int) -> bool:
        return not (0 < line <= len(self._lines) and self._lines[line - 1].strip())

    def edit(self, start: int, end: int, text: str) -> None:
        self._edits.append(_Edit(start, end, text.replace("\n", self._newline)))

    def result(self) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            require(start >= done, "two edits overlap")
            pieces += self._text[done:start], text
            done = end
        text = "".join(pieces) + self._text[done:]
        return re.sub(r"(\r\n|\r|\n)\Z", "", text, count=1) if self._is_open else text


def edited_cells(program: Program, change: Change) -> dict[int | None, str]:
    source = program.source
    editors: dict[int | None, _CellEditor] = {}

    def editor_of(node: ast.expr | ast.stmt) -> _CellEditor:
        cell = source.span(node).cell
        if cell not in editors:
            editors[cell] = _CellEditor(source.cells[cell].text)
        return editors[cell]

    for places, is_after in ((change.after, True), (change.before, False)):
        for statement, code in places.items():
            editor, span = editor_of(statement), source.span(statement)
            margin = indentation(program, statement)
            at = editor.offset(span.end_line + 1 if is_after else span.line)
            editor.edit(at, at, "".join(f"{margin}{line}\n" for line in code))
    for statement in (*change.removed, *change.moved):
        _remove(program, change, statement, editor_of(statement))
    for whole, parts in _by_outermost(program, change).items():
        editor, span = editor_of(whole), source.span(whole)
        start, end = editor.offset(*span[1:3]), editor.offset(*span[3:])
        editor.edit(start, end, program.quote(whole, parts))
    return {cell: editor.result() for cell, editor in editors.items()}


def _remove(program: Program, change: Change, statement: ast.stmt, editor: _CellEditor) -> None:
    program.quote(statement)  # which makes sure that the text is the statement and no more
    _, first, _, last, _ = program.source.span(statement)
    kept = ""
    if statement in change.moved:
        first -= len(leading_comments(program, statement))
    elif comment := trailing_comment(program, statement).strip():
        kept = f"{indentation(program, statement)}{comment}\n"
    is_replaced = kept or statement in change.before or statement in change.after
    leaves_gap = not is_replaced and editor.is_blank(first - 1) and editor.is_blank(last + 1)
    editor.edit(editor.offset(first), editor.offset(last + 1 + leaves_gap), kept)


def _by_outermost(program: Program, change: Change) -> dict[ast.expr, dict[ast.expr, str]]:
    groups: dict[ast.expr, dict[ast.expr, str]] = {}
    for node, code in change.replaced.items():
        require(
            not any(other is not node and holds(other, node) for other in change.replaced),
            "two edits overlap",
        )
        whole = node
        for up in program.ancestors(node):
            if isinstance(up, ast.stmt):
                break
            whole = up if isinstance(up, ast.expr) else whole
        groups.setdefault(whole, {})[node] = code
    return groups
