"""The programs of `fixtures/fixes`, which an earlier `--fix` harmed or left untidy."""

import re
import warnings

import pytest

from tests.fixes.fixing import findings, fixed
from tests.scratch import CHECKOUT

FOLDER = CHECKOUT / "fixtures" / "fixes"
# Code that the fixed program holds, and how many times.
TIDY = {
    "comment_left_behind": ("# Bring the values to unit variance\ncentre = X_train.mean()", 1),
    "import_added_twice": ("from imblearn.pipeline import", 1),
    "leaky_refit_left_in_place": ("list(a) + list(b)", 0),
    "split_hoisted_with_alias": ("# Balance the classes\nX_train, y_train = sampler", 1),
    "split_twice_where_step_could_move": ("train_test_split(", 1),
}
RESAMPLING = {"import_added_twice", "split_hoisted_with_alias"}


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.py")))
def test_it_still_runs_and_keeps_its_comments(name, monkeypatch):
    before = (FOLDER / name).read_text()
    monkeypatch.chdir(FOLDER)
    for after in dict.fromkeys((fixed(before), fixed(before, unsafe=True))):
        assert re.findall(r"# .*", before) == re.findall(r"# (?!The training rows).*", after)
        with warnings.catch_warnings(action="ignore"):
            exec(after, {"__name__": "__main__"})


@pytest.mark.parametrize("name", TIDY)
def test_the_diff_is_tidy(name):
    code, count = TIDY[name]
    after = fixed((FOLDER / "untidy" / f"{name}.py").read_text(), unsafe=name in RESAMPLING)
    assert after.count(code) == count
    assert findings(after) == []
