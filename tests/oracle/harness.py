"""Run a program on supplied rows and record what its models receive.

Every transformer, splitter and resampler is the real one. Only the models and the metrics are
replaced, and the few steps that need whole classes get labels without their row numbers.
"""

import warnings
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
import sklearn
from imblearn.over_sampling import SMOTE, RandomOverSampler
from scipy import sparse
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import TargetEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tests.oracle import rows

MODELS = (
    DecisionTreeClassifier,
    KNeighborsClassifier,
    LogisticRegression,
    RandomForestClassifier,
    SVC,
)
METRICS = ("accuracy_score", "f1_score")


class Fit(NamedTuple):
    matrix: np.ndarray
    row_numbers: np.ndarray
    used_on: list[np.ndarray]


def record_fits(program, table):
    """Every fit of one of `MODELS`, in order, with the matrices it then predicted or scored."""
    fits = []

    def fit(model, X, y):
        model.fit_ = Fit(_dense(X), rows.row_numbers(y), [])
        model.classes_ = np.array([0, 1])
        fits.append(model.fit_)
        return model

    def predict(model, X):
        model.fit_.used_on.append(_dense(X))
        return np.zeros(len(model.fit_.used_on[-1]), dtype=int)

    def score(model, X, y):
        return float(predict(model, X).mean())

    replacements = [
        *((model, method.__name__, method) for model in MODELS for method in (fit, predict, score)),
        *((metrics, name, lambda *_: 0.0) for name in METRICS),
        *_label_adapters(),
    ]
    with _replaced(replacements), sklearn.config_context(skip_parameter_validation=True):
        _run(program, table)
    return fits


def run_with_real_models(program):
    """Run the program as its author would, on plain 0/1 labels, and give its variables."""
    table = rows.original_rows()
    return _run(program, table.assign(**{rows.LABEL: rows.classes_of(table[rows.LABEL])}))


def _run(program, table):
    reader = (pd, "read_csv", lambda name: rows.read_file(table, name))
    variables = {"__name__": "__main__", "print": lambda *_: None}
    with _replaced([reader]), warnings.catch_warnings(action="ignore"):
        exec(compile(program, "w.py", "exec"), variables)
    return variables


@contextmanager
def _replaced(replacements):
    with ExitStack() as stack:
        for owner, name, replacement in replacements:
            stack.enter_context(patch.object(owner, name, replacement))
        yield


def _dense(matrix):
    return np.array(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)


def _label_adapters():
    yield SelectKBest, "fit", _given_classes(SelectKBest.fit)
    for splitter in (StratifiedKFold, StratifiedShuffleSplit):
        yield splitter, "split", _given_classes(splitter.split)
    for sampler in (SMOTE, RandomOverSampler):
        yield sampler, "fit_resample", _keeping_row_numbers(sampler.fit_resample)
    # Cross-fitting encodes a training row unlike its held-out copy, on purpose.
    yield TargetEncoder, "fit_transform", lambda self, X, y: self.fit(X, y).transform(X)


def _given_classes(method):
    @wraps(method)
    def adapted(self, X, y, *args, **kwargs):
        return method(self, X, rows.classes_of(y), *args, **kwargs)

    return adapted


def _keeping_row_numbers(fit_resample):
    @wraps(fit_resample)
    def adapted(self, X, y):
        if isinstance(X, pd.DataFrame):
            # SMOTE rounds integer columns, and a held-out gap can turn one into floats.
            X = X.astype(dict.fromkeys(X.select_dtypes("integer"), float))
        resampled, classes = fit_resample(self, X, rows.classes_of(y))
        # Oversamplers return the given rows first, in order.
        labels = np.concatenate([y, np.asarray(classes)[len(y) :]])
        return resampled, pd.Series(labels, name=y.name) if isinstance(y, pd.Series) else labels

    return adapted
