"""Cells that are not plain Python. A magic on the first line says what the rest of a cell is."""

import re

from leaklint.sources import magics
from leaklint.sources.parsing import PARSE_ERRORS, Parsed, parse_below
from leaklint.sources.recovery import recover
from leaklint.sources.stand_ins import in_own_scope

_MAGIC_LINE = re.compile(r"[ \t]*(%%?)(!|[\w.-]+)(.*)")


def parse_ipython_cell(text: str, lines_before: int) -> Parsed:
    lines = text.split("\n")
    apart = may_be_foreign = False
    for index, line in enumerate(lines):
        # Colab puts a `#@title` comment above the magic, and magics can be stacked.
        if line.lstrip()[:1] in ("", "#"):
            continue
        if not (magic := _MAGIC_LINE.match(line)):
            break
        name = magic[2].lower()
        if magic[1] == "%":
            if name in magics.DATABRICKS_LANGUAGES and not magic[3].strip():
                return Parsed([], [])
            may_be_foreign |= name in magics.DATABRICKS_LANGUAGES
            break
        if name in magics.NOT_CODE:
            return Parsed([], [])
        apart |= name in magics.RUN_CODE_APART
        may_be_foreign |= name not in magics.RUN_CODE | magics.RUN_CODE_APART
        lines[index] = ""
    body, skipped = _parse_rest("\n".join(lines), text, lines_before)
    if skipped and may_be_foreign:
        return Parsed([], [])
    return Parsed(in_own_scope(body) if apart else body, skipped)


def _parse_rest(rest: str, whole: str, lines_before: int) -> Parsed:
    if rest != whole:
        try:
            return Parsed(parse_below(rest, lines_before), [])
        except PARSE_ERRORS:
            pass
    return recover(rest, lines_before)
