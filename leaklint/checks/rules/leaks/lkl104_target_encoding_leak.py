"""LKL104: a per-group statistic of the target includes held-out rows."""

from collections.abc import Hashable

from leaklint.checks.evidence import Exposure, Fault
from leaklint.checks.rule import Names, Rule, StepCheck
from leaklint.domain.steps import Kind


def _claims(fault: Fault) -> bool:
    step, labels = fault.step, fault.experiment.fit.labels
    if not fault.leaks_values and fault.exposure is not Exposure.REFITTED:
        return False
    if step.kind is Kind.TARGET:
        return True
    if labels is None or (step.group_keys is None and step.kind is not Kind.FREQUENCY):
        return False
    names = frozenset(labels.columns) if labels.only_column else labels.blended().origins
    if step.group_keys is not None and step.of & names:
        return not _is_of_another_column(fault, names | labels.blended().origins)
    # A count among the rows of one class: `df[df.churned == 1].city.value_counts()`.
    cuts = [cut for path in step.rows for cut, _ in path.sides if not cut.on_missing]
    return any(cut.columns & names for cut in cuts)


def _is_of_another_column(fault: Fault, label: frozenset[Hashable]) -> bool:
    """Of the means of every column, only one may be used: `df.groupby("sex").mean()["age"]`."""
    step, tables = fault.step, (fault.experiment.fit.features, fault.experiment.used)
    others = step.of - label - (step.group_keys or frozenset())
    shaped = [c.origins for table in tables for c in table.every_column() if c.steps & step.bit]
    return all(origins & others and not origins & label for origins in shaped)


def _describe(names: Names) -> tuple[str, str]:
    return (
        f"{names.step} writes the labels of {names.held_out} into the features",
        f"learn the encoding from {names.training} alone, or use `TargetEncoder` in a pipeline",
    )


def _formerly(fault: Fault) -> str | None:
    return "LKL201" if fault.exposure is Exposure.REFITTED else None


RULE = Rule(
    "LKL104",
    "target-encoding-leak",
    "A target statistic includes held-out rows",
    StepCheck(_claims, 2, _describe, "catastrophic", formerly=_formerly),
)
