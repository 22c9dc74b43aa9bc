"""LKL106: categories are listed from all rows."""

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import CATEGORY_LISTS


def _claims(fault: Fault) -> bool:
    return fault.exposure is Exposure.LEAKED and fault.step.kind in CATEGORY_LISTS


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} lists the categories of {names.whole}, "
        f"including those that only {names.held_out} may hold",
        f"fit a `OneHotEncoder` or `OrdinalEncoder` with `handle_unknown` on {names.training}",
    )


RULE = Rule(
    "LKL106",
    "categories-before-split",
    "Categories are listed from all rows",
    StepCheck(_claims, 6, _describe, "negligible"),
    default=False,
)
