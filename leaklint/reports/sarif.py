"""SARIF 2.1.0, as GitHub code scanning reads it."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from leaklint import __version__, catalogue
from leaklint.checks.rule import Rule
from leaklint.findings import Problem
from leaklint.registry import RULES
from leaklint.reports import Style
from leaklint.reports.hosted import LEVELS, Region, Repository, with_cell
from leaklint.results import Entry, Run

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1024

Json = dict[str, Any]


def render(run: Run, style: Style) -> Iterator[str]:
    repository = Repository()
    driver = {
        "name": "leaklint",
        "version": __version__,
        "rules": [_rule(rule) for rule in RULES.values()],
    }
    invocation = {
        "executionSuccessful": all(problem.level != "error" for problem in run.problems),
        "toolExecutionNotifications": [_notification(p, repository) for p in run.problems],
    }
    sarif_run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": [
            *(_result(entry, repository) for entry in run.entries),
            *(_result(entry, repository) | _suppression(entry) for entry in run.suppressed),
        ],
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [sarif_run]}, indent=2)


def _rule(rule: Rule) -> Json:
    page = catalogue.entry(rule.code)
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": page.description[:_LONGEST_DESCRIPTION]},
        "help": {"text": page.readme, "markdown": page.readme},
        "properties": {"tags": ["correctness", "data-leakage"]},
    }


def _result(entry: Entry, repository: Repository) -> Json:
    finding = entry.finding
    # Two places in one raw line of a notebook can come out the same.
    related = dict.fromkeys(
        (repository.region(excerpt), with_cell(excerpt.location)) for excerpt in entry.excerpts[1:]
    )
    # GitHub shows a related location only where the message links to it.
    links = ", ".join(
        f"[{_link_text(message)}]({number})" for number, (_, message) in enumerate(related, 1)
    )
    text = _literal(f"{with_cell(finding)}. Help: {finding.help}.")
    return {
        "ruleId": finding.code,
        "ruleIndex": list(RULES).index(finding.code),
        "level": LEVELS[finding.impact],
        "message": {"text": f"{text} See: {links}." if links else text},
        "locations": [_location(repository.region(entry.excerpts[0]))],
        "relatedLocations": [
            {"id": number, **_location(region), "message": {"text": _literal(message)}}
            for number, (region, message) in enumerate(related, 1)
        ],
        "properties": {
            "impact": finding.impact,
            "fixable": finding.fixable,
            "unsafe_fixable": finding.unsafe_fixable,
        },
    }


def _suppression(entry: Entry) -> Json:
    why = {"justification": entry.justification} if entry.justification else {}
    return {"suppressions": [{"kind": "inSource", **why}]}


def _notification(problem: Problem, repository: Repository) -> Json:
    place: Json = {"artifactLocation": _artifact(repository.path(problem.path))}
    if problem.cell is None and problem.line is not None:
        place["region"] = {"startLine": problem.line}
    return {
        "level": problem.level,
        "message": {"text": _literal(with_cell(problem))},
        "locations": [{"physicalLocation": place}],
    }


def _location(region: Region) -> Json:
    bounds = {"startLine": region.line, "endLine": region.end_line}
    if region.columns is not None:
        bounds["startColumn"], bounds["endColumn"] = region.columns
    return {"physicalLocation": {"artifactLocation": _artifact(region.path), "region": bounds}}


def _artifact(path: str) -> Json:
    return {"uri": quote(os.fsencode(path))}


def _literal(text: str) -> str:
    """Keep the user's `df["a"](1)` from being read as a link, and `{0}` as a placeholder."""
    if re.search(r"\{\d+\}|\{\{|\}\}", text):
        text = text.replace("{", "{{").replace("}", "}}")
    return _escaped_brackets(text) if "](" in text else text


def _link_text(text: str) -> str:
    return _literal(text) if "](" in text else _escaped_brackets(_literal(text))


def _escaped_brackets(text: str) -> str:
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text)
