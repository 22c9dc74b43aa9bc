"""LKL403: a one-hot encoder that meets held-out rows has no `handle_unknown`."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.overlap import Relation, relate
from leaklint.domain.steps import Kind, Trait


def _check(evidence: Evidence) -> Iterator[Detection]:
    for use in evidence.held_out:
        for step in evidence.record.ledger.steps_in(use.used.steps):
            if (
                step.kind is not Kind.ONE_HOT
                or Trait.REJECTS_UNSEEN not in step.traits
                or step.learner.built is None
            ):
                continue
            if relate(step.rows, use.used.rows) is Relation.DISJOINT:
                yield Detection(
                    "LKL403",
                    "small",
                    f"`{step.learner.name}` fails on any category that only "
                    f"{wording.held_out_name(use)} may hold",
                    'pass `handle_unknown="ignore"`',
                    Label(step.learner.built, "built here"),
                    (Label(step.site, "learned here"), *wording.story(use, None)),
                    step.calls,
                )


RULE = Rule(
    "LKL403", "unknown-categories", "A one-hot encoder has no handle_unknown", _check, default=False
)
