"""Probes: a line of library code each. Running it on made-up data tells what leaklint must say.

A line that starts with two spaces continues the probe above it. One that leaklint is known to get
wrong ends in `# unseen` or `# false alarm`.
"""

import ast
import re
import textwrap
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

IMPORTS = """\
import copy, pickle, random, statistics
import category_encoders as ce, category_encoders.wrapper
import feature_engine as fe
import feature_engine.creation, feature_engine.datetime, feature_engine.discretisation
import feature_engine.encoding, feature_engine.imputation, feature_engine.outliers
import feature_engine.preprocessing, feature_engine.selection, feature_engine.transformation
import feature_engine.wrappers
import imblearn, imblearn.datasets
import joblib
import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import polars.selectors as cs
import scipy, scipy.cluster.vq, scipy.interpolate, scipy.signal, scipy.spatial
import sklearn.cross_decomposition, sklearn.discriminant_analysis, sklearn.inspection
import sklearn.mixture, sklearn.naive_bayes, sklearn.semi_supervised, sklearn.utils.class_weight
import statsmodels.formula.api as smf
import xgboost as xgb
from scipy import sparse, special, stats
from sklearn.base import clone
""" + "".join(
    f"from sklearn.{module} import *\n"
    for module in """preprocessing calibration cluster compose decomposition dummy ensemble frozen
    feature_extraction.text feature_selection impute kernel_approximation linear_model metrics
    model_selection multiclass neighbors neural_network pipeline tree""".split()  # noqa: SIM905
)
ROWS, KEPT = 80, 24
"""The first `KEPT` rows are the same in every version of the data."""


def probes(folder):
    """The text of each, with the library that reads its table."""
    for path in sorted((Path(__file__).parent / folder).glob("*.txt")):
        for probe in re.split(r"\n(?!  )", path.read_text()):
            if probe and not probe.startswith("#"):
                yield ("pl" if path.stem == "polars" else "pd"), probe.replace("\n  ", "\n")


def giving(name, probe):
    """The probe, with the value of its last expression under this name."""
    *before, last = map(ast.unparse, ast.parse(probe).body)
    return "\n".join([*before, f"{name} = {last}"]) + "\n"


def indented(code):
    return textwrap.indent(code, "    ")


@cache
def made_up(version=0):
    rng = np.random.default_rng(version)
    spread, cities = ((1, "xyyzzz"), (5, "uvvvvvvx"), (0.1, "xxxxxxy"))[version]
    table = pd.DataFrame({name: rng.gamma(2, spread, ROWS) + 0.01 for name in "abcm"})
    table["id"] = np.arange(ROWS)
    table["k"] = rng.integers(0, 4, ROWS) + 3 * (version == 1)
    table["city"] = rng.choice(list(cities), ROWS)
    table["text"] = [" ".join(rng.choice([c * 2 for c in cities], 3)) for _ in range(ROWS)]
    table["target"] = rng.permutation(np.arange(ROWS) % 3 == 0).astype(int)
    table.loc[1::5, "m"] = np.nan
    table["n"] = table["b"].where(table["id"] % 7 > 0) if version else table["b"]
    if version:
        table["abc"[version]] = table["target"] * spread + table["abc"[version]] / 9
        table.iloc[:KEPT] = made_up().iloc[:KEPT]
    return table


@cache
def _libraries():
    names = {}
    exec(IMPORTS, names)
    return names


def run(code, table):
    """The variables that it leaves. The working folder must be a scratch one."""
    table.to_csv("data.csv", index=False)
    names = dict(_libraries())
    np.random.seed(0)
    names["random"].seed(0)
    exec(code, names)
    return names


def values(result):
    if hasattr(result, "toarray"):
        result = result.toarray()
    result = result.to_numpy() if hasattr(result, "to_numpy") else np.asarray(result)
    return pd.DataFrame(result.reshape(len(result), -1))


def are_alike(one, other):
    try:
        pd.testing.assert_frame_equal(one, other, check_dtype=False, rtol=1e-9, atol=1e-12)
    except AssertionError:
        return False
    return True
