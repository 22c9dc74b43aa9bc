"""What a run reports. Positions count from 1, columns in characters; end columns are exclusive."""

from typing import Literal, NamedTuple

Impact = Literal["negligible", "small", "large", "catastrophic"]
IMPACTS: tuple[Impact, ...] = ("negligible", "small", "large", "catastrophic")


class Problem(NamedTuple):
    """Something that was not read or not analysed. An error means the file was not checked."""

    path: str
    cell: int | None
    line: int | None
    level: Literal["warning", "error"]
    message: str
