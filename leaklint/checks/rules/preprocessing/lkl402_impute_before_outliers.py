"""LKL402: single-value imputation precedes IQR bounds, which it collapses."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.steps import Kind, Step, Trait

_MANY_VALUED = ("KNNImputer", "IterativeImputer", "RandomSampleImputer")


def _check(evidence: Evidence) -> Iterator[Detection]:
    record = evidence.record
    reported = set()
    for step in filter(_is_iqr_bound, record.steps):
        fills = [fill for fill in record.ledger.steps_in(step.inputs) if _fills_one_value(fill)]
        # The two quartiles of one pair of bounds are one mistake.
        if fills and (mistake := (fills[-1].site, step.applied or step.site)) not in reported:
            reported.add(mistake)
            yield Detection(
                "LKL402",
                "small",
                f"{wording.step_name(step, by_class=True)} takes quartiles of values that "
                f"{wording.step_name(fills[-1], by_class=True)} has filled in, "
                "which narrows the bounds",
                "handle the outliers first, then impute",
                Label(step.site, "bounds learned here"),
                (Label(fills[-1].site, "fill value learned here"),),
                step.calls,
            )


def _is_iqr_bound(step: Step) -> bool:
    is_iqr = Trait.QUARTILE in step.traits or step.learner.name in ("iqr", "IQROutlierDetector")
    return step.kind is Kind.BOUNDS and is_iqr


def _fills_one_value(step: Step) -> bool:
    return (
        step.kind is Kind.IMPUTE
        and step.learner.name not in _MANY_VALUED
        and step.group_keys is None
    )


RULE = Rule(
    "LKL402", "impute-before-outliers", "Imputation collapses IQR bounds", _check, default=False
)
