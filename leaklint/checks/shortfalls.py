"""Warnings that the analysis was cut short, where that bears on a score."""

from __future__ import annotations

import os
from collections.abc import Sequence

from leaklint.domain.basis import Cap, Limit
from leaklint.domain.experiments import Experiment, Proof
from leaklint.domain.record import Record
from leaklint.domain.site import Site
from leaklint.findings import Problem
from leaklint.flow.guesses.scores import calls_that_may_learn, scoring_calls
from leaklint.sources import Source


def warnings_for(source: Source, records: Sequence[Record]) -> list[Problem]:
    """One for each kind of limit, at the first place where it was reached."""
    first: dict[Limit, tuple[Cap, Site]] = {}
    caps = {cap: None for record in records for cap in record.caps}
    for cap in sorted(caps, key=lambda cap: cap.own_site.node.lineno):
        if cap.limit not in first and (score := _affected_score(cap, source, records)):
            first[cap.limit] = cap, score
    return [_warning(source, cap, score) for cap, score in first.values()]


def _affected_score(cap: Cap, source: Source, records: Sequence[Record]) -> Site | None:
    needs_a_sign = cap.limit is Limit.ARMS or (cap.limit is Limit.ITEMS and cap.is_imported)
    if needs_a_sign and not any(calls_that_may_learn(cap.site.node)):
        return None
    if cap.limit.ends_the_analysis:
        return _score_not_reached(source, records)
    for record in records:
        for experiment in record.experiments[cap.after :] if cap in record.caps else ():
            if site := _reported_score(experiment, source):
                return site
    return None


def _reported_score(experiment: Experiment, source: Source) -> Site | None:
    """A score that a library works out for itself is no result of this file."""
    if experiment.scored is None or experiment.private_since:
        return None
    is_metric = experiment.proof in (Proof.MONITOR, Proof.METRIC)
    if experiment.scored.source is not source and not is_metric:
        # An explainer sums up residuals too.
        return None
    sites = [site for site in (*experiment.calls, experiment.scored) if site.source is source]
    return sites[-1] if sites else None


def _score_not_reached(source: Source, records: Sequence[Record]) -> Site | None:
    uses = [use for record in records for use in record.experiments]
    reached = {site.node for use in uses for site in (*use.calls, use.site, use.scored) if site}
    missed = [node for node in scoring_calls(source.tree) if node not in reached]
    return Site(source, min(missed, key=lambda node: node.lineno)) if missed else None


def _warning(source: Source, cap: Cap, score: Site) -> Problem:
    own = cap.own_site.node if cap.own_site.source is source else score.node
    at, scored = source.span(own), source.span(score.node)
    where = f"line {scored.line}" if scored.cell is None else f"cell {scored.cell}"
    message = (
        f"analysis cut short: {describe(cap)}, so a leak into the score at {where} may be missed; "
        f"{remedy(cap)}"
    )
    return Problem(source.path, at.cell, at.line, "warning", message)


def describe(cap: Cap) -> str:
    inside = f" (in {os.path.basename(cap.site.source.path)}, line {cap.site.node.lineno})"
    return cap.limit.problem + (inside if cap.is_imported else "")


def remedy(cap: Cap) -> str:
    """The conditions and loops of an imported module are not this file's to change."""
    return Limit.DEPTH.remedy if cap.is_imported else cap.limit.remedy
