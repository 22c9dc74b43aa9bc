"""Keeping a report from replacing the user's own files."""

import os
from collections.abc import Iterable

from leaklint.cli import console
from leaklint.reports.text import printable
from leaklint.sources.discovery import SUFFIXES


def refuse_to_overwrite(output: str | None, read: Iterable[str | None]) -> None:
    """`--output-file *.py` hands the flag a script, when the report's name is forgotten."""
    if output is None or not os.path.isfile(output):
        return
    if output.lower().endswith(SUFFIXES) or any(
        path and os.path.exists(path) and os.path.samefile(path, output) for path in read
    ):
        raise console.usage_error(f"--output-file would overwrite {printable(output)}")
