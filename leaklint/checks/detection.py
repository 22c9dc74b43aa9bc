"""What a check says, still in terms of syntax nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.site import Site
from leaklint.findings import Impact

if TYPE_CHECKING:
    from leaklint.checks.evidence import Fault
    from leaklint.domain.experiments import Experiment
    from leaklint.domain.steps import Step


class Label(NamedTuple):
    site: Site
    message: str


class Detection(NamedTuple):
    code: str
    impact: Impact
    message: str
    help: str
    at: Label
    """Once placed: in the linted file, or in a module that holds the whole mistake."""
    related: tuple[Label, ...] = ()
    calls: tuple[Site, ...] = ()
    """The calls that lead into the helper which holds `at`, outermost first."""
    faults: tuple[Fault, ...] = ()
    """For the rules about a step: the fault that it describes, then any merged into it."""
    experiments: tuple[Experiment, ...] = ()
    """For the rules about the label and time: the experiments whose scores it spoils."""
    replaces: frozenset[Step] = frozenset()
    """Steps that are part of this mistake, and so get no finding of their own."""
    cause: tuple[Site, ...] = ()
    """For the rules about a split: the way to the code that made it wrong for these rows."""
    formerly: tuple[tuple[str, Site], ...] = ()
    """Codes and places that earlier releases gave it. Their markers and baselines still hold."""
    way: tuple[Site, ...] = ()
    """Once placed: every call that leads to the mistake, in whichever file, then the mistake."""
    is_in_uncalled_function: bool = False
    describe_at: Callable[[Site], tuple[str, str]] | None = None
    """The message and the help, for where it stands on one of `calls` instead."""

    @property
    def mistake(self) -> Site:
        """The faulty code itself, where `at` may be a call that leads to it."""
        return self.way[-1] if self.way else self.at.site

    @property
    def learners(self) -> tuple[str, ...]:
        return tuple(sorted({fault.step.learner.name for fault in self.faults}))
