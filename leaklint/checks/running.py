"""Running the checks of the rules that are selected."""

from collections.abc import Collection

from leaklint.checks.detection import Detection
from leaklint.checks.evidence import Evidence
from leaklint.checks.placement import Placement
from leaklint.checks.rule import Rule, StepCheck
from leaklint.checks.step_faults import detect_step_faults


def run_checks(
    placement: Placement, rules: Collection[Rule], codes: Collection[str]
) -> list[Detection]:
    """One detection for each rule, place and way of getting there."""
    records = placement.records
    evidence = [Evidence(record, records) for record in records]
    # A rule that is off still claims its mistakes, so that they do not surface under another code.
    found = [d for d in detect_step_faults(evidence, rules) if d.code in codes]
    for rule in rules:
        if rule.code in codes and not isinstance(rule.check, StepCheck):
            found += [detection for run in evidence for detection in rule.check(run)]
    distinct: dict[object, Detection] = {}
    for detection in found:
        if here := placement.place(detection):
            distinct.setdefault((here.code, here.way), here)
    return list(distinct.values())
