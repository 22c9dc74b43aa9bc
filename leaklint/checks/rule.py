"""What a rule is. Each file below `rules/` defines one, as `RULE`, and that registers it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.checks.evidence import Evidence, Fault
from leaklint.findings import Impact


class Names(NamedTuple):
    """The parts of a message, in the user's own words."""

    step: str
    data: str
    training: str
    held_out: str
    is_fitted: bool
    """An object with `fit` and `transform`, not a function or a statistic."""
    is_extended: bool = False
    """It adds to what the same object had learned before."""

    @property
    def whole(self) -> str:
        return f"all of {self.data}" if "`" in self.data else "every row"


class StepCheck(NamedTuple):
    """The check of a rule that is about one faulty step."""

    claims: Callable[[Fault], bool]
    precedence: int
    """Of the rules that claim one mistake, the lowest reports it."""
    describe: Callable[[Names], tuple[str, str]]
    """The message and the help."""
    impact: Impact | None = None
    """None where it depends on the kind of step."""
    formerly: Callable[[Fault], str | None] = lambda fault: None
    """The code that earlier releases gave this fault, if it was another."""


class Rule(NamedTuple):
    code: str
    name: str
    summary: str
    check: Callable[[Evidence], Iterable[Detection]] | StepCheck
    default: bool = True
