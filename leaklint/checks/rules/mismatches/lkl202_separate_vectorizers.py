"""LKL202: held-out text gets a vocabulary of its own."""

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import Kind


def _claims(fault: Fault) -> bool:
    return fault.exposure is Exposure.REFITTED and fault.step.kind is Kind.VOCABULARY


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} builds a new vocabulary from {names.held_out}, "
        f"so its columns stand for other words than in {names.training}",
        f"transform {names.held_out} with the vocabulary learned from {names.training}",
    )


RULE = Rule(
    "LKL202",
    "separate-vectorizers",
    "Held-out text gets its own vocabulary",
    StepCheck(_claims, 2, _describe, "large"),
)
