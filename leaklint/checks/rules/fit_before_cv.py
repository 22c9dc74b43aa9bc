"""LKL103: a step learns outside the folds, and its output is cross-validated."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    message = (
        f"{names.step} learns from all of {names.data} before cross-validation, "
        "so it has seen every validation fold"
    )
    step = names.step if names.is_fitted else "an equivalent transformer"
    return message, f"put {step} in a pipeline with the model, and cross-validate the raw features"


RULE = StepRule("LKL103", _describe)
