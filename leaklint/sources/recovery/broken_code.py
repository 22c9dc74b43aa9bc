"""Reads text that is not valid Python as a whole, statement by statement."""

import re
from itertools import zip_longest

from leaklint.sources.lexing import mask
from leaklint.sources.parsing import Parsed, Skipped
from leaklint.sources.recovery.blocks import BlockBuilder, MisplacedLineError
from leaklint.sources.recovery.line_parsing import Piece, parse_line, stand_in_for
from leaklint.sources.recovery.logical_lines import LogicalLine, logical_lines
from leaklint.sources.refusals import CONFLICT_MARKER, refuse_many_broken


def recover(text: str, lines_before: int) -> Parsed:
    builder = BlockBuilder()
    skipped: list[Skipped] = []
    broken = 0
    follows_skipped = False
    # The indentation of a skipped header whose block is skipped with it.
    dropped_indent: int | None = None
    lines = list(logical_lines(text))
    for line, following in zip_longest(lines, lines[1:]):
        reason: str | None
        if dropped_indent is not None and line.indent > dropped_indent:
            reason = skipped[-1].reason
        else:
            reason, block_is_read = _add(builder, line, following, lines_before)
            dropped_indent = None if block_is_read else line.indent
            broken += reason is not None
            refuse_many_broken(broken)
        if reason is not None:
            part = Skipped(line.line, line.end_line, reason, _conflict_line(line))
            skipped.append(_join(skipped.pop(), part) if follows_skipped else part)
        follows_skipped = reason is not None
    return Parsed(builder.finish(), skipped)


def _add(
    builder: BlockBuilder, line: LogicalLine, following: LogicalLine | None, lines_before: int
) -> tuple[str | None, bool]:
    """Gives the reason if the line is skipped, and whether the block below it is to be read."""
    parsed = parse_line(line, lines_before)
    reason = parsed if isinstance(parsed, str) else _what_is_missing(parsed, line, following)
    piece = stand_in_for(line, lines_before) if isinstance(parsed, str) else parsed
    if piece is None:
        return reason, False
    try:
        builder.add(piece, line.indent)
    except MisplacedLineError as error:
        return reason or str(error), False
    return reason, True


def _what_is_missing(piece: Piece, line: LogicalLine, following: LogicalLine | None) -> str | None:
    if piece.opens_block and (following is None or following.indent <= line.indent):
        return "expected an indented block"
    if piece.keyword == "@" and not (following and re.match("@|def|class|async", following.text)):
        return "expected a function or class after the decorator"
    return None


def _conflict_line(line: LogicalLine) -> int | None:
    marker = re.search(CONFLICT_MARKER, mask(line.text))
    return line.line + line.text.count("\n", 0, marker.start()) if marker else None


def _join(first: Skipped, second: Skipped) -> Skipped:
    conflict_line = first.conflict_line or second.conflict_line
    return first._replace(end_line=second.end_line, conflict_line=conflict_line)
