"""GitHub Actions annotations."""

from collections.abc import Iterator

from leaklint.findings import IMPACTS
from leaklint.reports import Style
from leaklint.reports.hosted import LEVELS, Repository, describe_related, with_cell
from leaklint.reports.text import fix_marks, printable
from leaklint.results import Run


def render(run: Run, style: Style) -> Iterator[str]:
    repository = Repository()
    # A step shows only its first ten errors and ten warnings.
    worst_first = sorted(run.entries, key=lambda entry: -IMPACTS.index(entry.finding.impact))
    for finding, excerpts, *_ in worst_first:
        region = repository.region(excerpts[0])
        properties: dict[str, object] = {
            "title": f"leaklint {finding.code} ({finding.name})",
            "file": region.path,
            "line": region.line,
            "endLine": region.end_line,
        }
        if region.columns is not None and region.line == region.end_line:
            properties["col"], properties["endColumn"] = region.columns
        lines = [
            " ".join([with_cell(finding), f"[{finding.impact}]", *fix_marks(finding)]),
            *describe_related(finding, repository),
            f"help: {finding.help}",
        ]
        yield _command(LEVELS[finding.impact], properties, lines)
    for problem in run.problems:
        properties = {"title": "leaklint", "file": repository.path(problem.path)}
        if problem.cell is None and problem.line is not None:
            properties["line"] = problem.line
        yield _command(problem.level, properties, [with_cell(problem)])


def _command(level: str, properties: dict[str, object], lines: list[str]) -> str:
    listed = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {listed}::" + "%0A".join(map(_escaped, lines))


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
