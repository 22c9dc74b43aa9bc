"""Rows that share data with their neighbours, and a cut that puts neighbours on both sides."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from leaklint.checks import wording
from leaklint.checks.detection import Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.long_ways import is_lost_on_the_way
from leaklint.checks.reach.examples import own_readings
from leaklint.domain.derivation import Derivation, Event, Motion, Scatter
from leaklint.domain.experiments import Experiment
from leaklint.domain.overlap import parting_cut
from leaklint.domain.reach import FILLS, Reader, events_under
from leaklint.domain.rows import Between, Cut, Rows
from leaklint.domain.site import Site
from leaklint.domain.tables import Table

_MANY_FROM_ONE = frozenset({Motion.WINDOW, Motion.SEGMENT, Motion.EXPLODE})
_ALONG_TIME = frozenset({Motion.SHIFT, Motion.ROLL, Motion.SMOOTH})


class Scattering(NamedTuple):
    cut: Cut
    scatter: Scatter
    cause: Event
    experiments: list[Experiment]

    @property
    def is_of_pieces(self) -> bool:
        return self.cause.motion in _MANY_FROM_ONE

    @property
    def site(self) -> Site:
        return self.cut.site_of(self.experiments[0].used.rows)

    def related(self, made: str) -> tuple[Label, ...]:
        return Label(self.cause.site, made), *wording.story(self.experiments[0], None)


def scatterings(evidence: Evidence) -> Iterator[Scattering]:
    timeline = evidence.record.ledger.timeline
    if not timeline.scatters:
        return
    by_cut: dict[Cut, list[Experiment]] = {}
    for use in evidence.held_out:
        trained = use.fit.features.rows
        cut = parting_cut(trained, use.used.rows)
        if cut and cut in timeline.scatters and _is_cut_there(trained, cut):
            if not (use.private_since or _is_made_up(evidence, use) or _is_idle(evidence, use)):
                by_cut.setdefault(cut, []).append(use)
    for cut, uses in by_cut.items():
        if _only_tunes(evidence, cut, uses):
            continue
        if cause := next(filter(None, (_cause(evidence, cut, use) for use in uses)), None):
            if not all(is_lost_on_the_way(cause.calls, cause.site, use) for use in uses):
                yield Scattering(cut, timeline.scatters[cut], cause, uses)


def _is_cut_there(rows: Rows, cut: Cut) -> bool:
    """A helper that is run once for each side makes two cuts, at one place."""
    return any(other.site == cut.site for path in rows for other, _ in path.sides)


def _is_made_up(evidence: Evidence, use: Experiment) -> bool:
    return any(path.origin in evidence.record.ledger.timeline.made_up for path in use.used.rows)


def _is_idle(evidence: Evidence, use: Experiment) -> bool:
    """A side that nothing reads, of a model that is scored on other rows."""
    scored = (other.fit for other in evidence.record.experiments if other.scored)
    return use.implied and use.fit in scored


def _only_tunes(evidence: Evidence, cut: Cut, uses: list[Experiment]) -> bool:
    """The folds of a search give no result, if other rows do."""
    searches = {use.fit.tuning.site for use in evidence.held_out if use.fit.tuning and use.scored}
    return cut.site in searches


def _cause(evidence: Evidence, cut: Cut, use: Experiment) -> Event | None:
    pair = evidence.record.split_pairs.get(use.fit.features.rows)
    labels = use.fit.labels or use.truth or (pair[1] if pair else None)
    tables = [use.fit.features, labels] if labels else [use.fit.features]
    roots = [column.made for table in tables for column in table.every_column()]
    if not evidence.record.ledger.timeline.has_moves:
        roots = []
    # What is done to each side after the cut stays on that side.
    events = [
        event
        for event in events_under(roots)
        if not any(other is cut for path in event.rows for other, _ in path.sides)
        if event.motion not in FILLS and not _leaves_rows_unrelated(evidence, event, use, labels)
    ]
    for motions in (_MANY_FROM_ONE, _ALONG_TIME):
        if found := [event for event in events if event.motion in motions]:
            return found[0]
    indexed = [event for event in events if event.motion in (Motion.INDEX, Motion.STORE)]
    if indexed and _reads_several_rows(roots):
        return indexed[0]
    return _shifted_by_slices(use.fit.features, labels, cut) if labels else None


def _leaves_rows_unrelated(
    evidence: Evidence, event: Event, use: Experiment, labels: Table | None
) -> bool:
    timeline, features = evidence.record.ledger.timeline, use.fit.features
    if event.motion not in _ALONG_TIME:
        return False
    if (keys := timeline.within.get(event.site)) and keys == features.keying.distinct:
        # Of each customer's months, only the last is kept.
        return True
    if event.site not in timeline.timeless or labels is None:
        return False
    # After `sort_values("surname")`, only a lag of the label suggests a time all the same.
    reader = Reader()
    label = own_readings(reader.reach(labels.derivation()))
    sources = {reading.source for reading in label}
    columns = (column.made for column in features.every_column())
    readings = (*label, *(reading for made in columns for reading in reader.reach(made)))
    return not any(it.source in sources and event in it.events for it in readings)


def _shifted_by_slices(features: Table, labels: Table, parting: Cut) -> Event | None:
    """`X, y = close[:-1], close[1:]`."""
    if len(labels.rows) != 1 or features.rows[0].origin is not labels.rows[0].origin:
        return None
    for cut, side in labels.rows[0].sides:
        ours = [theirs for other, theirs in features.rows[0].sides if other is cut is not parting]
        if (
            isinstance(side, Between)
            and side.stop is None
            and side in cut.sites
            and not cut.columns
        ):
            if any(isinstance(it, Between) and it.start is None and it.stop for it in ours):
                return Event(Motion.SHIFT, 1, 1, "slice", cut.sites[side], (), labels.rows)
    return None


def _reads_several_rows(roots: list[Derivation]) -> bool:
    """`x[i]` beside `x[i + 1]`. With `x[i + 1]` alone, each example is still one row."""
    reader, offsets = Reader(), dict[object, object]()
    readings = (reading for root in roots for reading in reader.reach(root))
    return any(
        offsets.setdefault(reading.source, reading.first) != reading.first
        for reading in readings
        if reading.is_point and not any(event.motion in _ALONG_TIME for event in reading.events)
    )
