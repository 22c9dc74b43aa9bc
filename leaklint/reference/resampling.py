"""Oversampling, for imbalanced-learn's pipeline."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets

from leaklint.reference._base import Array, Step, Table


class SMOTE(Step):
    """Adds rows to each smaller class, until it is as large as the largest.

    A new row is a random point on the line from a real row to one of its `k_neighbors` nearest in
    the same class. The real rows come first, unchanged. There is no `transform`: held-out rows
    must never be resampled.
    """

    _accepts_sparse = True
    _needs_target = True

    def __init__(self, *, k_neighbors: int = 5, random_state: Any = None) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit(self, X: Table, y: Any) -> Self:
        """Learn how many rows each class lacks."""
        check_scalar(self.k_neighbors, "k_neighbors", Integral, min_val=1)
        _, labels = self._numbers_and_target(X, y)
        check_classification_targets(labels)
        self.classes_, sizes = np.unique(labels, return_counts=True)
        if len(sizes) < 2:
            raise ValueError("SMOTE needs two or more classes, but y has 1 class")
        self.n_synthetic_ = sizes.max() - sizes
        return self

    def fit_resample(self, X: Table, y: Any) -> tuple[Table, Any]:
        rows, labels = self.fit(X, y)._numbers_and_target(X, y)
        random = check_random_state(self.random_state)
        parts = [rows]
        for label, count in zip(self.classes_, self.n_synthetic_, strict=True):
            if count:
                parts.append(self._synthesise(rows[labels == label], label, count, random))
        rows = sparse.vstack(parts, format="csr") if sparse.issparse(rows) else np.vstack(parts)
        labels = np.concatenate([labels, np.repeat(self.classes_, self.n_synthetic_)])
        return (
            pd.DataFrame(rows, columns=X.columns) if isinstance(X, pd.DataFrame) else rows,
            pd.Series(labels, name=y.name, dtype=y.dtype) if isinstance(y, pd.Series) else labels,
        )

    def _synthesise(self, rows: Any, label: Any, count: int, random: Any) -> Any:
        size = rows.shape[0]
        if size <= self.k_neighbors:
            raise ValueError(
                f"Class {label} has {size} rows, too few for k_neighbors={self.k_neighbors}"
            )
        search = NearestNeighbors(n_neighbors=self.k_neighbors).fit(rows)
        neighbours: Array = search.kneighbors(return_distance=False)
        starts = random.randint(size, size=count)
        ends = neighbours[starts, random.randint(self.k_neighbors, size=count)]
        steps = sparse.diags(random.uniform(size=count))
        return rows[starts] + steps @ (rows[ends] - rows[starts])
