"""LKL203: held-out rows get category codes of their own."""

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import CATEGORY_KINDS


def _claims(fault: Fault) -> bool:
    return fault.exposure is Exposure.REFITTED and fault.step.kind in CATEGORY_KINDS


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} lists the categories of {names.held_out} afresh, "
        f"so its codes or columns may not match those of {names.training}",
        f"fit one encoder on {names.training} and transform both, or `reindex` dummy columns",
    )


RULE = Rule(
    "LKL203",
    "separate-encoding",
    "Held-out rows get their own category codes",
    StepCheck(_claims, 1, _describe, "large"),
)
