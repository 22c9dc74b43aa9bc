"""LKL102: a step learns from training and held-out tables stacked together."""

from leaklint.checks.evidence import Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import Trait


def _claims(fault: Fault) -> bool:
    step = fault.step
    is_stack = len(step.rows) > 1 and fault.saw_a_held_out_part
    return fault.leaks_values and (is_stack or Trait.EXTENDS in step.traits)


def _describe(names: Names) -> tuple[str, str]:
    data = f"{names.data}, which" if "`" in names.data else f"{names.data} that"
    message = f"{names.step} learns from {data} holds {names.held_out} as well as the training rows"
    if names.is_extended:
        message = f"{names.step} goes on to learn from {names.held_out}, after the training rows"
    if names.is_fitted:
        return message, f"fit {names.step} on {names.training} alone, then transform both"
    return message, f"compute it from {names.training} alone, and apply that to both"


RULE = Rule(
    "LKL102",
    "fit-on-stacked",
    "A step learns from train and test stacked",
    StepCheck(_claims, 3, _describe),
)
