"""Interpret one source and run the checks on what it does."""

import sys
from collections.abc import Collection
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.checks.running import run_checks
from leaklint.domain.extensions import Extensions
from leaklint.flow.interpreter import interpret
from leaklint.libraries.knowledge import PACKAGES, Knowledge
from leaklint.project.modules import ModuleFinder
from leaklint.project.relevance import may_hold_findings
from leaklint.registry import RULES
from leaklint.sources import Source

_DEEPEST_RECURSION = 15_000


class Analysis(NamedTuple):
    detections: list[Detection]
    warnings: list[str]
    """Each says which cap cut the analysis short."""


def analyse(
    source: Source, codes: Collection[str], extensions: Extensions, root: str | None
) -> Analysis:
    """Imports are followed only below the folder `root`, and not at all where it is None."""
    finder = None if root is None else ModuleFinder(root, PACKAGES.__contains__)
    if not extensions.splitters and not may_hold_findings(source, finder):
        return Analysis([], [])
    limit = sys.getrecursionlimit()
    # Chains of thousands of calls or terms are trees that deep. Python frames need no C stack.
    sys.setrecursionlimit(max(limit, _DEEPEST_RECURSION))
    try:
        records, warnings = interpret(source, Knowledge(extensions), finder)
    finally:
        sys.setrecursionlimit(limit)
    return Analysis(run_checks(records, source, RULES.values(), codes), warnings)
