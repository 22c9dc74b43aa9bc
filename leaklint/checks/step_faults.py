"""What the rules about a step that saw held-out rows (LKL10x, LKL201-203) have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence, Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.site import Site
from leaklint.domain.steps import CATEGORY_KINDS, CATEGORY_LISTS, Kind, Step, Trait
from leaklint.findings import IMPACTS, Impact

_LINES_OF_ONE_SCALING = 4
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
    """One mistake, one finding: faults that one edit mends count as one."""
    checks = [(rule.code, rule.check) for rule in rules if isinstance(rule.check, StepCheck)]
    checks.sort(key=lambda pair: pair[1].precedence)
    mistakes: dict[object, list[_Charge]] = {}
    mistake_at: dict[object, object] = {}
    for fault in (fault for run in evidence for fault in run.faults):
        ties = _ties(fault)
        key = next((mistake_at[tie] for tie in ties if tie in mistake_at), ties[0])
        for tie in ties:
            mistake_at.setdefault(tie, key)
        code, check = next(pair for pair in checks if pair[1].claims(fault))
        mistakes.setdefault(key, []).append(_Charge(code, check, fault))
    return [found for charges in mistakes.values() for found in _detections(charges)]


def _ties(fault: Fault) -> list[object]:
    """Faults that share any of these are one mistake."""
    step, exposure = fault.step, fault.exposure
    only_lists = exposure is Exposure.LEAKED and step.kind in CATEGORY_LISTS
    ties: list[object] = [(step.site.source, step.site.node.lineno, exposure, only_lists)]
    if step.applied and step.learner.built is None:
        ties.append((step.applied, exposure))
        if step.kind is Kind.SCALE:
            # `X -= X.mean()`, and on the next line `X /= X.std()`.
            line = getattr(step.applied, "lineno", 0)
            near = range(line, line + _LINES_OF_ONE_SCALING)
            ties += [(step.calls, step.rows, step.of, exposure, number) for number in near]
    if not only_lists and not fault.needs_a_pipeline:
        # A helper or a loop that fits whatever it is given: all rows, and then the test rows.
        ties.append(step.site)
    return ties


def _rank(charge: _Charge) -> tuple[int, bool, int, int, bool]:
    """Of one step's faults, the final test says more than the folds of a search."""
    node, is_unscored = charge.site.node, charge.fault.experiment.scored is None
    is_fold = charge.fault.cut is not None and charge.fault.cut.is_folds
    return charge.check.precedence, is_unscored, node.lineno, node.col_offset, is_fold


def _gravest_exposure(charges: list[_Charge]) -> Exposure:
    """Of a leak and a refit in one helper. On a tie the leak, whose mend takes in the other."""
    gravest = max(
        charges, key=lambda c: (IMPACTS.index(_impact(c)), c.fault.exposure is Exposure.LEAKED)
    )
    return gravest.fault.exposure


def _impact(charge: _Charge) -> Impact:
    return charge.check.impact or _LEAK_IMPACTS.get(charge.fault.step.kind, "small")


def _detections(charges: list[_Charge]) -> Iterator[Detection]:
    exposure = _gravest_exposure(charges)
    ranked = sorted(charges, key=lambda c: (c.fault.exposure is not exposure, _rank(c)))
    first = min((c for c in ranked if c.code == ranked[0].code), key=lambda c: _rank(c)[2:])
    impact = max(map(_impact, charges), key=IMPACTS.index)
    merged = dict.fromkeys((c.code, c.site) for c in ranked)
    formerly = tuple(place for place in merged if place != (first.code, first.site))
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
        yield _detection(charge, impact, [also[line] for line in sorted(also)])._replace(
            faults=faults, formerly=formerly
        )


def _detection(charge: _Charge, impact: Impact, also: list[Label]) -> Detection:
    fault = charge.fault
    step = fault.step
    describe = partial(_described, charge)
    related = (*also, *wording.story(fault.experiment, fault.cut))
    at = Label(step.site, _verb(step))
    message, help_text = describe(step.site)
    return Detection(
        charge.code, impact, message, help_text, at, related, step.calls, describe_at=describe
    )


def _described(charge: _Charge, site: Site) -> tuple[str, str]:
    """In the names of the step's own function, or of one whose call at `site` leads there."""
    step, cut = charge.fault.step, charge.fault.cut
    at = wording.standpoint_of(step)
    if site in step.calls and site != step.site:
        at = at._replace(site=site, calls=step.calls[: step.calls.index(site)])
    training, held_out = wording.side_names(charge.fault.experiment, at)
    data = wording.step_data(step, at)
    if charge.fault.exposure is Exposure.REFITTED:
        # What the step learns from is there already, and is not the step's own result.
        held_out = wording.present_name(charge.fault.experiment, at) or (
            data if data.startswith("`") and data != training else wording.HELD_OUT
        )
    if held_out == wording.HELD_OUT and cut and cut.is_folds:
        held_out = "each fold's validation rows"
    names = Names(
        wording.step_name(step, by_class=site != step.site),
        data,
        training,
        held_out,
        step.learner.built is not None,
        Trait.EXTENDS in step.traits and len(step.rows) == 1,
    )
    return charge.check.describe(names)


def _verb(step: Step) -> str:
    return "resampled here" if step.kind in (Kind.RESAMPLE, Kind.CLEAN) else "learned here"
