"""LKL106: categories are listed from all rows."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} lists the categories of all of {names.data}, "
        f"including those that only {names.held_out} may hold",
        f"fit a `OneHotEncoder` or `OrdinalEncoder` with `handle_unknown` on {names.training}",
    )


RULE = StepRule("LKL106", _describe, "negligible")
