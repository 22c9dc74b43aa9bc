"""Finds strings and comments in text that need not be valid Python.

`tokenize` gives up at the first fault, and is several times slower. Lines end in LF here.
"""

import re
from collections.abc import Iterator

# A quote that is never closed ends with its line; a triple one matches as `""` and such a quote.
STRING = "|".join(
    [rf"{q * 3}[^{q}\\]*+(?:(?:\\[\s\S]|{q}(?!{q * 2}))[^{q}\\]*+)*{q * 3}" for q in "\"'"]
    + [rf"{q}[^{q}\\\n]*+(?:\\[\s\S][^{q}\\\n]*+)*{q}?" for q in "\"'"]
)
_STRING_OR_COMMENT = re.compile(rf"#.*|{STRING}")


def find_comments(text: str) -> Iterator[tuple[int, str]]:
    line, counted = 1, 0
    for token in _STRING_OR_COMMENT.finditer(text):
        if text[token.start()] == "#":
            line += text.count("\n", counted, token.start())
            counted = token.start()
            yield line, token[0]


def mask(text: str) -> str:
    """Text of the same length, with strings all quotes and comments all spaces."""
    return _STRING_OR_COMMENT.sub(
        lambda token: (" " if token[0][0] == "#" else '"') * len(token[0]), text
    )
