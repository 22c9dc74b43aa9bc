"""LKL403: a one-hot encoder that meets held-out rows has no `handle_unknown`."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.domain.overlap import Relation, relate
from leaklint.domain.steps import Kind


def check(evidence: Evidence) -> Iterator[Detection]:
    for use in evidence.held_out:
        for step in evidence.record.steps_in(use.used.steps):
            if step.kind is not Kind.ONE_HOT or not step.rejects_unseen or step.built is None:
                continue
            if relate(step.rows, use.used.rows) is Relation.DISJOINT:
                yield Detection(
                    "LKL403",
                    "small",
                    f"`{step.maker}` fails on any category that only "
                    f"{wording.held_out_name(use)} may hold",
                    'pass `handle_unknown="ignore"`',
                    Label(step.built, "built here"),
                    (Label(step.site, "learned here"), *wording.story(use, None)),
                    step.calls,
                )
