"""Finding files, and turning scripts and notebooks into parsed code with true positions."""

from leaklint.sources.reading import parse_source, read_source, source_from_tree
from leaklint.sources.refusals import UnreadableFileError
from leaklint.sources.source import Comment, Source, Span

__all__ = [
    "Comment",
    "Source",
    "Span",
    "UnreadableFileError",
    "parse_source",
    "read_source",
    "source_from_tree",
]
