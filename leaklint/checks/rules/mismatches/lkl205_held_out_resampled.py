"""LKL205: the held-out rows go through a sampler, and are then scored."""

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import Kind


def _claims(fault: Fault) -> bool:
    return fault.exposure is Exposure.REFITTED and fault.step.kind in (Kind.RESAMPLE, Kind.CLEAN)


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} resamples {names.held_out}, so the score is not that of real rows",
        f"resample only {names.training}, and score {names.held_out} as it is",
    )


RULE = Rule(
    "LKL205",
    "held-out-resampled",
    "The held-out rows are resampled, then scored",
    StepCheck(_claims, 0, _describe, "large"),
)
