"""A text in the editor, and the protocol's way of pointing into it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument

from leaklint.findings import RelatedLocation


def lines_of(text: str) -> list[str]:
    """With their ends, and the last even if it is empty. `str.splitlines` knows too many ends."""
    return re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)


class EditedDocument(TextDocument):
    """pygls would end a line at a form feed or U+2028 too, and misplace every edit below it."""

    @property
    def lines(self) -> Sequence[str]:
        return lines_of(self.source)


@dataclass(frozen=True)
class Text:
    """One version of a file or of a cell."""

    uri: str
    version: int | None
    content: str
    codec: PositionCodec

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.content)

    def line(self, number: int) -> str:
        """Counted from 1, and without its end."""
        return self.lines[number - 1].rstrip("\r\n") if 0 < number <= len(self.lines) else ""

    def position(self, line: int, column: int) -> types.Position:
        """From a line and a column in characters, both counted from 1."""
        return types.Position(line - 1, self.codec.client_num_units(self.line(line)[: column - 1]))

    def range(self, at: RelatedLocation) -> types.Range:
        start, end = (at.line, at.column), (at.end_line, at.end_column)
        return types.Range(self.position(*start), self.position(*end))

    def whole_line(self, line: int) -> types.Range:
        return types.Range(self.position(line, 1), self.position(line, len(self.line(line)) + 1))

    def edits_to(self, content: str) -> list[types.TextEdit]:
        """Of the lines that differ alone, so that the cursor and marks elsewhere stay put."""
        old, new = self.lines, lines_of(content)

        def start_of(index: int) -> types.Position:
            if index < len(old):
                return types.Position(index, 0)
            return self.position(len(old), len(old[-1]) + 1)

        return [
            types.TextEdit(types.Range(start_of(start), start_of(end)), "".join(new[first:last]))
            for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]
