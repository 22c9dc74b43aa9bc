"""Encoders that replace a category with a statistic of the target.

`fit(X, y).transform(X)` shows each row its own label. `fit_transform(X, y)` cross-fits instead: it
encodes each of `cv` folds from the other folds. Use it on the training rows, and `transform` on
the held-out ones. An unseen category gets the statistic of all the training rows.
"""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, check_cv
from sklearn.utils import check_scalar

from leaklint.reference._base import Array, Table, check_option
from leaklint.reference._codes import look_up
from leaklint.reference._target import SupervisedEncoder

_NEARLY_ZERO = 1e-7


class _TargetStatistic(SupervisedEncoder):
    cv: Any
    random_state: Any

    def _statistic(self, rows: Array, totals: Array, target: Array) -> Array:
        """The encoding of groups that have these row counts and these totals of `target`."""
        raise NotImplementedError

    def fit(self, X: Table, y: Any) -> Self:
        self._fit(X, y)
        return self

    def transform(self, X: Table) -> Table:
        return _encode(self._codes(X), self.encodings_, self.default_)

    def fit_transform(self, X: Table, y: Any) -> Table:
        codes, target = self._fit(X, y)
        encoded = np.full((len(target), len(codes) * target.shape[1]), np.nan)
        times_encoded = np.zeros(len(target), dtype=int)
        for others, fold in self._folds().split(target, np.ravel(y)):
            learned = self._learn([column[others] for column in codes], target[others])
            encoded[fold] = _encode([column[fold] for column in codes], *learned)
            times_encoded[fold] += 1
        if (times_encoded != 1).any():
            raise ValueError("cv must put each row in exactly one validation fold")
        return encoded

    def _fit(self, X: Table, y: Any) -> tuple[list[Array], Array]:
        self._check_parameters()
        codes = self._fit_codes(X)
        target = self._fit_target(y, codes[0], getattr(self, "target_type", "auto"))
        self.encodings_, self.default_ = self._learn(codes, target)
        return codes, target

    def _learn(self, codes: list[Array], target: Array) -> tuple[list[Array], Array]:
        """A table for each column, with a row for each category; and the row for any other."""
        default = self._statistic(np.array(len(target)), target.sum(axis=0), target)
        tables = []
        for column, categories in zip(codes, self.categories_, strict=True):
            size = len(categories)
            rows = np.bincount(column, minlength=size)[:, np.newaxis]
            totals = np.column_stack([np.bincount(column, values, size) for values in target.T])
            statistic = self._statistic(np.maximum(rows, 1), totals, target)
            tables.append(np.where(rows > 0, statistic, default))
        return tables, default

    def _folds(self) -> Any:
        if not isinstance(self.cv, Integral):
            return check_cv(self.cv)
        folds = KFold if self.classes_ is None else StratifiedKFold
        return folds(self.cv, shuffle=True, random_state=self.random_state)

    def _check_parameters(self) -> None:
        """For subclasses that have parameters of their own."""

    def _output_names(self, names: Array) -> Any:
        if self.classes_ is None or len(self.classes_) <= 2:
            return names
        return [f"{name}_{label}" for name in names for label in self.classes_]


def _encode(codes: list[Array], tables: list[Array], default: Array) -> Array:
    columns = zip(tables, codes, strict=True)
    return np.hstack([look_up(table, found, default) for table, found in columns])


class MeanTargetEncoder(_TargetStatistic):
    """The mean of the target in each category; for classes, their share.

    Whole numbers are taken for classes, unless `target_type` is "continuous".
    """

    def __init__(self, *, target_type: str = "auto", cv: Any = 5, random_state: Any = None) -> None:
        self.target_type = target_type
        self.cv = cv
        self.random_state = random_state

    def _statistic(self, rows: Array, totals: Array, target: Array) -> Array:
        return np.asarray(totals / rows)


class SmoothedTargetEncoder(MeanTargetEncoder):
    """The mean of the target, as if each category had `smooth` more rows at the overall mean."""

    def __init__(
        self,
        smooth: float = 10.0,
        *,
        target_type: str = "auto",
        cv: Any = 5,
        random_state: Any = None,
    ) -> None:
        super().__init__(target_type=target_type, cv=cv, random_state=random_state)
        self.smooth = smooth

    def _check_parameters(self) -> None:
        check_scalar(self.smooth, "smooth", Real, min_val=0)

    def _statistic(self, rows: Array, totals: Array, target: Array) -> Array:
        return np.asarray((totals + self.smooth * target.mean(axis=0)) / (rows + self.smooth))


class ProbabilityRatioEncoder(_TargetStatistic):
    """The odds of a class in each category, `p / (1 - p)`, with 1e-7 for a zero divisor.

    `regularization` adds that many rows for and against the class to each category, which tames
    the odds of small ones.
    """

    def __init__(
        self, *, regularization: float = 0.0, cv: Any = 5, random_state: Any = None
    ) -> None:
        self.regularization = regularization
        self.cv = cv
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_scalar(self.regularization, "regularization", Real, min_val=0)

    def _statistic(self, rows: Array, totals: Array, target: Array) -> Array:
        if self.classes_ is None:
            raise ValueError(f"{type(self).__name__} needs class labels, but y is continuous")
        p = (totals + self.regularization) / (rows + 2 * self.regularization)
        return np.asarray(p / np.maximum(1 - p, _NEARLY_ZERO))


class WeightOfEvidenceEncoder(ProbabilityRatioEncoder):
    """The logarithm of a category's odds. Two definitions go by this name.

    The default, "shares", is `ln(share of all positives / share of all negatives)`, which is 0 for
    an average category. "odds" is `ln(p / (1 - p))`. They differ by the overall log odds. Credit
    scoring flips the sign.
    """

    def __init__(
        self,
        *,
        definition: str = "shares",
        regularization: float = 0.0,
        cv: Any = 5,
        random_state: Any = None,
    ) -> None:
        super().__init__(regularization=regularization, cv=cv, random_state=random_state)
        self.definition = definition

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_option("definition", self.definition, ("shares", "odds"))

    def _statistic(self, rows: Array, totals: Array, target: Array) -> Array:
        evidence = self._log_odds(rows, totals, target)
        if self.definition == "shares":
            evidence -= self._log_odds(np.array(len(target)), target.sum(axis=0), target)
        return evidence

    def _log_odds(self, rows: Array, totals: Array, target: Array) -> Array:
        odds = super()._statistic(rows, totals, target)
        return np.asarray(np.log(np.maximum(odds, _NEARLY_ZERO)))
