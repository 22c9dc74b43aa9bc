"""What a check says, still in terms of syntax nodes."""

from typing import NamedTuple

from leaklint.findings import Impact
from leaklint.flow.site import Site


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
