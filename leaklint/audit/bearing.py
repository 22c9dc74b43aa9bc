"""Which experiments a finding bears on. Where its rule does not say, its places do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from leaklint.audit.listing import Use
from leaklint.checks.detection import Detection
from leaklint.checks.evidence import Exposure
from leaklint.domain.experiments import Experiment
from leaklint.domain.site import Site


class Bearing:
    def __init__(self, uses: Sequence[Use]) -> None:
        self._uses = uses
        self._by_tables: dict[Hashable, list[int]] = defaultdict(list)
        for position, use in enumerate(uses):
            self._by_tables[_tables(use.experiment)].append(position)

    def spoiled_by(self, found: Detection) -> list[Use]:
        """`found` is as its rule made it, before it was placed."""
        if found.experiments:
            fits = {experiment.fit for experiment in found.experiments}
            return [use for use in self._uses if use.experiment.fit in fits]
        faults = [fault for fault in found.faults if fault.exposure is not Exposure.SKIPPED]
        if not faults:
            return _by_places(found, self._uses)
        # Of the experiments on the same two tables, the checks looked at one.
        tables = {_tables(experiment) for experiment in {fault.experiment for fault in faults}}
        positions = sorted(position for key in tables for position in self._by_tables[key])
        return [self._uses[position] for position in positions]


def _by_places(found: Detection, uses: Sequence[Use]) -> list[Use]:
    at, told = found.at.site, {label.site for label in found.related}
    for places_of in (_uses_at, _fits_at):
        if hit := [use for use in uses if (at, found.calls) in places_of(use.experiment)]:
            return hit
    if hit := [use for use in uses if at in _sites(use.experiment)]:
        return hit
    # Where nothing says which models it reaches, it may reach any that is trained on those rows.
    reached = [use for use in uses if not told.isdisjoint(_sites(use.experiment))]
    origins = {path.origin for use in reached for path in use.experiment.fit.features.rows}
    return [
        use
        for use in uses
        if not origins or any(path.origin in origins for path in use.experiment.fit.features.rows)
    ]


def _tables(experiment: Experiment) -> Hashable:
    trained, used = experiment.fit.features, experiment.used
    return trained.rows, trained.steps, used.rows, used.steps


def _uses_at(experiment: Experiment) -> list[tuple[Site, tuple[Site, ...]]]:
    return [] if experiment.site == experiment.fit.site else [(experiment.site, experiment.calls)]


def _fits_at(experiment: Experiment) -> list[tuple[Site, tuple[Site, ...]]]:
    return [(fit.site, fit.calls) for fit in experiment.fit.history()]


def _sites(experiment: Experiment) -> set[Site | None]:
    fit = experiment.fit
    cuts = [cut for path in experiment.used.rows for cut, _ in path.sides]
    return {
        *(site for cut in cuts for site in (cut.site, *cut.sites.values())),
        *(experiment.site, experiment.scored, experiment.chose, experiment.stepped),
        *(fit.site, fit.tuning.site if fit.tuning else None),
    }
