"""New text for some cells, spliced into a file's bytes. All other bytes stay as they are."""

import json
import re

from leaklint.fixes.change import Doubt, require
from leaklint.fixes.output.editing import lines_of
from leaklint.sources import Source

_STRING = r'(?s)"[^"\\]*(?:\\.[^"\\]*)*"'


def spliced(source: Source, cells: dict[int | None, str]) -> bytes:
    codec, bom = source.encoding
    try:
        if not source.is_notebook:
            is_reversible = bom + source.cells[None].text.encode(codec) == source.content
            require(is_reversible, "the file's encoding cannot be kept")
            return bom + cells[None].encode(codec)
        pieces: list[bytes] = []
        done = 0
        for cell in sorted(number for number in cells if number is not None):
            start, end = source.source_offsets(cell)
            old = source.content[start:end].decode(codec)
            new = _json_source(old, source.cells[cell].text, cells[cell], source.content.isascii())
            pieces += source.content[done:start], new.encode(codec)
            done = end
        return b"".join([*pieces, source.content[done:]])
    except UnicodeError as error:
        raise Doubt("the file's encoding cannot be kept") from error


def _json_source(old: str, old_text: str, text: str, is_ascii: bool) -> str:
    """A source in the layout of `old`, whose unchanged lines keep their spelling."""
    strings = list(re.finditer(_STRING, old))
    values = [json.loads(string[0], strict=False) for string in strings]
    spellings = {value: string[0] for value, string in zip(values, strings, strict=True)}

    def spelled(value: str) -> str:
        return spellings.get(value) or json.dumps(value, ensure_ascii=is_ascii)

    if not old.startswith("["):
        return spelled(text)
    lines = lines_of(text)
    if "".join(values) != old_text:  # the oldest writers left out the line ends
        lines = text.split("\n")
    if not lines:
        return "[]"
    opening, closing = old[: strings[0].start()], old[strings[-1].end() :]
    gap = old[strings[0].end() : strings[1].start()] if strings[1:] else f",{opening[1:]}"
    return opening + gap.join(map(spelled, lines)) + closing
