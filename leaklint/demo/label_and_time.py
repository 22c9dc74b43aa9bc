"""The label and time leaks of the table: each gives its score with the fault, then without."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from leaklint.reference.datasets import make_customers, make_homes, make_quotes

FOLDS = 5
_HORIZON = 20
Scores = tuple[float, float]


def _score(model: Any, X: Any, y: Any, folds: Any) -> float:
    return float(cross_val_score(model, X, y, cv=folds, scoring="balanced_accuracy").mean())


def _shuffled(seed: int) -> KFold:
    return KFold(FOLDS, shuffle=True, random_state=seed)


def _forest(seed: int, leaf: int = 10) -> RandomForestClassifier:
    return RandomForestClassifier(20, min_samples_leaf=leaf, random_state=seed)


def _on_homes(seed: int, leaked: str) -> Scores:
    homes = make_homes(seed=seed).eval("per_area = price / area")
    y, honest = homes["price"] > 240_000, ["area", "age"]
    model, folds = _forest(seed), _shuffled(seed)
    return _score(model, homes[[*honest, leaked]], y, folds), _score(model, homes[honest], y, folds)


def ratio_of_label(seed: int) -> Scores:
    return _on_homes(seed, "per_area")


def label_from_feature(seed: int) -> Scores:
    return _on_homes(seed, "price")


def fill_by_class(seed: int) -> Scores:
    customers = make_customers(seed=seed)
    X, y = customers[["age", "income", "visits"]], customers["churned"]
    fills = X["income"].groupby(y).transform("median"), X["income"].median()
    leaky, honest = (
        _score(_forest(seed), X.fillna({"income": fill}), y, _shuffled(seed)) for fill in fills
    )
    return leaky, honest


def _forward(X: pd.DataFrame, y: pd.Series) -> float:
    known = X.notna().all(axis=1)
    return _score(LogisticRegression(), X[known], y[known], TimeSeriesSplit(FOLDS))


def centred_window(seed: int) -> Scores:
    close = make_quotes(seed=seed)["close"]
    leaky, honest = (
        _forward((close.rolling(5, center=centred).mean() - close).to_frame(), close.diff(-1) < 0)
        for centred in (True, False)
    )
    return leaky, honest


def back_fill(seed: int) -> Scores:
    """A tenth of a gauge's readings are missing, and the label is a noisy effect of its level."""
    rng, level = np.random.default_rng(seed), make_quotes(seed=seed)["close"].diff(_HORIZON)
    y = level + rng.logistic(scale=3, size=len(level)) > 0
    gauge = level.mask(rng.random(len(level)) < 0.1).to_frame()
    return _forward(gauge.bfill(), y), _forward(gauge.ffill(), y)


def _shuffled_and_forward(model: Any, X: Any, y: Any, seed: int) -> Scores:
    forward = TimeSeriesSplit(FOLDS, gap=_HORIZON)
    return _score(model, X, y, _shuffled(seed)), _score(model, X, y, forward)


def shuffled_lags(seed: int) -> Scores:
    close = make_quotes(seed=seed)["close"]
    means = pd.concat([close.rolling(days).mean() for days in (10, 30, 90)], axis=1)
    rises = close.diff(-_HORIZON) < 0
    rows = slice(90, -_HORIZON)
    return _shuffled_and_forward(_forest(seed, 1), means.to_numpy()[rows], rises[rows], seed)


def shuffled_windows(seed: int) -> Scores:
    stretches = sliding_window_view(make_quotes(seed=seed)["close"].to_numpy(), 60 + _HORIZON)
    windows, rises = stretches[:, :60], stretches[:, -1] > stretches[:, 59]
    return _shuffled_and_forward(KNeighborsClassifier(), windows, rises, seed)
