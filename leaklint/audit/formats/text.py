"""The audit for a terminal."""

from collections.abc import Iterator

from leaklint.audit.formats import wording
from leaklint.findings import Problem
from leaklint.reports import Style
from leaklint.reports.concise import paint
from leaklint.reports.text import position, printable
from leaklint.scores import Audit, Score, Stage

_VERDICT_COLUMN = 72
_COLOURS = {"leaky": "red", "unknown": "yellow", "training": None, "clear": "green"}
_HEADINGS = {"source": "rows", "split": "split", "step": "step", "model": "model"}


def render(audit: Audit, style: Style) -> Iterator[str]:
    for scores in wording.alike(audit.scores):
        yield from (_headline(score, style) for score in scores)
        for heading, text in _story(scores[0]):
            yield printable(f"  {heading:<8} {text}", style.encoding)
        yield ""
    yield wording.summary(audit)


def _headline(score: Score, style: Style) -> str:
    at = position(Problem(score.path, score.cell, score.line, "warning", ""))
    what = printable(f"  {score.metric} {score.subject}".rstrip(), style.encoding)
    gap = " " * max(2, _VERDICT_COLUMN - len(at) - len(what))
    verdict = paint(score.verdict, style, fg=_COLOURS[score.verdict], bold=True)
    return f"{paint(at, style, bold=True)}{what}{gap}{verdict}"


def _story(score: Score) -> Iterator[tuple[str, str]]:
    if score.called_from:
        yield (
            "called",
            "from " + ", then ".join(wording.where(at, score.path) for at in score.called_from),
        )
    for stage in score.stages:
        if stage.kind in _HEADINGS:
            yield _HEADINGS[stage.kind], _stage(stage, score.path)
    for leak in score.findings:
        yield leak.rule, f"{wording.where(leak, score.path)}: {leak.message} [{leak.impact}]"
        yield "", wording.silence(leak) or f"help: {leak.help}"
    for reason in score.reasons:
        yield "unknown", f"{wording.where(reason, score.path)}: {reason.message}"
        if reason.remedy:
            yield "", f"help: {reason.remedy}"
    yield from (("note", note) for note in score.notes)


def _stage(stage: Stage, path: str) -> str:
    name = stage.name.removeprefix("split ") if stage.kind == "split" else stage.name
    return f"{name} ({wording.where(stage.at, path)})" + (stage.detail and f": {stage.detail}")
