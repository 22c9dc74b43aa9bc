"""Scalers. The first two learn from columns; the last two learn nothing."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_array, check_is_fitted

from leaklint.reference._base import Array, Table, Transformer, by_observed_column, check_option

_EPSILON = np.finfo(np.float64).eps


class _ColumnScaler(Transformer):
    _accepts_missing = True

    def _scaled_numbers(self, X: Table) -> Any:
        check_is_fitted(self)
        X = check_array(X, **self._number_rules())
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} features, but {self.n_features_in_} were scaled")
        return X


class StandardScaler(_ColumnScaler):
    """Learns each column's mean and population deviation, and gives `(x - mean) / deviation`.

    Missing values are ignored in `fit` and kept in `transform`. A constant column is only centred.
    Sparse input needs `with_mean=False`, since centring would fill in all its zeros.
    """

    def __init__(self, *, with_mean: bool = True, with_std: bool = True) -> None:
        self.with_mean = with_mean
        self.with_std = with_std

    @property
    def _accepts_sparse(self) -> bool:  # type: ignore[override]
        return not self.with_mean

    def fit(self, X: Table, y: Any = None) -> Self:
        X = self._numbers(X, fitting=True)
        if sparse.issparse(X):
            self.mean_, self.var_ = mean_variance_axis(X, axis=0)
        else:
            self.mean_ = by_observed_column(np.nanmean, X)
            self.var_ = by_observed_column(np.nanvar, X)
        deviation = np.sqrt(self.var_)
        # The mean of a constant column is rounded, which leaves a deviation just above zero.
        constant = deviation <= X.shape[0] * _EPSILON * np.abs(self.mean_)
        self.scale_ = np.where(constant | (not self.with_std), 1.0, deviation)
        return self

    def transform(self, X: Table) -> Table:
        X = self._numbers(X, fitting=False)
        if sparse.issparse(X):
            return X @ sparse.diags(1 / self.scale_)
        return (X - self.mean_ if self.with_mean else X) / self.scale_

    def inverse_transform(self, X: Table) -> Table:
        X = self._scaled_numbers(X)
        if sparse.issparse(X):
            return X @ sparse.diags(self.scale_)
        return X * self.scale_ + (self.mean_ if self.with_mean else 0)


class MinMaxScaler(_ColumnScaler):
    """Learns each column's least and greatest value, and maps them to the ends of `feature_range`.

    Held-out values beyond the training extremes fall outside the range, as they should.
    """

    def __init__(self, feature_range: tuple[float, float] = (0, 1)) -> None:
        self.feature_range = feature_range

    def fit(self, X: Table, y: Any = None) -> Self:
        low, high = self.feature_range
        if not low < high:
            raise ValueError(f"feature_range must go from low to high; got {self.feature_range}")
        X = self._numbers(X, fitting=True)
        self.data_min_ = by_observed_column(np.nanmin, X)
        self.data_max_ = by_observed_column(np.nanmax, X)
        span = self.data_max_ - self.data_min_
        self.scale_ = (high - low) / np.where(span < 10 * _EPSILON, 1.0, span)
        return self

    def transform(self, X: Table) -> Table:
        X = self._numbers(X, fitting=False)
        return (X - self.data_min_) * self.scale_ + self.feature_range[0]

    def inverse_transform(self, X: Table) -> Table:
        return (self._scaled_numbers(X) - self.feature_range[0]) / self.scale_ + self.data_min_


class Normalizer(Transformer):
    """Divides each row by its own `norm`: "l1", "l2" or "max". Rows of zeros stay as they are."""

    _accepts_sparse = True
    _learns = False

    def __init__(self, norm: str = "l2") -> None:
        self.norm = norm

    def fit(self, X: Table, y: Any = None) -> Self:
        self._numbers(X, fitting=True)
        return self

    def transform(self, X: Table) -> Table:
        orders = {"l1": 1, "l2": 2, "max": np.inf}
        check_option("norm", self.norm, orders)
        X = self._numbers(X, fitting=False)
        norm = sparse.linalg.norm if sparse.issparse(X) else np.linalg.norm
        lengths: Array = norm(X, ord=orders[self.norm], axis=1)
        lengths[lengths < 10 * _EPSILON] = 1.0
        if not sparse.issparse(X):
            return X / lengths[:, np.newaxis]
        X = X.copy()
        X.data /= np.repeat(lengths, np.diff(X.indptr))
        return X


class Log1pTransformer(Transformer):
    """Gives `ln(1 + x)`, which shortens the long tail of counts and amounts and keeps zeros."""

    _accepts_missing = True
    _accepts_sparse = True
    _learns = False

    def fit(self, X: Table, y: Any = None) -> Self:
        self._amounts(X, fitting=True)
        return self

    def transform(self, X: Table) -> Table:
        X = self._amounts(X, fitting=False)
        return X.log1p() if sparse.issparse(X) else np.log1p(X)

    def inverse_transform(self, X: Table) -> Table:
        X = check_array(X, **self._number_rules())
        return X.expm1() if sparse.issparse(X) else np.expm1(X)

    def _amounts(self, X: Table, *, fitting: bool) -> Any:
        X = self._numbers(X, fitting=fitting)
        if ((X.data if sparse.issparse(X) else X) < 0).any():
            raise ValueError("Negative values in data passed to Log1pTransformer")
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
