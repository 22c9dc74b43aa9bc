"""Leaves out the data of `weights = [0.1, 0.3, ...]`, in a file too large to be parsed with it."""

import re
from collections.abc import Iterator

from leaklint.sources import refusals
from leaklint.sources.decoding import utf8
from leaklint.sources.lexing import STRING, mask
from leaklint.sources.parsing import Skipped
from leaklint.sources.stand_ins import UNKNOWN

_TOKEN = re.compile(rf"#.*|{STRING}|\d[\w.]*|\w+|\S")
_BRACKET = re.compile(r"[()\[\]{}]")
_LEAST_CHARACTERS = 10_000
_REASON = "too much data between brackets; its value is taken as unknown"
# Any number of unknown items, in brackets of every kind.
_ITEMS = f"*{UNKNOWN},"


def without_pasted_data(texts: list[str]) -> list[tuple[str, list[Skipped]]]:
    """All the code of a file, with every token that is left in its old place."""
    if _count_tokens(texts) <= refusals.MAX_CODE_TOKENS:
        return [(text, []) for text in texts]
    shortened = [_shorten(text) for text in texts]
    refusals.refuse_many_tokens(_count_tokens([text for text, _ in shortened]))
    return shortened


def _count_tokens(texts: list[str]) -> int:
    """Counting stops just past the limit."""
    tokens = (token for text in texts for token in _TOKEN.finditer(text))
    return sum(1 for _ in zip(range(refusals.MAX_CODE_TOKENS + 1), tokens, strict=False))


def _shorten(text: str) -> tuple[str, list[Skipped]]:
    pieces: list[str] = []
    skipped: list[Skipped] = []
    done, line = 0, 1
    for start, end in _long_brackets(text):
        line += text.count("\n", done, start)
        line_ends = text.count("\n", start, end)
        # The closing bracket keeps its offset, and so does the code that follows it.
        last_width = len(utf8(text[start:end].rpartition("\n")[2]))
        if line_ends:
            filling = _ITEMS + "\n" * line_ends + " " * last_width
        else:
            filling = _ITEMS.ljust(last_width)
        pieces += text[done:start], filling
        skipped.append(Skipped(line, line + line_ends, _REASON))
        done, line = end, line + line_ends
    return "".join(pieces) + text[done:], skipped


def _long_brackets(text: str) -> Iterator[tuple[int, int]]:
    """What the outermost brackets hold, where that is long."""
    depth = start = 0
    for bracket in _BRACKET.finditer(mask(text)):
        if bracket[0] in "([{":
            start = start if depth else bracket.end()
            depth += 1
        elif depth:
            depth -= 1
            if not depth and bracket.start() - start >= _LEAST_CHARACTERS:
                yield start, bracket.start()
