"""Feature selection by the labels."""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from leaklint.reference._base import Array, Table, Transformer
from leaklint.reference._codes import indicators


class SelectKBest(Transformer):
    """Learns which `k` columns (or "all") best tell the classes apart, and keeps only those.

    The score is the analysis-of-variance F, unless `score_func(X, y)` gives another. A constant
    column has no score and is chosen last. In a tie, the later column wins.
    """

    _accepts_sparse = True
    _needs_target = True

    def __init__(self, score_func: Callable[..., Any] | None = None, *, k: int | str = 10) -> None:
        self.score_func = score_func
        self.k = k

    def fit(self, X: Table, y: Any) -> Self:
        X, y = self._numbers_and_target(X, y)
        width = X.shape[1]
        k = width if self.k == "all" else check_scalar(self.k, "k", Integral, min_val=0)
        if k > width:
            warnings.warn(f"k={k} is greater than the {width} features; all are kept", stacklevel=2)
        scores = (self.score_func or _f_scores)(X, y)
        # scikit-learn's scoring functions return p-values as well.
        self.scores_ = np.asarray(scores[0] if isinstance(scores, tuple) else scores, dtype=float)
        worst_first = np.argsort(np.nan_to_num(self.scores_, nan=-np.inf), kind="stable")
        self.support_ = np.isin(np.arange(width), worst_first[::-1][:k])
        return self

    def transform(self, X: Table) -> Table:
        return self._numbers(X, fitting=False)[:, self.support_]

    def get_support(self, indices: bool = False) -> Array:
        """A mask of the chosen columns, or their positions."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def _output_names(self, names: Array) -> Any:
        return names[self.support_]


def _f_scores(X: Any, y: Array) -> Array:
    """Each column's variance between the classes, over its variance within them."""
    check_classification_targets(y)
    _, labels, sizes = np.unique(y, return_inverse=True, return_counts=True)
    totals = indicators([labels], [len(sizes)]).T
    if sparse.issparse(X):
        sums, squares = (totals @ X).toarray(), (totals @ X.power(2)).toarray()
    else:
        X = X - X[0]  # changes no variance, and spares the squares a large offset
        sums, squares = totals @ X, totals @ X**2
    explained = (sums**2 / sizes[:, np.newaxis]).sum(axis=0)
    between = np.maximum(explained - sums.sum(axis=0) ** 2 / len(y), 0)
    within = np.maximum(squares.sum(axis=0) - explained, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((between / (len(sizes) - 1)) / (within / (len(y) - len(sizes))))
