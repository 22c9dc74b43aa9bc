"""The way of the rows to one score, in order: sources, splits, steps and the model."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from leaklint.audit.doubts import feature_marks
from leaklint.audit.escapes import Escapes
from leaklint.audit.listing import Use
from leaklint.audit.origins import is_data, is_gathered_plainly
from leaklint.audit.places import place_of
from leaklint.audit.reasons import callee_of
from leaklint.checks import wording
from leaklint.checks.detection import Detection
from leaklint.checks.variables import variable_holding
from leaklint.domain.bindings import Standpoint
from leaklint.domain.overlap import Relation, dividing_cut, overlap, relate
from leaklint.domain.rows import Cut, CutKind, Path, Rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Step
from leaklint.flow.guesses.scores import called_name
from leaklint.registry import RULES
from leaklint.scores import Lane, Stage
from leaklint.sources import Source

_HOW = {
    CutKind.RANDOM: "at random",
    CutKind.RANGE: "by position",
    CutKind.VALUE: "by a value",
    CutKind.FLAG: "in two",
}


def stages_of(
    use: Use, findings: Sequence[Detection], escapes: Escapes, linted: Source
) -> tuple[Stage, ...]:
    return _Way(use, findings, linted).stages(escapes)


class _Way:
    def __init__(self, use: Use, findings: Sequence[Detection], linted: Source) -> None:
        self._use, self._findings, self._linted = use, findings, linted
        self._fit = use.experiment.fit
        self._trained, self._used = self._fit.features.rows, use.experiment.used.rows
        # Where a finding says that they were meant as held out, the picture has both lanes.
        is_overlap = any(found.code == "LKL301" for found in findings)
        self._is_training = use.is_on_training_rows and not is_overlap
        self._in_training, self._in_use = feature_marks(use)
        self._cuts = self._splits()

    def stages(self, escapes: Escapes) -> tuple[Stage, ...]:
        """What lies between the splits is sorted by how many of them have narrowed its rows."""
        ledger, mask = self._use.record.ledger, self._in_training | self._in_use
        between = [
            (self._depth(step), step.bit, self._step(step)) for step in ledger.steps_in(mask)
        ]
        for mark in escapes.unseen_marks(mask):
            name = callee_of(mark, ledger) or called_name(mark.site.node) or "code"
            lane = self._applied(mark.bit)
            stage = Stage("unseen", name, "not followed", place_of(mark.site, self._linted), lane)
            between.append((self._depth_at(mark.site), mark.bit, stage))
        between += [(depth, 1 << len(ledger), self._split(c)) for depth, c in enumerate(self._cuts)]
        ordered = [stage for *_, stage in sorted(between, key=lambda entry: entry[:2])]
        model = self._model()
        shown = {rule for stage in (*ordered, model) for rule in stage.rules}
        faults = [self._fault(found) for found in self._findings if found.code not in shown]
        return tuple(dict.fromkeys([*self._sources(), *faults, *ordered, model]))

    def _lane(self, is_trained: bool, is_used: bool) -> Lane:
        if self._is_training or not is_used:
            return "training"
        return "both" if is_trained else "held-out"

    def _applied(self, bit: int) -> Lane:
        return self._lane(bool(bit & self._in_training), bool(bit & self._in_use))

    def _sources(self) -> Iterator[Stage]:
        trained, used = ({path.origin: 0 for path in rows} for rows in (self._trained, self._used))
        for origin in trained | used:
            name, detail, site = self._describe_origin(origin)
            lane = self._lane(origin in trained, origin in used)
            yield Stage("source", name, detail, place_of(site, self._linted), lane)

    def _describe_origin(self, origin: Path) -> tuple[str, str, Site]:
        is_plain = is_gathered_plainly(origin, self._use.record)
        if source := origin.provenance:
            name = source.name.strip() or source.maker or "a file"
            name = "random numbers" if name.startswith("numpy.random") else name
            return name, "" if is_data(origin) or is_plain else "not followed", source.site
        if origin.guess is not None and is_plain:
            return "rows gathered in the code", "", origin.guess.site
        if origin.guess is not None:
            return origin.name or "rows", "of unknown origin", origin.guess.site
        return "rows made in the code", "", self._use.experiment.site

    def _splits(self) -> list[Cut]:
        """The one that parts the two sides, and any that a splitter made on the way."""
        dividing = dividing_cut(self._trained, self._used)
        cuts = [cut for path in (*self._used[:1], *self._trained[:1]) for cut, _ in path.sides]
        return [cut for cut in dict.fromkeys(cuts) if cut is dividing or cut.whole or cut.is_folds]

    def _split(self, cut: Cut) -> Stage:
        if cut.is_folds:
            name = f"{cut.splitter} folds" if self._is_spelled(cut.splitter, cut.site) else "folds"
        elif columns := sorted(name for name in cut.columns if isinstance(name, str)):
            name = f"split by {', '.join(columns)}"
        else:
            name = f"split {_HOW.get(cut.kind, 'out of sight')}"
        sides = [
            {side for path in rows for other, side in path.sides if other is cut}
            for rows in (self._trained, self._used)
        ]
        parts = all(sides) and sides[0] != sides[1]
        detail = "guessed" if cut.guess else "" if parts else "the other part is set aside"
        site = cut.site_of(self._used if sides[1] else self._trained)
        lane = self._lane(bool(sides[0]), bool(sides[1]))
        return Stage("split", name, detail, place_of(site, self._linted), lane)

    @staticmethod
    def _is_spelled(splitter: str, site: Site) -> bool:
        """`cv=5` stands for whichever class suits the model."""
        return splitter.isidentifier() and any(
            re.search(rf"\b{splitter}\(", cell.text) for cell in site.source.cells.values()
        )

    def _depth(self, step: Step) -> int:
        made = {cut for path in step.rows for cut, _ in path.sides}
        return max((depth for depth, cut in enumerate(self._cuts, 1) if cut in made), default=0)

    def _depth_at(self, site: Site) -> int:
        return sum(
            cut.site.source is site.source and _end(cut.site) < _end(site) for cut in self._cuts
        )

    def _step(self, step: Step) -> Stage:
        to_used = relate(step.rows, self._used)
        lane = self._lane(overlap(step.rows, self._trained), to_used is Relation.OVERLAPPING)
        rules = {found.code for found in self._findings for f in found.faults if f.step is step}
        # A pipeline fits its parts, and the place that says more is where each was built.
        is_part = step.learner.built is not None and step.site == self._fit.site
        site = step.learner.built if is_part and step.learner.built else step.site
        name = step.learner.name
        if step.learner.built is None:
            name = wording.step_name(step, by_class=True).removeprefix("the ").replace("`", "")
        detail = f"learns {step.kind.value} from {self._rows_learned(step, lane, to_used)}"
        at = place_of(site, self._linted)
        return Stage("step", name, detail, at, lane, self._applied(step.bit), tuple(sorted(rules)))

    def _rows_learned(self, step: Step, lane: Lane, to_used: Relation) -> str:
        if lane == "both":
            return "the training and the held-out rows"
        if to_used is Relation.UNKNOWN and not self._is_training:
            return "rows that were not traced"
        is_other = lane == "training" and not overlap(step.rows, self._trained)
        described = "other rows" if is_other else f"the {lane} rows"
        return f"{self._named(step.rows, wording.standpoint_of(step), described)} alone"

    def _named(self, rows: Rows, at: Standpoint, described: str) -> str:
        if name := variable_holding(rows, at):
            return f"`{name}`"
        is_fold = any(cut.is_folds for path in rows for cut, _ in path.sides)
        return described.replace("the ", "each fold's ") if is_fold else described

    def _model(self) -> Stage:
        fit = self._fit
        data = wording.quoted(fit.site, fit.data) if fit.site != self._use.experiment.site else None
        rows = data or self._named(
            self._trained, Standpoint(fit.site, fit.calls), "the training rows"
        )
        rules = {found.code for found in self._findings if found.at.site == fit.site}
        rules -= {found.code for found in self._findings if found.faults}
        is_mixed = not self._is_training and overlap(self._trained, self._used)
        return Stage(
            "model",
            fit.maker or "the model",
            f"trained on {rows}",
            place_of(fit.site, self._linted),
            "both" if is_mixed else "training",
            "training" if self._is_training else "held-out",
            tuple(sorted(rules)),
        )

    def _fault(self, found: Detection) -> Stage:
        rule, at = RULES[found.code], place_of(found.at.site, self._linted)
        lane = self._lane(True, True)
        return Stage("fault", rule.name, rule.summary, at, lane, rules=(found.code,))


def _end(site: Site) -> tuple[int, int]:
    """A call's arguments end before it does, as they run before it."""
    return site.node.end_lineno or 0, site.node.end_col_offset or 0
