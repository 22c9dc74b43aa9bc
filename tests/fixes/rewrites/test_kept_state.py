"""What is kept for one held-out table serves the next as well."""

import pytest

from tests.fixes.fixing import IMPORTS, failures, findings, fixed
from tests.fixes.rewrites.test_rewrites import SCORE, TWO_TABLES

STEPS = {
    "{}[name].fillna({}[name].median())": ".median()",
    "scaler.fit_transform({}[[name]].fillna(0))": "deepcopy(scaler)",
}


@pytest.mark.parametrize("step", STEPS)
def test_it_is_kept_once(step):
    loops = "".join(
        f"for name in names:\n    {table}[name] = {step.replace('{}', table)}\n"
        f"X_{table} = {table}[names]\n{table}[names] = 0\n"
        for table in ("train", "test", "later")
    )
    before = (
        IMPORTS
        + TWO_TABLES
        + 'later = pd.read_csv("test.csv")\nnames = ["age", "income"]\nscaler = StandardScaler()\n'
        + loops
        + SCORE
        + "model.predict(X_later)\n"
    )
    after = fixed(before)
    assert findings(after) == []
    assert (after.count(STEPS[step]), after.count("= {}")) == (1, 1)
    assert failures(before, after) == []
