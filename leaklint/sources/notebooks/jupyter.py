"""The Python cells of a Jupyter notebook, in any version of the format. Nothing is validated."""

import json
import re
from typing import Any, NamedTuple

from leaklint.sources import refusals
from leaklint.sources.cell import Cell
from leaklint.sources.decoding import Encoding, decode, marked_encoding, unify_line_ends
from leaklint.sources.notebooks.json_versions import all_cells, member, source_key, source_pieces
from leaklint.sources.refusals import UnreadableFileError

# `json` is faster, but can take ten times a file's size in memory.
_MAX_BYTES_LOADED_WHOLE = 16_000_000


class Notebook(NamedTuple):
    cells: list[Cell]
    encoding: Encoding
    guessed_at: int | None


def read_notebook(content: bytes) -> Notebook:
    encoding = marked_encoding(content)
    if len(content) > _MAX_BYTES_LOADED_WHOLE and encoding.codec == "utf-8":
        from leaklint.sources.notebooks.json_layout import without_outputs

        content = without_outputs(content, len(encoding.bom))
    text, encoding, guessed_at = decode(content, encoding)
    if not text or text.isspace():
        return Notebook([], encoding, None)
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise _explain(text, error) from None
    except (RecursionError, ValueError):
        raise UnreadableFileError("not a notebook: its JSON is too deep or too long") from None
    return Notebook(_python_cells(document), encoding, guessed_at)


def _python_cells(document: Any) -> list[Cell]:
    listed = all_cells(document)
    kernel = _kernel_language(document.get("metadata"))
    cells = []
    lines = characters = 0
    for number, cell in enumerate(listed, 1):
        if not isinstance(cell, dict) or "cell_type" not in cell:
            raise UnreadableFileError(f"not a valid notebook: cell {number} has no type")
        if cell["cell_type"] != "code":
            continue
        metadata = cell.get("metadata")
        language = _cell_language(metadata) if metadata else None
        if not _is_python(language or kernel or cell.get("language")):
            continue
        if text := _cell_text(cell, number):
            cells.append(Cell(number, text, lines, _tags(metadata) if metadata else ()))
            lines += unify_line_ends(text).count("\n") + 1
            characters += len(text)
    refusals.refuse_long_code(characters, lines)
    return cells


def _cell_text(cell: dict[str, Any], number: int) -> str:
    key = source_key(cell)
    source = cell.get(key) or ""
    try:
        if isinstance(source, str | list):
            return "".join(source_pieces(source, key))
    except (TypeError, AttributeError):
        pass
    raise UnreadableFileError(f"not a valid notebook: the source of cell {number} is not text")


def _kernel_language(metadata: Any) -> Any:
    return (
        member(metadata, "kernelspec", "language")
        or member(metadata, "language_info", "name")
        or member(metadata, "language")
        # Colab records no language for its R kernel.
        or ("R" if member(metadata, "kernelspec", "name") == "ir" else None)
    )


def _cell_language(metadata: Any) -> Any:
    return (
        member(metadata, "vscode", "languageId")
        or member(metadata, "polyglot_notebook", "kernelName")
        or member(metadata, "language")
    )


def _is_python(language: Any) -> bool:
    if not isinstance(language, str) or not language:
        return True
    name = language.lower()
    return "python" in name or name.startswith("py")


def _tags(metadata: Any) -> tuple[str, ...]:
    tags = member(metadata, "tags")
    return tuple(tag for tag in tags if isinstance(tag, str)) if isinstance(tags, list) else ()


def _explain(text: str, error: json.JSONDecodeError) -> UnreadableFileError:
    refusals.refuse_stand_in(text)
    if marker := re.search(refusals.CONFLICT_MARKER, text):
        return refusals.merge_conflict(text.count("\n", 0, marker.start()) + 1)
    if not re.match(r"\s*[{\[]", text):
        return UnreadableFileError("not a notebook: the file is not JSON")
    # What is left is at most the start of one value, such as `nul` or `"\u00`.
    ends_early = re.compile(r"[\w.+\\-]*[\s\0]*\Z").match(text, error.pos)
    if error.msg.startswith("Unterminated string") or (ends_early and error.msg != "Extra data"):
        return UnreadableFileError("truncated JSON: the file ends before the notebook does")
    return UnreadableFileError(
        f"invalid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
    )
