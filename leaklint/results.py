"""All that outlives the check of a file. It holds no syntax trees, so memory stays flat."""

from typing import Literal, NamedTuple

from leaklint.findings import Finding, Problem, RelatedLocation, Report
from leaklint.project.facts import Fact
from leaklint.scores import Audit, Score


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
    learners: tuple[str, ...] = ()
    """The names of the classes and functions that learn there."""
    identity: str = ""
    """The same for one mistake, from whichever file it was reached."""
    is_in_uncalled_function: bool = False
    justification: str = ""
    """Of a suppressed finding: the reason that its comment gives."""


class Audited(NamedTuple):
    """A score, as the check of one file knows it."""

    score: Score
    identity: str
    unless: str = ""
    """In a function that its own file never calls: its place, should another file cover it."""
    covers: tuple[str, ...] = ()
    """The places in other files that this score speaks for."""


class Details(NamedTuple):
    """The costly parts of an entry, which only some outputs need."""

    raw_lines: bool = False
    fingerprints: bool = False
    fixable: bool = False
    fixing: Literal["write", "diff"] | None = None
    scores: Literal["count", "explain"] | None = None
    unsafe_fixes: bool = False


class Mended(NamedTuple):
    """What was, or would be, fixed in one file."""

    findings: int
    diff: tuple[str, ...] = ()
    content: bytes | None = None
    """The fixed text, until it is written. That of standard input stays."""
    withheld: tuple[tuple[Finding, str], ...] = ()
    """The findings that are left, each with the reason."""
    unwritten: "tuple[bytes, FileResult] | None" = None
    """Until the file is written: what it holds, and the result should it stay so."""


class FileResult(NamedTuple):
    """To be cached, it may hold strings, numbers, tuples, and this module's named tuples."""

    entries: tuple[Entry, ...] = ()
    """Also those that stand in a module that the file imports."""
    problems: tuple[Problem, ...] = ()
    baselined: tuple[str, ...] = ()
    """The identities of the findings that the baseline holds."""
    excused: tuple[str, ...] = ()
    """Those of findings in other modules that a marker on the way silences."""
    mended: Mended | None = None
    dependencies: tuple[Fact, ...] = ()
    """Every file that the check read or looked for."""
    suppressed: tuple[Entry, ...] = ()
    scores: tuple[Audited, ...] = ()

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
    suppressed: tuple[Entry, ...] = ()
    scores: tuple[Score, ...] | None = None
    """None unless asked for."""

    def audit(self) -> Audit:
        return Audit(len(self.checked), self.scores or (), tuple(self.problems))

    def report(self) -> Report:
        findings = tuple(entry.finding for entry in self.entries)
        return Report(len(self.checked), findings, tuple(self.problems))
