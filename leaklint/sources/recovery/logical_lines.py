"""Parts text into logical lines, even where a bracket or a quote is never closed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from leaklint.sources.ipython import magic_names
from leaklint.sources.ipython.line_magics import ESCAPE
from leaklint.sources.lexing import STRING

_TOKEN = re.compile(rf"[()\[\]{{}}\n]|#.*|\\\n|{STRING}")
_SPACE = re.compile(r"[ \t\f]*")
_PROMPT = re.compile(r"[ \t]*(?:>>>|In \[\d*\]:)(?: |$)", re.M)
_NEXT_PROMPT = re.compile(r"^[ \t]*\.{3,}:?(?: |$)", re.M)
_TO_LINE_END = re.compile(r"(?:.*\\\n)*.*")
_CELL_MARKER = re.compile(r"^# ?(?:%%|In ?\[|COMMAND -|<codecell>)", re.M)


class LogicalLine(NamedTuple):
    """A simple statement or a compound one's header, without indentation or final comment."""

    text: str
    line: int
    offset: int
    """Where `text` starts on its first line."""
    indent: int
    is_unfinished: bool
    """A bracket is never closed."""

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n")


def logical_lines(text: str) -> Iterator[LogicalLine]:
    never_closed: set[int] = set()
    line, position, prompted = 1, 0, False
    while position < len(text):
        prompt = _PROMPT.match(text, position) or (prompted and _NEXT_PROMPT.match(text, position))
        prompted = bool(prompt)
        margin = prompt.end() if prompt else position
        start = _end_of(_SPACE, text, margin)
        code_end, end, unfinished = _find_end(text, start, start - position, never_closed)
        if code := text[start:code_end].rstrip(" \t\f\n"):
            if prompted:
                code = _NEXT_PROMPT.sub(lambda found: " " * len(found[0]), code)
            indent = len(text[margin:start].rpartition("\f")[2].expandtabs())
            yield LogicalLine(code, line, start - position, indent, unfinished)
        line += text.count("\n", position, end) + 1
        position = end + 1


def _find_end(text: str, start: int, indent: int, never_closed: set[int]) -> tuple[int, int, bool]:
    """Where the code of a logical line ends, where its last line ends, and if it is unfinished."""
    escape = ESCAPE.match(text, start)
    if escape and (escape["magic"] or "") not in magic_names.RUN_CODE | magic_names.RUN_CODE_APART:
        end = _end_of_escape(text, escape)
        return end, end, False
    opened: list[int] = []
    for token in _TOKEN.finditer(text, start):
        at = token.start()
        kind = text[at]
        if kind in "([{":
            if at in never_closed:
                break
            opened.append(at)
        elif kind in ")]}":
            del opened[-1:]
        elif not opened and kind in "#\n":
            return at, token.end() if kind == "#" else at, False
    else:
        if not opened:
            return len(text), len(text), False
        # Remembered, so that each of many such lines does not read on to the end of the file.
        never_closed.update(opened)
    # With no closing bracket to go by, the statement ends where its indentation says.
    following = re.compile(rf"\n(?![ \t]{{{indent + 1}}}|[ \t]*[)\]}}])").search(text, start)
    end = following.start() if following else len(text)
    return end, end, True


def _end_of_escape(text: str, escape: re.Match[str]) -> int:
    # In a script that is parted into cells, a cell of another language runs to the next marker.
    if escape["escape"].startswith("%%") and escape["magic"].lower() in magic_names.NOT_CODE:
        above = text.rfind("\n", 0, max(text.rfind("\n", 0, escape.start()), 0)) + 1
        if marker := _CELL_MARKER.match(text, above):
            marker = _CELL_MARKER.search(text, escape.end())
            return marker.start() - 1 if marker else len(text)
    return _end_of(_TO_LINE_END, text, escape.start())


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
