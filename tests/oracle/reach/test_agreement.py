"""A quick slice of `python -m tests.oracle.reach`, and programs whose verdict is plain."""

import pytest

from tests.oracle.reach.agreement import disagreements
from tests.oracle.reach.experiment import Verdict, run_experiment
from tests.oracle.reach.generator import generate

PROGRAM = """
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("days.csv")
df["feature"] = {feature}
df = df.dropna(subset="feature")
X, X_test, y, y_test = train_test_split(
    df[["day", "feature"]], df["load"], shuffle={shuffle}, random_state=0
)
Ridge().fit(X, y).score(X_test, y_test)
"""


@pytest.mark.parametrize(
    ("feature", "shuffle", "faults"),
    [
        ("df.heat", True, ""),
        ("df.load.shift(1)", False, ""),
        ("df.heat.shift(-1)", False, ""),
        ("df.gauge.ffill()", True, ""),
        ("df.load / df.area", False, "label"),
        ("df.load.rolling(3).max()", False, "label"),
        ("df.load.shift(-1)", False, "future"),
        ("df.gauge.bfill()", False, "future"),
        ("df.load.shift(1)", True, "scatter"),
    ],
)
def test_the_experiment_finds_what_is_plainly_there(feature, shuffle, faults):
    truth = run_experiment(PROGRAM.format(feature=feature, shuffle=shuffle))
    assert truth == Verdict(*(name in faults for name in Verdict._fields))


@pytest.mark.parametrize("seed", range(40))
def test_the_linter_agrees_with_experiment(seed):
    program = generate(seed).text
    assert disagreements(program, run_experiment(program)) == ([], []), program
