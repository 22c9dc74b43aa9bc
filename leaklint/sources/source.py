"""A parsed script or notebook, and the way back from its syntax tree to true positions."""

import ast
from typing import NamedTuple

from leaklint.findings import Problem


class UnreadableFileError(Exception):
    """The file cannot be checked at all. The message names the cause."""


class Span(NamedTuple):
    """A place in the user's text. `cell` is None in a script; the end column is exclusive."""

    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int


class Source:
    """One file as one syntax tree, with its statements in the order that they run."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.tree: ast.Module = ast.parse(text)
        self.problems: list[Problem] = []
        self.is_notebook = False
        self._lines = text.split("\n")

    def span(self, node: ast.expr | ast.stmt) -> Span:
        """Where a node of `tree` stands in the user's text."""
        end_line, end_column = node.end_lineno or 0, node.end_col_offset or 0
        return Span(None, node.lineno, node.col_offset + 1, end_line, end_column + 1)

    def line_text(self, cell: int | None, line: int) -> str:
        """A line as the user wrote it, without its line end."""
        return self._lines[line - 1]
