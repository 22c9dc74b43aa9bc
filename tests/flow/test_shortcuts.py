"""What a long analysis leaves out must not change its findings."""

import shutil
import textwrap
from pathlib import Path

import pytest

from leaklint.flow import interpreter, limits
from leaklint.flow.python import calls
from leaklint.flow.skipping import deferral, idle_code
from leaklint.project import relevance
from tests.project.samples import FILL, LOAD, SCORE, places, write_all
from tests.scratch import CHECKOUT, write

pytestmark = pytest.mark.usefixtures("project")
PROJECTS = sorted((CHECKOUT / "fixtures" / "projects").glob("*/*"))
IMPORTS = "import numpy as np\nimport pandas as pd\n"
BULK = "def bulk(a):\n" + "    draw(a)\n" * relevance.LARGE


def make_every_run_long(monkeypatch):
    for module in (limits, interpreter):
        monkeypatch.setattr(module, "THOROUGH", 0)


@pytest.fixture
def entered(monkeypatch):
    """The name of each function that is entered, in runs that are long from their start."""
    make_every_run_long(monkeypatch)
    names, enter = [], calls._enter

    def watching(call, function, *rest):
        names.append(getattr(function.node, "name", ""))
        return enter(call, function, *rest)

    monkeypatch.setattr(calls, "_enter", watching)
    return names


@pytest.mark.parametrize("sample", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_project_has_the_same_findings_in_a_long_run(sample, monkeypatch):
    shutil.copytree(sample, Path(), dirs_exist_ok=True)
    write("leaklint.toml", "")
    thorough = places("--jobs", "1", "--no-cache")
    make_every_run_long(monkeypatch)
    assert places("--jobs", "1", "--no-cache") == thorough


@pytest.mark.parametrize("sample", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_project_has_the_same_findings_if_only_needed_calls_are_entered(sample, monkeypatch):
    shutil.copytree(sample, Path(), dirs_exist_ok=True)
    write("leaklint.toml", "")
    thorough = places("--jobs", "1", "--no-cache")
    monkeypatch.setattr(deferral, "WORTH_ASKING", 1)
    assert places("--jobs", "1", "--no-cache") == thorough


def test_a_large_function_is_entered_only_for_rows_that_are_followed(entered):
    library = IMPORTS + BULK + f"def show(a):\n    bulk(a)\ndef fill(X):\n    bulk(X)\n{FILL}"
    script = "from lib import *\nshow(picture)\n" + LOAD + "X = fill(X)\n" + SCORE
    write_all({"lib.py": library + "    return X\n", "main.py": script})
    assert places("main.py") == [("main.py", 5, "LKL101")]
    assert "show" not in entered


@pytest.mark.parametrize("call", ["fill(fetch())", "load()", "prepared()"])
def test_a_large_function_is_entered_for_rows_that_it_loads_or_the_file_hands_it(entered, call):
    library = IMPORTS + BULK + f"def fill(X):\n    bulk(0)\n{FILL}    return X\n"
    library += "def load():\n    return fill(pd.read_csv('rows.csv'))\n"
    library += "def prepared():\n    return load()\n"
    script = f"from lib import *\nX = {call}\ny = X.pop('y')\n" + SCORE
    write_all({"lib.py": library, "main.py": script})
    assert places("main.py") == [("main.py", 2, "LKL101")]


def test_a_large_function_that_leads_to_a_fit_is_entered_for_any_rows(entered):
    scale = "def scale(X):\n    bulk(X)\n    return StandardScaler().fit_transform(X)\n"
    script = "from lib import scale\nX, y = fetch()\nX = scale(X)\n" + SCORE
    write_all({"lib.py": IMPORTS + BULK + scale, "main.py": script})
    assert places("main.py") == [("main.py", 3, "LKL101")]


OUT_OF_SIGHT = LOAD.replace('table.drop(columns="y")', 'pick(table.drop(columns="y"))')


@pytest.mark.parametrize(
    ("load", "bulk", "step", "is_found"),
    [
        (LOAD, "bulk(0)", "X - X.mean()", True),
        (OUT_OF_SIGHT, "bulk(0)", "X - X.mean()", False),
        (OUT_OF_SIGHT, "bulk(0)", "StandardScaler().fit_transform(X)", True),
    ],
)
def test_deep_in_large_code_columns_out_of_sight_are_followed_only_to_a_fit(
    entered, load, bulk, step, is_found
):
    layers = "".join(f"def f{n}(X):\n    {bulk}\n    return f{n + 1}(X)\n" for n in range(6))
    library = IMPORTS + BULK + layers + f"def f6(X):\n    return {step}\n"
    script = "from lib import f0\n" + load + "X = f0(X)\n" + SCORE
    write_all({"lib.py": library, "main.py": script})
    assert places("main.py") == [("main.py", 4, "LKL101")] * is_found


def test_a_call_that_did_nothing_is_not_entered_again_with_like_arguments(entered):
    checks = "".join(f"    look(X, {n})\n" for n in range(9))
    library = IMPORTS + f"def prepare(X, fill):\n{checks}    if fill:\n    {FILL}    return X\n"
    script = "from lib import prepare\n" + LOAD + "X = prepare(X, False)\n" * 9
    write_all({"lib.py": library, "main.py": script + "X = prepare(X, True)\n" + SCORE})
    assert places("main.py") == [("main.py", 13, "LKL101")]
    assert entered.count("prepare") < 6


@pytest.mark.parametrize(
    ("arm", "findings"),
    [
        ("X = X.dropna()", []),
        ("X = X - X.mean()", [("main.py", 4, "LKL101")]),
        ("X = centre(X)", [("main.py", 4, "LKL101")]),
        ("X = Steps().centred(X)", [("main.py", 4, "LKL101")]),
    ],
)
def test_an_imported_arm_gets_a_run_only_if_it_may_learn(entered, arm, findings):
    library = IMPORTS + (
        "def centre(X):\n    return X - X.mean()\n"
        "class Steps:\n    def centred(self, X):\n        return centre(X)\n"
        f"def prepare(X, way):\n    if way == 1:\n        X = X.abs()\n    else:\n        {arm}\n"
        "    return X\n"
    )
    script = "from lib import prepare\n" + LOAD + "X = prepare(X, args.way)\n" + SCORE
    write_all({"lib.py": library, "main.py": script})
    assert places("main.py") == findings
    assert findings or entered.count("prepare") == 1


def test_an_arm_that_learns_gets_its_run_once_another_has_led_to_a_model(entered):
    score = "".join(f"    {line}\n" for line in SCORE.splitlines())
    choice = "if args.raw:\n    X = X.abs()\nelse:\n" + FILL
    write("main.py", LOAD + choice + "if args.plot:\n    plot(X)\nelse:\n" + score)
    assert places("main.py") == [("main.py", 6, "LKL101")]


def large_model(fit="self.inner = Ridge().fit(X, y)", predict="self.inner.predict(X)"):
    methods = f"    def fit(self, X, y):\n        bulk(0)\n        {fit}\n        return self\n"
    methods += f"    def predict(self, X):\n        return {predict}\n"
    return IMPORTS + BULK + "class Big:\n" + methods


SPLIT = "from lib import Big\n" + LOAD + "A, B, a, b = train_test_split(X, y)\n"


def test_a_large_model_is_known_by_its_use(entered):
    script = SPLIT + "m = Big().fit(X, y)\nprint(r2_score(b, m.predict(B)))\n"
    write_all({"lib.py": large_model(), "main.py": script})
    assert [code for _, _, code in places("main.py")] == ["LKL301"]
    assert "fit" not in entered


def test_a_large_model_is_entered_if_its_predict_refits(entered):
    fit = "self.inner = Ridge().fit(StandardScaler().fit_transform(X), y)"
    library = large_model(fit, "self.inner.predict(StandardScaler().fit_transform(X))")
    write_all({"lib.py": library, "main.py": SPLIT + "r2_score(b, Big().fit(A, a).predict(B))\n"})
    assert [code for _, _, code in places("main.py")] == ["LKL201"]


def test_a_large_model_is_entered_if_it_may_be_given_its_labels(entered):
    script = "from lib import Big\n" + LOAD + 'Big().fit(table, table["y"])\n'
    write_all({"lib.py": large_model(), "main.py": script})
    assert [code for _, _, code in places("main.py")] == ["LKL303"]


def test_files_that_share_a_summary_each_depend_on_what_it_read(entered):
    library = IMPORTS + "import far\n" + BULK + "def work(X):\n    bulk(X)\n    return far.go(X)\n"
    script = "from lib import work\nX, y = fetch()\nX = work(X)\n" + SCORE
    write_all({"lib.py": library, "a.py": script, "b.py": script, "far.py": "def go(X): return X"})
    assert places("a.py", "b.py", "--jobs", "1") == []
    write("far.py", "def go(X):\n    return StandardScaler().fit_transform(X)")
    assert [path for path, _, _ in places("a.py", "b.py", "--jobs", "1")] == ["a.py", "b.py"]


def test_a_transformers_other_arm_gets_a_run_only_if_its_output_is_kept(entered):
    library = IMPORTS + (
        "class Shift:\n    def fit(self, X, way):\n"
        "        if way:\n            self.by = len(X)\n"
        "        else:\n            self.by = X.mean()\n"
        "    def transform(self, X):\n        return X - self.by\n"
        "    def show(self):\n        return self.score()\n"
    )
    script = "from lib import Shift\n" + LOAD + "s = Shift()\ns.fit(X, args.way)\n"
    write_all({"lib.py": library, "main.py": script + "s.transform(X)\ng = s.show()\n" + SCORE})
    assert (places("main.py"), entered.count("fit")) == ([], 1)
    write("main.py", script + "X = s.transform(X)\n" + SCORE)
    assert places("main.py") == [("main.py", 5, "LKL101")]


CHECKS = (
    "import warnings\n"
    "def complain(name):\n    warnings.warn(f'{name} is odd')\n"
    "def check(X):\n    problems = []\n    if X.ndim != 2:\n        problems.append('shape')\n"
    "    if problems:\n        complain(', '.join(problems))\n        raise ValueError\n"
    "def size(X):\n    return len(X)\n"
    "def fill(X):\n    X.fillna(X.mean(), inplace=True)\n"
    "def fill_all(tables):\n    for table in tables:\n        fill(table)\n"
    "def put(X):\n    X['a'] = X['a'] - X['a'].mean()\n"
    "def scale(X):\n    X -= X.mean()\n"
    "class Parter:\n    def split(self, X):\n        fill(X)\n"
    "PARTER = Parter()\n"
)


def prepared_by(body):
    library = IMPORTS + CHECKS + "def prepare(X):\n" + textwrap.indent(body, "    ")
    script = "from lib import prepare\n" + LOAD + "X = prepare(X)\n" + SCORE
    write_all({"lib.py": library + "\n    return X\n", "main.py": script})
    return [code for _, _, code in places("main.py")]


def test_what_only_checks_or_logs_is_not_entered(entered):
    body = "check(X)\nrows = size(X)\nif rows < 9:\n    print(rows)\nX = X - X.mean()"
    assert (prepared_by(body), entered) == (["LKL101"], ["prepare"])


def test_a_difference_of_sets_is_no_score(entered):
    body = "extra = set(X) - set(range(size(X)))\nif extra:\n    raise ValueError"
    assert (prepared_by(body), entered) == ([], ["prepare"])


@pytest.mark.parametrize(
    "body",
    [
        "fill(X)",
        "fill_all([X])",
        "put(X)",
        "scale(X)",
        "unused = fill(X)",
        "unused = PARTER.split(X)",
        "if fill(X):\n    raise ValueError",
        "means = {}\nmeans['all'] = X.mean()\nX = X - means['all']",
        "means = []\nmeans.append(X.mean())\nX = X - means[0]",
        "means = []\nsame = means\nmeans.append(X.mean())\nX = X - same[0]",
        "last = None\nfor t in (X, X):\n    if last is not None:\n"
        "        last['a'] = t['a'].mean()\n    last = t",
        "same = X\nsame['a'] = X['a'].fillna(X['a'].mean())",
        "middle = X.mean()\ndef centred():\n    return X - middle\nX = centred()",
        "try:\n    if True:\n        raise KeyError\nexcept KeyError:\n    X = X - X.mean()",
    ],
)
def test_what_changes_a_table_is_run(entered, body):
    assert prepared_by(body) == ["LKL101"]


@pytest.mark.parametrize("call", ["report(m.predict(B), b)", "assess(m, B, b)"])
def test_a_score_that_is_only_printed_is_seen(entered, call):
    library = IMPORTS + "def report(guesses, y):\n    print(np.mean(guesses == y))\n"
    library += "def assess(model, X, y):\n    report(model.predict(X), y)\n"
    split = "A, B, a, b = train_test_split(X, y)\n"
    script = "from lib import *\n" + LOAD + split + f"m = SVC().fit(X, y)\n{call}\n"
    write_all({"lib.py": library, "main.py": script})
    assert [code for _, _, code in places("main.py")] == ["LKL301"]


def test_a_large_model_is_entered_if_its_own_split_follows_a_step(entered):
    library = (
        large_model() + "    def assess(self, X, y):\n        cross_val_score(Ridge(), X, y)\n"
    )
    script = "from lib import Big\n" + LOAD + "Big().fit(X, y).assess(X - X.mean(), y)\n"
    write_all({"lib.py": library, "main.py": script})
    assert [code for _, _, code in places("main.py")] == ["LKL103"]


def test_a_large_class_is_entered_if_its_constructor_got_the_rows(entered):
    library = (
        IMPORTS
        + BULK
        + (
            "class Big:\n    def __init__(self, X, y):\n        self.X, self.y = X, y\n"
            "    def fit(self, folds=3):\n        bulk(0)\n"
            "        print(cross_val_score(Ridge(), self.X, self.y, cv=folds))\n"
        )
    )
    for call in ("fit()", "fit(5)"):
        script = "from lib import Big\n" + LOAD + f"Big(X - X.mean(), y).{call}\n"
        write_all({"lib.py": library, "main.py": script})
        assert [code for _, _, code in places("main.py")] == ["LKL103"]


def test_a_summary_is_not_shared_where_a_module_beside_the_entry_changes_it(entered):
    library = IMPORTS + "import far\n" + BULK + "def work(X):\n    bulk(X)\n    return far.go(X)\n"
    script = "from lib import work\nX, y = fetch()\nX = work(X)\n" + SCORE
    scaling = "def go(X):\n    return StandardScaler().fit_transform(X)"
    write_all({"lib.py": library, "a/main.py": script, "b/main.py": script, "b/far.py": scaling})
    assert [path for path, _, _ in places("a", "b/main.py", "--jobs", "1")] == ["b/main.py"]


def test_a_large_model_is_not_entered_for_labels_from_another_table(entered):
    script = "from lib import Big\n" + LOAD + 'Big().fit(table, pd.read_csv("b.csv")["y"])\n'
    write_all({"lib.py": large_model(), "main.py": script})
    assert (places("main.py"), entered) == ([], [])


def deep_arm(arm, use):
    library = (IMPORTS + BULK) + (
        f"def d(X, way):\n    if way:\n        X = X.abs()\n    else:\n        {arm}\n"
        "    return X\ndef c(X, way):\n    return d(X, way)\n"
        "def b(X, way):\n    return c(X, way)\n"
        "def a(X, way):\n    bulk(0)\n    return b(X, way)\n"
    )
    script = "from lib import a\n" + LOAD + "X = a(X, args.way)\n" + use
    write_all({"lib.py": library, "main.py": script})
    return [code for _, _, code in places("main.py")]


def test_a_statistic_deep_in_large_code_gets_a_run_only_where_it_could_be_charged(entered):
    assert deep_arm("X = X - X.mean()", SCORE) == ["LKL101"]
    entered.clear()
    assert deep_arm("X = X - X.mean()", "X = X[names]\n" + SCORE) == []
    assert entered.count("d") == 1
    scaling = "X = StandardScaler().fit_transform(X)"
    assert deep_arm(scaling, "X = X[names]\n" + SCORE) == ["LKL101"]


def test_an_arm_of_large_code_gets_no_run_for_a_model_that_is_never_used(entered):
    assert deep_arm("X = X - X.mean()", "Ridge().fit(X, y)") == []
    assert entered.count("d") == 1


def test_a_wrappers_arm_gets_a_run_if_one_of_its_methods_then_fits(entered):
    library = IMPORTS + (
        "class Wrapper:\n    def __init__(self, model):\n        self.model = model\n"
        "    def fit(self, X, y):\n        if is_ready(self):\n            note(self)\n"
        "        else:\n            self.learn(X, y)\n"
        "    def learn(self, X, y):\n        self.model.fit(X, y)\n"
    )
    script = SPLIT.replace("Big", "Wrapper") + "m = Ridge()\nWrapper(m).fit(X, y)\nm.score(B, b)"
    write_all({"lib.py": library, "main.py": script})
    assert [code for _, _, code in places("main.py")] == ["LKL301"]


def test_an_arm_that_only_names_a_side_gets_no_run_beside_a_score(entered):
    script = (
        "def start(): ...\nstart()\nwanted = ['a']\n"
        "if is_hosted():\n    install(wanted)\nelse:\n    wanted_test = sorted(wanted)\n"
    )
    write("main.py", script + LOAD + SCORE)
    assert (places("main.py"), entered) == ([], ["start"])


def test_the_other_arms_of_a_function_wait_until_it_is_known_to_have_no_caller(entered):
    script = LOAD + (
        "class Study:\n"
        "    def assess(self, X, y, way):\n"
        "        if way == 1:\n            X = X.abs()\n"
        "        else:\n            X = X - X.mean()\n"
        "        print(cross_val_score(Ridge(), X, y))\n"
        "    def run(self):\n        {}.assess(X, y, 1)\n"
    )
    write("main.py", script.format("self"))
    assert (places("main.py"), entered) == ([], ["assess", "run", "assess"])
    write("main.py", script.format("other"))
    assert [code for _, _, code in places("main.py")] == ["LKL103"]


PADDING = "    a = 1\n" * 6


def four_calls(function, call, after):
    library = IMPORTS + "import acme\nclass Options: ...\n" + function
    script = "from lib import *\n" + LOAD + f"{call}\n" * 4 + after + SCORE
    write_all({"lib.py": library.replace("PADDING\n", PADDING), "main.py": script})
    return [code for _, _, code in places("main.py")]


@pytest.fixture
def every_line(monkeypatch):
    monkeypatch.setattr(idle_code, "_sliced", lambda *arguments: frozenset())


@pytest.mark.usefixtures("every_line")
@pytest.mark.parametrize(
    ("made", "read"),
    [("{'on': False}", "it['on']"), ("[False]", "it[0]"), ("options", "it.on")],
)
def test_settings_that_a_call_makes_are_made_anew_without_entering_it(entered, made, read):
    function = "def settings():\nPADDING\n    options = Options()\n    options.on = False\n"
    function += f"    return {made}\n"
    after = f"it = settings()\nif {read}:\n    X = X - X.mean()\n"
    assert four_calls(function, f"it = settings()\n{read} = True", after) == []
    assert entered.count("settings") == 2


@pytest.mark.usefixtures("every_line")
def test_a_part_of_an_argument_is_not_taken_from_an_earlier_call(entered):
    four_calls("def held(it):\nPADDING\n    return [it.rows]\n", "rows = held(acme.Data())", "")
    assert entered.count("held") == 4


@pytest.mark.usefixtures("every_line")
@pytest.mark.parametrize(("part", "codes"), [("OPTIONS.mode", []), ("acme.draw()", ["LKL101"])])
def test_an_unknown_is_the_same_one_again_only_if_it_was_there_before(entered, part, codes):
    function = f"OPTIONS = acme.parse()\ndef held():\nPADDING\n    return [{part}]\n"
    after = "if held()[0] == 1:\n    if held()[0] != 1:\n        X = X - X.mean()\n"
    assert four_calls(function, "it = held()", after) == codes
    assert entered.count("held") == 2


@pytest.mark.usefixtures("every_line")
def test_settings_that_were_there_before_a_call_are_not_copied(entered):
    function = "KEPT = {'on': False}\ndef settings():\nPADDING\n    return KEPT\n"
    after = "it['on'] = True\nif KEPT['on']:\n    X = X - X.mean()\n"
    assert four_calls(function, "it = settings()", after) == ["LKL101"]


@pytest.mark.usefixtures("every_line")
@pytest.mark.parametrize(
    ("result", "is_repeated"),
    [
        ("acme.convert(X)", True),
        ("X.copy()", False),
        ("acme.convert(X[X.a > 0])", False),
        ("acme.convert(X - X.mean())", False),
    ],
)
def test_only_a_table_that_unseen_code_gave_back_is_given_again(entered, result, is_repeated):
    function = f"def convert(X):\nPADDING\n    return {result}\n"
    before = "X = X / X.std()\nX = convert(X)"
    assert "LKL101" in four_calls(function, before, "")
    assert (entered.count("convert") < 4) is is_repeated
