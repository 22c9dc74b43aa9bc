"""Interpret one source and run the checks on what it does."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.checks.placement import Placement, Shown
from leaklint.checks.running import Placed, distinct, run_checks
from leaklint.checks.shortfalls import warnings_for
from leaklint.domain.extensions import Extensions
from leaklint.domain.marks import MarkKind
from leaklint.domain.record import Record
from leaklint.findings import Problem
from leaklint.flow.interpreter import interpret
from leaklint.flow.recursion import deeply_recursive
from leaklint.libraries.knowledge import PACKAGES, Knowledge
from leaklint.project.index import Project
from leaklint.project.modules import ModuleFinder
from leaklint.project.relevance import Relevance
from leaklint.project.signs import STORING
from leaklint.project.skimming import leads_to_another_program
from leaklint.registry import RULES
from leaklint.sources import Source

# The one rule that needs no fit and no split needs one of these.
_QUARTILES = ("quantile", "percentile", "nanquantile", "nanpercentile", "iqr")


class Analysis(NamedTuple):
    detections: list[Detection]
    warnings: list[Problem]
    """Each says which cap cut the analysis short."""
    records: Sequence[Record] = ()
    findings: Sequence[Placed] = ()
    """All that the rules made, of which `detections` are the distinct ones."""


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
    signs = _QUARTILES if "LKL402" in codes else ()

    def shown_by(module: Source) -> list[Shown]:
        def alone() -> list[Shown]:
            _, records = _interpret(module, extensions, root, project, signs)
            placement = Placement(module, records, lambda _: [], may_leave_file=False)
            return list(map(Shown.of, distinct(run_checks(placement, RULES.values(), RULES))))

        return project.once(("shown", module.path, extensions, root, signs), alone)

    finder, records = _interpret(source, extensions, root, project, signs)
    warnings = warnings_for(source, records)
    if finder is None:
        placement = Placement(source, records, shown_by, may_leave_file)
    else:
        records += _with_earlier_stages(source, extensions, finder, records)
        placement = Placement(source, records, shown_by, may_leave_file, finder.is_own)
        for package, environment in finder.installed.missing.items():
            message = f"`{package}` is in `follow-packages`, but is not installed in {environment}"
            warnings.append(Problem(source.path, None, None, "warning", message))
    findings = run_checks(placement, RULES.values(), codes)
    return Analysis(distinct(findings), warnings, records, findings)


@deeply_recursive
def _interpret(
    source: Source,
    extensions: Extensions,
    root: str | None,
    project: Project,
    signs: tuple[str, ...],
) -> tuple[ModuleFinder | None, list[Record]]:
    finder = None
    if root is not None:
        finder = ModuleFinder(project, source, root, extensions, PACKAGES.__contains__)
    relevance = Relevance(source, finder, extensions.splitters + extensions.learning_steps + signs)
    if not (relevance.of_file() or leads_to_another_program(source.content)):
        return finder, []
    return finder, interpret(source, Knowledge(extensions), finder, (), relevance)


def _has_a_model(record: Record) -> bool:
    """A stage that only passes rows on is followed from the later one that trains or scores."""
    return bool(record.fits or record.experiments or record.ledger.mask_of(MarkKind.PREDICTION))


def _may_have_a_writer(finder: ModuleFinder, records: list[Record]) -> bool:
    names = {_name_of(spelled) for record in records for spelled in record.reads}
    written = {_name_of(spelled) for record in records for spelled in record.writes}
    others = {path for name in names for path in finder.project.may_write(finder.root, name)}
    return bool(names & written or others - {finder.entry_path})


def _name_of(spelled: str) -> str:
    return os.path.basename(os.path.normpath(spelled.replace("\\", "/")))


@deeply_recursive
def _with_earlier_stages(
    source: Source, extensions: Extensions, finder: ModuleFinder, records: list[Record]
) -> list[Record]:
    """The same code run again, on what other programs have written to the files that it reads."""
    has_inputs = any(record.reads and _has_a_model(record) for record in records)
    if not (has_inputs and _may_have_a_writer(finder, records)):
        return []
    from leaklint.linking import Linker

    def run(program: Source) -> tuple[ModuleFinder, list[Record]]:
        own = ModuleFinder(finder.project, program, finder.root, extensions, PACKAGES.__contains__)
        relevance = Relevance(program, own, STORING)
        return own, interpret(program, Knowledge(extensions), own, (), relevance)

    links = Linker(finder.project, run, (extensions, finder.root)).links_of(source, finder, records)
    return interpret(source, Knowledge(extensions), finder, links) if links else []
