"""The unit of text that is parsed by itself."""

from typing import NamedTuple


class Cell(NamedTuple):
    """A Python cell of a notebook, or the whole of a script."""

    number: int | None
    text: str
    """As the user wrote it, with its magics and its own line ends."""
    lines_before: int = 0
    """What the tree adds to this cell's line numbers, which keeps them apart from other cells'."""
    tags: tuple[str, ...] = ()
