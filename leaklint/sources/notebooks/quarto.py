"""The Python chunks of a Quarto document."""

import re
from collections.abc import Iterator

from leaklint.sources.cell import Chunk

_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,})(.*)")
# Not `python` or `{.python}`, which are only shown, nor `{{python}}`, which shows a chunk.
_PYTHON = re.compile(r"\{\s*python(?:[\s,].*)?\}", re.I)
_OFF_IN_HEADER = re.compile(r"\beval\s*=\s*(?:F|FALSE|False|false)\b")
_OFF_IN_OPTIONS = re.compile(r"(?:\s*#.*\n)*?\s*# ?\|\s*eval\s*:\s*(?i:false)\b")


def python_chunks(text: str) -> Iterator[Chunk]:
    """Those that Quarto runs. Lines end in LF here."""
    for fence, header, chunk in _fenced_blocks(text.split("\n")):
        is_off = _OFF_IN_HEADER.search(header) or _OFF_IN_OPTIONS.match(chunk.code)
        if fence.startswith("`") and _PYTHON.fullmatch(header) and not is_off:
            yield chunk


def _fenced_blocks(lines: list[str]) -> Iterator[tuple[str, str, Chunk]]:
    fence, header, start = "", "", 0
    for number, line in enumerate(lines):
        if not fence:
            if opening := _FENCE.fullmatch(line):
                fence, header, start = opening[1], opening[2].strip(), number + 1
        elif line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            yield fence, header, Chunk("\n".join(lines[start:number]), start)
            fence = ""
    if fence:
        yield fence, header, Chunk("\n".join(lines[start:]), start)
