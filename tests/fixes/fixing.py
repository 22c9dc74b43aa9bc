"""Fixing a text, and judging the result by running it."""

from leaklint import api
from leaklint.results import Details
from leaklint.runner.linter import Input
from leaklint.settings import Options
from tests.oracle.experiment import run_experiment
from tests.oracle.harness import run_with_real_models
from tests.oracle.static import FAMILIES

IMPORTS = """\
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelEncoder, MinMaxScaler, OneHotEncoder, StandardScaler, scale
from sklearn.preprocessing import TargetEncoder
"""


def check(text, fixing=None, path="w.py", unsafe=False):
    given = Input(path, text if isinstance(text, bytes) else text.encode(), has_path=False)
    details = Details(fixable=True, fixing=fixing, unsafe_fixes=unsafe)
    run = api.run([], Options(find_settings=False), given, details=details)
    assert [problem for problem in run.problems if problem.level == "error"] == []
    return run


def findings(text):
    return [entry.finding for entry in check(text).entries]


def fixed(text, path="w.py", unsafe=False):
    """Bytes for bytes, and text for text."""
    for _, mended in check(text, "write", path, unsafe).mended:
        if mended.findings:
            return mended.content if isinstance(text, bytes) else mended.content.decode()
    return text


def reasons(text, unsafe=False):
    """Why the findings that are left were not fixed."""
    run = check(text, "diff", unsafe=unsafe)
    return [reason for _, mended in run.mended for _, reason in mended.withheld]


def failures(before, after, unsafe=False):
    """What is wrong with a fix, by experiment. A fault may stay only where its finding does."""
    run_with_real_models(after)
    was, now = run_experiment(before), run_experiment(after)
    said, says = ({finding.code for finding in findings(text)} for text in (before, after))
    wrong = ["a second run changes it"] * (fixed(after, unsafe=unsafe) != after)
    for family, codes in FAMILIES.items():
        if getattr(now, family) and not getattr(was, family):
            wrong.append(f"a new {family}")
        # Held-out rows that are encoded with their own labels are a mismatch too.
        elif getattr(now, family) and said & codes and not says & {*codes, "LKL104"}:
            wrong.append(f"the {family} is only hidden")
    return wrong
