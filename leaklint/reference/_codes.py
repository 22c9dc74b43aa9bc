"""Categories as integer codes, and codes as indicator columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from leaklint.reference._base import Array, Table, Transformer

UNKNOWN = -1


class Encoder(Transformer):
    """A transformer of categorical columns. Missing (NaN, None or NA) is one more category."""

    _accepts_missing = True
    categories_: list[Array]

    def _columns(self, X: Table, *, fitting: bool) -> list[Array]:
        """The columns one by one, so that each keeps its own type."""
        if not fitting:
            check_is_fitted(self, "categories_")
        rules = {"dtype": None, "ensure_all_finite": "allow-nan", "estimator": self}
        if isinstance(X, pd.DataFrame) and X.shape[1] > 0:
            columns = [check_array(column, ensure_2d=False, **rules) for _, column in X.items()]
        else:
            if isinstance(X, pd.DataFrame):
                X = X.to_numpy()
            elif isinstance(X, list) and np.asarray(X).dtype.kind == "U":
                X = np.array(X, dtype=object)  # or numbers and NaN would become text
            columns = list(check_array(X, **rules).T)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        return columns

    def _fit_codes(self, X: Table, given: Any = "auto", *, strict: bool = False) -> list[Array]:
        """Learn `categories_`, or take the given ones, and return the training rows' codes."""
        columns = self._columns(X, fitting=True)
        if isinstance(given, str) and given == "auto":
            self.categories_ = [list_categories(column) for column in columns]
        elif isinstance(given, str) or len(given) != len(columns):
            raise ValueError('categories must be "auto", or hold one list for each column')
        else:
            self.categories_ = [stated_categories(categories) for categories in given]
        return self._look_up(columns, strict)

    def _codes(self, X: Table, *, strict: bool = False) -> list[Array]:
        """Each column's codes. An unseen category is `UNKNOWN`, or an error if `strict`."""
        return self._look_up(self._columns(X, fitting=False), strict)

    def _look_up(self, columns: list[Array], strict: bool) -> list[Array]:
        codes = list(map(find_codes, columns, self.categories_))
        for name, column, found in zip(self._input_names(), columns, codes, strict=True):
            if strict and (found == UNKNOWN).any():
                unknown = preview(column[found == UNKNOWN])
                raise ValueError(f"Found unknown categories {unknown} in column {name!r}")
        return codes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


def list_categories(column: Array) -> Array:
    """The distinct values in order, then NaN if any is missing."""
    try:
        distinct = pd.unique(column)
        missing = pd.isna(distinct)
        categories = np.sort(distinct[~missing])
    except TypeError:
        types = sorted({type(value).__name__ for value in column})
        raise TypeError(
            f"An encoder's argument must be all strings or all numbers in a column; got {types}"
        ) from None
    if not missing.any():
        return categories
    return np.append(categories, np.nan if column.dtype == object else distinct[missing][:1])


def stated_categories(given: Any) -> Array:
    if np.ndim(given) != 1 or len(given) == 0:
        raise ValueError(f"Expected a list of categories; got {given!r}")
    categories = np.array(given, dtype=object)
    categories[pd.isna(categories)] = np.nan
    if not pd.Index(categories).is_unique:
        raise ValueError(f"The given categories contain duplicates: {given!r}")
    return categories


def find_codes(column: Array, categories: Array) -> Array:
    """Each value's position among the categories, or `UNKNOWN`."""
    rows, distinct = pd.factorize(column)  # a missing value gets -1, and so the last position
    positions = pd.Index(categories, dtype=object).get_indexer(pd.Index(distinct, dtype=object))
    missing = np.flatnonzero(pd.isna(categories))
    return np.asarray(np.append(positions, missing[0] if len(missing) else UNKNOWN)[rows])


def look_up(table: Array, codes: Array, unknown: Any) -> Array:
    """Each code's entry of `table`. Being -1, `UNKNOWN` picks the entry that is added last."""
    return np.concatenate([table, np.broadcast_to(unknown, (1, *table.shape[1:]))])[codes]


def indicators(codes: Sequence[Array], widths: Sequence[int]) -> Any:
    """A sparse block for each column of codes, with a 1 at each code; `UNKNOWN` sets none."""
    table = np.column_stack(codes)
    known = table != UNKNOWN
    columns = (table + np.cumsum([0, *widths[:-1]]))[known]
    row_starts = np.append(0, np.cumsum(known.sum(axis=1)))
    shape = (len(table), sum(widths))
    return sparse.csr_matrix((np.ones(len(columns)), columns, row_starts), shape=shape)


def preview(values: Array, most: int = 5) -> str:
    distinct = pd.unique(values).tolist()
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return f"{distinct[:most]}{rest}"
