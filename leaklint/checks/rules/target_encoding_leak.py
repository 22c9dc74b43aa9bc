"""LKL104: a per-group statistic of the target includes held-out rows."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} writes the labels of {names.held_out} into the features",
        f"learn the encoding from {names.training} alone, or use `TargetEncoder` in a pipeline",
    )


RULE = StepRule("LKL104", _describe, "catastrophic")
