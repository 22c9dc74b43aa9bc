"""Fixing a source: one rewrite at a time, each checked by linting its result."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.fingerprints import fingerprint
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.engine.planning import attempts, plan
from leaklint.fixes.engine.verifying import stays_valid, undefined_names
from leaklint.fixes.output.editing import edited_cells
from leaklint.fixes.output.rendering import render
from leaklint.fixes.output.splicing import spliced
from leaklint.sources import Source, UnreadableFileError, parse_source

Identities = Counter[tuple[str, str]]
# Mending a fit before a split can uncover the same fit before the folds, or before a second split.
_MOST_FOLLOW_UPS = 2


class Judged(NamedTuple):
    source: Source
    live: list[Detection]
    """What would be reported, and may be fixed."""
    every: list[Detection]
    """Also what is suppressed, in the baseline or not selected."""
    warnings: int


def mend(first: Judged, judge: Callable[[Source], Judged]) -> Judged:
    """Go on until no rewrite is left, so that a second run changes nothing."""
    current = first
    while (better := _improved(current, current, judge, _MOST_FOLLOW_UPS)) is not None:
        current = better
    return current if current is first or stays_valid(first.source, current.source) else first


def _improved(
    start: Judged, current: Judged, judge: Callable[[Source], Judged], follow_ups: int
) -> Judged | None:
    """The first rewrite of `current` that leaves fewer findings than `start`, and no new one."""
    program = Program(current.source, render)
    known = _identities(start.live)
    targets = [d for d in current.live if current is start or _identity(d) not in known]
    for rewrite, detection in attempts(targets):
        with suppress(Doubt):
            after = _applied(program, plan(program, rewrite, detection), judge)
            require(after.warnings <= start.warnings, "less of the code is understood")
            require(_hidden(after) == _hidden(start), "it touches a finding that is not reported")
            left = _identities(after.live)
            if left < known:
                return after
            if (
                follow_ups
                and left - known
                and (done := _improved(start, after, judge, follow_ups - 1))
            ):
                return done
    return None


def _applied(program: Program, change: Change, judge: Callable[[Source], Judged]) -> Judged:
    content = spliced(program.source, edited_cells(program, change))
    try:
        source = parse_source(content, program.source.path)
    except UnreadableFileError as error:
        raise Doubt("the result does not parse") from error
    is_defined = undefined_names(Program(source)) <= undefined_names(program)
    require(is_defined, "a name would be undefined")
    return judge(source)


def _identity(detection: Detection) -> tuple[str, str]:
    """A fit keeps its identity when another fix gives its object a name."""
    node, fault = detection.at.site.node, next(iter(detection.faults), None)
    if (
        fault
        and fault.step.site.node is node
        and fault.step.learner.subject
        and fault.step.learner.data
    ):
        return detection.code, f"{fault.step.learner.name} {fingerprint(fault.step.learner.data)}"
    return detection.code, fingerprint(node)


def _identities(detections: list[Detection]) -> Identities:
    return Counter(map(_identity, {(d.code, d.at.site.node): d for d in detections}.values()))


def _hidden(judged: Judged) -> Identities:
    return _identities(judged.every) - _identities(judged.live)
