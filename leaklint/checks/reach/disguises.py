"""The label in disguise: features that between them read all that the label reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.examples import Examples, Feature, examples_of, own_readings
from leaklint.domain.derivation import Derivation, Mix, Motion, Move
from leaklint.domain.reach import FILLS, Reading, Trust, least, nodes_under
from leaklint.domain.site import Site


class Cover(NamedTuple):
    """A feature that reads one of the label's sources, at the label's own rows."""

    feature: Feature
    reading: Reading
    maker: Mix | Move | None
    """What made the feature of it. None where the label was made of the feature instead."""


class Disguise(NamedTuple):
    examples: Examples
    covers: list[Cover]
    is_label_at_fault: bool
    """The columns that the label was computed from are all features, as they were."""


def place_of(node: Mix | Move) -> tuple[Site, tuple[Site, ...]]:
    maker = node.event if isinstance(node, Move) else node
    assert maker.site is not None
    return maker.site, maker.calls


def makers_of(reading: Reading) -> list[Mix | Move]:
    """What changed the values on the way from the source."""
    return [n for n in reading.trail if not (isinstance(n, Move) and n.event.motion in _PASSING)]


def disguises(evidence: Evidence) -> list[Disguise]:
    if Disguise not in evidence.shared:
        evidence.shared[Disguise] = [*filter(None, map(_disguise_in, examples_of(evidence)))]
    return list(evidence.shared[Disguise])


def _disguise_in(examples: Examples) -> Disguise | None:
    label = own_readings(examples.label_reach)
    if not (label and all(map(_is_clear, label)) and examples.are_aligned):
        return None
    if all(fit.guess for fit in examples.fits) or examples.is_made_up(examples.label_reach):
        return None
    if not all(any(_covers(examples, reading)) for reading in label) or _is_a_side_study(examples):
        return None
    upstream = {node for node, _ in nodes_under([examples.labels.derivation()], is_sure=True)}
    covers = [
        [Cover(feature, read, _maker(read, upstream)) for feature, read in _covers(examples, it)]
        for it in label
    ]
    is_label_at_fault = all(any(cover.maker is None for cover in found) for found in covers)
    return Disguise(examples, [cover for found in covers for cover in found], is_label_at_fault)


def _is_a_side_study(examples: Examples) -> bool:
    """A forest that only ranks columns spoils no score, where another model gives one.

    Nor does a curve through one column, with no split: `fit(np.log(rank), np.log(count))`.
    """
    is_split = any(cut.is_seen for path in examples.table.rows for cut, _ in path.sides)
    reads_rows = any(it.events for feature in examples.features for it in feature.reach)
    if examples.table.only_column and not (is_split or reads_rows):
        if not any(use.scored for use in examples.experiments):
            return True
    return not examples.experiments and any(use.scored for use in examples.evidence.held_out)


def _is_clear(label: Reading) -> bool:
    if label.trust is not Trust.SHOWN or (label.in_loop and not label.is_point):
        return False
    # A label from earlier rows alone suggests a file that runs newest first.
    return label.in_loop or least(label.last) >= 0 or not label.is_point or _is_change(label)


def _is_change(label: Reading) -> bool:
    """The earlier end of a difference, or of `close > close.shift()`."""
    is_difference = any(event.motion is Motion.ROLL for event in label.events)
    return is_difference or any(isinstance(n, Mix) and len(n.parts) > 1 for n in label.trail)


def _covers(examples: Examples, label: Reading) -> Iterator[tuple[Feature, Reading]]:
    for feature in examples.features:
        readings = [reading for reading in feature.reach if reading.source == label.source]
        # What goes on to later rows is LKL501's business.
        if not readings or any(reading.lead for reading in readings):
            continue
        if not (feature.is_sure or examples.keeps_what_is_read) or _is_the_label(examples, feature):
            continue
        for reading in readings:
            if reading.trust is Trust.SHOWN and reading.covers(label):
                if label.source.key is not None or _is_whole_window(examples, reading):
                    yield feature, reading


def _is_the_label(examples: Examples, feature: Feature) -> bool:
    """That is LKL303's business, or an autoencoder's."""
    label = examples.labels.only_column
    if label is None:
        return feature.made is examples.labels.derivation()
    is_same_name = feature.key in examples.labels.columns
    return is_same_name and examples.table.column(feature.key).identity == label.identity


def _is_whole_window(examples: Examples, reading: Reading) -> bool:
    """Features and label come from one array, and have every one of its columns."""
    tables = (examples.table, examples.labels)
    is_whole = all(table.exact and not table.dropped and not table.columns for table in tables)
    return is_whole and reading.in_loop and not reading.is_point


def _maker(reading: Reading, upstream: set[Derivation]) -> Mix | Move | None:
    own = [node for node in makers_of(reading) if node not in upstream]
    rolls = [node for node in own if isinstance(node, Move) and node.event.motion is Motion.ROLL]
    return next(iter(rolls or own), None)


_PASSING = FILLS | {Motion.INDEX, Motion.EXPLODE}
