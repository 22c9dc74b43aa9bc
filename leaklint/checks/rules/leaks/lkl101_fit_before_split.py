"""LKL101: a step learns from a table that includes the rows split off."""

from leaklint.checks.evidence import Fault
from leaklint.checks.rule import Names, Rule, StepCheck


def _claims(fault: Fault) -> bool:
    is_fold = fault.cut is not None and fault.cut.is_folds
    return fault.leaks_values and (not is_fold or fault.saw_a_held_out_part)


def _describe(names: Names) -> tuple[str, str]:
    rows = f"the rows that become {names.held_out}" if "`" in names.held_out else names.held_out
    message = f"{names.step} learns from {names.whole}, including {rows}"
    if names.is_fitted:
        mend = f"fit {names.step} on {names.training}, and only transform {names.held_out}"
    else:
        mend = f"compute it from {names.training} alone, and apply that to both sides"
    return message, f"split first, {mend}"


RULE = Rule(
    "LKL101",
    "fit-before-split",
    "A step learns from rows that are split off",
    StepCheck(_claims, 4, _describe),
)
