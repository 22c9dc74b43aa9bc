"""GitLab's code quality report."""

import json
from collections import Counter
from collections.abc import Iterator

from leaklint.fingerprints import digest
from leaklint.reports import Style
from leaklint.reports.hosted import Region, Repository, describe_related, with_cell
from leaklint.reports.text import fix_marks
from leaklint.results import Run

_SEVERITIES = {"negligible": "info", "small": "minor", "large": "major", "catastrophic": "critical"}


def render(run: Run, style: Style) -> Iterator[str]:
    repository = Repository()
    occurrences: Counter[tuple[str, str, str]] = Counter()
    issues = []
    for finding, excerpts, fingerprint, *_ in run.entries:
        own, *related = map(repository.region, excerpts)
        identity = own.path, finding.code, fingerprint
        occurrences[identity] += 1
        # GitLab shows only the description, so the related locations are also told there.
        headline = " ".join([with_cell(finding), *fix_marks(finding)])
        story = [headline, *describe_related(finding, repository)]
        issues.append(
            {
                "description": f"{finding.code} {'; '.join(story)}; help: {finding.help}",
                "check_name": finding.code,
                "fingerprint": digest(*identity, str(occurrences[identity])),
                "severity": _SEVERITIES[finding.impact],
                "location": _location(own),
                "other_locations": [_location(region) for region in related],
            }
        )
    yield json.dumps(issues, indent=2)


def _location(region: Region) -> dict[str, object]:
    return {"path": region.path, "lines": {"begin": region.line, "end": region.end_line}}
