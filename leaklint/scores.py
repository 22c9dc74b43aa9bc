"""What an audit reports. Positions count as a finding's do."""

from typing import Literal, NamedTuple

from leaklint.findings import Impact, Problem

Verdict = Literal["leaky", "unknown", "training", "clear"]
VERDICTS: tuple[Verdict, ...] = ("leaky", "unknown", "training", "clear")
"""The worst first."""
Lane = Literal["training", "held-out", "both"]


class Place(NamedTuple):
    path: str
    cell: int | None
    line: int
    code: str = ""
    """The text from that line on, to the end of what is meant."""


class Reason(NamedTuple):
    """Something on the way to a score that was unseen, guessed or cut short."""

    path: str
    cell: int | None
    line: int
    message: str
    remedy: str = ""
    code: str = ""


class Leak(NamedTuple):
    """A finding that bears on a score."""

    path: str
    cell: int | None
    line: int
    rule: str
    impact: Impact
    message: str
    help: str
    silenced: Literal["comment", "baseline", "settings"] | None = None
    """Why `leaklint check` does not report it."""
    justification: str = ""
    """The reason that the comment gives."""
    code: str = ""


class Stage(NamedTuple):
    """One thing that happens to the rows on their way to a score."""

    kind: Literal["source", "split", "step", "unseen", "fault", "model"]
    name: str
    detail: str
    at: Place
    lane: Lane
    """The rows that it holds, or learns from."""
    applied_to: Lane | None = None
    rules: tuple[str, ...] = ()
    """Those that it breaks."""


class Score(NamedTuple):
    path: str
    cell: int | None
    line: int
    verdict: Verdict
    metric: str
    """The function or method that gives it, as the code spells it."""
    subject: str = ""
    """Such as "of `model` on `X_test`"."""
    reasons: tuple[Reason, ...] = ()
    findings: tuple[Leak, ...] = ()
    stages: tuple[Stage, ...] = ()
    notes: tuple[str, ...] = ()
    called_from: tuple[Place, ...] = ()
    """For a score in a function: the calls that lead there, outermost first."""
    code: str = ""


class Audit(NamedTuple):
    """`files` counts the files that were checked, which leaves out those with an error."""

    files: int
    scores: tuple[Score, ...]
    problems: tuple[Problem, ...]

    @property
    def is_clear(self) -> bool:
        """What `--require-clear` asks: there is a score, and none is leaky or unknown."""
        doubted = any(score.verdict in ("leaky", "unknown") for score in self.scores)
        return bool(self.scores) and not doubted
