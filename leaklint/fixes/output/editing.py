"""From a change to the new text of the cells that it touches."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple, cast

from leaklint.fixes.change import Change, Line, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.edits.layout import (
    comments_above,
    indentation,
    orphaned_comments,
    trailing_comment,
)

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
        self._offsets = [0, *accumulate(map(len, self._lines))]
        self._edits: list[_Edit] = []
        self._removed: set[int] = set()

    def offset(self, line: int, column: int = 1) -> int:
        return self._offsets[line - 1] + column - 1

    def _is_blank(self, line: int) -> bool:
        return not (0 < line <= len(self._lines) and self._lines[line - 1].strip())

    def edit(self, start: int, end: int, text: str) -> None:
        self._edits.append(_Edit(start, end, text.replace("\n", self._newline)))

    def remove_lines(self, first: int, last: int) -> None:
        self._removed.update(range(first, last + 1))

    def _removals(self) -> list[_Edit]:
        """Where a whole paragraph goes, one of the blank lines around it goes too."""
        inserted = {edit.start for edit in self._edits if edit.text}
        edits, first = [], 0
        for line in sorted(self._removed):
            first = first if line - 1 in self._removed else line
            edits.append(_Edit(self.offset(line), self.offset(line + 1), ""))
            is_paragraph = self._is_blank(first - 1) and self._is_blank(line + 1)
            if is_paragraph and inserted.isdisjoint(map(self.offset, range(first, line + 2))):
                blank = line + 1 if line < len(self._lines) else first - 1
                if (
                    blank
                    and _Edit(self.offset(blank), self.offset(blank + 1), "")
                    not in edits[-(line - first + 2) :]
                ):
                    edits.append(_Edit(self.offset(blank), self.offset(blank + 1), ""))
        return edits

    def result(self) -> str:
        pieces: list[str] = []
        done = 0
        for first, stop, text in sorted(
            [*self._edits, *self._removals()], key=lambda edit: edit[:2]
        ):
            require(first >= done, "two edits overlap")
            pieces += self._text[done:first], text
            done = stop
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

    removed = set(change.removed)
    gone = removed.union(change.moved)
    carried: dict[ast.stmt, int] = {}
    """The statements whose comments stand elsewhere, with the number of those above them."""

    def spelled(code: list[Line]) -> Iterator[str]:
        for line in code:
            if isinstance(line, str):
                yield line
                continue
            yield from (comments := orphaned_comments(program, line, gone))
            carried[line] = len(comments)
            if line in removed and (comment := trailing_comment(program, line).strip()):
                yield comment

    imports = sorted(change.imports.values(), key=lambda one: one[0])
    for places, is_after in ((change.after, True), (change.before, False)):
        added: list[tuple[ast.stmt, list[Line]]] = [
            (anchor, [code]) for code, anchor, is_below in imports if is_below == is_after
        ]
        for statement, code in (*added, *places.items()):
            editor, span = editor_of(statement), source.span(statement)
            margin = indentation(program, statement)
            at = editor.offset(span.end_line + 1 if is_after else span.line)
            editor.edit(at, at, "".join(f"{margin}{line}\n" for line in spelled(code)))
    for statement, line in change.above.items():
        editor = editor_of(statement)
        at = editor.offset(source.span(statement).line - len(comments_above(program, statement)))
        editor.edit(at, at, f"{line}\n\n\n")
    for item, further in change.appended.items():
        last = cast(ast.expr, item)
        editor = editor_of(last)
        at = editor.offset(*source.span(last)[3:])
        editor.edit(at, at, f", {further}")
    for statement in gone:
        program.quote(statement)  # which makes sure that the text is the statement and no more
        editor, span = editor_of(statement), source.span(statement)
        if statement not in carried and (comment := trailing_comment(program, statement).strip()):
            at = editor.offset(span.line)
            editor.edit(at, at, f"{indentation(program, statement)}{comment}\n")
        editor.remove_lines(span.line - carried.get(statement, 0), span.end_line)
    for whole, parts in _by_outermost(program, change).items():
        editor, span = editor_of(whole), source.span(whole)
        first, stop = editor.offset(*span[1:3]), editor.offset(*span[3:])
        editor.edit(first, stop, program.quote(whole, parts))
    return {cell: editor.result() for cell, editor in editors.items()}


def _by_outermost(program: Program, change: Change) -> dict[ast.expr, dict[ast.expr, str]]:
    groups: dict[ast.expr, dict[ast.expr, str]] = {}
    for node, code in change.replaced.items():
        whole = node
        for up in program.ancestors(node):
            if isinstance(up, ast.stmt):
                break
            require(up not in change.replaced, "two edits overlap")
            whole = up if isinstance(up, ast.expr) else whole
        groups.setdefault(whole, {})[node] = code
    return groups
