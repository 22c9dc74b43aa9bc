"""Cells that are not plain Python. A magic on the first line says what the rest of a cell is."""

import re
from typing import NamedTuple

from leaklint.sources.ipython import magic_names
from leaklint.sources.ipython.line_magics import code_edits
from leaklint.sources.ipython.rebinding import rebinding_code

_MAGIC_LINE = re.compile(r"[ \t]*(%%?)(!|[\w.-]+)(.*)")


class CellMagics(NamedTuple):
    code: str
    """The cell with its magics' lines emptied. Empty if it is in another language."""
    runs_apart: bool = False
    in_new_process: bool = False
    may_be_foreign: bool = False
    """A magic is unknown, so what does not parse is no fault."""
    effect: str = ""
    """Python that does to the notebook's names what the magics do."""


def read_cell_magics(text: str) -> CellMagics:
    lines = text.split("\n")
    names: set[str] = set()
    effect, may_be_foreign = "", False
    for index, line in enumerate(lines):
        # Colab puts a `#@title` comment above the magic, and magics can be stacked.
        if line.lstrip()[:1] in ("", "#"):
            continue
        if not (magic := _MAGIC_LINE.match(line)):
            break
        name, arguments = magic[2].lower(), magic[3]
        if magic[1] == "%":
            if name in magic_names.DATABRICKS_LANGUAGES and not arguments.strip():
                return CellMagics("")
            may_be_foreign |= name in magic_names.DATABRICKS_LANGUAGES
            break
        if name == "script" and arguments.strip() in magic_names.RUN_CODE_IN_NEW_PROCESS:
            name = arguments.strip()
        effect = rebinding_code(name, "\n".join([arguments, *lines[index + 1 :]]))
        if name in magic_names.NOT_CODE:
            return CellMagics("", effect=effect)
        names.add(name)
        lines[index] = _code_on_line(magic) if name in magic_names.CODE_ON_FIRST_LINE else ""
    return CellMagics(
        "\n".join(lines),
        runs_apart=bool(names & magic_names.RUN_CODE_APART),
        in_new_process=bool(names & magic_names.RUN_CODE_IN_NEW_PROCESS),
        may_be_foreign=may_be_foreign
        or bool(names - magic_names.RUN_CODE - magic_names.RUN_CODE_APART),
        effect=effect,
    )


def _code_on_line(magic: re.Match[str]) -> str:
    """`%%prun x = f()` as a line magic, with its code in the same columns."""
    line = "%prun".ljust(magic.start(3)) + magic[3]
    return line if code_edits(line) else ""
