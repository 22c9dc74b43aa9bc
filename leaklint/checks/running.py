"""Running the checks of the rules that are selected."""

from collections.abc import Collection

from leaklint.checks.detection import Detection
from leaklint.checks.evidence import Evidence
from leaklint.checks.placement import Placement
from leaklint.checks.rule import Rule, StepCheck
from leaklint.checks.step_faults import detect_step_faults

Placed = tuple[Detection, Detection | None]
"""As its rule made it, and where it stands; None if that is left to another file's check."""


def run_checks(
    placement: Placement, rules: Collection[Rule], codes: Collection[str]
) -> list[Placed]:
    records = placement.records
    # A run without the earlier stages is no other arm of a run with them.
    runs = {alone: [r for r in records if r.is_superseded is alone] for alone in (True, False)}
    evidence = [Evidence(record, runs[record.is_superseded]) for record in records]
    # A rule that is off still claims its mistakes, so that they do not surface under another code.
    by_step = detect_step_faults(evidence, rules)
    found = [_with_former_code(d, rules) for d in by_step if d.code in codes]
    for rule in rules:
        if rule.code in codes and not isinstance(rule.check, StepCheck):
            found += [detection for run in evidence for detection in rule.check(run)]
    return [(detection, placement.place(detection)) for detection in _without_replaced(found)]


def _with_former_code(found: Detection, rules: Collection[Rule]) -> Detection:
    check = next(rule.check for rule in rules if rule.code == found.code)
    code = check.formerly(found.faults[0]) if isinstance(check, StepCheck) else None
    return found._replace(formerly=(*found.formerly, (code, found.at.site))) if code else found


def _without_replaced(found: list[Detection]) -> list[Detection]:
    """What takes the place of a finding also answers to its markers and baseline entries."""
    replaced = frozenset().union(*(detection.replaces for detection in found))
    gone = [d for d in found if d.faults and all(fault.step in replaced for fault in d.faults)]
    kept = []
    for detection in found:
        old = [(d.code, d.at.site) for d in gone if d.faults[0].step in detection.replaces]
        if not any(detection is other for other in gone):
            kept.append(detection._replace(formerly=(*detection.formerly, *old)))
    return kept


def distinct(findings: list[Placed]) -> list[Detection]:
    """One detection for each rule, place and way of getting there."""
    by_way: dict[object, Detection] = {}
    for _, here in findings:
        if here is not None:
            by_way.setdefault((here.code, here.way), here)
    return list(by_way.values())
