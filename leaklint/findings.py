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


class RelatedLocation(NamedTuple):
    """Another place in a finding's story, such as the split. It may be in an imported module."""

    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    message: str


class Finding(NamedTuple):
    """One mistake. `cell` is None in a script; in a notebook, lines count within the cell."""

    code: str
    name: str
    impact: Impact
    message: str
    help: str
    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    related: tuple[RelatedLocation, ...] = ()
    fixable: bool = False
    """Whether `--fix` has a rewrite for it."""
    unsafe_fixable: bool = False
    """Whether it has one only with `--unsafe-fixes`."""


class Report(NamedTuple):
    """`files` counts the files that were checked, which leaves out those with an error."""

    files: int
    findings: tuple[Finding, ...]
    problems: tuple[Problem, ...]
