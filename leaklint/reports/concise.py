"""A line for each finding."""

from collections.abc import Iterator
from typing import Any

from leaklint.findings import Finding, Problem
from leaklint.reports import Style
from leaklint.reports.text import fix_marks, position, printable
from leaklint.results import Run

_IMPACT_COLOURS = {"negligible": None, "small": "yellow", "large": "red", "catastrophic": "red"}


def render(run: Run, style: Style) -> Iterator[str]:
    return (headline(entry.finding, style) for entry in run.entries)


def headline(finding: Finding, style: Style) -> str:
    parts = (
        paint(f"{position(finding)}:", style, bold=True),
        paint(finding.code, style, fg="red", bold=True),
        printable(finding.message, style.encoding),
        paint(f"[{finding.impact}]", style, fg=_IMPACT_COLOURS[finding.impact]),
    )
    return " ".join([*parts, *(paint(mark, style, fg="green") for mark in fix_marks(finding))])


def problem_line(problem: Problem, style: Style) -> str:
    return complaint(problem.level, f"{position(problem)}: {problem.message}", style)


def complaint(level: str, message: str, style: Style) -> str:
    label = paint(f"{level}:", style, fg="red" if level == "error" else "yellow", bold=True)
    return f"{label} {printable(message, style.encoding)}"


def paint(text: str, style: Style, **attributes: Any) -> str:
    """Printable text, coloured if the destination shows colour."""
    text = printable(text, style.encoding)
    if not style.colour:
        return text
    import click

    return click.style(text, **attributes)
