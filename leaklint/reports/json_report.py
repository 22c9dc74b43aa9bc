"""The whole report as JSON. Fields may be added, and are never removed."""

import json
from collections.abc import Iterator

from leaklint.reports import Style
from leaklint.results import Run

VERSION = 1


def render(run: Run, style: Style) -> Iterator[str]:
    report = run.report()
    findings = [
        {**finding._asdict(), "related": [location._asdict() for location in finding.related]}
        for finding in report.findings
    ]
    problems = [problem._asdict() for problem in report.problems]
    yield json.dumps(
        {"version": VERSION, "files": report.files, "findings": findings, "problems": problems},
        indent=2,
    )
