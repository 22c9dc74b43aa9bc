"""Checking one file: from its source to the findings that are left to report."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from leaklint.checks.detection import Detection
from leaklint.findings import IMPACTS, Problem
from leaklint.project.facts import Fact
from leaklint.project.index import Project
from leaklint.project.unit_tests import is_plainly_a_test, is_unit_test
from leaklint.results import Audited, Details, FileResult
from leaklint.runner.entries import entry_of, identity_of, one_per_mistake
from leaklint.runner.justification import justification_of
from leaklint.selection import DEFAULT_CODES
from leaklint.settings import SettingsFinder
from leaklint.sources import Source

# A run that finds every result in the cache does not import the interpreter.
if TYPE_CHECKING:
    from leaklint.analysis import Analysis
    from leaklint.audit.verdicts import Silence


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
    elsewhere: Sequence[Detection] = ()
    """As `live`, for the mistakes that lie wholly inside an imported module."""
    baselined: Sequence[Detection] = ()
    excused: Sequence[Detection] = ()
    """In an imported module, and silenced by a marker on the way there."""
    suppressed: Sequence[Detection] = ()
    analysis: "Analysis | None" = None


class Linter(NamedTuple):
    """Picklable, since worker processes get a copy."""

    finder: SettingsFinder
    details: Details = Details()
    obey_markers: bool = True
    project: Project | None = None
    may_leave_file: bool = True
    """flake8 can report only in the file that it is given."""

    def judge(self, source: Source, has_path: bool = True) -> Verdict:
        settings = self.finder.for_file(source.path)
        codes = self._codes_for(source)
        problems = list(source.problems)
        if self.details.scores and not self._is_skipped_test(source):
            # A rule that is turned off hides its findings, and clears no score.
            codes |= DEFAULT_CODES if codes or self.details.scores == "explain" else frozenset()
        if not codes:
            return Verdict([], problems)
        from leaklint.analysis import analyse

        root = self.finder.root_of(source.path) if has_path else None
        project = self.project
        analysis = analyse(source, codes, settings.extensions, root, project, self.may_leave_file)
        problems += analysis.warnings
        found = self._selected(source, analysis.detections)
        excused, suppressed = [], []
        if found and self.obey_markers:
            from leaklint.suppression import Suppressions

            markers = Suppressions(source)
            abroad = (detection for detection in found if detection.at.site.source is not source)
            excused = list(filter(markers.silence_on_the_way, abroad))
            suppressed = list(filter(markers.silence, found))
            silenced = set(map(id, suppressed))
            found = [detection for detection in found if id(detection) not in silenced]
            problems += markers.problems
        new = found = one_per_mistake(found)
        homes = (source, *(detection.at.site.source for detection in found))
        for baseline in dict.fromkeys(self.finder.for_file(home.path).baseline for home in homes):
            new = baseline.new_among(new) if baseline and new else new
        is_new = set(map(id, new))
        return Verdict(
            [detection for detection in new if detection.at.site.source is source],
            problems,
            [detection for detection in new if detection.at.site.source is not source],
            [detection for detection in found if id(detection) not in is_new],
            excused,
            one_per_mistake(suppressed),
            analysis,
        )

    def skips_unparsed(self, path: str, project: Project) -> bool:
        """Tests are half of a well-kept repository."""
        real = partial(project.real, os.path.join(os.getcwd(), path))
        if not is_plainly_a_test(path, lambda: project.content(real())):
            return False
        self._note_settings(path)
        return not self.finder.for_file(path).check_tests

    def _note_settings(self, path: str) -> None:
        if self.project is not None:
            path = os.path.abspath(path)
            self.project.note(Fact("settings", path, self.finder.digest_for(path)))

    def _is_skipped_test(self, source: Source) -> bool:
        return not self.finder.for_file(source.path).check_tests and is_unit_test(source)

    def _codes_for(self, source: Source) -> frozenset[str]:
        settings = self.finder.for_file(source.path)
        self._note_settings(source.path)
        if self._is_skipped_test(source):
            return frozenset()
        return settings.codes_for(source.path)

    def _selected(self, linted: Source, detections: list[Detection]) -> list[Detection]:
        """A finding answers to the settings of the file that it stands in."""
        by_home: dict[Source, list[Detection]] = defaultdict(list)
        for detection in detections:
            by_home[detection.at.site.source].append(detection)
        selected = []
        for home, found in by_home.items():
            settings, codes = self.finder.for_file(home.path), self._codes_for(home)
            if home is linted or not settings.excludes(home.path):
                impacts = IMPACTS[IMPACTS.index(settings.min_impact) :]
                selected += [d for d in found if d.code in codes and d.impact in impacts]
        return selected

    def result(self, source: Source, verdict: Verdict) -> FileResult:
        levels: Mapping[int, str] = {}
        if self.details.fixable and verdict.live:
            from leaklint.fixes.engine.planning import fix_levels

            levels = fix_levels(source, verdict.live)
        entries = tuple(
            entry_of(detection, source, self.details, levels.get(position))
            for position, detection in enumerate((*verdict.live, *verdict.elsewhere))
        )
        problems = sorted(verdict.problems, key=lambda at: (at.cell or 0, at.line or 0))
        baselined = tuple(map(identity_of, verdict.baselined))
        excused = tuple(map(identity_of, verdict.excused))
        suppressed = tuple(
            entry_of(found, source, self.details, None)._replace(
                justification=justification_of(found, source)
            )
            for found in verdict.suppressed
        )
        result = FileResult(entries, tuple(problems), baselined, excused, suppressed=suppressed)
        return result._replace(scores=self._scores(source, verdict))

    def _scores(self, source: Source, verdict: Verdict) -> tuple[Audited, ...]:
        if self.details.scores is None or verdict.analysis is None:
            return ()
        from leaklint.audit.verdicts import scores_of

        if self.details.scores == "count":
            return scores_of(source, verdict.analysis, None)
        return scores_of(source, verdict.analysis, partial(self._silence_of, source, verdict))

    def _silence_of(self, source: Source, verdict: Verdict, found: Detection) -> "Silence":
        identity = identity_of(found)
        if identity in map(identity_of, (*verdict.live, *verdict.elsewhere)):
            return None, ""
        if identity in map(identity_of, verdict.suppressed):
            return "comment", justification_of(found, source)
        if identity in map(identity_of, verdict.baselined):
            return "baseline", ""
        return None if self._selected(source, [found]) else "settings", ""
