"""What the rules about a step that saw held-out rows (LKL10x, LKL201-203) have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence, Fault
from leaklint.domain.steps import CATEGORY_KINDS, Kind, Step
from leaklint.findings import IMPACTS, Impact

_PRECEDENCE = ("LKL105", "LKL104", "LKL102", "LKL101", "LKL103", "LKL106")
_LEAK_IMPACTS: dict[Kind, Impact] = {
    **dict.fromkeys((Kind.IMPUTE, *CATEGORY_KINDS), "negligible"),
    Kind.SELECT: "large",
    Kind.RESAMPLE: "large",
}


class Names(NamedTuple):
    """The parts of a message, in the user's own words."""

    step: str
    data: str
    training: str
    held_out: str
    is_fitted: bool
    """An object with `fit` and `transform`, not a function or a statistic."""


class StepRule(NamedTuple):
    code: str
    describe: Callable[[Names], tuple[str, str]]
    """The message and the help."""
    impact: Impact | None = None
    """None where it depends on the kind of step."""


def detect_step_faults(evidence: Iterable[Evidence], rules: dict[str, StepRule]) -> list[Detection]:
    """One mistake, one finding: statistics that one statement applies together count as one."""
    mistakes: dict[object, list[Fault]] = {}
    mistake_at: dict[object, object] = {}
    for run in evidence:
        for fault in run.faults:
            step, family = fault.step, fault.code[:4]
            line = (step.site.source, step.site.node.lineno, family, fault.code == "LKL106")
            together = (step.applied, family) if step.applied and step.built is None else line
            key = mistake_at.setdefault(line, mistake_at.setdefault(together, line))
            mistakes.setdefault(key, []).append(fault)
    return [found for faults in mistakes.values() for found in _detections(faults, rules)]


def _rank(fault: Fault) -> tuple[int, bool, int, int]:
    node = fault.step.site.node
    precedence = (
        _PRECEDENCE.index(fault.code) if fault.code in _PRECEDENCE else -int(fault.code[3:])
    )
    return precedence, fault.experiment.scored is None, node.lineno, node.col_offset


def _detections(faults: list[Fault], rules: dict[str, StepRule]) -> list[Detection]:
    ranked = sorted(faults, key=_rank)
    first = min((f for f in ranked if f.code == ranked[0].code), key=lambda f: _rank(f)[2:])
    rule = rules.get(first.code)
    if rule is None:
        return []
    impacts = [_LEAK_IMPACTS.get(fault.step.kind, "small") for fault in faults]
    impact = rule.impact or max(impacts, key=IMPACTS.index)
    also = {
        fault.step.site.node.lineno: Label(fault.step.site, "and here")
        for fault in reversed(ranked)
        if fault.step.site.node.lineno != first.step.site.node.lineno
    }
    by_calls = {
        fault.step.calls: fault
        for fault in reversed(ranked)
        if fault.step.site == first.step.site and fault.code == first.code
    }
    found = (_detection(fault, rule, impact, list(also.values())) for fault in by_calls.values())
    return [detection._replace(faults=tuple(ranked)) for detection in found]


def _detection(fault: Fault, rule: StepRule, impact: Impact, also: list[Label]) -> Detection:
    step, experiment = fault.step, fault.experiment
    names = Names(
        wording.step_name(step),
        wording.step_data(step),
        wording.training_name(experiment.fit),
        wording.held_out_name(experiment),
        step.built is not None,
    )
    message, help_text = rule.describe(names)
    related = (*also, *wording.story(experiment, fault.cut))
    at = Label(step.site, _verb(step))
    return Detection(rule.code, impact, message, help_text, at, related, step.calls, fault)


def _verb(step: Step) -> str:
    return "resampled here" if step.kind is Kind.RESAMPLE else "learned here"
