"""What a check says, still in terms of syntax nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.site import Site
from leaklint.findings import Impact

if TYPE_CHECKING:
    from leaklint.checks.evidence import Fault


class Label(NamedTuple):
    site: Site
    message: str


class Detection(NamedTuple):
    code: str
    impact: Impact
    message: str
    help: str
    at: Label
    """Always in the linted file. Related labels may be in a module that it imports."""
    related: tuple[Label, ...] = ()
    calls: tuple[Site, ...] = ()
    """The calls that lead into the helper which holds `at`, outermost first."""
    faults: tuple[Fault, ...] = ()
    """For the rules about a step: the fault that it describes, then any merged into it."""
