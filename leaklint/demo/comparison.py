"""For each kind of leak: the score that is reported with it, and the honest one."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from leaklint.demo import label_and_time
from leaklint.demo.label_and_time import FOLDS, Scores
from leaklint.findings import Impact
from leaklint.reference import SMOTE, MeanTargetEncoder, SelectKBest, SimpleImputer, StandardScaler
from leaklint.reference._base import Array
from leaklint.reference.datasets import make_customers

SEEDS = range(10)


class Setup(NamedTuple):
    X: Any
    y: Any
    step: Any
    model: Any


class Kind(NamedTuple):
    name: str
    impact: Impact
    scores: Callable[[int], Scores]


class Comparison(NamedTuple):
    """Each array has a score for each seed."""

    kind: Kind
    reported: Array
    honest: Array


def compare(kind: Kind) -> Comparison:
    reported, honest = np.transpose([kind.scores(seed) for seed in SEEDS])
    return Comparison(kind, reported, honest)


def _fitted_first(set_up: Callable[[int], Setup], seed: int) -> Scores:
    X, y, step, model = set_up(seed)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)

    def score(estimator: Any, X: Any, y: Any) -> float:
        scores = cross_val_score(estimator, X, y, cv=folds, scoring="balanced_accuracy")
        return float(scores.mean())

    if hasattr(step, "fit_resample"):
        leaked = clone(step).fit_resample(X, y)
    else:
        leaked = clone(step).fit(X, y).transform(X), y
    return score(model, *leaked), score(make_pipeline(step, model), X, y)


def _customers(seed: int, *columns: str) -> tuple[Array, Array]:
    customers = make_customers(seed=seed)
    return customers[list(columns)].to_numpy(), customers["churned"].to_numpy()


def _imputation(seed: int) -> Setup:
    X, y = _customers(seed, "age", "income", "visits")
    tree = DecisionTreeClassifier(min_samples_leaf=50, random_state=seed)
    return Setup(X, y, SimpleImputer(strategy="median"), tree)


def _scaling(seed: int) -> Setup:
    X, y = _customers(seed, "age", "spend", "visits")
    return Setup(X, y, StandardScaler(), KNeighborsClassifier(25))


def _selection(seed: int) -> Setup:
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(200, 5000)), rng.integers(2, size=200)
    return Setup(X, y, SelectKBest(k=25), LogisticRegression())


def _oversampling(seed: int) -> Setup:
    X, y = make_classification(1000, weights=[0.9], flip_y=0.1, random_state=seed)
    return Setup(X, y, SMOTE(random_state=seed), KNeighborsClassifier())


def _target_encoding(seed: int) -> Setup:
    X, y = _customers(seed, "postcode")
    return Setup(X, y, MeanTargetEncoder(random_state=seed), LogisticRegression())


KINDS = (
    Kind("Median imputation", "negligible", partial(_fitted_first, _imputation)),
    Kind("Scaling", "small", partial(_fitted_first, _scaling)),
    Kind("Selection on noise", "large", partial(_fitted_first, _selection)),
    Kind("SMOTE", "large", partial(_fitted_first, _oversampling)),
    Kind("Target encoding", "catastrophic", partial(_fitted_first, _target_encoding)),
    Kind("Back-fill", "small", label_and_time.back_fill),
    Kind("Centred window", "large", label_and_time.centred_window),
    Kind("Shuffled lags", "large", label_and_time.shuffled_lags),
    Kind("Shuffled windows", "large", label_and_time.shuffled_windows),
    Kind("Fill by class", "catastrophic", label_and_time.fill_by_class),
    Kind("Ratio of the label", "catastrophic", label_and_time.ratio_of_label),
    Kind("Label from a feature", "catastrophic", label_and_time.label_from_feature),
)
