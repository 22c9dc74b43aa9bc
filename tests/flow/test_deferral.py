"""Large code is entered only where an experiment needs it, and then gives the same findings."""

import pytest

from leaklint import audit_paths
from leaklint.flow.python import calls
from leaklint.project import relevance
from tests.project.samples import LOAD, SCORE, places, write_all

pytestmark = pytest.mark.usefixtures("project")
LIBRARY = (
    "import pandas as pd\nfrom torch.utils.data import DataLoader\nSTEPS = []\nIS_ON = False\n"
    + "def bulk(a):\n"
    + "    draw(a)\n" * relevance.LARGE
    + """
def centred(X):
    bulk(0)
    return X - X.mean()
def fill_in_place(X):
    bulk(0)
    X.fillna(X.mean(), inplace=True)
def scale_in_place(X):
    bulk(0)
    X[["a"]] = StandardScaler().fit_transform(X[["a"]])
def is_off():
    bulk(0)
    return False
def turn_on():
    global IS_ON
    bulk(0)
    IS_ON = True
def register(step):
    bulk(0)
    STEPS.append(step)
def as_set_up(X):
    for step in STEPS:
        X = step.fit_transform(X)
    return X - X.mean() if IS_ON else X
def store(X):
    bulk(0)
    (X - X.mean()).to_csv("centred.csv")
def assess(A, b):
    bulk(0)
    print(cross_val_score(Ridge(), A, b))
def report(truth, guesses):
    bulk(0)
    print((truth == guesses).mean())
class Centre:
    def __init__(self):
        bulk(0)
    def fit(self, X):
        self.middle = X.mean()
        return self
    def transform(self, X):
        return X - self.middle
class Show:
    def fit(self, X, y):
        bulk(0)
class Guesser(Show):
    def predict(self, X):
        return X
def middle_of(X):
    bulk(0)
    return X.mean()
def subtract(X, amounts):
    X -= amounts
class Filler:
    def __init__(self, X):
        self.X = X
    def go(self):
        fill_in_place(self.X)
class Assessor:
    def __init__(self):
        bulk(0)
    def go(self, A, b):
        assess(A, b)
"""
)


@pytest.fixture
def entered(monkeypatch):
    names, enter = [], calls._enter

    def watching(call, function, *rest):
        names.append(getattr(function.node, "name", ""))
        return enter(call, function, *rest)

    monkeypatch.setattr(calls, "_enter", watching)
    return names


def codes(script):
    write_all({"lib.py": LIBRARY, "main.py": "from lib import *\n" + LOAD + script})
    return [code for _, _, code in places("main.py")]


@pytest.mark.parametrize(
    "lines",
    [
        "X = centred(X)",
        "parts = []\nparts.append(centred(X))\nX = parts[0]",
        "def tidy():\n    return centred(X)\nX = tidy()",
        "def keep(rows):\n    global X\n    X = rows\nkeep(centred(X))",
        "for X in [centred(X)]:\n    pass",
        "fill_in_place(X)",
        "for part in [X]:\n    fill_in_place(part)",
        "same = X\nsame['a'] = centred(same[['a']].copy())",
        "parts = {'all': X}\nparts['all']['a'] = centred(X.copy())",
        "def tidy(rows):\n    rows['a'] = centred(rows.copy())\ntidy(X)",
        "import lib\nlib.subtract(X, middle_of(X.copy()))",
        "parts = dict(a=X)\nfill_in_place(parts['a'])",
        "it = Filler(X)\nit.go()",
        "turn_on()\nX = as_set_up(X)",
        "register(StandardScaler())\nX = as_set_up(X)",
        "store(X)\nX = pd.read_csv('centred.csv')",
        "X = Centre().fit(X).transform(X)",
        "step = Centre()\nstep.fit(X)\nX = X - step.middle",
        "step = Centre()\nstep.fit(X)\nX = copy.deepcopy(step).transform(X)",
        "step = Centre()\nstep.fit(X)\nif hasattr(step, 'middle'):\n    X = X - X.mean()",
    ],
)
def test_what_reaches_an_experiment_is_entered(lines):
    assert codes(f"import copy\n{lines}\n{SCORE}") == ["LKL101"]


@pytest.mark.parametrize(
    "lines",
    ["assess(centred(X), y)", "it = Assessor()\nA = centred(X)\nit.go(A, y)"],
)
def test_what_reaches_an_experiment_inside_large_code_is_entered(lines):
    assert codes(lines) == ["LKL103"]


def test_a_fit_with_labels_is_an_experiment_unless_its_class_never_predicts(entered):
    assert (codes("A = centred(X.copy())\nShow().fit(A, y)"), entered) == ([], [])
    assert codes("X['near'] = y * 2\nA = centred(X)\nRidge().fit(A, y)") == ["LKL307"]


def test_a_call_that_waits_still_gets_one_row_at_a_time():
    loop = "step = Centre()\nfor row in X.values:\n    step.fit(row)\nX = X - step.middle\n"
    assert codes(loop + SCORE) == []


@pytest.mark.parametrize(
    "lines",
    [
        "Centre().fit(X)\n" + SCORE,
        "A, B, a, b = train_test_split(X, y)\nr2_score(b, Guesser().fit(A, a).predict(B))",
    ],
)
def test_a_score_is_not_clear_after_large_code_was_taken_on_trust(lines):
    assert codes(lines) == []
    assert [score.verdict for score in audit_paths("main.py").scores] == ["unknown"]


def test_a_change_to_the_sides_of_a_split_is_entered_with_no_model_in_sight():
    assert codes("A, B = train_test_split(X)\nscale_in_place(A)\nscale_in_place(B)") == ["LKL201"]


def test_a_score_inside_large_code_is_seen():
    split = "A, B, a, b = train_test_split(X, y)\n"
    assert codes(split + "report(b + 0, Ridge().fit(X, y).predict(B))") == ["LKL301"]


@pytest.mark.parametrize(
    "lines",
    [
        "if is_off():\n    X = X - X.mean()",
        "def tidy(X):\n    if not is_off():\n        return X\n    X -= X.mean()\ntidy(X)",
        "step = Centre()\nA = X[:9]\nstep.fit(A)\nA['more'] = X.mean()\nstep.middle = 0\n"
        "X = step.transform(X)",
    ],
)
def test_what_rules_a_leak_out_is_entered(lines):
    assert codes(f"{lines}\n{SCORE}") == []


@pytest.mark.parametrize(
    "lines",
    [
        "print(X, centred(X.copy()))",
        "shown = centred(X.copy())\nprint(shown)",
        "step = Centre().fit(X)\nprint(step.middle, step.transform(X.copy()))",
    ],
)
def test_what_is_only_shown_is_not_entered(entered, lines):
    assert (codes(f"{lines}\n{SCORE}"), entered) == ([], [])


def test_in_large_code_a_question_about_the_data_gets_one_answer_in_a_run(entered):
    library = LIBRARY + (
        "def one(part): ...\ndef other(part): ...\n"
        "def walk(X):\n    bulk(0)\n    for part in (X, X):\n"
        "        if isinstance(kind_of(part), Odd):\n            one(part)\n"
        "        else:\n            other(part)\n    return X\n"
    )
    write_all(
        {"lib.py": library, "main.py": "from lib import *\n" + LOAD + "X = walk(X)\n" + SCORE}
    )
    assert places("main.py") == []
    assert entered[entered.index("walk") :][:4] == ["walk", "bulk", "one", "one"]


def test_an_imported_definition_is_not_run_until_it_is_used(entered):
    library = "def size(): ...\nclass Unused:\n    width = size()\ndef used(X):\n    return X\n"
    script = "from lib import used\n" + LOAD + "X = used(X)\n" + SCORE
    write_all({"lib.py": library, "main.py": script})
    assert (places("main.py"), entered) == ([], ["used"])


CHANGERS = (
    "def show(X, **style):\n    bulk(0)\n    style['a'] = X\n    Y = X + 1\n    Y['a'] = 0\n"
    "def by_helper(X):\n    fill_in_place(X)\n"
    "def by_item(X):\n    bulk(0)\n    X['a'] = X['a'] - X['a'].mean()\n"
    "def by_alias(X):\n    bulk(0)\n    for part in [X]:\n        part -= part.mean()\n"
    "def by_output(X):\n    bulk(0)\n    np.subtract(X, X.mean(), out=X)\n"
    "def by_growing(X, parts):\n    bulk(0)\n    parts.append(X - X.mean())\n"
    "def filled(X):\n    fill_in_place(X)\n    return X\n"
    "def by_result(X):\n    X = filled(X)\n"
    "class Keeper:\n    def go(self, X):\n        self.rows = X\n        fill_in_place(self.rows)\n"
    "class Tidy:\n    def go(self, X):\n        self.fill(X)\n"
    "    def fill(self, X):\n        fill_in_place(X)\n"
)


def with_changers(lines):
    script = f"from lib import *\n{LOAD}{lines}\n{SCORE}"
    write_all({"lib.py": "import numpy as np\n" + LIBRARY + CHANGERS, "main.py": script})
    return [code for _, _, code in places("main.py")]


@pytest.mark.parametrize(
    "lines",
    [
        "by_helper(X)",
        "by_item(X)",
        "by_alias(X)",
        "X = X.values\nby_output(X)",
        "parts = []\nby_growing(X, parts)\nX = parts[0]",
        "Tidy().go(X)",
        "by_result(X)",
        "Keeper().go(X)",
    ],
)
def test_large_code_that_changes_a_live_argument_is_entered(lines):
    assert with_changers(lines) == ["LKL101"]


def test_large_code_that_only_reads_a_live_argument_is_not_entered(entered):
    assert (with_changers("show(X)"), entered) == ([], [])


def test_an_inherited_fit_trains_no_model_either(entered):
    library = LIBRARY + "class Plainer(Show): ...\n"
    script = f"from lib import *\n{LOAD}A = centred(X.copy())\nPlainer().fit(A, y)"
    write_all({"lib.py": library, "main.py": script})
    assert (places("main.py"), entered) == ([], [])


def test_a_guard_is_live_only_in_a_function_that_leads_to_an_experiment(entered):
    picture = "def picture(rows):\n    if rows is None:\n        return\n    return centred(rows)\n"
    assert codes(f"{picture}shown = picture(load())\n{SCORE}") == []
    assert entered == ["picture"]
