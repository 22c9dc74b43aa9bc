"""Where each version of the Jupyter format keeps its cells and their text."""

from typing import Any

from leaklint.sources.refusals import UnreadableFileError


def all_cells(document: Any) -> list[Any]:
    """Cells of every type. Before version 4 they stood in worksheets."""
    if isinstance(document, dict):
        sheets = [document] if "cells" in document else document.get("worksheets")
        if isinstance(sheets, list):
            lists = [member(sheet, "cells") for sheet in sheets]
            if all(isinstance(cells, list) for cells in lists):
                return [cell for cells in lists for cell in cells]
    raise UnreadableFileError("not a notebook: the JSON has no list of cells")


def source_key(cell: dict[str, Any]) -> str:
    return "source" if "source" in cell else "input" if "input" in cell else "code"


def source_pieces(source: str | list[str], key: str) -> list[str]:
    """Strings that join to the cell's text, one for each string in the JSON."""
    if isinstance(source, str):
        return [source]
    # The oldest writers left out the line ends.
    if key != "source" and source and not source[0].endswith(("\n", "\r")):
        return [f"{line}\n" for line in source[:-1]] + source[-1:]
    return source


def member(value: Any, *keys: str) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value
