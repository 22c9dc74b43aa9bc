"""LKL102: a step learns from training and held-out tables stacked together."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    message = (
        f"{names.step} learns from {names.data}, "
        f"which stacks {names.held_out} with the training rows"
    )
    if names.is_fitted:
        return message, f"fit {names.step} on {names.training} alone, then transform both"
    return message, f"compute it from {names.training} alone, and apply that to both"


RULE = StepRule("LKL102", _describe)
