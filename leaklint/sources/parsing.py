"""Text to statements: as plain Python first, and only failing that by slower means."""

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


class Parsed(NamedTuple):
    body: list[ast.stmt]
    skipped: list[Skipped]


def parse_script(text: str) -> Parsed:
    try:
        return Parsed(ast.parse(text).body, [])
    except PARSE_ERRORS:
        from leaklint.sources.recovery import recover

        return recover(text, 0)


def parse_cell(text: str, lines_before: int) -> Parsed:
    """Parse IPython code. `lines_before` is added to the line of every node."""
    # Python would take the pasted prompt in `In [1]: x = 1` for an annotation.
    if not text.startswith("In ["):
        try:
            return Parsed(parse_below(text, lines_before), [])
        except PARSE_ERRORS:
            pass
    from leaklint.sources.cell_magics import parse_ipython_cell

    return parse_ipython_cell(text, lines_before)


def parse_below(text: str, lines_before: int) -> list[ast.stmt]:
    """Parse plain Python as if that many lines stood above it."""
    if lines_before <= _MAX_PADDING_PER_CHARACTER * len(text):
        return ast.parse("\n" * lines_before + text).body
    return ast.increment_lineno(ast.parse(text), lines_before).body
