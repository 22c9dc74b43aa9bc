"""LKL201: a step is fitted afresh on the held-out rows."""

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck


def _claims(fault: Fault) -> bool:
    return fault.exposure is Exposure.REFITTED


def _describe(names: Names) -> tuple[str, str]:
    message = (
        f"{names.step} learns afresh from {names.held_out}, "
        f"so equal values come out differently there and in {names.training}"
    )
    if names.is_fitted:
        return message, f"call `transform` on the step that was fitted on {names.training}"
    return message, f"use the value computed from {names.training} on both sides"


RULE = Rule(
    "LKL201",
    "separate-fit",
    "A step is fitted afresh on the held-out rows",
    StepCheck(_claims, 3, _describe, "small"),
)
