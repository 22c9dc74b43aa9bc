"""Features beside their labels, and the reach of each."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from leaklint.checks.detection import Label
from leaklint.checks.evidence import Evidence
from leaklint.domain.derivation import Derivation, Mix, Offset, Position
from leaklint.domain.experiments import Experiment, Fit, Proof
from leaklint.domain.reach import Reach, Reader, Reading, Trust, plus
from leaklint.domain.rows import Path
from leaklint.domain.steps import Kind
from leaklint.domain.tables import Retains, Table, is_known
from leaklint.flow.data.deriving import are_aligned, is_only_sliced, slice_between


class Feature(NamedTuple):
    key: Hashable
    made: Derivation
    steps: int
    reach: Reach
    is_sure: bool
    """The model is shown to get this column."""

    @property
    def name(self) -> str:
        return f"`{self.key}`" if is_known(self.key) else "a feature"


class Examples:
    """What one or more models learn from."""

    def __init__(self, evidence: Evidence, features: Table, labels: Table, reader: Reader) -> None:
        self.evidence, self.reader = evidence, reader
        self.table, self.labels = features, labels
        self.fits: list[Fit] = []

    @cached_property
    def experiments(self) -> list[Experiment]:
        """Every score that a fault in these examples would spoil."""
        record = self.evidence.record
        uses = [*record.experiments, *record.inner_experiments]
        return [use for use in uses if any(use.fit.site == fit.site for fit in self.fits)]

    @cached_property
    def label_reach(self) -> Reach:
        reach, ahead = self.reader.reach(self.labels.derivation()), self._label_ahead
        if not ahead:
            return reach
        return tuple(
            it._replace(first=plus(it.first, ahead), last=plus(it.last, ahead)) for it in reach
        )

    @cached_property
    def _label_ahead(self) -> Offset | None:
        """How many rows after the features the labels start: 1 for `X[:-1]` beside `y[1:]`."""
        if are_aligned(self.table, self.labels):
            return 0
        event = slice_between(self.table, self.labels)
        # Beside `X[:-1]`, labels that start at the same row have lost one in some other way.
        is_ahead = event and event.first and is_only_sliced(self.labels.derivation())
        return event.first if event and is_ahead else None

    @property
    def are_aligned(self) -> bool:
        """Whether the offsets of the features can be compared with those of the label."""
        return self._label_ahead is not None

    @cached_property
    def features(self) -> list[Feature]:
        return list(self.features_of(self.table))

    def features_of(self, table: Table) -> Iterator[Feature]:
        """Of the columns that are not listed, only those that the label comes from matter."""
        retains = self._retained(table)
        for key, column in table.columns.items():
            reach = self.reader.reach(column.made)
            is_sure = retains is Retains.LISTED or key in table.added or bool(table.only_column)
            is_sure = is_sure or (retains is Retains.NUMBERS and any(map(_is_number, reach)))
            yield Feature(
                key, column.made, column.steps, reach, is_sure and not self._is_expanded(table, key)
            )
        if table.rest is not None:
            for key in dict.fromkeys([None, *(reading.source.key for reading in self.label_reach)]):
                if key is None or _is_among_the_rest(table, key):
                    reach = self.reader.reach(table.rest.made, key)
                    is_sure = retains is Retains.LISTED and not self._is_expanded(table, key)
                    yield Feature(key, table.rest.made, table.rest.steps, reach, is_sure)

    @property
    def keeps_what_is_read(self) -> bool:
        """A column that the code read by name, after unseen code last had the table, is there."""
        return self._retained(self.table) is Retains.READ_SINCE

    def _retained(self, table: Table) -> Retains:
        """`df.drop(columns=target)` drops the label, whatever `target` holds."""
        unknown = {key for key in table.dropped if not is_known(key)}
        return table.retained if unknown <= {*self.labels.columns} else Retains.UNKNOWN

    def _is_expanded(self, table: Table, key: Hashable) -> bool:
        """`get_dummies` has made `result` into `result_W` and others, and some were dropped."""
        if not table.steps & self.evidence.record.ledger.mask_of(Kind.DUMMIES):
            return False
        return any(str(name).startswith(f"{key}_") for name in table.dropped if is_known(name))

    @property
    def story(self) -> tuple[Label, ...]:
        fit = self.fits[0]
        if fit in self.evidence.record.fits:
            return (Label(fit.site, "trained here"),)
        cut = self.table.rows[0].cut
        return (Label(cut.site, "split here"),) if cut else ()

    def is_made_up(self, reach: Reach) -> bool:
        made_up = self.evidence.record.ledger.timeline.made_up
        return any(reading.source.table in made_up for reading in reach)


def _is_number(reading: Reading) -> bool:
    """It was moved along the rows, or came out of a product or a quotient."""
    sites = (node.site for node in reading.trail[-2:] if isinstance(node, Mix) and node.site)
    operators = (getattr(site.node, "op", None) for site in sites)
    return bool(reading.events) or any(isinstance(it, ast.Mult | ast.Div) for it in operators)


def _is_among_the_rest(table: Table, key: Hashable) -> bool:
    if isinstance(key, Position):
        return key.dropped == table.dropped and not table.columns
    return key not in table.dropped and key not in table.columns


def is_loaded(reading: Reading) -> bool:
    return isinstance(reading.source.table, Path)


def own_readings(reach: Reach) -> list[Reading]:
    """Those that are not behind something that is out of sight."""
    return [reading for reading in reach if reading.trust <= Trust.UNPLACED]


def examples_of(evidence: Evidence) -> list[Examples]:
    if Examples in evidence.shared:
        return list(evidence.shared[Examples].values())
    found: dict[Hashable, Examples] = evidence.shared.setdefault(Examples, {})
    reader = Reader()
    for fit, features, labels in _pairs(evidence):
        key = (_likeness(features), _likeness(labels))
        if key not in found:
            found[key] = Examples(evidence, features, labels, reader)
        found[key].fits.append(fit)
    return list(found.values())


def _likeness(table: Table) -> Hashable:
    made = (column.made for column in table.every_column())
    return table.rows, table.retained, table.dropped, *table.columns, *made


def _pairs(evidence: Evidence) -> Iterator[tuple[Fit, Table, Table]]:
    for fit in evidence.record.fits:
        if fit.labels is not None and fit.labels.holds_rows:
            yield fit, fit.features, fit.labels
    yield from () if evidence.record.fits else _only_split(evidence)
    for use in evidence.record.experiments:
        # A hand-written loop shows its labels only where it scores.
        if use.fit.labels is None and use.fit.supervised and use.truth:
            if use.proof >= Proof.MONITOR:
                yield use.fit, use.used, use.truth


def _only_split(evidence: Evidence) -> Iterator[tuple[Fit, Table, Table]]:
    """With no model in sight, `train_test_split(X, y)` shows which is the label."""
    for use in evidence.held_out:
        training = use.fit.features
        if pair := evidence.record.split_pairs.get(training.rows):
            # Columns may yet be dropped from the training side.
            if (
                training.dropped == pair[0].dropped
                and training.columns.keys() == pair[0].columns.keys()
            ):
                yield use.fit, *pair
