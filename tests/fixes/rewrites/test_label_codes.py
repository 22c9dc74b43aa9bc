"""A fill with the mode moves past the encoder of its column, which keeps its categories."""

from tests.fixes.fixing import IMPORTS, findings, fixed
from tests.fixes.rewrites.test_rewrites import ONE_TABLE, SCORE, SPLIT
from tests.oracle.harness import run_with_real_models

# The held-out row 18 has a city of its own, and the held-out rows tip the balance to Rome.
PROGRAM = (
    IMPORTS
    + ONE_TABLE
    + """\
held_out = train_test_split(df.index, random_state=0)[1]
df["city"] = np.where(df.index % 5 < 2, "Rome", "Oslo")
df.loc[held_out, "city"] = "Rome"
df.loc[3, "city"], df.loc[18, "city"] = None, "Ulm"
df["city"] = df["city"].fillna(df["city"].mode()[0])
encoder = LabelEncoder()
df["city"] = encoder.fit_transform(df["city"])
X = df[["city", "speed"]]
"""
    + SPLIT
    + SCORE
)


def test_the_gap_gets_the_code_of_the_training_mode():
    after = fixed(PROGRAM)
    assert findings(PROGRAM)
    assert findings(after) == []
    found = run_with_real_models(after)
    assert list(found["encoder"].classes_) == ["Oslo", "Rome", "Ulm"]
    assert found["X_test"]["city"][18] == 2
    assert found["X_train"]["city"][3] == 0
    assert run_with_real_models(PROGRAM)["X_train"]["city"][3] == 1
