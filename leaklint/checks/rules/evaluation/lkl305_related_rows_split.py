"""LKL305: rows that were made from the same data are split as if they were unrelated."""

from collections.abc import Iterator

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.scattering import scatterings
from leaklint.checks.rule import Rule
from leaklint.domain.derivation import Motion


def _check(evidence: Evidence) -> Iterator[Detection]:
    for found in scatterings(evidence):
        if not found.is_of_pieces:
            continue
        if found.cause.motion is Motion.WINDOW:
            mend = "split the series by time or by group first, and cut each side into windows"
        else:
            mend = "split by original, with `GroupShuffleSplit` or `GroupKFold`"
        yield Detection(
            "LKL305",
            "large",
            f"{found.cause.name} are {found.scatter.how}, "
            "so each held-out row has a near copy in training",
            mend,
            Label(found.site, "split here"),
            found.related("made here"),
            found.scatter.calls,
            experiments=tuple(found.experiments),
            cause=(*found.cause.calls, found.cause.site),
        )


RULE = Rule("LKL305", "related-rows-split", "Windows or pieces of one row are split apart", _check)
