"""LKL502: rows with lags, windows or a shifted label are split without regard to time."""

from collections.abc import Iterator

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.scattering import scatterings
from leaklint.checks.rule import Rule


def _check(evidence: Evidence) -> Iterator[Detection]:
    for found in scatterings(evidence):
        if found.is_of_pieces:
            continue
        mend = "hold out the latest rows, as `train_test_split(..., shuffle=False)` does"
        yield Detection(
            "LKL502",
            "large",
            f"rows that read their neighbours in time are {found.scatter.how}, "
            "so the model is trained on what follows each held-out row",
            "cross-validate with `TimeSeriesSplit`" if found.cut.is_folds else mend,
            Label(found.site, "split here"),
            found.related("reads other rows here"),
            found.scatter.calls,
            experiments=tuple(found.experiments),
            cause=(*found.cause.calls, found.cause.site),
        )


RULE = Rule(
    "LKL502", "shuffled-time-series", "Rows with lags or windows are split at random", _check
)
