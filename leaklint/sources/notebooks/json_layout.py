"""Where the parts of a notebook stand in its raw JSON."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from leaklint.sources.decoding import Encoding, unify_line_ends
from leaklint.sources.notebooks.json_scanning import MalformedJsonError, load, outline
from leaklint.sources.notebooks.json_versions import all_cells, source_key, source_pieces

_CELLS: Any = {"cells": [{}]}
_NOTEBOOK = {**_CELLS, "worksheets": [_CELLS], "metadata": {}}
_BULKY_KEYS = ("outputs", "attachments", "widgets")


class NotebookLayout:
    """For content that has been read as a notebook."""

    def __init__(self, content: bytes, encoding: Encoding) -> None:
        self._encoding = encoding
        self._start = len(encoding.bom)
        if encoding.codec != "utf-8":
            content = encoding.bom + content[self._start :].decode(encoding.codec).encode()
        self._content = content
        self._cells = all_cells(outline(content, self._start, _NOTEBOOK)[0])
        self._first_lines = []
        line, counted = 1, self._start
        for cell in self._cells:
            start = cell[source_key(cell)].start if source_key(cell) in cell else counted
            line += _count_line_ends(content, counted, start)
            self._first_lines.append(line)
            counted = start
        self._pieces: dict[int, tuple[list[int], list[int]]] = {}

    def source_offsets(self, number: int) -> tuple[int, int]:
        cell = self._cells[number - 1]
        source = cell[source_key(cell)]
        return self._original_offset(source.start), self._original_offset(source.stop)

    def raw_line(self, number: int, line: int) -> int:
        if number not in self._pieces:
            self._pieces[number] = self._locate_pieces(number)
        lines_ended, raw_lines = self._pieces[number]
        return raw_lines[min(bisect_right(lines_ended, line - 1), len(raw_lines) - 1)]

    def _locate_pieces(self, number: int) -> tuple[list[int], list[int]]:
        """For each string of a source, how many lines have begun and ended by its end; its line."""
        cell, content = self._cells[number - 1], self._content
        key = source_key(cell)
        located = outline(content, cell[key].start, [None])[0] or cell[key]
        strings = located if isinstance(located, list) else [located]
        texts = [unify_line_ends(text) for text in source_pieces(load(content[cell[key]]), key)]
        # A string holds the start of every line up to the one in which its last character stands.
        ended = accumulate((text.count("\n") for text in texts), initial=0)
        begun = [
            before + text.count("\n") + (text[-1:] not in ("", "\n"))
            for before, text in zip(ended, texts, strict=False)
        ]
        starts = [cell[key].start, *(string.start for string in strings)]
        gaps = (_count_line_ends(content, *pair) for pair in pairwise(starts))
        raw_lines = list(accumulate(gaps, initial=self._first_lines[number - 1]))[1:]
        return list(accumulate(begun, max)), raw_lines

    def _original_offset(self, offset: int) -> int:
        if self._encoding.codec == "utf-8":
            return offset
        before = self._content[self._start : offset].decode()
        return self._start + len(before.encode(self._encoding.codec))


def without_outputs(content: bytes, start: int) -> bytes:
    """The notebook with its outputs emptied, or as it is if it is not well formed."""
    try:
        document, _ = outline(content, start, _NOTEBOOK)
    except MalformedJsonError:
        return content
    kept: list[bytes] = []
    position = 0
    for part in sorted(_bulky_parts(document), key=lambda part: part.start):
        # The line ends stay, so that an error names the true line.
        line_ends = b"\n" * _count_line_ends(content, part.start, part.stop)
        kept += content[position : part.start], b"0", line_ends
        position = part.stop
    return b"".join([*kept, content[position:]])


def _bulky_parts(located: Any) -> Iterator[slice]:
    if isinstance(located, list):
        for item in located:
            yield from _bulky_parts(item)
    elif isinstance(located, dict):
        for key, value in located.items():
            yield from [value] if key in _BULKY_KEYS else _bulky_parts(value)


def _count_line_ends(content: bytes, start: int, end: int) -> int:
    return content.count(b"\n", start, end) or content.count(b"\r", start, end)
