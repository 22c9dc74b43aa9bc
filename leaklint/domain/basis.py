"""What a fact rests on. One that the dataflow shows has no `Guess`; any other carries its own."""

from enum import Enum, auto
from typing import NamedTuple

from leaklint.domain.site import Site


class Ground(Enum):
    NAME = auto()
    """A name hints at it, as `X_test` hints at held-out rows."""
    UNSEEN = auto()
    """It comes from code, or from an argument, that is out of sight."""


class Guess(NamedTuple):
    ground: Ground
    site: Site
    subject: str = ""
    """The name that gave the hint, or of the thing that is out of sight."""
