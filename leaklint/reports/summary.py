"""The one-line summary, and the table of `--statistics`."""

from collections import Counter
from collections.abc import Iterator

from leaklint.findings import IMPACTS
from leaklint.registry import RULES
from leaklint.reports import Style
from leaklint.reports.concise import paint
from leaklint.reports.text import counted
from leaklint.results import Run


def summary(run: Run) -> str:
    unchecked = {problem.path for problem in run.problems if problem.level == "error"}
    unchecked -= run.checked.keys()
    warnings = sum(problem.level == "warning" for problem in run.problems)
    files = counted(len(run.checked), "file")
    if run.entries:
        impacts = Counter(entry.finding.impact for entry in run.entries)
        levels = ", ".join(f"{impacts[name]} {name}" for name in IMPACTS[::-1] if impacts[name])
        flagged = len({entry.finding.path for entry in run.entries})
        where = files if flagged >= len(run.checked) else f"{flagged:,} of {files}"
        parts = [f"{counted(len(run.entries), 'finding')} ({levels}) in {where}"]
    elif run.checked:
        parts = [f"No {'new ' if run.baselined else ''}findings in {files}"]
    else:
        parts = ["No files were checked"]
    if fixable := sum(entry.finding.fixable for entry in run.entries):
        parts.append(f"{fixable:,} fixable with --fix")
    if unsafe := sum(entry.finding.unsafe_fixable for entry in run.entries):
        parts.append(f"{unsafe:,} {'more' if fixable else 'fixable'} with --fix --unsafe-fixes")
    if run.baselined:
        parts.append(f"{run.baselined:,} in the baseline")
    if run.suppressed:
        parts.append(f"{len(run.suppressed):,} suppressed")
    if warnings:
        parts.append(counted(warnings, "warning"))
    if unchecked:
        parts.append(f"{counted(len(unchecked), 'path')} could not be checked")
    return "; ".join(parts) + "." + _how_much_was_seen(run)


def _how_much_was_seen(run: Run) -> str:
    if run.scores is None or not run.checked:
        return ""
    unknown = sum(score.verdict == "unknown" for score in run.scores)
    traced = f" {counted(len(run.scores) - unknown, 'score')} traced, {unknown:,} not understood"
    return traced + (" (see `leaklint audit`)." if unknown else ".")


def statistics(run: Run, style: Style) -> Iterator[str]:
    """How often each rule fired, the most frequent first."""
    counts = Counter(sorted(entry.finding.code for entry in run.entries))
    for code, count in counts.most_common():
        yield f"{count:5}  {paint(code, style, fg='red', bold=True)}  {RULES[code].name}"
