"""LKL302: the rows that choose the model also give its last score."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.experiments import Experiment
from leaklint.domain.overlap import overlap, parting_cut


def _check(evidence: Evidence) -> Iterator[Detection]:
    yield from _searched_on_held_out_rows(evidence)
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


def _searched_on_held_out_rows(evidence: Evidence) -> Iterator[Detection]:
    for use in evidence.held_out:
        tuning, rows = use.fit.tuning, use.used.rows
        if tuning and use.scored and overlap(tuning.rows, rows):
            # With a later score on rows that the search never saw, this one is only a check.
            if all(overlap(tuning.rows, o.used.rows) for o in evidence.held_out if o.scored):
                name = wording.held_out_name(use)
                yield Detection(
                    "LKL302",
                    "large",
                    f"this search chooses parameters on rows that include {name}, "
                    "and a model with them is then scored there",
                    f"search on {wording.training_name(use.fit)} alone",
                    Label(tuning.site, "chosen here"),
                    tuple(wording.story(use, parting_cut(use.fit.features.rows, rows))),
                    tuning.calls,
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
