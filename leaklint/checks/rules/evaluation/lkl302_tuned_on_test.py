"""LKL302: the rows that choose the model also give its last score."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.experiments import Experiment
from leaklint.domain.overlap import overlap, parting_cut


def _check(evidence: Evidence) -> Iterator[Detection]:
    uses = [use for use in evidence.held_out if not use.implied and not _is_fold(use)]
    for chooser in uses:
        if chooser.chose is None:
            continue
        rows = chooser.used.rows
        if any(not overlap(use.used.rows, rows) for use in uses):
            continue
        is_early_stop = chooser.chose == chooser.fit.site
        later = [use for use in uses if use.scored and not (is_early_stop and use.chose)]
        if later:
            name = wording.held_out_name(chooser)
            yield Detection(
                "LKL302",
                "large",
                f"{name} chooses the model and also gives its last score, which is then too high",
                f"choose on a validation set, and keep {name} for one final score",
                Label(chooser.chose, "chosen here"),
                tuple(wording.story(later[-1], parting_cut(chooser.fit.features.rows, rows))),
                chooser.calls if chooser.chose.source is chooser.site.source else (),
            )


def _is_fold(experiment: Experiment) -> bool:
    cut = parting_cut(experiment.fit.features.rows, experiment.used.rows)
    return cut is not None and cut.is_folds


RULE = Rule(
    "LKL302",
    "tuned-on-test",
    "The rows that choose a model give its last score",
    _check,
    default=False,
)
