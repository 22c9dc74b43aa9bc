"""LKL202: held-out text gets a vocabulary of its own."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} builds a new vocabulary from {names.held_out}, "
        f"so its columns stand for other words than in {names.training}",
        f"transform {names.held_out} with the vocabulary learned from {names.training}",
    )


RULE = StepRule("LKL202", _describe, "large")
