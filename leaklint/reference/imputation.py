"""Imputers. A column with no value in training is dropped, unless `keep_empty_features` is set."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags, check_scalar, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from leaklint.reference._base import Array, Table, Transformer, by_observed_column, check_option

_DISTANCES_AT_ONCE = 2_000_000


class _Imputer(Transformer):
    _accepts_missing = True
    missing_values: Any
    keep_empty_features: bool

    def _missing(self, X: Array) -> Array:
        absent: Array = pd.isna(X)
        if pd.isna(self.missing_values):
            return absent
        if absent.any():
            raise ValueError(f"X contains NaN, but missing_values is {self.missing_values!r}")
        return np.asarray(self.missing_values == X)

    def _choose_columns(self, missing: Array) -> None:
        self.kept_ = ~missing.all(axis=0) | self.keep_empty_features
        if not self.kept_.all():
            empty = list(self._input_names()[~self.kept_])
            warnings.warn(f"Skipping features without any observed values: {empty}", stacklevel=3)

    def _output_names(self, names: Array) -> Any:
        return names[self.kept_]


class SimpleImputer(_Imputer):
    """Learns one value for each column, and puts it wherever that column is missing.

    `strategy` is "mean", "median", "most_frequent" (the least of them, in a tie) or "constant"
    (`fill_value`). The last two also take strings.
    """

    def __init__(
        self,
        *,
        missing_values: Any = np.nan,
        strategy: str = "mean",
        fill_value: Any = None,
        keep_empty_features: bool = False,
    ) -> None:
        self.missing_values = missing_values
        self.strategy = strategy
        self.fill_value = fill_value
        self.keep_empty_features = keep_empty_features

    def fit(self, X: Table, y: Any = None) -> Self:
        check_option("strategy", self.strategy, ("mean", "median", "most_frequent", "constant"))
        X = self._values(X, fitting=True)
        missing = self._missing(X)
        self._choose_columns(missing)
        fills = [self._fill(column[~gaps]) for column, gaps in zip(X.T, missing.T, strict=True)]
        self.statistics_ = np.array(fills, dtype=X.dtype)
        return self

    def transform(self, X: Table) -> Table:
        check_is_fitted(self)
        X = self._values(X, fitting=False)
        filled = np.where(self._missing(X), self.statistics_, X)
        return filled if self.kept_.all() else filled[:, self.kept_]

    def _fill(self, observed: Array) -> Any:
        if self.strategy == "constant":
            default = "missing_value" if observed.dtype == object else 0
            return default if self.fill_value is None else self.fill_value
        if len(observed) == 0:
            return 0 if self.keep_empty_features else np.nan
        if self.strategy == "most_frequent":
            codes, values = pd.factorize(observed, sort=True)
            return values[np.bincount(codes).argmax()]
        return np.mean(observed) if self.strategy == "mean" else np.median(observed)

    def _values(self, X: Table, *, fitting: bool) -> Any:
        if self.strategy in ("mean", "median"):
            return self._numbers(X, fitting=fitting)
        # Without `object`, NumPy would turn a NaN in a list of strings into the text "nan".
        textual = isinstance(self.fill_value, str) or (
            isinstance(X, list) and np.asarray(X).dtype.kind == "U"
        )
        dtype = object if textual else None
        X = validate_data(self, X, reset=fitting, dtype=dtype, ensure_all_finite="allow-nan")
        return X.astype(np.float64 if X.dtype.kind in "iuf" else object, copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = self.strategy in ("most_frequent", "constant")
        return tags


class KNNImputer(_Imputer):
    """Keeps the training rows, and fills a gap with the mean of the nearest ones that have a value.

    Rows are compared on the columns that both have, so scale them first. A row that can be
    compared with no other gets the column's mean.
    """

    def __init__(
        self,
        *,
        missing_values: float = np.nan,
        n_neighbors: int = 5,
        keep_empty_features: bool = False,
    ) -> None:
        self.missing_values = missing_values
        self.n_neighbors = n_neighbors
        self.keep_empty_features = keep_empty_features

    def fit(self, X: Table, y: Any = None) -> Self:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        self.rows_ = self._with_nan_gaps(X, fitting=True)
        self._choose_columns(np.isnan(self.rows_))
        self.means_ = np.nan_to_num(by_observed_column(np.nanmean, self.rows_))
        return self

    def transform(self, X: Table) -> Table:
        X = self._with_nan_gaps(X, fitting=False)
        incomplete = np.flatnonzero(np.isnan(X[:, self.kept_]).any(axis=1))
        if len(incomplete):
            # In batches, since the distances between all pairs of rows would not fit in memory.
            batch_size = max(1, _DISTANCES_AT_ONCE // len(self.rows_))
            for batch in gen_batches(len(incomplete), batch_size):
                X[incomplete[batch]] = self._filled(X[incomplete[batch]])
        return X[:, self.kept_]

    def _filled(self, X: Array) -> Array:
        distances = _mean_square_distances(X, self.rows_)
        for column, known in enumerate(self.rows_.T):
            gaps, donors = np.isnan(X[:, column]), ~np.isnan(known)
            X[gaps, column] = self.means_[column]
            if gaps.any() and donors.any():
                to_donors = distances[np.ix_(gaps, donors)]
                k = min(self.n_neighbors, donors.sum())
                nearest = np.argpartition(to_donors, k - 1, axis=1)[:, :k]
                usable = np.isfinite(np.take_along_axis(to_donors, nearest, axis=1))
                totals, counts = (known[donors][nearest] * usable).sum(axis=1), usable.sum(axis=1)
                X[gaps, column] = np.divide(totals, counts, out=X[gaps, column], where=counts > 0)
        return X

    def _with_nan_gaps(self, X: Table, *, fitting: bool) -> Array:
        X = self._numbers(X, fitting=fitting)
        return np.where(self._missing(X), np.nan, X)


def _mean_square_distances(a: Array, b: Array) -> Array:
    """For each row of `a` and each of `b`, over the columns that both have; infinite for none."""
    in_a, in_b = 1.0 - np.isnan(a), 1.0 - np.isnan(b)
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    squares = a**2 @ in_b.T - 2 * a @ b.T + in_a @ (b**2).T
    shared = in_a @ in_b.T
    return np.asarray(
        np.divide(squares, shared, out=np.full_like(shared, np.inf), where=shared > 0)
    )
