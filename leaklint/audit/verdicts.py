"""The scores of one file, each with its verdict."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from leaklint.analysis import Analysis
from leaklint.audit.bearing import Bearing
from leaklint.audit.doubts import doubts_about, doubts_after_predicting
from leaklint.audit.escapes import Escapes
from leaklint.audit.listing import Listed, Listing, Use, experiments_of
from leaklint.audit.places import identity_of, place_of
from leaklint.audit.reasons import Doubt
from leaklint.audit.untraced import UnusedFunctions, untraced_calls
from leaklint.checks import wording
from leaklint.checks.detection import Detection
from leaklint.domain.bindings import Standpoint
from leaklint.domain.experiments import Proof
from leaklint.domain.overlap import overlap
from leaklint.domain.record import Record
from leaklint.domain.site import Site
from leaklint.flow.guesses.scores import called_name
from leaklint.results import Audited
from leaklint.scores import Leak, Reason, Score, Verdict
from leaklint.sources import Source

Silence = tuple[Literal["comment", "baseline", "settings"] | None, str]
_Finding = tuple[Detection, Detection]
"""As its rule made it, and as it is reported."""


def scores_of(
    source: Source, analysis: Analysis, silence_of: Callable[[Detection], Silence] | None
) -> tuple[Audited, ...]:
    """Without `silence_of`, each has its place and verdict alone, as a count needs."""
    return tuple(_Auditor(source, analysis, silence_of).scores())


class _Auditor:
    def __init__(
        self, source: Source, analysis: Analysis, silence_of: Callable[[Detection], Silence] | None
    ) -> None:
        self._source, self._analysis, self._silence_of = source, analysis, silence_of
        self._listing = Listing(source, [run for run in analysis.records if not run.is_superseded])
        self._findings: dict[Use, list[_Finding]] = defaultdict(list)
        self._doubts: dict[Use, list[Doubt]] = {}
        self._escapes: dict[Record, Escapes] = {}

    def scores(self) -> Iterable[Audited]:
        loose = self._attach_findings()
        listed = self._listing.scores
        is_sure = any(s.proof >= Proof.MONITOR and not s.is_uncalled for s in listed)
        # Beside real scores, a plot is no result, and nor is a function that nothing mentions.
        is_idle = UnusedFunctions(self._source).hold if is_sure else lambda site: False
        for entry in listed:
            is_aside = (is_sure and entry.proof is Proof.UNSEEN) or (
                entry.is_uncalled and is_idle((*entry.calls, entry.site)[0])
            )
            if not is_aside or any(use in self._findings for use in entry.uses):
                yield self._traced(entry)
        for doubt, is_in_function in untraced_calls(self._source, self._analysis.records, listed):
            assert isinstance(doubt.site, Site)
            if is_in_function and is_idle(doubt.site):
                continue
            score = self._score(doubt.site, "unknown")._replace(reasons=self._reasons([doubt]))
            identity = identity_of(doubt.site)
            yield Audited(score, identity, identity if is_in_function else "")
        for found in loose:
            score = self._score(found.at.site, "leaky")._replace(metric="no score in sight")
            score = score._replace(findings=self._leaks([found]))
            yield Audited(score, f"{identity_of(found.at.site)} {found.code}")

    def _attach_findings(self) -> list[Detection]:
        """A finding that spoils no score may spoil predictions. Returns those that do neither."""
        uses = list(experiments_of(self._analysis.records)) if self._analysis.findings else []
        for score in self._listing.scores if self._analysis.findings else ():
            uses += [use for use in score.uses if use.is_on_training_rows]
        scored = {use for score in self._listing.scores for use in score.uses}
        shown: set[tuple[str, Site]] = set()
        unscored: dict[tuple[str, Site], tuple[Detection, list[Use]]] = {}
        bearing = Bearing(uses)
        for made, placed in self._analysis.findings:
            spoiled = bearing.spoiled_by(made)
            for use in spoiled:
                self._findings[use].append((made, placed or made))
            key = (made.code, made.at.site)
            if not scored.isdisjoint(spoiled):
                shown.add(key)
            elif placed is not None:
                unscored.setdefault(key, (placed, spoiled))
        loose = []
        for key, (placed, spoiled) in unscored.items():
            real = [use for use in spoiled if not use.experiment.implied and key not in shown]
            added = [self._listing.add(u.experiment.site, u.experiment.calls, u) for u in real]
            loose += [] if key in shown or any(added) else [placed]
        return loose

    def _traced(self, listed: Listed) -> Audited:
        leaky = [use for use in listed.uses if use in self._findings]
        wanted = None if self._silence_of else 0 if leaky else 1
        doubts = list(islice(self._doubts_of(listed), wanted))
        verdict: Verdict = "leaky" if leaky else "unknown" if doubts else "clear"
        if verdict == "clear" and all(use.is_on_training_rows for use in listed.uses):
            verdict = "training"
        score = self._score(listed.site, verdict)
        if self._silence_of is not None:
            score = self._in_full(score, listed, leaky, doubts)
        way = " ".join(map(identity_of, (*listed.calls, listed.site)))
        identity = f"{way} {any(use.is_on_training_rows for use in listed.uses)}"
        covers = sorted(identity_of(s) for s in listed.inner_sites if s.source is not self._source)
        if listed.is_uncalled:
            return Audited(score, identity, identity_of(listed.site))
        return Audited(score, identity, covers=tuple(covers))

    def _doubts_of(self, listed: Listed) -> Iterator[Doubt]:
        pretrained = {site for use in listed.uses for site in use.record.pretrained}
        for site in (site for site in listed.untrained if site not in pretrained):
            message = "the model that predicts here was trained out of sight"
            yield Doubt(site, message, "check by hand which rows it was trained on")
        if listed.proof is Proof.UNSEEN:
            message = "this is handed predictions and labels, and what it does was not followed"
            yield Doubt(listed.site, message, "score with a metric of scikit-learn")
        for use, shaped in listed.uses.items():
            # A finding on a score of the training rows says all that its doubt would.
            if not (use in self._findings and use.is_on_training_rows):
                yield from self._doubts_about(use)
            yield from doubts_after_predicting(use, shaped, self._escapes_of(use))

    def _doubts_about(self, use: Use) -> list[Doubt]:
        if use not in self._doubts:
            found = doubts_about(use, self._escapes_of(use), self._analysis.records[0].unlinked)
            self._doubts[use] = list(found if self._silence_of else islice(found, 1))
        return self._doubts[use]

    def _escapes_of(self, use: Use) -> Escapes:
        if use.record not in self._escapes:
            self._escapes[use.record] = Escapes(use.record)
        return self._escapes[use.record]

    def _score(self, site: Site, verdict: Verdict) -> Score:
        at = place_of(site, self._source)
        metric = called_name(site.node) or "the comparison"
        code = at.code if self._silence_of else ""
        return Score(at.path, at.cell, at.line, verdict, metric, code=code)

    def _in_full(
        self, score: Score, listed: Listed, leaky: list[Use], doubts: list[Doubt]
    ) -> Score:
        score = score._replace(
            reasons=self._reasons(doubts),
            findings=self._leaks(placed for use in leaky for _, placed in self._findings[use]),
            called_from=tuple(place_of(site, self._source) for site in listed.calls),
        )
        if not listed.uses:
            return score
        from leaklint.audit.stages import stages_of

        # The use with the most to answer for tells the story.
        use = max(
            listed.uses, key=lambda u: (len(self._findings.get(u, ())), len(self._doubts_about(u)))
        )
        made = [found for found, _ in self._findings.get(use, ())]
        *stages, model = stages_of(use, made, self._escapes_of(use), self._source)
        makers = dict.fromkeys(filter(None, (u.experiment.fit.maker for u in listed.uses)))
        return score._replace(
            metric=_metric(score.metric, use, listed),
            subject=_subject(use, listed),
            stages=(*stages, model._replace(name=", ".join(makers) or model.name)),
            notes=_notes(use, listed),
        )

    def _reasons(self, doubts: Sequence[Doubt]) -> tuple[Reason, ...]:
        reasons = []
        for doubt in dict.fromkeys(doubts) if self._silence_of else ():
            at = place_of(doubt.site, self._source)
            reasons.append(Reason(at.path, at.cell, at.line, doubt.message, doubt.remedy, at.code))
        return tuple(
            sorted(set(reasons), key=lambda at: (at.path, at.cell or 0, at.line, at.message))
        )

    def _leaks(self, findings: Iterable[Detection]) -> tuple[Leak, ...]:
        leaks: dict[object, Leak] = {}
        for found in findings:
            if self._silence_of is not None and (key := (found.code, found.at.site)) not in leaks:
                at = place_of(found.at.site, self._source)
                told = (found.code, found.impact, found.message, found.help)
                leaks[key] = Leak(
                    at.path, at.cell, at.line, *told, *self._silence_of(found), at.code
                )
        return tuple(sorted(leaks.values(), key=lambda at: (at.path, at.cell or 0, at.line)))


def _metric(called: str, use: Use, listed: Listed) -> str:
    """A call of `fit` gives a score where it validates or searches."""
    experiment = use.experiment
    if listed.site == experiment.fit.site and called.startswith(("fit", "train")):
        is_folds = any(cut.is_folds for path in experiment.used.rows for cut, _ in path.sides[-1:])
        is_search = is_folds and experiment.proof is Proof.METRIC
        return "cross-validation" if is_search else f"validation in {called}"
    return called


def _subject(use: Use, listed: Listed) -> str:
    experiment = use.experiment
    fit = experiment.fit
    if experiment.site.source is not listed.site.source:
        # The names inside another module mean nothing on this line.
        model = f"`{fit.maker}`" if fit.maker.isidentifier() else "a model"
        training, held_out = wording.side_names(experiment, Standpoint(listed.site, listed.calls))
        return f"of {model} on {training if use.is_on_training_rows else held_out}"
    is_named = isinstance(fit.subject, ast.Name | ast.Attribute)
    model = wording.model_name(fit) if is_named or not fit.maker else f"`{fit.maker}`"
    rows = wording.quoted(experiment.site, experiment.data)
    if rows is None:
        rows = wording.training_name(fit) if use.is_on_training_rows else None
    return f"of {model} on {rows or wording.held_out_name(experiment)}"


def _notes(use: Use, listed: Listed) -> tuple[str, ...]:
    experiment, notes = use.experiment, []
    tuning = experiment.fit.tuning
    if listed.proof is Proof.NONE or listed.proof is Proof.RESIDUAL:
        notes.append("These predictions are not scored here, but whatever scores them is affected.")
    if experiment.chose or (tuning and overlap(tuning.rows, experiment.used.rows)):
        notes.append("These rows also help to choose the model, which flatters the score (LKL302).")
    ways = {(u.experiment.fit.features.steps.bit_count(), u.experiment.site) for u in listed.uses}
    if len(ways) > 1:
        notes.append("The code can reach this score in several ways. The worst is shown.")
    return tuple(notes)
