"""Encoders that learn which categories there are, and never look at the target."""

from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from leaklint.reference._base import Array, Table, check_option
from leaklint.reference._codes import UNKNOWN, Encoder, indicators, look_up


class OneHotEncoder(Encoder):
    """Gives each category a column of zeros and ones.

    An unseen category is an "error", all zeros ("ignore"), or one of the rare ones
    ("infrequent_if_exist"), as `handle_unknown` says. Rare categories share one last column: those
    under `min_frequency` (a count or a share), and those that do not fit in `max_categories`.
    `drop` leaves out a feature's first column, always ("first") or where it has two ("if_binary").
    """

    def __init__(
        self,
        *,
        categories: Any = "auto",
        drop: str | None = None,
        sparse_output: bool = True,
        handle_unknown: str = "error",
        min_frequency: float | None = None,
        max_categories: int | None = None,
    ) -> None:
        self.categories = categories
        self.drop = drop
        self.sparse_output = sparse_output
        self.handle_unknown = handle_unknown
        self.min_frequency = min_frequency
        self.max_categories = max_categories

    def fit(self, X: Table, y: Any = None) -> Self:
        self._check_parameters()
        codes = self._fit_codes(X, self.categories, strict=self.handle_unknown == "error")
        self._layouts = list(map(self._lay_out, codes, self.categories_))
        return self

    def transform(self, X: Table) -> Table:
        codes = self._codes(X, strict=self.handle_unknown == "error")
        columns = [
            look_up(layout.column_of_category, found, layout.column_of_unknown)
            for layout, found in zip(self._layouts, codes, strict=True)
        ]
        one_hot = indicators(columns, [len(layout.labels) for layout in self._layouts])
        return one_hot if self.sparse_output else one_hot.toarray()

    def _lay_out(self, codes: Array, categories: Array) -> "_Layout":
        rare = self._rare(np.bincount(codes[codes != UNKNOWN], minlength=len(categories)), codes)
        labels = [*categories[~rare], "infrequent_sklearn"] if rare.any() else [*categories]
        last = len(labels) - 1
        columns = np.where(rare, last, np.cumsum(~rare) - 1)
        groups_unknown = rare.any() and self.handle_unknown == "infrequent_if_exist"
        # Dropping moves every column down by one, which makes the first `UNKNOWN`: all zeros.
        dropped = int(self.drop == "first" or (self.drop == "if_binary" and len(labels) == 2))
        unknown = last - dropped if groups_unknown else UNKNOWN
        return _Layout(labels[dropped:], columns - dropped, unknown)

    def _rare(self, counts: Array, codes: Array) -> Array:
        least = self.min_frequency or 0
        rare = counts < (least if isinstance(least, Integral) else least * len(codes))
        if self.max_categories is not None and np.count_nonzero(~rare) >= self.max_categories:
            surplus = len(counts) - (self.max_categories - 1)
            rare[np.argsort(counts, kind="stable")[:surplus]] = True
        return rare

    def _check_parameters(self) -> None:
        check_option("drop", self.drop, (None, "first", "if_binary"))
        choices = ("error", "ignore", "infrequent_if_exist")
        check_option("handle_unknown", self.handle_unknown, choices)
        if self.min_frequency is not None:
            most = None if isinstance(self.min_frequency, Integral) else 1
            check_scalar(self.min_frequency, "min_frequency", Real, min_val=0, max_val=most)
        if self.max_categories is not None:
            check_scalar(self.max_categories, "max_categories", Integral, min_val=1)

    def _output_names(self, names: Array) -> Any:
        layouts = zip(names, self._layouts, strict=True)
        return [f"{name}_{label}" for name, layout in layouts for label in layout.labels]


class _Layout(NamedTuple):
    """The output columns of one feature."""

    labels: list[Any]
    column_of_category: Array
    column_of_unknown: int


class OrdinalEncoder(Encoder):
    """Replaces each category with its position, in sorted order or in the given `categories`.

    An unseen category is an error, or `unknown_value` with `handle_unknown="use_encoded_value"`.
    Missing values that were seen in training stay missing.
    """

    def __init__(
        self,
        *,
        categories: Any = "auto",
        handle_unknown: str = "error",
        unknown_value: float | None = None,
    ) -> None:
        self.categories = categories
        self.handle_unknown = handle_unknown
        self.unknown_value = unknown_value

    def fit(self, X: Table, y: Any = None) -> Self:
        check_option("handle_unknown", self.handle_unknown, ("error", "use_encoded_value"))
        strict = self.handle_unknown == "error"
        if not isinstance(self.unknown_value, type(None) if strict else Real):
            raise ValueError('A numeric unknown_value goes with handle_unknown="use_encoded_value"')
        self._fit_codes(X, self.categories, strict=strict)
        self._positions = [
            np.where(pd.isna(categories), np.nan, np.arange(len(categories)))
            for categories in self.categories_
        ]
        if any((positions == self.unknown_value).any() for positions in self._positions):
            raise ValueError(f"unknown_value {self.unknown_value} is already a category's code")
        return self

    def transform(self, X: Table) -> Table:
        codes = self._codes(X, strict=self.handle_unknown == "error")
        unknown = np.nan if self.unknown_value is None else self.unknown_value
        columns = zip(self._positions, codes, strict=True)
        return np.column_stack([look_up(table, found, unknown) for table, found in columns])


class FrequencyEncoder(Encoder):
    """Replaces each category with its share of the training rows; an unseen one with 0."""

    def fit(self, X: Table, y: Any = None) -> Self:
        self.frequencies_ = [np.bincount(codes) / len(codes) for codes in self._fit_codes(X)]
        return self

    def transform(self, X: Table) -> Table:
        columns = zip(self._codes(X), self.frequencies_, strict=True)
        return np.column_stack([look_up(table, codes, 0.0) for codes, table in columns])
