"""A helper that already keeps what it learns is known by its structure, whatever its names."""

from tests.fixes.fixing import IMPORTS, failures, findings, fixed
from tests.fixes.rewrites.test_rewrites import SCORE, TWO_TABLES

HALF_DONE = (
    IMPORTS
    + TWO_TABLES
    + """\
kept = {}
LIMIT = 3
def prepare(table, learn=True):
    if learn:
        kept["age"] = table["age"].median()
    table["age"] = table["age"].fillna(kept["age"])
    table["income"] = table["income"].fillna(table["income"].mean())
    return table[["age", "income"]]
X_train = prepare(train)
X_test = prepare(test, learn=False)
"""
    + SCORE
)


def test_its_flag_and_its_dict_are_used_again():
    after = fixed(HALF_DONE)
    assert 'kept["income_mean"]' in after
    assert "X_test = prepare(test, learn=False)\n" in after
    assert findings(after) == []
    assert failures(HALF_DONE, after) == []


def test_a_dict_that_other_code_reads_gets_no_more_entries():
    before = HALF_DONE + "assert len(kept) == 1\n"
    assert "prepare(test, learn=False, fit=False)" in fixed(before)
    assert failures(before, fixed(before)) == []


def test_a_flag_that_is_given_by_position_is_not_given_twice():
    before = HALF_DONE.replace("learn=False", "False")
    assert failures(before, fixed(before)) == []
