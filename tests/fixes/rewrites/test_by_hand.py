"""Rows that `resample` draws again stay on the training side."""

from tests.fixes.fixing import IMPORTS, findings, fixed, reasons
from tests.fixes.rewrites.test_rewrites import SCORE, SPLIT
from tests.oracle.harness import run_with_real_models

BALANCED = (
    IMPORTS
    + """\
from sklearn.utils import resample
df = pd.read_csv("data.csv")[["speed", "weight", "target"]]
common, rare = df[df["target"] == 0], df[df.target == 1]
drawn = resample(rare, replace=True, n_samples=120, random_state=0)
even = pd.concat([common, drawn])
print(even["target"].value_counts())
X = even.drop(columns="target")
y = even["target"]
"""
)


def test_only_the_training_rows_are_drawn_again():
    before = BALANCED + SPLIT + SCORE
    assert [(one.code, one.unsafe_fixable) for one in findings(before)] == [("LKL105", True)]
    after = fixed(before, unsafe=True)
    assert findings(after) == []
    found = run_with_real_models(after)
    assert found["X_train"].index.intersection(found["X_test"].index).empty
    assert found["y_train"].mean() == 0.5
    assert len(found["X_test"]) == 50


def test_a_stack_that_other_code_learns_from_stays():
    before = BALANCED + "LogisticRegression().fit(X, y)\n" + SPLIT + SCORE
    assert fixed(before, unsafe=True) == before
    assert reasons(before, unsafe=True) == [
        "the balanced table is changed or used before the split"
    ]
