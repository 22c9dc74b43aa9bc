"""Which files a text may write and read, line by line. It errs towards too many."""

import os
import re
from typing import NamedTuple

ANY = "*"
"""Stands for a file whose name is not on the line."""

_WRITE = rb"\.to_(?:csv|parquet|pickle|feather|excel|json)\b|\.write_\w+\(|save\w*\(|dump\("
_READ = rb"\b(?:read|scan|load)(?:_\w+|txt)?\(|genfromtxt\("
_NAME = rb"[\w-]+(?:\.[\w-]+)*\.[A-Za-z]\w*(?=\\?[\"'])"
# Longer lines are pictures in a notebook, or a whole notebook that was saved on one line.
_LONGEST_LINE = 2000
_WORDS = (b"to_", b"write_", b"save", b"dump", b"read", b"scan_", b"load", b"genfrom")


class Mentioned(NamedTuple):
    written: tuple[str, ...]
    read: tuple[str, ...]


def short_lines(content: bytes) -> list[bytes]:
    lines = content.split(b"\n")
    if len(lines) < 3:
        lines = content.split(b"\\n")
    return [line for line in lines if len(line) < _LONGEST_LINE]


def mentioned_files(content: bytes) -> Mentioned:
    written: set[str] = set()
    read: set[str] = set()
    for line in filter(re.compile(b"|".join(_WORDS)).search, short_lines(content)):
        for pattern, names in ((_WRITE, written), (_READ, read)):
            if re.search(pattern, line):
                found = re.findall(_NAME, line) if b"{" not in line else []
                names.update([os.fsdecode(name) for name in found] or [ANY])
    return Mentioned(tuple(sorted(written)), tuple(sorted(read)))


def may_feed(writer: Mentioned, reader: Mentioned) -> bool:
    is_open = ANY in writer.written or ANY in reader.read
    return bool(writer.written and reader.read) and (
        is_open or not set(writer.written).isdisjoint(reader.read)
    )


def leads_to_another_program(content: bytes) -> bool:
    """Such code shows no sign of a finding by itself, and yet may complete one."""
    scores_a_stored_model = b"load" in content and (
        b".score(" in content or b".evaluate(" in content
    )
    return scores_a_stored_model or b"%run" in content or b"find_pipelines" in content
