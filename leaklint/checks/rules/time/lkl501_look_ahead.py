"""LKL501: a feature reads later rows of a column that the label comes from."""

from collections.abc import Iterator

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.examples import Examples, Feature, examples_of, is_loaded
from leaklint.checks.rule import Rule
from leaklint.domain.derivation import Event, Motion
from leaklint.domain.overlap import dividing_cut, overlap
from leaklint.domain.reach import Reading, Source, Trust, lead_over, least
from leaklint.domain.rows import CutKind, Rows
from leaklint.domain.tables import Table, is_known
from leaklint.findings import Impact


def _check(evidence: Evidence) -> Iterator[Detection]:
    if not evidence.record.ledger.timeline.has_moves:
        return
    for examples in examples_of(evidence):
        if examples.is_made_up(examples.label_reach):
            continue
        for table in _scored_tables(examples):
            features = list(examples.features_of(table))
            yield from _leads(examples, features, table.rows)
            yield from _back_fills(examples, features)


def _scored_tables(examples: Examples) -> list[Table]:
    """What is read ahead within the training rows alone raises no score."""
    fits = examples.fits
    used = [use.used for use in examples.evidence.held_out if use.fit in fits]
    # Rows that unseen code may have dropped are no split, and leave nothing to be scored.
    cuts = (cut for path in examples.table.rows for cut, _ in path.sides)
    if not used and any(cut.kind is not CutKind.OPAQUE and cut.is_seen for cut in cuts):
        return [examples.table]
    if not used and any(use.scored for use in examples.experiments):
        return [examples.table]
    return list({table.rows: table for table in used}.values())


def _leads(examples: Examples, features: list[Feature], scored: Rows) -> Iterator[Detection]:
    leading = [(feature, list(_leading(examples, feature))) for feature in features]
    are_all_ahead = all(readings for feature, readings in leading if feature.key is not None)
    found = [
        (feature, reading)
        for feature, readings in leading
        if feature.is_sure or (are_all_ahead and _is_all(features, leading))
        for reading in readings
    ]
    if _is_a_ladder(examples, [reading for _, reading in found]):
        return
    for feature, reading in found:
        assert reading.lead is not None
        if dividing_cut(reading.lead.rows, scored) and not overlap(reading.lead.rows, scored):
            # A season that is found in the training rows, and repeated over the others.
            continue
        source = f"`{reading.source.key}`" if is_known(reading.source.key) else "the series"
        if reading.lead.motion is Motion.SMOOTH:
            mend = "compute it from each row and those before it, as a trailing window does"
        else:
            mend = "keep later rows for the label, and drop this column from the features"
        taker = "each row" if feature.name == source else feature.name
        message = f"this {reading.lead.name} gives {taker} later values of {source}"
        yield _detection(
            examples, reading.lead, "large", f"{message}, which the label comes from", mend
        )


def _is_all(features: list[Feature], leading: list[tuple[Feature, list[Reading]]]) -> bool:
    """Whichever of the columns were chosen, they read ahead."""
    return {f.made for f in features} == {f.made for f, readings in leading if readings}


def _leading(examples: Examples, feature: Feature) -> Iterator[Reading]:
    label = examples.labels.only_column
    if label and feature.key in examples.labels.columns and feature.made is label.made:
        if not any(
            reading.lead and reading.lead.motion is Motion.SMOOTH for reading in feature.reach
        ):
            return
    # Whichever of several modes it is, it has read the whole series.
    leads = [reading.lead for reading in feature.reach if is_loaded(reading)]
    is_smooth = bool(leads) and all(lead and lead.motion is Motion.SMOOTH for lead in leads)
    for reading in feature.reach:
        is_there = is_smooth or reading.trust <= Trust.VEILED
        if reading.lead and is_there and not _is_redone_each_step(reading.lead):
            if any(_gives_away(examples, reading, other) for other in examples.label_reach):
                yield reading


def _is_redone_each_step(lead: Event) -> bool:
    """A decomposition of `series[:today]` in a walk forward has no later rows to read."""
    cuts = (cut for path in lead.rows for cut, _ in path.sides)
    is_whole = lead.motion is Motion.SMOOTH and lead.loop is None
    return is_whole and any(cut.is_folds and not cut.by_chance for cut in cuts)


def _gives_away(examples: Examples, feature: Reading, label: Reading) -> bool:
    assert feature.lead is not None
    is_same_lead = label.lead is feature.lead
    if feature.source == Source(label.source.table, None) and label.events and label.source.key:
        # A whole table that is smoothed beside a forecast's label is not all known in advance.
        return feature.lead.motion is Motion.SMOOTH
    if label.source != feature.source or (label.trust is Trust.MAYBE and not is_same_lead):
        return False
    if label.source.key is None and not is_same_lead and examples.labels.rest:
        # Both are some columns of one table, and nothing shows that they share any.
        if examples.labels.dropped or not examples.labels.exact:
            return False
    if feature.lead.motion is Motion.SMOOTH:
        # `x[i - 3 : i + 3].mean()` is no later than the label `x[i + 3]`.
        return not (feature.lead.loop and label.in_loop and label.lead is None)
    if not examples.are_aligned or (not label.in_loop and label.is_point and least(label.last) < 0):
        return False
    if not feature.in_loop:
        return not label.in_loop
    # A window of earlier rows may hold their labels: it must get as far as this row's.
    is_shown = feature.trust is label.trust is Trust.SHOWN
    return is_shown and label.lead is not None and lead_over(feature.last, label.last) >= 0


def _is_a_ladder(examples: Examples, leads: list[Reading]) -> bool:
    """Features at +1, +2 and +3 for a label at +4 are lags, counted from the other end."""
    steps = {reading.last for reading in examples.label_reach}
    (last,) = steps if len(steps) == 1 else (None,)
    if not isinstance(last, int) or last < 3:
        return False
    return {reading.last for reading in leads} == set(range(1, last))


def _back_fills(examples: Examples, features: list[Feature]) -> Iterator[Detection]:
    ordered = examples.evidence.record.ledger.timeline.ordered
    for reading in (reading for feature in features for reading in feature.reach):
        # After a forward fill or a window, only the first few rows are left to fill.
        fill = next(iter(reading.events), None)
        if fill and fill.motion is Motion.BACK_FILL and is_loaded(reading):
            if any(path.origin in ordered for path in fill.rows):
                message = f"this {fill.name} fills gaps in the features from later rows"
                yield _detection(examples, fill, "small", message, "fill forwards, with `ffill()`")


def _detection(
    examples: Examples, lead: Event, impact: Impact, message: str, mend: str
) -> Detection:
    related = examples.story
    at = Label(lead.site, "reads later rows here")
    spoiled = tuple(examples.experiments)
    return Detection("LKL501", impact, message, mend, at, related, lead.calls, experiments=spoiled)


RULE = Rule("LKL501", "look-ahead", "A feature reads later rows", _check)
