"""A fix moves no step across a call whose arguments the table of effects does not list."""

import pytest

from tests.fixes.fixing import IMPORTS, findings, fixed
from tests.fixes.rewrites.test_rewrites import SCORE, SPLIT

PROGRAM = """df = pd.read_csv("data.csv")
X, y = df[["age", "speed"]], df["target"]
X = StandardScaler().fit_transform(X)
X = X.astype("float32"{})
"""


@pytest.mark.parametrize(("more", "is_fixed"), [("", True), (", within='row'", False)])
def test_a_keyword_that_is_not_listed_withholds_the_fix(more, is_fixed):
    text = IMPORTS + PROGRAM.format(more) + SPLIT + SCORE
    assert findings(text)
    assert (fixed(text) != text) == is_fixed
