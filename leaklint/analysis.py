"""Interpret one source and run the checks on what it does."""

import sys
from collections.abc import Collection
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.checks.placement import Placement, Shown
from leaklint.checks.running import run_checks
from leaklint.checks.shortfalls import warnings_for
from leaklint.domain.extensions import Extensions
from leaklint.domain.record import Record
from leaklint.findings import Problem
from leaklint.flow.interpreter import interpret
from leaklint.libraries.knowledge import PACKAGES, Knowledge
from leaklint.project.index import Project
from leaklint.project.modules import ModuleFinder
from leaklint.project.relevance import Relevance
from leaklint.registry import RULES
from leaklint.sources import Source

_DEEPEST_RECURSION = 15_000


class Analysis(NamedTuple):
    detections: list[Detection]
    warnings: list[Problem]
    """Each says which cap cut the analysis short."""


def analyse(
    source: Source,
    codes: Collection[str],
    extensions: Extensions,
    root: str | None,
    project: Project | None = None,
    may_leave_file: bool = False,
) -> Analysis:
    """Imports are followed only below the folder `root`, and not at all where it is None.

    With `may_leave_file`, a mistake that lies wholly inside an imported module is placed there.
    """
    project = project or Project()

    def shown_by(module: Source) -> list[Shown]:
        def alone() -> list[Shown]:
            records = _interpret(module, extensions, root, project)
            placement = Placement(module, records, lambda _: [], may_leave_file=False)
            return list(map(Shown.of, run_checks(placement, RULES.values(), RULES)))

        return project.once(("shown", module.path, extensions, root), alone)

    records = _interpret(source, extensions, root, project)
    placement = Placement(source, records, shown_by, may_leave_file)
    return Analysis(run_checks(placement, RULES.values(), codes), warnings_for(source, records))


def _interpret(
    source: Source, extensions: Extensions, root: str | None, project: Project
) -> list[Record]:
    finder = None
    if root is not None:
        finder = ModuleFinder(project, source, root, extensions.source_roots, PACKAGES.__contains__)
    limit = sys.getrecursionlimit()
    # Chains of thousands of calls or terms are trees that deep. Python frames need no C stack.
    sys.setrecursionlimit(max(limit, _DEEPEST_RECURSION))
    try:
        relevance = Relevance(source, finder, extensions.splitters + extensions.learning_steps)
        if not relevance.of_file():
            return []
        return interpret(source, Knowledge(extensions), finder)
    finally:
        sys.setrecursionlimit(limit)
