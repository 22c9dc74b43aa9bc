"""The parts of a file that hold its code."""

from typing import NamedTuple

from leaklint.sources.decoding import unify_line_ends


class Chunk(NamedTuple):
    """Code that is parsed by itself. Its lines end in LF."""

    code: str
    lines_above: int = 0
    """In its cell."""


class Cell(NamedTuple):
    """A Python cell of a notebook, or the whole of a script or a Quarto document."""

    number: int | None
    text: str
    """As the user wrote it, with its magics and its own line ends."""
    lines_before: int = 0
    """What the tree adds to this cell's line numbers, which keeps them apart from other cells'."""
    tags: tuple[str, ...] = ()
    among_prose: tuple[Chunk, ...] | None = None
    """Of a Quarto document, the parts that are code."""

    def chunks(self) -> tuple[Chunk, ...]:
        if self.among_prose is None:
            return (Chunk(unify_line_ends(self.text)),)
        return self.among_prose
