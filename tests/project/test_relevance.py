import pytest

from leaklint.project.relevance import may_hold_findings
from leaklint.sources import parse_source


@pytest.mark.parametrize(
    "text", ["constraints = benefit(profit)", "import os\nrestrained = folder.split('/')"]
)
def test_code_with_no_sign_of_learning_is_not_interpreted(text):
    assert not may_hold_findings(parse_source(text, "a.py"), None)


@pytest.mark.parametrize("name", ["X_train", "trainX", "xTrain", "TRAIN_SET", "df_trn", "X_tr"])
def test_any_name_for_training_rows_is_a_sign(name):
    assert may_hold_findings(parse_source(f"a = scale({name})", "a.py"), None)
