"""From the results of single files to one run, in which each mistake stands once."""

from collections import defaultdict

from leaklint.audit.gathering import gather_scores
from leaklint.findings import IMPACTS, Problem
from leaklint.results import Entry, FileResult, Run
from leaklint.settings import SettingsFinder


def gather(
    results: dict[str, FileResult],
    problems: list[Problem],
    finder: SettingsFinder,
    with_scores: bool = False,
) -> Run:
    checked = {}
    problems = list(problems)
    ways: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
    for path, result in sorted(results.items()):
        for entry in result.entries:
            ways[entry.identity].append((path, entry))
        problems += result.problems
        # A fix that could not be written is an error too, but its file was checked.
        if result.mended or not any(problem.level == "error" for problem in result.problems):
            checked[path] = finder.for_file(path).codes_for(path)
    problems.sort(key=lambda problem: problem.path)
    excused = {identity for result in results.values() for identity in result.excused}
    entries = [
        _spokesman(found)
        for identity, found in ways.items()
        # As within one file, a function that has callers is judged by them.
        if not (identity in excused and all(entry.is_in_uncalled_function for _, entry in found))
    ]
    entries.sort(key=_place)
    baselined = {identity for result in results.values() for identity in result.baselined}
    mended = tuple((path, fixes) for path in checked if (fixes := results[path].mended))
    run = Run(checked, entries, problems, len(baselined.difference(ways)), mended)
    silenced = {entry.identity: entry for result in results.values() for entry in result.suppressed}
    for entry in entries:
        silenced.pop(entry.identity, None)
    run = run._replace(suppressed=tuple(sorted(silenced.values(), key=_place)))
    if not with_scores:
        return run
    audited = [score for _, result in sorted(results.items()) for score in result.scores]
    return run._replace(scores=gather_scores(audited))


def _spokesman(ways: list[tuple[str, Entry]]) -> Entry:
    """The worst use, and among equals the module's own account, which knows of a fix."""
    _, entry = min(
        ways, key=lambda way: (-IMPACTS.index(way[1].finding.impact), way[0] != way[1].finding.path)
    )
    learners = {name for _, other in ways for name in other.learners}
    return entry._replace(learners=tuple(sorted(learners)))


def _place(entry: Entry) -> tuple[str, int, int, int, str]:
    finding = entry.finding
    return finding.path, finding.cell or 0, finding.line, finding.column, finding.code
