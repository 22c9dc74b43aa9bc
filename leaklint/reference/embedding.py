"""A learned vector for each category."""

import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.utils import check_random_state, check_scalar

from leaklint.reference._base import Array, Table
from leaklint.reference._codes import indicators, look_up
from leaklint.reference._target import SupervisedEncoder

_MAX_WIDTH = 50
_HIDDEN_UNITS = 16


class EmbeddingEncoder(SupervisedEncoder):
    """Learns a vector of width `min(50, ceil(categories / 2))` for each category.

    The vectors are the first layer of a small network that is trained to predict the target, with
    a penalty of `alpha` on its weights. So they hold labels, just as target means do. They are not
    cross-fitted, because the axes of two trainings do not match. An unseen category is all zeros.
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        max_iter: int = 100,
        target_type: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.target_type = target_type
        self.random_state = random_state

    def fit(self, X: Table, y: Any) -> Self:
        check_scalar(self.alpha, "alpha", Real, min_val=0)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        codes = self._fit_codes(X)
        target = self._fit_target(y, codes[0], self.target_type)
        network = _Network(codes, [len(categories) for categories in self.categories_], target)
        start = check_random_state(self.random_state).normal(scale=0.3, size=network.size)
        options = {"maxiter": self.max_iter}
        result = minimize(network.loss, start, self.alpha, "L-BFGS-B", jac=True, options=options)
        self.embeddings_ = network.unpack(result.x)[0]
        self.n_iter_ = max(1, result.nit)
        return self

    def transform(self, X: Table) -> Table:
        columns = zip(self._codes(X), self.embeddings_, strict=True)
        return np.hstack([look_up(vectors, codes, 0.0) for codes, vectors in columns])

    def _output_names(self, names: Array) -> Any:
        columns = zip(names, self.embeddings_, strict=True)
        return [f"{name}_{axis}" for name, vectors in columns for axis in range(vectors.shape[1])]


class _Network:
    """Embeddings, one tanh layer, and a linear output under squared error."""

    def __init__(self, codes: list[Array], sizes: list[int], target: Array) -> None:
        self.one_hots = [
            indicators([column], [size]) for column, size in zip(codes, sizes, strict=True)
        ]
        deviation = target.std(axis=0)
        self.target = (target - target.mean(axis=0)) / np.where(deviation > 0, deviation, 1)
        widths = [min(_MAX_WIDTH, math.ceil(size / 2)) for size in sizes]
        self.shapes = [
            *zip(sizes, widths, strict=True),
            *((width, _HIDDEN_UNITS) for width in widths),
            (1, _HIDDEN_UNITS),
            (_HIDDEN_UNITS, target.shape[1]),
        ]
        self.ends = np.cumsum([rows * columns for rows, columns in self.shapes])
        self.size = self.ends[-1]

    def unpack(self, weights: Array) -> tuple[list[Array], list[Array], Array, Array]:
        """The embeddings, their links to the hidden layer, its bias, and the output weights."""
        parts = list(map(np.reshape, np.split(weights, self.ends[:-1]), self.shapes))
        columns = len(self.one_hots)
        return parts[:columns], parts[columns:-2], parts[-2], parts[-1]

    def loss(self, weights: Array, alpha: float) -> tuple[float, Array]:
        """The penalised error and its gradient."""
        embeddings, links, bias, output = self.unpack(weights)
        layers = zip(self.one_hots, embeddings, links, strict=True)
        hidden = np.tanh(bias + sum(rows @ (vectors @ link) for rows, vectors, link in layers))
        error = hidden @ output - self.target

        by_row = (error @ output.T) * (1 - hidden**2)
        by_category = [rows.T @ by_row for rows in self.one_hots]
        gradients = [
            *(pull @ link.T for pull, link in zip(by_category, links, strict=True)),
            *(vectors.T @ pull for pull, vectors in zip(by_category, embeddings, strict=True)),
            by_row.sum(axis=0),
            hidden.T @ error,
        ]
        loss = ((error**2).sum() + alpha * (weights**2).sum()) / 2
        return loss, np.concatenate([part.ravel() for part in gradients]) + alpha * weights
