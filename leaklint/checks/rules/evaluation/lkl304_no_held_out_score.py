"""LKL304: a model is scored, but only ever on its own training rows."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule


def _check(evidence: Evidence) -> Iterator[Detection]:
    evaluated = {use.fit.model for use in evidence.held_out if use.scored}
    for use in evidence.record.experiments:
        fit = use.fit
        if use.scored and fit.supervised and fit.model not in evaluated:
            if use.used.rows == fit.features.rows and not wording.is_called_test(use):
                evaluated.add(fit.model)
                yield Detection(
                    "LKL304",
                    "large",
                    f"{wording.model_name(fit)} is scored only on the rows that it was trained on",
                    "score it on held-out rows, or cross-validate it",
                    Label(use.scored, "scored here"),
                    (Label(fit.site, "trained here"),),
                    use.calls,
                )


RULE = Rule(
    "LKL304",
    "no-held-out-score",
    "A model is scored only on its training rows",
    _check,
    default=False,
)
