"""The audit as one page, with no script and no network. The template escapes every value."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from leaklint import __version__
from leaklint.audit.formats import wording
from leaklint.findings import IMPACTS
from leaklint.reports import Style
from leaklint.reports.text import counted, printable
from leaklint.scores import VERDICTS, Audit, Leak, Place, Reason, Score

MOST_REASONS = 8
FEWEST_SCORES = 5
"""A reason that bears on fewer is left out of the summary."""


class Card(NamedTuple):
    """The scores that share one story, and the code that it tells of."""

    number: int
    scores: list[Score]
    listing: dict[tuple[str, int | None], dict[int, str]]
    """For each file and cell, its lines by their numbers."""

    def anchor(self, at: Place | Reason | Leak | Score) -> str:
        return self.line_anchor((at.path, at.cell), at.line)

    def line_anchor(self, part: tuple[str, int | None], line: int) -> str:
        return f"s{self.number}-{list(self.listing).index(part)}-{line}"

    @property
    def faulty_lines(self) -> set[str]:
        return set(map(self.anchor, self.scores[0].findings))

    @property
    def doubted_lines(self) -> set[str]:
        return set(map(self.anchor, self.scores[0].reasons))


def render(audit: Audit, style: Style) -> Iterator[str]:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(where=wording.where, silence=wording.silence, assurance=_assurance)
    environment.globals.update(worst=_worst, briefly=_briefly, split_path=os.path.split)
    worst_first = sorted(audit.scores, key=_gravity)
    groups = enumerate(wording.alike(worst_first), 1)
    counts = Counter(score.verdict for score in audit.scores)
    yield environment.from_string(_resource("page.html")).render(
        audit=audit,
        cards=[Card(number, scores, _listing(scores)) for number, scores in groups],
        counts={verdict: counts[verdict] for verdict in VERDICTS},
        obstacles=_commonest_reasons(audit.scores),
        summary=wording.summary(audit),
        stylesheet=_resource("page.css"),
        version=__version__,
    )


def _commonest_reasons(scores: Sequence[Score]) -> list[tuple[tuple[str, str], int]]:
    counts: Counter[tuple[str, str]] = Counter()
    for score in scores:
        if score.verdict == "unknown":
            counts.update(dict.fromkeys(((why.message, why.remedy) for why in score.reasons), 1))
    return [pair for pair in counts.most_common(MOST_REASONS) if pair[1] >= FEWEST_SCORES]


def _briefly(at: Place | Score, within: str) -> str:
    """A box has no room for folders."""
    name = at.path if at.path == within else os.path.basename(at.path)
    return wording.where(Place(name, at.cell, at.line), at.path if at.path == within else None)


def _worst(score: Score) -> Leak:
    return max(score.findings, key=lambda leak: IMPACTS.index(leak.impact))


def _gravity(score: Score) -> tuple[int, int]:
    impact = IMPACTS.index(_worst(score).impact) if score.findings else 0
    return VERDICTS.index(score.verdict), -impact


def _assurance(score: Score) -> str:
    """What was verified, in a line."""
    splits = [stage.name for stage in score.stages if stage.kind == "split"]
    steps = sum(stage.kind == "step" for stage in score.stages)
    learning = f"{counted(steps, 'learning step')} checked" if steps else "no learning step"
    return f"{', then '.join(splits) or 'separate sources'}; {learning}"


def _resource(name: str) -> str:
    return files("leaklint.audit.formats").joinpath(name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Characters that would reorder the text, or cannot be saved, appear as escapes."""
    return printable(value) if type(value) is str else value


def _listing(scores: Sequence[Score]) -> dict[tuple[str, int | None], dict[int, str]]:
    first = scores[0]
    places: list[Place | Reason | Leak | Score] = [stage.at for stage in first.stages]
    places += [*first.findings, *first.reasons, *first.called_from, *scores]
    listing: dict[tuple[str, int | None], dict[int, str]] = {}
    files_in_turn = list(dict.fromkeys(at.path for at in places))
    for at in sorted(places, key=lambda at: (files_in_turn.index(at.path), at.cell or 0, at.line)):
        lines = listing.setdefault((at.path, at.cell), {})
        for number, text in enumerate(at.code.expandtabs(4).split("\n"), at.line):
            lines.setdefault(number, text)
    return listing
