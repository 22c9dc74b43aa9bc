"""Steps above folds. Each program is mended at its level or withheld, and runs afterwards."""

import re
import textwrap
from pathlib import Path

import pytest

from tests.fixes.fixing import IMPORTS, failures, findings, fixed
from tests.fixes.listings import programs_in
from tests.fixes.rewrites.test_rewrites import ONE_TABLE
from tests.oracle.harness import run_with_real_models

_FOLDS = "print(cross_val_score(LogisticRegression(), X, y, error_score='raise'))\n"
_SEARCH = 'search = GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=2, error_score="raise")\n'
PROGRAMS = {
    name: program.replace("FOLDS\n", _FOLDS).replace("SEARCH\n", _SEARCH)
    for listing in sorted(Path(__file__).parent.glob("fold*.txt"))
    for name, program in programs_in(listing).items()
}
# Rows outside the folds keep the fill of all the training rows, which no fold's model has met.
KEEPING_THEIR_FILL = {"fills above a loop that predicts other rows"}
WITHHELD = [name for name in PROGRAMS if name.startswith("withheld: ")]


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name not in WITHHELD])
def test_it_is_mended_at_its_level(name):
    before, unsafe = PROGRAMS[name], name.startswith("unsafe: ")
    run_with_real_models(before)
    assert findings(before)
    assert bool(findings(fixed(before))) == unsafe
    after = fixed(before, unsafe=unsafe)
    assert findings(after) == []
    run_with_real_models(after.replace("# once fixed: ", "assert "))
    # The experiment's models learn nothing that an assertion could read.
    bare = (re.sub(r"(?m)^( *)assert .*", r"\1pass", one) for one in (before, after))
    assert failures(*bare, unsafe) == ["a new mismatch"] * (name in KEEPING_THEIR_FILL)


@pytest.mark.parametrize("name", WITHHELD)
def test_it_is_withheld_and_not_marked(name):
    before = PROGRAMS[name]
    run_with_real_models(before)
    assert fixed(before, unsafe=True) == before
    assert {(one.fixable, one.unsafe_fixable) for one in findings(before)} == {(False, False)}


def test_a_model_that_takes_categories_is_given_a_frame():
    before = (
        IMPORTS
        + ONE_TABLE
        + textwrap.dedent("""\
        from sklearn.ensemble import HistGradientBoostingClassifier
        df["age"] = df["age"].fillna(df["age"].median())
        df["band"] = pd.cut(df["year"], [2000, 2016, 2030], labels=["early", "late"])
        model = HistGradientBoostingClassifier(max_iter=2)
        cross_val_score(model, df[["age", "band"]], y, cv=2, error_score="raise")
    """)
    )
    after = fixed(before)
    assert findings(before)
    assert findings(after) == []
    run_with_real_models(after)


def test_a_column_with_no_value_in_the_chosen_rows_is_kept():
    before = f"""{IMPORTS}{ONE_TABLE}
df["age"] = df["age"].fillna(df["age"].median())
df = df[df.index % 8 == 3]
X, y = df[["age"]], df["target"]
{_FOLDS}LogisticRegression().fit(X, y)
"""
    after = fixed(before)
    assert after != before
    run_with_real_models(after)


def test_a_share_of_the_columns_is_no_choice_of_them():
    before = f"""{IMPORTS}{ONE_TABLE}
X = pd.DataFrame(StandardScaler().fit_transform(X), columns=columns)
GridSearchCV(XGBClassifier(), {{"colsample_bytree": [0.5, 1]}}).fit(X, y)
"""
    assert "model__colsample_bytree" in fixed(before)


@pytest.mark.parametrize(
    "folds",
    [
        "cross_val_score(LogisticRegression(), X.values, y)",
        "for a, b in KFold().split(X):\n"
        "    LogisticRegression().fit(X.iloc[a].values, y[a]).score(X.iloc[b].values, y[b])",
    ],
)
def test_dummies_that_may_share_their_names_take_unsafe_fixes(folds):
    before = f"""{IMPORTS}{ONE_TABLE}
df["age"] = df["age"].fillna(df["age"].median())
X = pd.concat([df[["age"]], pd.get_dummies(df["city"]), pd.get_dummies(df["year"])], axis=1)
{folds}
"""
    assert fixed(before) == before != fixed(before, unsafe=True)
