"""Fixing a source: one batch of rewrites at a time, each checked by linting its result."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fingerprints import fingerprint
from leaklint.fixes.change import Change, Doubt, Inapplicable, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.engine import planning
from leaklint.fixes.engine.batching import Batch
from leaklint.fixes.engine.planning import Rewrite, plan, rewrites_for
from leaklint.fixes.engine.verifying import loses_comments, stays_valid, undefined_names
from leaklint.fixes.output.editing import edited_cells
from leaklint.fixes.output.rendering import render
from leaklint.fixes.output.splicing import spliced
from leaklint.sources import Source, UnreadableFileError, parse_source

Identity = tuple[str, str]
# Mending a fit before a split can uncover the same fit before the folds, and that the next step.
_MOST_FOLLOW_UPS = 3


class Judged(NamedTuple):
    source: Source
    live: list[Detection]
    """What would be reported, and may be fixed."""
    every: list[Detection]
    """Also what is suppressed, in the baseline or not selected."""
    warnings: int


class _Rejected(Doubt):
    """The result failed a check. `culprits` are the findings that it should not have had."""

    def __init__(self, reason: str, culprits: set[Identity]) -> None:
        super().__init__(reason)
        self.culprits = culprits


class Mender:
    def __init__(self, judge: Callable[[Source], Judged], unsafe: bool) -> None:
        self._judge = judge
        self._unsafe = unsafe
        self._rejected: dict[tuple[Rewrite, int], str] = {}
        """Why a result failed, by the rewrite and the `id` of a detection in the latest version."""
        self._programs: dict[Source, Program] = {}

    def mend(self, first: Judged, only: Detection | None = None) -> Judged:
        """Go on until no rewrite is left, so that a second run changes nothing."""
        current = first
        while better := self._improved(current, [only] if only else current.live):
            current = better
            self._rejected.clear()
            self._programs.clear()
            if only:
                break
        if current is first or stays_valid(first.source, current.source):
            return current
        self._rejected = {
            (rewrite, id(one)): "the notebook would no longer be valid"
            for one in first.live
            for rewrite in rewrites_for(one)
        }
        return first

    def why_not(self, judged: Judged, detection: Detection) -> str:
        """The doubt of the rewrite that came nearest to mending a finding which is left."""
        reasons = [(4, "there is no rewrite for this rule")]
        for rewrite in rewrites_for(detection):
            try:
                change = plan(self._program(judged), rewrite, detection)
            except Doubt as doubt:
                reasons.append((3 if isinstance(doubt, Inapplicable) else 2, str(doubt)))
                continue
            if reason := self._rejected.get((rewrite, id(detection))):
                reasons.append((1, reason))
            elif change.risks and not self._unsafe and change.is_complete:
                reasons.append((0, f"it takes --unsafe-fixes, since {change.risks[0]}"))
            else:
                reasons.append((1, "the step would still see the rows of a later split or fold"))
        return min(reasons, key=lambda ranked: ranked[0])[1]

    def _program(self, judged: Judged) -> Program:
        if judged.source not in self._programs:
            self._programs[judged.source] = Program(judged.source, render)
        return self._programs[judged.source]

    def _turns(self, targets: list[Detection]) -> Iterator[tuple[Rewrite, list[Detection], bool]]:
        """Every safe rewrite comes before any unsafe one."""
        for unsafe in (False, True)[: 1 + self._unsafe]:
            for rewrite in planning.REWRITES:
                own = [one for one in targets if one.code in rewrite.codes]
                if rewrite.is_unsafe and not unsafe:
                    continue
                yield rewrite, own[::-1] if rewrite.last_first else own, unsafe

    def _improved(self, start: Judged, targets: list[Detection]) -> Judged | None:
        """The first batch that leaves fewer findings, and no new one."""
        for rewrite, waiting, unsafe in self._turns(targets):
            if rewrite.prepares:
                if better := self._after_preparing(start, rewrite, waiting, unsafe):
                    return better
                continue
            groups = [[one for one in waiting if (rewrite, id(one)) not in self._rejected]]
            while groups:
                group = groups.pop()
                change, taken, deferred = self._batch(start, rewrite, group, unsafe)
                if not taken:
                    continue
                try:
                    return self._checked(start, self._applied(start, change), taken)
                except Doubt as doubt:
                    groups += [deferred, *self._retries(rewrite, taken, doubt)]
        return None

    def _retries(
        self, rewrite: Rewrite, taken: list[Detection], doubt: Doubt
    ) -> list[list[Detection]]:
        """Blame what can be told from the findings, and otherwise try each half."""
        culprits = {step for _, step in getattr(doubt, "culprits", ())}
        counts = Counter(_identity(one)[1] for one in taken)
        blamed = [
            one for one in taken if (step := _identity(one)[1]) in culprits and counts[step] == 1
        ]
        if len(taken) > 1 and not blamed:
            return [taken[len(taken) // 2 :], taken[: len(taken) // 2]]
        self._rejected |= {(rewrite, id(one)): str(doubt) for one in blamed or taken}
        return [[one for one in taken if (rewrite, id(one)) not in self._rejected]]

    def _batch(
        self, judged: Judged, rewrite: Rewrite, detections: list[Detection], unsafe: bool
    ) -> tuple[Change, list[Detection], list[Detection]]:
        """The joined change, the detections that it is for, and those that have to wait."""
        program = self._program(judged)
        batch = Batch(program)
        taken: list[Detection] = []
        deferred: list[Detection] = []
        for detection in detections:
            try:
                change = plan(program, rewrite, detection)
            except Doubt:
                continue
            if unsafe or not change.risks:
                (taken if batch.admits(change) else deferred).append(detection)
        return batch.joined(), taken, deferred

    def _after_preparing(
        self, start: Judged, rewrite: Rewrite, detections: list[Detection], unsafe: bool
    ) -> Judged | None:
        """The code is only spelled otherwise. That is worth it if another rewrite then applies."""
        alike: dict[frozenset[ast.AST], tuple[Change, list[Detection]]] = {}
        for detection in detections:
            with suppress(Doubt):
                change = plan(self._program(start), rewrite, detection)
                edited = frozenset({*change.replaced, *change.moved})
                alike.setdefault(edited, (change, []))[1].append(detection)
        for change, served in alike.values():
            with suppress(Doubt):
                after = self._applied(start, change)
                others = _identities(start.live) - _identities(served)
                for _ in range(_MOST_FOLLOW_UPS):
                    better = self._followed_up(after, _identities(after.live) - others, not unsafe)
                    if better is None:
                        break
                    after = better
                if _identities(after.live).total() < _identities(start.live).total():
                    return self._checked(start, after, [])
        return None

    def _checked(self, start: Judged, after: Judged, taken: list[Detection]) -> Judged:
        known = _identities(start.live)
        for _ in range(_MOST_FOLLOW_UPS):
            after = self._followed_up(after, _identities(after.live) - known) or after
        require(after.warnings <= start.warnings, "less of the code would be understood")
        require(_hidden(after) == _hidden(start), "it touches a finding that is not reported")
        left = _identities(after.live)
        if new := left - known:
            uncovered = next(one for one in after.live if _identity(one) in new)
            reason = f"it would uncover {uncovered.code}, where {self.why_not(after, uncovered)}"
            raise _Rejected(reason, set(new))
        if stayed := left - (known - _identities(taken)):
            raise _Rejected("the finding would remain", set(stayed))
        return after

    def _followed_up(
        self, current: Judged, new: Counter[Identity], only_safe: bool = False
    ) -> Judged | None:
        targets = [one for one in current.live if _identity(one) in new] if new else []
        for rewrite, waiting, unsafe in self._turns(targets):
            if rewrite.prepares or (unsafe and only_safe):
                continue
            change, taken, _ = self._batch(current, rewrite, waiting, unsafe)
            if taken:
                return self._applied(current, change)
        return None

    def _applied(self, judged: Judged, change: Change) -> Judged:
        program, source = self._program(judged), judged.source
        cells = edited_cells(program, change)
        before = {number: source.cells[number].text for number in cells}
        require(not loses_comments(before, cells), "a comment would be lost")
        try:
            result = self._judge(parse_source(spliced(source, cells), source.path))
        except UnreadableFileError as error:
            raise Doubt("the result would not parse") from error
        is_defined = undefined_names(self._program(result)) <= undefined_names(program)
        require(is_defined, "a name would be undefined")
        return result


def counterparts_in(first: Judged, last: Judged) -> list[Detection]:
    """For each finding that is left, the same finding before any fix."""
    earlier: dict[Identity, list[Detection]] = {}
    for detection in first.live:
        earlier.setdefault(_identity(detection), []).append(detection)
    counts = _identities(last.live)
    if any(len(alike) > counts[identity] > 0 for identity, alike in earlier.items()):
        marked = {id(first.live[at]) for at in planning.fix_levels(first.source, first.live)}
        for alike in earlier.values():
            alike.sort(key=lambda one: id(one) in marked)
    queues = {identity: iter(alike) for identity, alike in earlier.items()}
    return [next(queues[_identity(detection)]) for detection in last.live]


def _identity(detection: Detection) -> Identity:
    """A fit keeps its identity when another fix gives its object, or its edges, a name."""
    node = detection.at.site.node
    step = detection.faults[0].step if detection.faults else None
    is_respelled = step and (step.learner.subject or step.kind is Kind.BINS)
    if step and step.site.node is node and is_respelled and step.learner.data:
        return detection.code, f"{step.learner.name} {fingerprint(step.learner.data)}"
    return detection.code, fingerprint(node)


def _identities(detections: list[Detection]) -> Counter[Identity]:
    return Counter(map(_identity, {(d.code, d.at.site.node): d for d in detections}.values()))


def _hidden(judged: Judged) -> Counter[Identity]:
    reported = {detection.at.site.node for detection in judged.live}
    return _identities([one for one in judged.every if one.at.site.node not in reported])
