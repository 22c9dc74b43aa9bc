"""The reason that a marker's comment gives: `# noqa: LKL101 - the bounds are physical`."""

import re
from collections.abc import Iterator

from leaklint.checks.detection import Detection
from leaklint.sources import Source

_MARKER = r"(?i)(?:flake8[:=]\s*)?noqa(?::\s?(?P<codes>(?:[A-Z]+[0-9]+[,\s]*)+))?"
_OWN_MARKER = r"(?i)leaklint\s*:\s*noqa(?:(?!#|\s-+\s).)*"
_OTHER_TOOLS = r"(?:type|pylint|pyright|fmt|pragma|nosec|isort)\b(?::|$)"


def justification_of(found: Detection, linted: Source) -> str:
    """Of a finding that a marker silences. Empty where it gives none, as a cell's tag cannot."""
    for comment in (*_on_the_way(found), *_for_whole_files(found, linted)):
        marker = re.search(_MARKER, comment)
        codes = tuple(re.findall(r"\w+", (marker["codes"] or "").upper())) if marker else ()
        if marker and found.code.startswith(codes or ""):
            rest = re.sub(_MARKER, "", re.sub(_OWN_MARKER, "", comment))
            parts = (part.strip(" \t-:,;\N{EN DASH}\N{EM DASH}") for part in rest.split("#"))
            if words := [part for part in parts if part and not re.match(_OTHER_TOOLS, part)]:
                return " ".join(words)
    return ""


def _on_the_way(found: Detection) -> Iterator[str]:
    for source, node in (*found.way, *(site for _, site in found.formerly)):
        span = source.statement_span(node)
        for cell, line, text in source.comments():
            if cell == span.cell and span.line <= line <= span.end_line:
                yield text


def _for_whole_files(found: Detection, linted: Source) -> Iterator[str]:
    for source in dict.fromkeys((linted, *(site.source for site in found.way))):
        for _, _, text in source.comments():
            if re.match(r"(?i)#\s*(?:leaklint|flake8)\s*[:=]\s*noqa", text):
                yield text
