"""Plain Python to statements, and what every reader gives back."""

import ast
from typing import NamedTuple

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
"""Beside bad syntax, the parser raises these for NUL, lone surrogates and deep nesting."""

# Leading newlines shift line numbers far faster than a walk over the tree, up to about this many
# for each character of code.
_MAX_PADDING_PER_CHARACTER = 20


class Skipped(NamedTuple):
    """Lines, counted within their cell, that could not be read."""

    line: int
    end_line: int
    reason: str
    conflict_line: int | None = None
    """Where they hold the marker of a merge conflict."""

    def below(self, lines: int) -> "Skipped":
        conflict_line = self.conflict_line and self.conflict_line + lines
        return Skipped(self.line + lines, self.end_line + lines, self.reason, conflict_line)


class Parsed(NamedTuple):
    body: list[ast.stmt]
    skipped: list[Skipped]


def parse_below(text: str, lines_before: int) -> list[ast.stmt]:
    """Parse plain Python as if that many lines stood above it."""
    if lines_before <= _MAX_PADDING_PER_CHARACTER * len(text):
        return ast.parse("\n" * lines_before + text).body
    return ast.increment_lineno(ast.parse(text), lines_before).body
