"""LKL105: rows are oversampled before the split or the folds."""

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import Kind


def _claims(fault: Fault) -> bool:
    return fault.exposure is Exposure.LEAKED and fault.step.kind is Kind.RESAMPLE


def _describe(names: Names) -> tuple[str, str]:
    verb = "makes new rows from" if names.is_fitted else "repeats rows of"
    what = f"{verb} {names.data}" if "`" in names.data else "makes more rows from the same ones"
    return (
        f"{names.step} {what}, so copies or near copies of "
        f"{names.held_out} end up among the training rows",
        "resample the training side only; under cross-validation, use imbalanced-learn's pipeline",
    )


RULE = Rule(
    "LKL105",
    "resample-before-split",
    "Rows are oversampled before the split",
    StepCheck(_claims, 1, _describe, "large"),
)
