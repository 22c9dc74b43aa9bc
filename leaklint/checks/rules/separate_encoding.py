"""LKL203: held-out rows get category codes of their own."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} lists the categories of {names.held_out} afresh, "
        f"so its codes or columns may not match those of {names.training}",
        f"fit one encoder on {names.training} and transform both, or `reindex` dummy columns",
    )


RULE = StepRule("LKL203", _describe, "large")
