"""Which statement, or header of a compound statement, covers a position."""

import ast
import re
from bisect import bisect_right
from collections.abc import Callable

from leaklint.sources.decoding import utf8

Extent = tuple[int, int, int, int]
"""Line and offset of the start, then of the end, as the tree counts them."""

_BLOCK_PARTS = (ast.stmt, ast.ExceptHandler, ast.match_case)
# A header's colon follows its last expression after closing brackets and comments at most.
_MAX_LINES_TO_COLON = 50


class StatementExtents:
    def __init__(self, tree: ast.Module, line_text: Callable[[int], str]) -> None:
        self._line_text = line_text
        self._statements: list[tuple[int, int, int, ast.AST]] = []
        pending: list[ast.AST] = list(tree.body)
        while pending:
            node = pending.pop()
            parts = _parts(node)
            pending += parts
            first = node.pattern if isinstance(node, ast.match_case) else node
            line, offset, _, _ = _extent((getattr(first, "decorator_list", None) or [first])[0])
            # Where a made-up wrapper shares its start with its body, the body must sort last.
            self._statements.append((line, offset, not parts, node))
        self._statements.sort(key=lambda entry: (*entry[:3], _extent(entry[3])))

    def around(self, node: ast.expr | ast.stmt) -> Extent | None:
        start = (node.lineno, node.col_offset)
        after = bisect_right(self._statements, start, key=lambda entry: entry[:2])
        if not after:
            return None
        line, offset, is_simple, statement = self._statements[after - 1]
        end = _extent(statement)[2:] if is_simple else self._header_end(statement)
        return (line, offset, *end) if start <= end else None

    def _header_end(self, statement: ast.AST) -> tuple[int, int]:
        ends = [_extent(statement)[:2]]
        for child in ast.iter_child_nodes(statement):
            if not isinstance(child, _BLOCK_PARTS):
                ends += (_extent(node)[2:] for node in ast.walk(child))
        last_line, offset = last = max(ends)
        for line in range(last_line, last_line + _MAX_LINES_TO_COLON):
            if colon := re.compile(rb"[^#:]*:").match(utf8(self._line_text(line)), offset):
                return line, colon.end()
            offset = 0
        return last


def _parts(node: ast.AST) -> list[ast.AST]:
    if not hasattr(node, "body") and not isinstance(node, ast.Match):
        return []
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, _BLOCK_PARTS)]


def _extent(node: ast.AST) -> Extent:
    """Zeros for the kinds of node that have no position."""
    return (
        getattr(node, "lineno", 0),
        getattr(node, "col_offset", 0),
        getattr(node, "end_lineno", 0),
        getattr(node, "end_col_offset", 0),
    )
