"""Outlier bounds. Missing values are ignored in `fit` and kept in `transform`."""

from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils import _safe_indexing, check_consistent_length, check_scalar
from sklearn.utils.metaestimators import available_if

from leaklint.reference._base import Array, Table, Transformer, by_observed_column, check_option


class _Clipper(Transformer):
    _accepts_missing = True
    lower_: Array
    upper_: Array

    def transform(self, X: Table) -> Table:
        return np.clip(self._numbers(X, fitting=False), self.lower_, self.upper_)


class ValueClipper(_Clipper):
    """Clips each column to bounds: fixed ones, or `percentiles` of the training rows.

    `lower` and `upper` are each a number, one number per column, or None for no bound. They learn
    nothing. `percentiles=(1, 99)` learns the bounds instead.
    """

    def __init__(
        self,
        lower: Any = None,
        upper: Any = None,
        *,
        percentiles: tuple[float, float] | None = None,
    ) -> None:
        self.lower = lower
        self.upper = upper
        self.percentiles = percentiles

    def fit(self, X: Table, y: Any = None) -> Self:
        X = self._numbers(X, fitting=True)
        if self.percentiles is None:
            lower, upper = self._fixed("lower", -np.inf), self._fixed("upper", np.inf)
            if not (lower <= upper).all():
                raise ValueError("lower must not exceed upper, and neither may be NaN")
        elif self.lower is not None or self.upper is not None:
            raise ValueError("Give either lower and upper, or percentiles, but not both")
        elif np.shape(self.percentiles) != (2,) or not (
            0 <= self.percentiles[0] <= self.percentiles[1] <= 100
        ):
            raise ValueError(f"percentiles must be (low, high) in 0-100; got {self.percentiles}")
        else:
            lower, upper = _or_unbounded(*_percentiles(X, self.percentiles))
        self.lower_, self.upper_ = lower, upper
        return self

    def _fixed(self, name: str, default: float) -> Array:
        bound = getattr(self, name)
        if np.shape(bound) not in ((), (self.n_features_in_,)):
            raise ValueError(f"{name} must be one number, or one for each column; got {bound}")
        return np.full(self.n_features_in_, default if bound is None else bound, dtype=float)


class IQROutlierDetector(_Clipper):
    """Learns bounds that lie `factor` interquartile ranges beyond each column's quartiles.

    With `action="clip"` this is a transformer. With `action="remove"` it is a sampler, for
    imbalanced-learn's pipeline: `fit_resample` drops training rows along with their labels.
    Held-out rows are never dropped, since a model that skips the hard rows scores too well.
    """

    def __init__(self, factor: float = 1.5, *, action: str = "clip") -> None:
        self.factor = factor
        self.action = action

    def fit(self, X: Table, y: Any = None) -> Self:
        check_scalar(self.factor, "factor", Real, min_val=0)
        check_option("action", self.action, ("clip", "remove"))
        first, third = _percentiles(self._numbers(X, fitting=True), (25, 75))
        reach = self.factor * (third - first)
        self.lower_, self.upper_ = _or_unbounded(first - reach, third + reach)
        return self

    def is_outlier(self, X: Table) -> Array:
        """For each row, whether any of its values is out of bounds."""
        X = self._numbers(X, fitting=False)
        return np.asarray(((self.lower_ > X) | (self.upper_ < X)).any(axis=1))

    @available_if(lambda self: self.action == "remove")  # type: ignore[untyped-decorator]
    def fit_resample(self, X: Table, y: Any = None) -> tuple[Table, Any]:
        check_consistent_length(X, y)
        kept = np.flatnonzero(~self.fit(X).is_outlier(X))
        return _safe_indexing(X, kept), None if y is None else _safe_indexing(y, kept)


# A pipeline tells a sampler from a transformer by its methods. These are hidden out here because
# scikit-learn rewraps the ones in a class body, and would lose the condition.
for _method in ("transform", "fit_transform"):
    _unless_removing = available_if(lambda self: self.action != "remove")
    setattr(IQROutlierDetector, _method, _unless_removing(getattr(_Clipper, _method)))


def _percentiles(X: Array, levels: tuple[float, float]) -> Array:
    return by_observed_column(partial(np.nanpercentile, q=levels), X, width=2)


def _or_unbounded(lower: Array, upper: Array) -> tuple[Array, Array]:
    """A column that had no values in training has no bounds."""
    return np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)
