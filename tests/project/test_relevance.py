import pytest

from leaklint.project.relevance import Relevance
from leaklint.sources import parse_source
from tests.project.samples import LOAD, SCORE, places, write_all


def is_relevant(text, declared=()):
    return Relevance(parse_source(text, "a.py"), None, declared).of_file()


@pytest.mark.parametrize(
    "text",
    [
        "constraints = benefit(profit)",
        "import os\nrestrained = folder.split('/')",
        "def f():\n    'Run it before you train.'\n    return 1  # train",
    ],
)
def test_code_with_no_sign_of_learning_is_not_interpreted(text):
    assert not is_relevant(text)


@pytest.mark.parametrize("name", ["X_train", "trainX", "xTrain", "TRAIN_SET", "df_trn", "X_tr"])
def test_any_name_for_training_rows_is_a_sign(name):
    assert is_relevant(f"a = scale({name})")


def test_a_splitter_is_a_sign_under_any_name():
    assert is_relevant("from sklearn.model_selection import KFold as K\nK().split(X)")
    assert is_relevant("import acme\nacme.halves(X)", ["acme.halves"])


CORE = "def judge(X, y):\n" + "".join(f"    {line}\n" for line in SCORE.splitlines())


@pytest.mark.parametrize(
    "api",
    [
        "from core import judge\ndef go(X, y):\n    judge(X, y)",
        "from core import judge as go",
        "from core import *\ngo = judge",
        "import core as c\ndef go(X, y):\n    c.judge(X, y)",
        "import core\ndef go(X, y):\n    getattr(core, 'judge')(X, y)",
        "def go(X, y):\n    from core import judge\n    judge(X, y)",
        "import core\nWAYS = {'a': core.judge}\ndef go(X, y):\n    WAYS['a'](X, y)",
        "import core\nclass A:\n    def __call__(self, X, y):\n        core.judge(X, y)\ngo = A()",
        "try:\n    from core import judge\n    def go(X, y):\n        judge(X, y)\nfinally: pass",
    ],
)
@pytest.mark.parametrize("in_function", [False, True])
def test_a_sign_is_found_any_number_of_imports_away(project, api, in_function):
    lines = (LOAD + "X = X - X.mean()\nfront.go(X, y)").split("\n")
    body = "\n    ".join(["def main():", *lines]) if in_function else "\n".join(["", *lines])
    files = {"core.py": CORE, "api.py": api, "front.py": "from api import go"}
    write_all({**files, "main.py": "import front\n" + body})
    assert places() == [("main.py", 5, "LKL101")]
