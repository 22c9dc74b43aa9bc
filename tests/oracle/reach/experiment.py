"""Decide by experiment whether a program's features read its label, later rows, or neighbours.

One day in the middle of the file is changed, a column at a time, and the program is run again.
The examples whose features or label then differ are those that read that cell. An example's
present is the latest `day` among its features, so a program must keep that column.
"""

import warnings
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

DAYS = 48
FIRST_DAY = 1_000_000
"""Far above any other value. Each site's days start at a multiple of it."""
CHANGED_ROW = 24
MEASURES = ("load", "heat", "area")
GAPPY = "gauge"
"""It has a gap on the day before the changed one, and programs only fill it."""


class Verdict(NamedTuple):
    label: bool
    """Each cell that a label reads is also read by that example's features."""
    future: bool
    """Features read a later row of the label's columns, or a gap is filled from one."""
    scatter: bool
    """Examples read their neighbours, and a model is trained on what follows a held-out one."""


class _Examples(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    uses: list[tuple[np.ndarray, np.ndarray]]
    """For each score: the presents of the training examples, and of the scored ones."""


def run_experiment(program):
    before = _run(program, _rows)
    present, today = _present(before.features), FIRST_DAY + CHANGED_ROW
    read = {column: _readers(program, before, column) for column in (*MEASURES, GAPPY)}
    of_label = [read[column] for column in MEASURES if read[column][1].any()]
    ahead = [features for features, _ in (*of_label, read[GAPPY])]
    elsewhere = [np.logical_or(*read[column]) & (present != today) for column in MEASURES]
    return Verdict(
        label=bool(of_label) and all(features[labels].all() for features, labels in of_label),
        future=any((present[features] < today).any() for features in ahead),
        scatter=bool(np.any(elsewhere)) and any(_trains_on_later(*use) for use in before.uses),
    )


def _rows(name):
    rng, sites = np.random.default_rng(0), (1, 2, 3) if name == "sites.csv" else (1,)
    site = np.repeat(sites, DAYS)
    table = pd.DataFrame({"site": site, "day": site * FIRST_DAY + np.arange(len(site)) % DAYS})
    table[[*MEASURES, GAPPY]] = rng.uniform(40, 60, (len(site), len(MEASURES) + 1))
    table.loc[CHANGED_ROW - 1, GAPPY] = np.nan
    return table


def _readers(program, before, column):
    """Masks of the examples whose features, and whose label, read the changed cell."""
    features = labels = np.zeros(len(before.labels), dtype=bool)
    # Both ways, since a threshold or a maximum may take no notice of one.
    for value in (0.5, 5000):

        def changed(name, value=value):
            table = _rows(name)
            table.loc[CHANGED_ROW, column] = value
            return table

        after = _run(program, changed)
        features = features | _differ(before.features, after.features)
        labels = labels | _differ(before.labels, after.labels)
    return features, labels


def _differ(old, new):
    return ~np.isclose(old, new, rtol=0, atol=1e-6, equal_nan=True).all(axis=1)


def _present(features):
    return np.nanmax(features, axis=1).round().astype(int)


def _trains_on_later(trained, scored):
    same_site = trained[:, None] // FIRST_DAY == scored // FIRST_DAY
    return bool((same_site & (trained[:, None] > scored)).any())


def _run(program, read_csv):
    seen, uses = [], []

    def note(X, y):
        seen.append([np.asarray(part, dtype=float).reshape(len(y), -1) for part in (X, y)])
        return _present(seen[-1][0])

    def fit(model, X, y):
        model.presents_ = note(X, y)
        return model

    def score(model, X, y):
        uses.append((model.presents_, note(X, y)))
        return 0.0

    with (
        patch.multiple(Ridge, fit=fit, score=score),
        patch.object(pd, "read_csv", read_csv),
        warnings.catch_warnings(action="ignore"),
    ):
        exec(compile(program, "w.py", "exec"), {"__name__": "__main__"})
    if not uses:
        raise ValueError("the program never scores a trained model")
    features, labels = (np.vstack(parts) for parts in zip(*seen, strict=True))
    return _Examples(features, labels, uses)
