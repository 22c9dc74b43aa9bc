"""LKL105: rows are oversampled before the split or the folds."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} resamples {names.data}, so copies or near copies of "
        f"{names.held_out} end up among the training rows",
        "resample the training side only; under cross-validation, use imbalanced-learn's pipeline",
    )


RULE = StepRule("LKL105", _describe, "large")
