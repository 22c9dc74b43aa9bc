"""A parsed script or notebook, and the way back from its syntax tree to true positions."""

from __future__ import annotations

import ast
import os
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from leaklint.findings import Problem
from leaklint.sources.cell import Cell
from leaklint.sources.decoding import Encoding, unify_line_ends, utf8

if TYPE_CHECKING:
    from leaklint.sources.notebooks.json_layout import NotebookLayout
    from leaklint.sources.statement_extents import StatementExtents

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class Span(NamedTuple):
    """A place in the user's text. `cell` is None in a script; the end column is exclusive."""

    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int


class Comment(NamedTuple):
    cell: int | None
    line: int
    text: str
    """From the `#` to the end of the line."""


class Source:
    """One file as one syntax tree, with its statements in the order that they run.

    Nodes hold offsets into the user's own text, even where it was translated to be parsed.
    """

    def __init__(
        self,
        path: str,
        tree: ast.Module,
        cells: list[Cell],
        problems: list[Problem],
        *,
        content: bytes,
        encoding: Encoding,
        is_notebook: bool,
    ) -> None:
        self.path = path
        self.tree = tree
        self.cells = {cell.number: cell for cell in cells}
        self.problems = problems
        self.content = content
        """The file's bytes, as read."""
        self.encoding = encoding
        self.is_notebook = is_notebook
        self._ordered_cells = cells
        self._lines: dict[int | None, list[str]] = {}

    @cached_property
    def real_path(self) -> str:
        return os.path.realpath(self.path)

    def span(self, node: ast.expr | ast.stmt) -> Span:
        """Where a node of `tree` stands in the user's text."""
        end_line, end_offset = node.end_lineno or node.lineno, node.end_col_offset or 0
        return self._span(node.lineno, node.col_offset, end_line, end_offset)

    def statement_span(self, node: ast.expr | ast.stmt) -> Span:
        """The innermost simple statement, or header of a compound one, that holds a node."""
        extent = self._extents.around(node)
        return self.span(node) if extent is None else self._span(*extent)

    def line_text(self, cell: int | None, line: int) -> str:
        """A line as the user wrote it, without its line end. Empty if there is no such line."""
        if cell not in self._lines:
            text = self.cells[cell].text if cell in self.cells else ""
            self._lines[cell] = unify_line_ends(text).split("\n")
        lines = self._lines[cell]
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def raw_line(self, cell: int | None, line: int) -> int:
        """The line of the file itself that holds a line of a cell."""
        return line if cell is None else self._layout.raw_line(cell, line)

    def source_offsets(self, cell: int) -> tuple[int, int]:
        """The slice of `content` that is a cell's source: a JSON string, or a list of them."""
        return self._layout.source_offsets(cell)

    def comments(self) -> list[Comment]:
        """Every comment, in the order of the file. A `#` inside a string starts none."""
        return self._comments

    def cell_tags(self, cell: int | None) -> tuple[str, ...]:
        return self.cells[cell].tags if cell in self.cells else ()

    def _span(self, line: int, offset: int, end_line: int, end_offset: int) -> Span:
        cell = self._cell_at(line)
        line, end_line = line - cell.lines_before, end_line - cell.lines_before
        column = _column(self.line_text(cell.number, line), offset)
        end_column = _column(self.line_text(cell.number, end_line), end_offset)
        return Span(cell.number, line, column, end_line, end_column)

    def _cell_at(self, tree_line: int) -> Cell:
        after = bisect_right(self._ordered_cells, tree_line - 1, key=lambda cell: cell.lines_before)
        return self._ordered_cells[max(after - 1, 0)]

    def _tree_line_text(self, tree_line: int) -> str:
        cell = self._cell_at(tree_line)
        return self.line_text(cell.number, tree_line - cell.lines_before)

    @cached_property
    def _extents(self) -> StatementExtents:
        from leaklint.sources.statement_extents import StatementExtents

        return StatementExtents(self.tree, self._tree_line_text)

    @cached_property
    def _layout(self) -> NotebookLayout:
        from leaklint.sources.notebooks.json_layout import NotebookLayout

        return NotebookLayout(self.content, self.encoding)

    @cached_property
    def _comments(self) -> list[Comment]:
        from leaklint.sources.lexing import find_comments

        return [
            Comment(cell.number, chunk.lines_above + line, text)
            for cell in self._ordered_cells
            if "#" in cell.text
            for chunk in cell.chunks()
            for line, text in find_comments(chunk.code)
        ]


def _column(text: str, offset: int) -> int:
    """The tree counts UTF-8 bytes from 0; reports count characters from 1."""
    offset = max(offset, 0)
    if text.isascii():
        return min(offset, len(text)) + 1
    return len(utf8(text)[:offset].translate(None, _CONTINUATION_BYTES)) + 1
