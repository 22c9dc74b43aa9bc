"""What every transformer shares: scikit-learn's contract, and the checking of input."""

from collections.abc import Collection
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

Array: TypeAlias = NDArray[Any]
# An array, a data frame, a list of rows or, where a step accepts one, a sparse matrix.
Table: TypeAlias = Any


class Step(BaseEstimator):  # type: ignore[misc]
    """Subclasses declare what they accept once, for both validation and scikit-learn's tags."""

    _accepts_missing: ClassVar[bool] = False
    _accepts_sparse: ClassVar[bool] = False
    _needs_target: ClassVar[bool] = False
    _learns: ClassVar[bool] = True

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` returns."""
        check_is_fitted(self, "n_features_in_" if not self._learns else None)
        return np.asarray(self._output_names(self._input_names(input_features)), dtype=object)

    def _output_names(self, names: Array) -> Any:
        return names

    def _input_names(self, given: Any = None) -> Array:
        fitted = getattr(self, "feature_names_in_", None)
        width = getattr(self, "n_features_in_", None)  # text has no columns
        if given is None:
            given = fitted if fitted is not None else [f"x{i}" for i in range(width or 0)]
        elif fitted is not None and not np.array_equal(fitted, given):
            raise ValueError("input_features is not equal to feature_names_in_")
        elif width is not None and len(given) != width:
            raise ValueError(
                f"input_features should have length equal to number of features ({width}), "
                f"got {len(given)}"
            )
        return np.asarray(given, dtype=object)

    def _numbers(self, X: Table, *, fitting: bool) -> Any:
        """`X` as floats. Fitting notes its columns; later calls must have the same ones."""
        if not fitting:
            check_is_fitted(self)
        return validate_data(self, X, reset=fitting, **self._number_rules())

    def _numbers_and_target(self, X: Table, y: Any) -> tuple[Any, Array]:
        X, y = validate_data(self, X, y, **self._number_rules())
        return X, y

    def _number_rules(self) -> dict[str, Any]:
        return {
            "dtype": np.float64,
            "accept_sparse": "csr" if self._accepts_sparse else False,
            "ensure_all_finite": "allow-nan" if self._accepts_missing else True,
        }

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._accepts_missing
        tags.input_tags.sparse = self._accepts_sparse
        tags.target_tags.required = self._needs_target
        tags.requires_fit = self._learns
        return tags


class Transformer(TransformerMixin, Step):  # type: ignore[misc]
    """A step with `transform`, which gains `fit_transform` and `set_output`."""


def check_option(name: str, value: object, options: Collection[str | None]) -> None:
    if not isinstance(value, str | None) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}")


def by_observed_column(statistic: Any, X: Array, width: int | None = None) -> Array:
    """Apply a NaN-skipping statistic down each column, giving NaN for a column with no values."""
    observed = ~np.isnan(X).all(axis=0)
    result = np.full(X.shape[1] if width is None else (width, X.shape[1]), np.nan)
    if observed.any():
        result[..., observed] = statistic(X if observed.all() else X[:, observed], axis=0)
    return result
