"""LKL103: a step learns outside the folds, and its output is cross-validated."""

from leaklint.checks.evidence import Fault
from leaklint.checks.rule import Names, Rule, StepCheck


def _claims(fault: Fault) -> bool:
    return fault.leaks_values and fault.cut is not None and fault.cut.is_folds


def _describe(names: Names) -> tuple[str, str]:
    message = (
        f"{names.step} learns from {names.whole} before cross-validation, "
        "so it has seen every validation fold"
    )
    step = names.step if names.is_fitted else "an equivalent transformer"
    return message, f"put {step} in a pipeline with the model, and cross-validate the raw features"


RULE = Rule(
    "LKL103",
    "fit-before-cv",
    "A step learns outside the cross-validation folds",
    StepCheck(_claims, 5, _describe),
)
