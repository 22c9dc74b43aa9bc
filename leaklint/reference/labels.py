"""Encoders for one column of labels."""

import warnings
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted

from leaklint.reference._base import Array, Table, Transformer
from leaklint.reference._codes import (
    UNKNOWN,
    find_codes,
    list_categories,
    preview,
    stated_categories,
)


class _LabelTransformer(Transformer):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class LabelEncoder(_LabelTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Numbers the classes of a target in sorted order. For features, use `OrdinalEncoder`."""

    def fit(self, y: Any) -> Self:
        labels = _one_column(y)
        if len(labels) == 0:
            raise ValueError("Found 0 labels, while a minimum of 1 is required by LabelEncoder")
        self.classes_ = list_categories(labels)
        return self

    def fit_transform(self, y: Any) -> Array:
        return self.fit(y).transform(y)

    def transform(self, y: Any) -> Array:
        check_is_fitted(self)
        labels = _one_column(y)
        codes = find_codes(labels, self.classes_)
        if (codes == UNKNOWN).any():
            unseen = preview(labels[codes == UNKNOWN])
            raise ValueError(f"y contains previously unseen labels: {unseen}")
        return codes

    def inverse_transform(self, y: Any) -> Array:
        check_is_fitted(self)
        codes = _one_column(y)
        invalid = ~np.isin(codes, np.arange(len(self.classes_)))
        if invalid.any():
            raise ValueError(f"y contains codes of no class: {preview(codes[invalid])}")
        return np.asarray(self.classes_[codes.astype(int)])

    def _output_names(self, names: Array) -> Any:
        return names if len(names) else ["label"]


class MultiLabelBinarizer(_LabelTransformer):
    """Turns a column of label sets, such as a film's genres, into a 0/1 column for each label.

    It also serves as a branch of a `ColumnTransformer`. Unseen labels are left out, with a warning.
    """

    def __init__(self, *, classes: Any = None, sparse_output: bool = False) -> None:
        self.classes = classes
        self.sparse_output = sparse_output

    def fit(self, X: Iterable[Collection[Any]], y: Any = None) -> Self:
        labels, _ = _flatten(X)
        if self.classes is not None:
            self.classes_ = stated_categories(self.classes)
        elif len(labels) == 0:
            raise ValueError("Found no labels: every row is empty")
        else:
            self.classes_ = list_categories(labels)
        return self

    def fit_transform(self, X: Iterable[Collection[Any]], y: Any = None) -> Table:
        rows = _label_sets(X)  # an iterator can be read only once
        return self.fit(rows).transform(rows)

    def transform(self, X: Iterable[Collection[Any]]) -> Table:
        check_is_fitted(self)
        labels, sizes = _flatten(X)
        codes = find_codes(labels, self.classes_)
        known = codes != UNKNOWN
        if not known.all():
            warnings.warn(f"Unknown classes are ignored: {preview(labels[~known])}", stacklevel=2)
        cells = np.repeat(np.arange(len(sizes)), sizes)[known], codes[known]
        shape = (len(sizes), len(self.classes_))
        if self.sparse_output:
            return sparse.csr_matrix((np.ones(known.sum(), dtype=int), cells), shape=shape).sign()
        present = np.zeros(shape, dtype=int)
        present[cells] = 1
        return present

    def _output_names(self, names: Array) -> Any:
        return [str(label) for label in self.classes_]


def _one_column(y: Any) -> Array:
    return np.asarray(column_or_1d(y, warn=True))


def _label_sets(X: Any) -> list[Collection[Any]]:
    if isinstance(X, pd.DataFrame):
        raise ValueError('Expected one column of label sets, not a table: use "col", not ["col"]')
    rows = list(X)
    if not rows:
        raise ValueError("Found 0 rows, while a minimum of 1 is required by MultiLabelBinarizer")
    for kind in set(map(type, rows)):
        if issubclass(kind, str) or not issubclass(kind, Collection):
            raise ValueError(f"Each row must be a collection of labels; got a {kind.__name__}")
    return rows


def _flatten(X: Any) -> tuple[Array, list[int]]:
    """All the labels end to end, and how many belong to each row."""
    rows = _label_sets(X)
    return np.fromiter(chain.from_iterable(rows), dtype=object), [len(row) for row in rows]
