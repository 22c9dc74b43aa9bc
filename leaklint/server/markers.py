"""Adding a `# noqa` for one finding."""

import re

from lsprotocol import types

from leaklint.server.texts import Text
from leaklint.sources import Source, Span
from leaklint.sources.lexing import mask

_LISTED = r"(?i)#\s*noqa:\s?[A-Z]+[0-9]+(?:[,\s]+[A-Z]+[0-9]+)*"


def noqa_edit(source: Source, text: Text, statement: Span, line: int, code: str) -> types.TextEdit:
    """On the flagged line, where flake8 looks too, or else on the next that can take a comment."""
    line = next(
        (n for n in range(line, statement.end_line) if _can_end_in_comment(text, statement, n)),
        statement.end_line,
    )
    written = text.line(line)
    comment = next((c.text for c in source.comments() if c[:2] == (statement.cell, line)), "")
    if listed := re.search(_LISTED, comment):
        start = end = len(written) - len(comment) + listed.end()
        addition = f", {code}"
    else:
        start, end = len(written.rstrip()), len(written)
        addition = f"  # noqa: {code}"
    span = types.Range(text.position(line, start + 1), text.position(line, end + 1))
    return types.TextEdit(span, addition)


def _can_end_in_comment(text: Text, statement: Span, line: int) -> bool:
    """Not if it ends inside a string, or in a backslash."""
    lines = [text.line(number) for number in range(statement.line, statement.end_line + 1)]
    end = len("\n".join(lines[: line - statement.line + 1]))
    masked = mask("\n".join(lines))
    return masked[end] == "\n" and masked[end - 1 : end] != "\\"
