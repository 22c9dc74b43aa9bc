"""Experiments that no visible model completes, but that a split or the names imply."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import TYPE_CHECKING

from leaklint.domain.experiments import Experiment, Fit
from leaklint.domain.overlap import Relation, overlap, parting_cut, relate
from leaklint.domain.rows import Cut, Rows, role_of_rows
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind
from leaklint.domain.tables import Form, Table
from leaklint.flow.guesses.labels import is_beside_features, seem_labels
from leaklint.flow.guesses.names import names_labels, words_of
from leaklint.flow.guesses.objects import FITTING_METHODS

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

MOST_TABLES = 40


def add_implied_experiments(m: Machine, site: Site) -> None:
    record = m.record
    if any(map(is_evaluation, record.experiments)):
        return
    used = {experiment.used.rows for experiment in record.experiments}
    # The model inside `RFE` has only chosen columns, unless it is asked to predict.
    choosing = {step.site for step in m.ledger.steps_in(m.ledger.mask_of(Kind.SELECT))}
    choosing -= {experiment.fit.site for experiment in record.experiments}
    trained = {fit.features.rows: fit for fit in record.fits if fit.site not in choosing}
    training: list[Table] = []
    held_out: list[Table] = []
    # Beside a table of features, a lone column of the same rows holds groups or weights.
    # `groups_train = X_train["patient"]`
    wide = {table.rows for table in m.bound.values() if table.form is Form.FRAME}
    for key, table in m.bound.items():
        if not table.holds_rows or table.is_row or table.form is Form.INDEX or _holds_labels(key):
            continue
        if seem_labels(table.rows) or (table.form is Form.SERIES and table.rows in wide):
            continue
        labels = [key for key in table.columns if isinstance(key, str) and names_labels(key)]
        for part in _sides_of(table.drop(labels) if labels else table):
            (training if role_of_rows(part.rows) == "train" else held_out).append(part)
    # Whatever their names, rows that trained a model that was then used are training rows.
    # `model.fit(X_valid, y_valid); model.predict(X_new)`
    settled = used | {experiment.fit.features.rows for experiment in record.experiments}
    held_out = [table for table in _distinct(m, held_out) if not _touches(table.rows, settled)]
    if not held_out:
        return
    fits = list(trained.values())
    for table in _distinct(m, training):
        if not _touches(table.rows, trained) and not _touches(table.rows, used):
            fits.append(Fit(table, None, site, ()))
    _pair_by_name(m)
    for fit in fits:
        for table in held_out:
            trained_on = fit.features.rows
            if relate(trained_on, table.rows) is Relation.DISJOINT:
                if _is_an_estimators_own(site, parting_cut(trained_on, table.rows)):
                    continue
                experiment = Experiment(fit, table, site, ())
                experiment.implied = True
                record.experiments.append(experiment)


def _is_an_estimators_own(entry: Site, cut: Cut | None) -> bool:
    """What `def fit(self, X, y)` splits off serves to tune, unless it is seen to be scored."""
    node = entry.node
    if cut is None or not isinstance(node, ast.FunctionDef) or node.name not in FITTING_METHODS:
        return False
    return any(parameter.arg == "self" for parameter in node.args.args[:1])


def _pair_by_name(m: Machine) -> None:
    """`y_train` holds the labels of `X_train`."""
    tables = {(key[0], words_of(key[1])): t for key, t in m.bound.items() if type(key) is tuple}
    for (scope, words), features in tables.items():
        labels = tables.get((scope, tuple("y" if word == "x" else word for word in words)))
        if labels and "x" in words and role_of_rows(features.rows) == "train":
            m.record.split_pairs.setdefault(features.rows, (features, labels))


def is_evaluation(experiment: Experiment) -> bool:
    """With one in sight, a table that reaches no model is merely unused."""
    return relate(experiment.fit.features.rows, experiment.used.rows) is Relation.DISJOINT


def _holds_labels(key: Hashable) -> bool:
    return isinstance(key, tuple) and is_beside_features(key[1])


def _sides_of(table: Table) -> list[Table]:
    """A table on one side of a split; or, for a stack of both, each of them."""
    if role_of_rows(table.rows):
        return [table]
    if not all(path.origin.is_vague or path.cut for path in table.rows):
        return []
    if any(cut.whole for path in table.rows for cut, _ in path.sides):
        # Put together again, the sides of a splitter are the whole table, as for a plot.
        return []
    sides = [
        tuple(path for path in table.rows if path.nearest_role == role)
        for role in ("train", "test")
    ]
    return [table.on_rows(rows) for rows in sides] if all(sides) else []


def _distinct(m: Machine, tables: list[Table]) -> list[Table]:
    by_content = {(table.rows, m.learned(table.steps)): table for table in tables}
    return list(by_content.values())[-MOST_TABLES:]


def _touches(rows: Rows, others: set[Rows] | dict[Rows, Fit]) -> bool:
    return rows in others or any(overlap(rows, other) for other in others)
