"""LKL404: integer codes with no stated order feed a linear or distance model."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.steps import Kind

_CODERS = ("LabelEncoder", "OrdinalEncoder", "factorize", "cat.codes")
_EXPANDING = (Kind.ONE_HOT, Kind.DUMMIES, Kind.TARGET)


def _check(evidence: Evidence) -> Iterator[Detection]:
    for fit in evidence.record.fits:
        if fit.family == "other":
            continue
        steps = evidence.record.ledger.steps_in(evidence.feature_steps(fit.features, fit))
        for step in steps:
            is_expanded = any(s.kind in _EXPANDING and s.inputs & step.bit for s in steps)
            if step.learner.name in _CODERS and not is_expanded:
                yield Detection(
                    "LKL404",
                    "small",
                    f"{wording.step_name(step, by_class=True)} numbers the categories in no stated "
                    f"order, and {wording.model_name(fit)} takes those numbers for amounts",
                    "one-hot encode them, or give their order with `categories=`",
                    Label(step.site, "numbered here"),
                    (Label(fit.site, "trained here"),),
                    step.calls,
                )


RULE = Rule(
    "LKL404", "codes-for-categories", "Unordered codes feed a linear model", _check, default=False
)
