"""LKL306: `groups=` goes to a splitter that ignores it."""

from collections.abc import Iterator, Sequence

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.rule import Rule
from leaklint.domain.overlap import parting_cut
from leaklint.domain.record import Record
from leaklint.domain.rows import Cut


def _check(evidence: Evidence) -> Iterator[Detection]:
    for experiment in evidence.held_out:
        cut = parting_cut(experiment.fit.features.rows, experiment.used.rows)
        if cut and cut.ignored_groups is not None and not _also_heeds_groups(cut, evidence.runs):
            yield Detection(
                "LKL306",
                "large",
                "these folds ignore the groups that they are given, "
                "so rows of one group fall on both sides",
                "split with `GroupKFold`, `StratifiedGroupKFold` or `GroupShuffleSplit`",
                Label(cut.site, "groups ignored here"),
                tuple(wording.story(experiment, None)),
                cut.ignored_groups,
            )


def _also_heeds_groups(cut: Cut, runs: Sequence[Record]) -> bool:
    """`for cv in (KFold(), GroupKFold()):` compares the two on purpose."""
    paths = (path for run in runs for use in run.experiments for path in use.used.rows)
    cuts = (other for path in paths for other, _ in path.sides)
    return any(other.site == cut.site and "Group" in other.splitter for other in cuts)


RULE = Rule("LKL306", "groups-ignored", "A splitter ignores the groups that it is given", _check)
