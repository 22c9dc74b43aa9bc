"""Gives nodes that were parsed from edited text their positions in the original."""

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

from leaklint.sources.decoding import utf8

Position = tuple[int, int]
"""A line from 1 and a UTF-8 offset from 0, as in the tree."""


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class EditedText:
    """The result of edits that do not overlap, on text that starts at `origin` in its file."""

    def __init__(self, original: str, edits: Iterable[Edit], origin: Position) -> None:
        self._origin = origin
        pieces: list[str] = []
        # For each piece, kept or new, where it starts in the result and in the original.
        self._starts, self._original_starts = [0], [0]
        done = 0
        for start, end, replacement in [*sorted(edits), Edit(len(original), len(original), "")]:
            kept = original[done:start]
            for old, new in ((kept, kept), (original[start:end], replacement)):
                pieces.append(new)
                self._starts.append(self._starts[-1] + len(utf8(new)))
                self._original_starts.append(self._original_starts[-1] + len(utf8(old)))
            done = end
        self.text = "".join(pieces)
        self._lines, self._original_lines = _line_starts(self.text), _line_starts(original)

    def original_position(self, line: int, column: int, is_end: bool) -> Position:
        offset = self._lines[min(line, len(self._lines)) - 1] + max(column, 0)
        # Where two pieces meet, a start belongs to the later and an end to the earlier.
        after = (bisect_left if is_end else bisect_right)(self._starts, offset)
        piece = min(max(after, 1), len(self._starts) - 1) - 1
        start, end = self._original_starts[piece : piece + 2]
        is_inside = offset < self._starts[piece + 1]
        offset = min(start + offset - self._starts[piece], end) if is_inside else end
        row = bisect_right(self._original_lines, offset) - 1
        first_line, first_column = self._origin
        return first_line + row, offset - self._original_lines[row] + (0 if row else first_column)


def relocate(nodes: Iterable[ast.AST], place: Callable[[int, int, bool], Position]) -> None:
    """Move these nodes, and all below them, to where `place(line, column, is_end)` says."""
    pending = list(nodes)
    while pending:
        fields = vars(pending.pop())
        for value in fields.values():
            if type(value) is list:
                pending += (item for item in value if isinstance(item, ast.AST))
            elif isinstance(value, ast.AST):
                pending.append(value)
        if "end_lineno" in fields:
            start = place(fields["lineno"], fields["col_offset"], False)
            end = max(start, place(fields["end_lineno"], fields["end_col_offset"], True))
            fields["lineno"], fields["col_offset"] = start
            fields["end_lineno"], fields["end_col_offset"] = end


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in utf8(text).split(b"\n")[:-1])]
