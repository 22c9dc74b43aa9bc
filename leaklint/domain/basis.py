"""What a fact rests on. One that the dataflow shows has no `Guess`; any other carries its own.

A `Cap` is a place where the analysis stopped short, so that facts may be missing altogether.
"""

from enum import Enum, auto
from typing import NamedTuple

from leaklint.domain.site import Site

FAR_AWAY = 4
"""Calls within other modules, past which work by hand needs firm proof to be charged."""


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


class Provenance(NamedTuple):
    """The call out of sight that gave a value, or the one that read it."""

    site: Site
    maker: str
    """Its qualified name; empty where it is known to read a file or a data set."""
    name: str = ""
    """Of that file or data set, as far as it is known."""
    is_fed: bool = False
    """It was handed rows after all, and may have worked from those."""


class Limit(Enum):
    """What was left out, and what the user can do about it."""

    ARMS = (
        "there are too many conditions here to try every arm",
        "make constants of the options that never vary, or give each experiment a file",
    )
    STATEMENTS = (
        "this takes too many steps to follow",
        "name what this calls in `stateless-steps` or `learning-steps`, or split the file",
    )
    DEPTH = (
        "calls or imports are nested too deeply here to follow",
        "name what this calls in `stateless-steps` or `learning-steps`",
    )
    ITEMS = (
        "this loop has too many kinds of item to follow each",
        "loop over a shorter list",
    )
    NESTING = (
        "this expression is nested too deeply to follow",
        "break it into several statements",
    )

    def __init__(self, problem: str, remedy: str) -> None:
        self.problem, self.remedy = problem, remedy

    @property
    def ends_the_analysis(self) -> bool:
        return self in (Limit.STATEMENTS, Limit.NESTING)


class Cap(NamedTuple):
    limit: Limit
    site: Site
    calls: tuple[Site, ...]
    after: int
    """How many experiments the run had made by then. It cannot affect those."""

    @property
    def is_imported(self) -> bool:
        return bool(self.calls) and self.site.source is not self.calls[0].source

    @property
    def own_site(self) -> Site:
        """The place itself, or the last call in the linted file that leads to it."""
        if not self.is_imported:
            return self.site
        return [call for call in self.calls if call.source is self.calls[0].source][-1]
