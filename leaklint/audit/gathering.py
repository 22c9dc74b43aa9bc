"""From the scores of single files to those of a run."""

from collections.abc import Sequence

from leaklint.results import Audited
from leaklint.scores import Score


def gather_scores(audited: Sequence[Audited]) -> tuple[Score, ...]:
    """A function that another file calls is judged by that call, and not by itself."""
    covered = {place for entry in audited for place in entry.covers}
    scores = {entry.identity: entry.score for entry in audited if entry.unless not in covered}
    return tuple(sorted(scores.values(), key=_order))


def _order(score: Score) -> tuple[object, ...]:
    calls = [(at.cell or 0, at.line) for at in score.called_from]
    return score.path, [*calls, (score.cell or 0, score.line)]
