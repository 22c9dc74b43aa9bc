"""What the rules about a step that saw held-out rows (LKL10x, LKL201-203) have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence, Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.site import Site
from leaklint.domain.steps import CATEGORY_KINDS, CATEGORY_LISTS, Kind, Step
from leaklint.findings import IMPACTS, Impact

_LEAK_IMPACTS: dict[Kind, Impact] = {
    **dict.fromkeys((Kind.IMPUTE, *CATEGORY_KINDS), "negligible"),
    Kind.SELECT: "large",
    Kind.RESAMPLE: "large",
}


class _Charge(NamedTuple):
    """A fault, and the rule that claims it."""

    code: str
    check: StepCheck
    fault: Fault

    @property
    def site(self) -> Site:
        return self.fault.step.site


def detect_step_faults(evidence: Iterable[Evidence], rules: Iterable[Rule]) -> list[Detection]:
    """One mistake, one finding: statistics that one statement applies together count as one."""
    checks = [(rule.code, rule.check) for rule in rules if isinstance(rule.check, StepCheck)]
    checks.sort(key=lambda pair: pair[1].precedence)
    mistakes: dict[object, list[_Charge]] = {}
    mistake_at: dict[object, object] = {}
    for fault in (fault for run in evidence for fault in run.faults):
        step, exposure = fault.step, fault.exposure
        only_lists = exposure is Exposure.LEAKED and step.kind in CATEGORY_LISTS
        line = (step.site.source, step.site.node.lineno, exposure, only_lists)
        together = (step.applied, exposure) if step.applied and step.learner.built is None else line
        key = mistake_at.setdefault(line, mistake_at.setdefault(together, line))
        code, check = next(pair for pair in checks if pair[1].claims(fault))
        mistakes.setdefault(key, []).append(_Charge(code, check, fault))
    return [found for charges in mistakes.values() for found in _detections(charges)]


def _rank(charge: _Charge) -> tuple[int, bool, int, int]:
    node, is_unscored = charge.site.node, charge.fault.experiment.scored is None
    return charge.check.precedence, is_unscored, node.lineno, node.col_offset


def _detections(charges: list[_Charge]) -> Iterator[Detection]:
    ranked = sorted(charges, key=_rank)
    first = min((c for c in ranked if c.code == ranked[0].code), key=lambda c: _rank(c)[2:])
    impacts = [_LEAK_IMPACTS.get(charge.fault.step.kind, "small") for charge in charges]
    impact = first.check.impact or max(impacts, key=IMPACTS.index)
    also = {
        charge.site.node.lineno: Label(charge.site, "and here")
        for charge in reversed(ranked)
        if charge.site.node.lineno != first.site.node.lineno
    }
    by_calls = {
        charge.fault.step.calls: charge
        for charge in reversed(ranked)
        if charge.site == first.site and charge.code == first.code
    }
    for charge in by_calls.values():
        faults = (charge.fault, *(other.fault for other in ranked if other is not charge))
        yield _detection(charge, impact, list(also.values()))._replace(faults=faults)


def _detection(charge: _Charge, impact: Impact, also: list[Label]) -> Detection:
    fault = charge.fault
    step, experiment = fault.step, fault.experiment
    names = Names(
        wording.step_name(step),
        wording.step_data(step),
        wording.training_name(experiment.fit),
        wording.held_out_name(experiment),
        step.learner.built is not None,
    )
    message, help_text = charge.check.describe(names)
    related = (*also, *wording.story(experiment, fault.cut))
    at = Label(step.site, _verb(step))
    return Detection(charge.code, impact, message, help_text, at, related, step.calls)


def _verb(step: Step) -> str:
    return "resampled here" if step.kind in (Kind.RESAMPLE, Kind.CLEAN) else "learned here"
