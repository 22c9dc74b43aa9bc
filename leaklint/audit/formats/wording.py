"""What the text and the page say alike."""

from collections import Counter
from collections.abc import Sequence

from leaklint.findings import Problem
from leaklint.reports.text import counted
from leaklint.scores import VERDICTS, Audit, Leak, Place, Reason, Score

Located = Place | Reason | Leak | Score | Problem
_SILENCERS = {
    "comment": "suppressed by a marker",
    "baseline": "in the baseline",
    "settings": "turned off in the settings",
}


def summary(audit: Audit) -> str:
    files = counted(audit.files, "file")
    if not audit.scores:
        return f"No score was found in {files}."
    counts = Counter(score.verdict for score in audit.scores)
    verdicts = ", ".join(f"{counts[name]:,} {name}" for name in VERDICTS if counts[name])
    return f"{counted(len(audit.scores), 'score')} in {files}: {verdicts}."


def where(at: Located, within: str | None = None) -> str:
    """`line 8`, `cell 3, line 2`, or in another file than `within`, `prep.py, line 8`."""
    parts = [at.path] if at.path != within else []
    parts += [f"cell {at.cell}"] if at.cell is not None else []
    return ", ".join([*parts, f"line {at.line}"] if at.line is not None else parts)


def silence(leak: Leak) -> str:
    if leak.silenced is None:
        return ""
    if leak.silenced != "comment":
        return _SILENCERS[leak.silenced]
    return f"{_SILENCERS['comment']}: {leak.justification or 'no reason is given'}"


def alike(scores: Sequence[Score]) -> list[list[Score]]:
    """Accuracy, recall and the rest of one set of predictions share their whole story."""
    groups: dict[object, list[Score]] = {}
    for score in scores:
        story = (score.verdict, score.stages, score.findings, score.reasons, score.notes)
        groups.setdefault((score.path, score.subject, score.called_from, story), []).append(score)
    return list(groups.values())
