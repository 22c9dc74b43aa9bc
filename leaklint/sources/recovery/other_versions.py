"""Edits that make a statement of an older or newer Python readable by this one."""

import re
from collections.abc import Iterator

from leaklint.sources.lexing import mask
from leaklint.sources.positions import Edit

# The first group of each is replaced. All are matched with strings and comments masked.
_RESPELLINGS = [
    (r"(<>)", "!="),
    (r"(?<![\w.])(?:\d+|0[xX][\da-fA-F]+)([lL])\b", ""),
    (r"(?<![\w.])(0+)[1-9]\d*\b(?!\.)", ""),
    (r'\b([uU])[rR]"', ""),
    (r"^except\b\s*(?:\([^()]*\)|[\w.]+)\s*(,)\s*\w+\s*:", " as "),
    (r"^raise\s+[\w.]+\s*(,)", " from "),
    # Type aliases and parameters (3.12), and template strings (3.14).
    (r"^(type\s+)\w+\s*[\[=]", ""),
    (r"^type\s+\w+(\[(?:[^\[\]]|\[[^\[\]]*\])*\])\s*=", ""),
    (r"^(?:async\s+)?(?:def|class)\s+\w+(\[(?:[^\[\]]|\[[^\[\]]*\])*\])", ""),
    (r'\b[rR]?([tT])[rR]?"', "f"),
]
_KEYWORD_CALL = r"(?:^|[:;])\s*(?:print|exec)\b(?!\s*(?:[;=.,]|>>|$))([^;]*)"
_FORMAT_STRING = r"""\b[rR]?[fFtT][rR]?(["'])(?!\1\1)"""


def dialect_edits(text: str) -> Iterator[list[Edit]]:
    """One way to read a line that has failed as Python, or none."""
    edits = list(_alternate_nested_quotes(text))
    letters = list(text)
    for edit in edits:
        letters[edit.start] = edit.replacement
    code = mask("".join(letters))
    for pattern, replacement in _RESPELLINGS:
        edits += (Edit(*found.span(1), replacement) for found in re.finditer(pattern, code))
    for count, backtick in enumerate(re.finditer("`", code)):
        edits.append(Edit(*backtick.span(), ")" if count % 2 else "repr("))
    for call in re.finditer(_KEYWORD_CALL, code):
        start, end = call.span(1)
        edits += Edit(start, start, "("), Edit(end, end, ")")
    if edits:
        yield edits


def _alternate_nested_quotes(text: str) -> Iterator[Edit]:
    """Since 3.12 an f-string's fields may use its own quote: `f"{row["name"]}"`."""
    position = 0
    while opening := re.compile(_FORMAT_STRING).search(text, position):
        quote, depth, position = opening[1], 0, len(text)
        for token in re.compile(rf"\\.|[{{}}{quote}]").finditer(text, opening.end()):
            if token[0] == quote and depth <= 0:
                position = token.end()
                break
            if token[0] == quote:
                yield Edit(*token.span(), "'" if quote == '"' else '"')
            depth += (token[0] == "{") - (token[0] == "}")
