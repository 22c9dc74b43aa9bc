"""A reason for doubt, and the words for code that is out of sight."""

from __future__ import annotations

from typing import NamedTuple

from leaklint.checks import shortfalls
from leaklint.domain.basis import Cap
from leaklint.domain.ledger import Ledger
from leaklint.domain.marks import Mark
from leaklint.domain.site import Site
from leaklint.findings import Problem
from leaklint.flow.guesses.scores import seems_to_split
from leaklint.libraries.harmless import (
    is_familiar,
    learns_nothing,
)

SPLIT_HERE = "split the rows in this code, or name your splitter in `splitters`"


class Doubt(NamedTuple):
    site: Site | Problem
    message: str
    remedy: str = ""


def callee_of(mark: Mark, ledger: Ledger) -> str:
    """`acme.prepare`, or empty text where the mark is not that of an imported name."""
    names = [name for name in ledger.callees.get(mark.site, ()) if not learns_nothing(name)]
    return max(names) if names and "." in max(names) else ""


def named(callee: str) -> str:
    """`acme.prepare`. A long way through modules and objects is cut to its ends."""
    package, *rest = callee.lstrip(".").split(".")
    return f"`{callee}`" if len(rest) < 3 else f"`{rest[-1]}` of `{package}`"


def remedy_for(callee: str, for_a_library: str = "") -> str:
    package, dot, _ = callee.partition(".")
    if seems_to_split(callee):
        return SPLIT_HERE
    if not dot or not package:
        return "check by hand that it learns nothing from the scored rows"
    declare = f'add "{callee}" to `stateless-steps` or `learning-steps`'
    if is_familiar(callee):
        return for_a_library or declare
    return f'add "{package}" to `follow-packages`, or its folder to `source-roots`'


def cap_doubt(cap: Cap) -> Doubt:
    return Doubt(cap.own_site, shortfalls.describe(cap), shortfalls.remedy(cap))
