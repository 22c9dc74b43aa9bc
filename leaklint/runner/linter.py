"""Checking one file: from its source to the findings that are left to report."""

import os
from collections.abc import Collection
from typing import NamedTuple

from leaklint import paths
from leaklint.analysis import analyse
from leaklint.checks.detection import Detection, Label
from leaklint.findings import IMPACTS, Finding, Problem, RelatedLocation
from leaklint.fingerprints import fingerprint
from leaklint.project.unit_tests import is_unit_test
from leaklint.registry import RULES
from leaklint.results import Details, Entry, Excerpt, FileResult
from leaklint.settings import SettingsFinder
from leaklint.sources import Source


class Input(NamedTuple):
    path: str
    content: bytes | str | None = None
    """Checked in place of what is on disk."""
    has_path: bool = True
    """False where `path` is only a label, from which no import can be followed."""


class Verdict(NamedTuple):
    live: list[Detection]
    """In the order of the file: selected, of enough impact, not suppressed, not in the baseline."""
    problems: list[Problem]
    baselined: int = 0


class Linter(NamedTuple):
    """Picklable, since worker processes get a copy."""

    finder: SettingsFinder
    details: Details = Details()
    obey_markers: bool = True

    def judge(self, source: Source, has_path: bool = True) -> Verdict:
        settings = self.finder.for_file(source.path)
        codes = settings.codes_for(source.path)
        problems = list(source.problems)
        if not codes or (not settings.check_tests and is_unit_test(source)):
            return Verdict([], problems)
        root = self.finder.root_of(source.path) if has_path else None
        analysis = analyse(source, codes, settings.extensions, root)
        problems += [Problem(source.path, None, None, "warning", cap) for cap in analysis.warnings]
        impacts = IMPACTS[IMPACTS.index(settings.min_impact) :]
        found = [d for d in analysis.detections if d.code in codes and d.impact in impacts]
        if found and self.obey_markers:
            from leaklint.suppression import Suppressions

            suppressions = Suppressions(source)
            found = [detection for detection in found if not suppressions.silence(detection)]
            problems += suppressions.problems
        found = _one_per_place(source, found)
        if not found or settings.baseline is None:
            return Verdict(found, problems)
        live = settings.baseline.new_among(source.path, found)
        return Verdict(live, problems, len(found) - len(live))

    def result(self, source: Source, verdict: Verdict) -> FileResult:
        marked: Collection[int] = ()
        if self.details.fixable and verdict.live:
            from leaklint.fixes.engine.planning import fixable

            marked = fixable(source, verdict.live)
        entries = tuple(
            self._entry(source, detection, position in marked)
            for position, detection in enumerate(verdict.live)
        )
        problems = sorted(verdict.problems, key=lambda at: (at.cell or 0, at.line or 0))
        return FileResult(entries, tuple(problems), verdict.baselined)

    def _entry(self, source: Source, detection: Detection, fixable: bool) -> Entry:
        labels = (detection.at, *detection.related)
        own, *related = dict.fromkeys(self._excerpt(source, label) for label in labels)
        at = own.location
        finding = Finding(
            code=detection.code,
            name=RULES[detection.code].name,
            impact=detection.impact,
            message=detection.message,
            help=detection.help,
            path=at.path,
            cell=at.cell,
            line=at.line,
            column=at.column,
            end_line=at.end_line,
            end_column=at.end_column,
            related=tuple(excerpt.location for excerpt in related),
            fixable=fixable,
        )
        digest = fingerprint(detection.at.site.node) if self.details.fingerprints else ""
        return Entry(finding, (own, *related), digest)

    def _excerpt(self, linted: Source, label: Label) -> Excerpt:
        source, node = label.site
        span = source.span(node)
        path = source.path
        if source is not linted and not os.path.isabs(linted.path):
            path = paths.relative(path, os.curdir).replace("/", os.sep)
        raw_lines = None
        if self.details.raw_lines and span.cell is not None:
            first, last = (source.raw_line(span.cell, line) for line in (span.line, span.end_line))
            raw_lines = first, last
        location = RelatedLocation(path, *span, label.message)
        return Excerpt(location, source.line_text(span.cell, span.line), raw_lines)


def _one_per_place(source: Source, detections: list[Detection]) -> list[Detection]:
    """A helper that is called twice has one mistake. Its worst use speaks for it."""
    by_place: dict[tuple[int, int, int, str, int, int], Detection] = {}
    for detection in sorted(detections, key=lambda found: -IMPACTS.index(found.impact)):
        cell, line, column, end_line, end_column = source.span(detection.at.site.node)
        place = cell or 0, line, column, detection.code, end_line, end_column
        by_place.setdefault(place, detection)
    return [by_place[place] for place in sorted(by_place)]
