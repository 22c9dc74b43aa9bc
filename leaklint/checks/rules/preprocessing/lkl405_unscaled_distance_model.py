"""LKL405: raw table columns feed k-NN, an SVM or k-means with no scaling."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.marks import MarkKind
from leaklint.domain.steps import Kind

_LEAVES_UNITS = frozenset(
    {
        Kind.IMPUTE,
        Kind.BOUNDS,
        Kind.FILTER,
        Kind.SELECT,
        Kind.RESAMPLE,
        Kind.CLEAN,
        Kind.CODES,
        Kind.ORDINAL,
    }
)


def _check(evidence: Evidence) -> Iterator[Detection]:
    for fit in evidence.record.fits:
        features = fit.features
        if fit.family != "distance" or features.only_column:
            continue
        if any(path.origin.is_vague for path in features.rows):
            continue
        if not features.steps & ~evidence.record.ledger.mask_of(*_LEAVES_UNITS, MarkKind.REREAD):
            yield Detection(
                "LKL405",
                "small",
                f"{wording.model_name(fit)} measures distances on unscaled columns, "
                "so the one with the largest units decides",
                "put a scaler before it in a pipeline",
                Label(fit.site, "trained here"),
                (),
                fit.calls,
            )


RULE = Rule(
    "LKL405", "unscaled-distance-model", "Raw columns feed a distance model", _check, default=False
)
