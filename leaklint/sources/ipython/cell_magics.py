"""Cells that are not plain Python. A magic on the first line says what the rest of a cell is."""

import re
from typing import NamedTuple

from leaklint.sources.ipython import magic_names

_MAGIC_LINE = re.compile(r"[ \t]*(%%?)(!|[\w.-]+)(.*)")


class CellMagics(NamedTuple):
    code: str | None
    """The cell with its magics' lines emptied. None if it is in another language."""
    runs_apart: bool = False
    may_be_foreign: bool = False
    """A magic is unknown, so what does not parse is no fault."""


def read_cell_magics(text: str) -> CellMagics:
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
            if name in magic_names.DATABRICKS_LANGUAGES and not magic[3].strip():
                return CellMagics(None)
            may_be_foreign |= name in magic_names.DATABRICKS_LANGUAGES
            break
        if name in magic_names.NOT_CODE:
            return CellMagics(None)
        apart |= name in magic_names.RUN_CODE_APART
        may_be_foreign |= name not in magic_names.RUN_CODE | magic_names.RUN_CODE_APART
        lines[index] = ""
    return CellMagics("\n".join(lines), apart, may_be_foreign)
