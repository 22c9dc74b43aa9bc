"""All that outlives the check of a file. It holds no syntax trees, so memory stays flat."""

from typing import Literal, NamedTuple

from leaklint.findings import Finding, Problem, RelatedLocation, Report


class Excerpt(NamedTuple):
    """A place in a finding's story, with what the formats need to show it."""

    location: RelatedLocation
    text: str
    """The first line of the place."""
    raw_lines: tuple[int, int] | None = None
    """In a notebook, and only if asked for: its first and last line in the JSON file."""


class Entry(NamedTuple):
    finding: Finding
    excerpts: tuple[Excerpt, ...]
    """The finding's own place, then the related ones."""
    fingerprint: str = ""
    """Empty unless asked for."""


class Details(NamedTuple):
    """The costly parts of an entry, which only some outputs need."""

    raw_lines: bool = False
    fingerprints: bool = False
    fixable: bool = False
    fixing: Literal["write", "diff"] | None = None


class Mended(NamedTuple):
    """What was, or would be, fixed in one file."""

    findings: int
    diff: tuple[str, ...] = ()
    content: bytes | None = None
    """The fixed text of standard input."""


class FileResult(NamedTuple):
    entries: tuple[Entry, ...] = ()
    problems: tuple[Problem, ...] = ()
    baselined: int = 0
    mended: Mended | None = None

    @classmethod
    def failure(cls, path: str, message: str) -> "FileResult":
        return cls(problems=(Problem(path, None, None, "error", message),))


class Run(NamedTuple):
    checked: dict[str, frozenset[str]]
    """The files that were checked, each with the rules that ran on it."""
    entries: list[Entry]
    problems: list[Problem]
    baselined: int = 0
    mended: tuple[tuple[str, Mended], ...] = ()
    """By path."""

    def report(self) -> Report:
        findings = tuple(entry.finding for entry in self.entries)
        return Report(len(self.checked), findings, tuple(self.problems))
