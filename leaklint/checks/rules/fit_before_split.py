"""LKL101: a step learns from a table that includes the rows split off."""

from leaklint.checks.step_faults import Names, StepRule


def _describe(names: Names) -> tuple[str, str]:
    message = (
        f"{names.step} learns from all of {names.data}, "
        f"including the rows that become {names.held_out}"
    )
    if names.is_fitted:
        mend = f"fit {names.step} on {names.training}, and only transform {names.held_out}"
    else:
        mend = f"compute it from {names.training} alone, and apply that to both sides"
    return message, f"split first, {mend}"


RULE = StepRule("LKL101", _describe)
