"""The real callables behind the names in the tables."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
import polars as pl

TABLE_CLASSES = (pd.DataFrame, pd.Series, pl.DataFrame, pl.Series, np.ndarray)
MODULES = {
    "numpy": "numpy numpy.random numpy.random:Generator numpy.linalg",
    "pandas": "pandas pandas:DataFrame",
    "polars": "polars",
    "scipy": """scipy.stats scipy.stats.mstats scipy.special scipy.cluster.vq
        scipy.sparse scipy.sparse.linalg""",
    "sklearn": """sklearn.preprocessing sklearn.model_selection sklearn.utils sklearn.pipeline
        sklearn.compose sklearn.feature_selection sklearn.inspection""",
    "imblearn": "imblearn.pipeline imblearn.datasets",
    "category_encoders": "category_encoders",
    "feature_engine": "feature_engine.pipeline",
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
}


@cache
def estimators():
    """Every estimator class, by `package.Name`."""
    import category_encoders
    import feature_engine
    from imblearn.utils.testing import all_estimators as of_imblearn
    from sklearn.experimental import enable_halving_search_cv, enable_iterative_imputer  # noqa: F401
    from sklearn.utils import all_estimators

    found = {f"sklearn.{name}": made for name, made in all_estimators()}
    found |= {f"imblearn.{name}": made for name, made in of_imblearn()}
    parts = pkgutil.walk_packages(feature_engine.__path__, "feature_engine.")
    for module in (category_encoders, *(import_module(p.name) for p in parts if p.ispkg)):
        for name in getattr(module, "__all__", ()):
            if inspect.isclass(made := getattr(module, name)):
                found[f"{module.__name__.partition('.')[0]}.{name}"] = made
    return found


def callables(key):
    """Everything that a key of the tables stands for, the one whose order counts first."""
    package, _, name = key.rpartition(".")
    if key in estimators():
        return [estimators()[key]]
    holders = TABLE_CLASSES if not package else map(_holder, MODULES[package].split())
    return [found for holder in holders if callable(found := getattr(holder, name, None))]


def _holder(path):
    module, _, inner = path.partition(":")
    return getattr(import_module(module), inner) if inner else import_module(module)


def parameters(function):
    """Without `self`. None for a function written in C that does not tell."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:
        return None
    return [p for p in found if p.name != "self" and not p.name.startswith("_")]
