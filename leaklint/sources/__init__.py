"""Finding files, and turning scripts and notebooks into parsed code with true positions."""

from leaklint.sources.source import Source, Span, UnreadableFileError

__all__ = ["Source", "Span", "UnreadableFileError", "parse_source", "read_source"]


def parse_source(content: bytes | str, path: str) -> Source:
    """Parse a script or, by the suffix of `path`, a notebook."""
    return Source(path, content if isinstance(content, str) else content.decode())


def read_source(path: str) -> Source:
    """Read and parse the file at `path`."""
    with open(path, "rb") as file:
        return parse_source(file.read(), path)
