"""Discretisers. They learn each column's bin edges; values beyond them fall in the outer bins."""

import math
import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.stats import entropy
from sklearn.utils import check_scalar
from sklearn.utils.multiclass import check_classification_targets

from leaklint.reference._base import Array, Table, Transformer, check_option
from leaklint.reference._codes import indicators


class _Discretizer(Transformer):
    encode: str

    def transform(self, X: Table) -> Table:
        X = self._numbers(X, fitting=False)
        bins = [
            np.searchsorted(edges[1:-1], column, side="right")
            for edges, column in zip(self.bin_edges_, X.T, strict=True)
        ]
        if self.encode == "ordinal":
            return np.column_stack(bins).astype(np.float64)
        one_hot = indicators(bins, self.n_bins_.tolist())
        return one_hot if self.encode == "onehot" else one_hot.toarray()

    def _keep_edges(self, edges: list[Array]) -> Self:
        check_option("encode", self.encode, ("onehot", "onehot-dense", "ordinal"))
        self.bin_edges_ = edges
        self.n_bins_ = np.array([len(column_edges) - 1 for column_edges in edges])
        return self

    def _output_names(self, names: Array) -> Any:
        if self.encode == "ordinal":
            return names
        bins = zip(names, self.n_bins_, strict=True)
        return [f"{name}_{float(index)}" for name, count in bins for index in range(count)]


class KBinsDiscretizer(_Discretizer):
    """Cuts each column into `n_bins` bins of equal count ("quantile") or width ("uniform").

    `encode` is "onehot" (sparse), "onehot-dense" or "ordinal".
    """

    def __init__(
        self, n_bins: int = 5, *, encode: str = "onehot", strategy: str = "quantile"
    ) -> None:
        self.n_bins = n_bins
        self.encode = encode
        self.strategy = strategy

    def fit(self, X: Table, y: Any = None) -> Self:
        check_scalar(self.n_bins, "n_bins", Integral, min_val=2)
        check_option("strategy", self.strategy, ("quantile", "uniform"))
        X = self._numbers(X, fitting=True)
        self._keep_edges([self._edges(column) for column in X.T])
        if (self.n_bins_ < self.n_bins).any():
            names = list(self._input_names()[self.n_bins_ < self.n_bins])
            warnings.warn(f"Too few distinct values for {self.n_bins} bins: {names}", stacklevel=2)
        return self

    def _edges(self, column: Array) -> Array:
        if column.min() == column.max():
            return np.array([-np.inf, np.inf])
        if self.strategy == "uniform":
            return np.linspace(column.min(), column.max(), self.n_bins + 1)
        levels = np.linspace(0, 100, self.n_bins + 1)
        edges = np.percentile(column, levels, method="averaged_inverted_cdf")
        edges = edges[np.diff(edges, prepend=-np.inf) > 1e-8]
        return edges if len(edges) > 1 else np.array([-np.inf, np.inf])


class MDLDiscretizer(_Discretizer):
    """Learns cuts from the class labels, by Fayyad and Irani's minimum description length rule.

    It makes the cut that leaves the purest classes, and repeats on each side for as long as a cut
    saves more bits than it costs. A column that says nothing of the labels keeps a single bin.
    """

    _needs_target = True

    def __init__(self, *, encode: str = "onehot") -> None:
        self.encode = encode

    def fit(self, X: Table, y: Any) -> Self:
        X, y = self._numbers_and_target(X, y)
        check_classification_targets(y)
        labels = np.unique(y, return_inverse=True)[1]
        return self._keep_edges([_mdl_edges(column, labels) for column in X.T])


def _mdl_edges(column: Array, labels: Array) -> Array:
    values, value_of_row = np.unique(column, return_inverse=True)
    counts = np.zeros((len(values), labels.max() + 1))
    np.add.at(counts, (value_of_row, labels), 1)
    cuts, pending = [], [(0, len(values))]
    while pending:
        start, stop = pending.pop()
        if (size := _worthwhile_cut(counts[start:stop])) is not None:
            cut = start + size
            cuts.append((values[cut - 1] + values[cut]) / 2)
            pending += [(start, cut), (cut, stop)]
    return np.array([values[0], *sorted(cuts), values[-1]])


def _worthwhile_cut(counts: Array) -> int | None:
    """How many values go below the best cut, given the class counts of each value in order."""
    if len(counts) < 2:
        return None
    whole, rows = counts.sum(axis=0), counts.sum()
    below = counts.cumsum(axis=0)[:-1]
    above = whole - below
    bits_left = below.sum(axis=1) * _bits(below) + above.sum(axis=1) * _bits(above)
    best = int(bits_left.argmin())
    saved = rows * _bits(whole) - bits_left[best]

    def class_bits(part: Array) -> Any:
        return np.count_nonzero(part) * _bits(part)

    cost = math.log2(rows - 1) + math.log2(3 ** int(np.count_nonzero(whole)) - 2)
    cost -= class_bits(whole) - class_bits(below[best]) - class_bits(above[best])
    return best + 1 if saved > cost else None


def _bits(class_counts: Array) -> Any:
    return entropy(class_counts, base=2, axis=-1)
