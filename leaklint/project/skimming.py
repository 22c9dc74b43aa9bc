"""Which files a text may write and read, line by line. It errs towards too many."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

ANY = "*"
"""Stands for a file whose name is not on the line."""

_WRITE = (
    rb"\.to_(?:csv|parquet|pickle|feather|excel|json|hdf)\b|\.write[_.]\w|save\w*\(|dump\("
    rb"|shutil\.(?:copy|move)|open\(.*[\"'][wax]b?\+?\\?[\"']"
)
_READ = rb"\b(?:read|scan|load)(?:_\w+|txt)?\(|genfromtxt\(|\.read\."
_WRITE_WORDS = (b".to_", b".write", b"save", b"dump(", b"shutil.", b"open(")
_READ_WORDS = (b"read", b"scan_", b"load", b"genfrom")
_NAME = rb"[\w-]+(?:\.[\w-]+)*\.[A-Za-z]\w*(?=\\?[\"'])"
_SOURCE = b'"source":'
_END_OF_SOURCE = re.compile(rb'\n[ \t]*(?:[\]}]|"outputs")')
# Longer lines are pictures in a notebook.
_LONGEST_LINE = 2000


class Mentioned(NamedTuple):
    written: frozenset[str]
    read: frozenset[str]


class Skim(NamedTuple):
    written: frozenset[str]
    text: bytes
    """Kept where a name may have to be looked up: in a module, or for a write without one."""


def code_in(content: bytes) -> bytes:
    """Of a notebook, the cells' sources without their outputs, which are most of its size."""
    if content[:1] != b"{":
        return content
    if content.find(b"\n", 0, len(content) - 2) < 0:
        return content.replace(b"\\n", b"\n")
    sources, at = [], content.find(_SOURCE)
    while at >= 0:
        end = _END_OF_SOURCE.search(content, at)
        stop = end.start() if end else len(content)
        sources.append(content[at:stop])
        at = content.find(_SOURCE, stop)
    return b"\n".join(sources) or content


def lines_with(text: bytes, words: Iterable[bytes]) -> Iterator[bytes]:
    """Whole projects pass through here, and `find` is many times faster than a pattern."""
    for word in words:
        at = text.find(word)
        while at >= 0:
            start, stop = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at)
            stop = len(text) if stop < 0 else stop
            if stop - start < _LONGEST_LINE:
                yield text[start:stop]
            at = text.find(word, stop + 1)


def _names(text: bytes, words: Iterable[bytes], pattern: bytes) -> frozenset[str]:
    names: set[str] = set()
    for line in filter(re.compile(pattern).search, lines_with(text, words)):
        found = re.findall(_NAME, line) if b"{" not in line else []
        names.update([os.fsdecode(name) for name in found] or [ANY])
    return frozenset(names)


def written_in(text: bytes) -> frozenset[str]:
    return _names(text, _WRITE_WORDS, _WRITE)


def skim(content: bytes, path: str) -> Skim:
    text = code_in(content)
    written = written_in(text)
    return Skim(written, text if ANY in written or path.endswith(".py") else b"")


def only_reads(line: bytes) -> bool:
    return re.search(_READ, line) is not None


def mentioned_files(content: bytes) -> Mentioned:
    text = code_in(content)
    return Mentioned(written_in(text), _names(text, _READ_WORDS, _READ))


def may_feed(writer: Mentioned, reader: Mentioned) -> bool:
    is_open = ANY in writer.written or ANY in reader.read
    return bool(writer.written and reader.read) and (
        is_open or not writer.written.isdisjoint(reader.read)
    )


def leads_to_another_program(content: bytes) -> bool:
    """Such code shows no sign of a finding by itself, and yet may complete one."""
    scores_a_stored_model = b"load" in content and (
        b".score(" in content or b".evaluate(" in content
    )
    return scores_a_stored_model or b"%run" in content or b"find_pipelines" in content
