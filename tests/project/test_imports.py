import pytest

from tests.checks.marked import analysed, expected, reported
from tests.project.samples import places, write_all

PREPARE = """from sklearn.preprocessing import StandardScaler

def prepare(X):
    return StandardScaler().fit_transform(X)
"""
USE = """
import pandas as pd
from sklearn.model_selection import cross_val_score
df = pd.read_csv("homes.csv")
X = {call}(df.drop(columns="sold"))  # expect: LKL103
cross_val_score(model, X, df["sold"])
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


LAYOUTS = {
    "beside": ("main.py", "from features import prepare", "prepare", {"features.py": PREPARE}),
    "alias": ("main.py", "import features as f", "f.prepare", {"features.py": PREPARE}),
    "star": ("main.py", "from features import *", "prepare", {"features.py": PREPARE}),
    "dotted": ("main.py", "import app.steps", "app.steps.prepare", {"app/steps.py": PREPARE}),
    "relative": (
        "app/jobs/main.py",
        "from ..steps import prepare",
        "prepare",
        {"app/__init__.py": "", "app/steps.py": PREPARE},
    ),
    "sibling": ("app/main.py", "from . import steps", "steps.prepare", {"app/steps.py": PREPARE}),
    "re-export": (
        "main.py",
        "from app import prepare",
        "prepare",
        {"app/__init__.py": "from .steps import prepare", "app/steps.py": PREPARE},
    ),
    "src layout": (
        "notebooks/main.py",
        "from app.steps import prepare",
        "prepare",
        {"src/app/__init__.py": "", "src/app/steps.py": PREPARE},
    ),
    "base class": (
        "main.py",
        "from base import Base\nclass Own(Base): pass",
        "Own().run",
        {"base.py": PREPARE + "class Base:\n    def run(self, X):\n        return prepare(X)\n"},
    ),
    "cycle": (
        "main.py",
        "from one import run",
        "run",
        {
            "one.py": "import two\nimport main\ndef run(X):\n    return two.prepare(X)\n",
            "two.py": PREPARE + "import one\nfrom one import run\n",
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_leak_in_an_imported_helper_is_reported_at_the_call(layout, tmp_path):
    path, imports, call, files = LAYOUTS[layout]
    text = imports + USE.format(call=call)
    write(tmp_path, {**files, path: text})
    assert reported(text, path=tmp_path / path, root=tmp_path) == expected(text)
    (found,) = analysed(text, path=tmp_path / path, root=tmp_path).detections
    learned = found.related[0]
    assert (learned.message, learned.site.node.lineno) == ("learned here", 4)
    assert learned.site.source.path != str(tmp_path / path)


def test_imports_are_not_followed_outside_the_root(tmp_path):
    text = "from ..features import prepare" + USE.format(call="prepare")
    write(tmp_path, {"features.py": PREPARE, "project/main.py": text})
    assert reported(text, path=tmp_path / "project/main.py", root=tmp_path / "project") == set()


def test_an_imported_module_is_never_run(tmp_path):
    text = "from features import prepare" + USE.format(call="prepare")
    write(tmp_path, {"features.py": f"{PREPARE}open({str(tmp_path / 'ran')!r}, 'w')\n"})
    assert reported(text, path=tmp_path / "main.py", root=tmp_path) == expected(text)
    assert not (tmp_path / "ran").exists()


def test_an_unreadable_module_is_out_of_sight(tmp_path):
    text = "from features import prepare" + USE.format(call="prepare")
    (tmp_path / "features.py").write_bytes(bytes(range(256)))
    assert reported(text, path=tmp_path / "main.py", root=tmp_path) == set()


def test_a_module_that_changes_is_read_again(tmp_path):
    text = "from features import prepare" + USE.format(call="prepare")
    write(tmp_path, {"features.py": PREPARE})
    assert reported(text, path=tmp_path / "main.py", root=tmp_path)
    write(tmp_path, {"features.py": "def prepare(X):\n    return X\n"})
    assert reported(text, path=tmp_path / "main.py", root=tmp_path) == set()


def test_a_leak_wholly_inside_an_imported_module_is_left_to_that_module(tmp_path):
    write(tmp_path, {"study.py": PREPARE + USE.format(call="prepare")})
    assert reported("import study\n", path=tmp_path / "main.py", root=tmp_path) == set()


def test_a_table_prepared_on_import_is_reported_on_the_import(tmp_path):
    write(tmp_path, {"data.py": PREPARE + "X = prepare(pd.read_csv('homes.csv'))\n"})
    text = "from data import X  # expect: LKL103\ncross_val_score(model, X, y)\n"
    assert reported(text, path=tmp_path / "main.py", root=tmp_path) == expected(text)


def test_a_file_that_only_joins_imported_helpers_is_still_judged(tmp_path):
    judge = "def judge(X):\n    return cross_val_score(model, X, y)\n"
    package = "from .steps import prepare\nfrom .scores import judge\n"
    write(tmp_path, {"app/__init__.py": package, "app/steps.py": PREPARE, "app/scores.py": judge})
    text = "import app\nX = app.prepare(pd.read_csv('a.csv'))  # expect: LKL103\napp.judge(X)\n"
    assert reported(text, path=tmp_path / "main.py", root=tmp_path) == expected(text)


def test_a_module_that_is_never_used_costs_nothing(tmp_path):
    levels = "".join(f"def f{n}(): return f{n + 1}(), f{n + 1}()\n" for n in range(30))
    write(tmp_path, {"features.py": PREPARE, "endless.py": levels + "f0()\n"})
    text = "import endless\nfrom features import prepare" + USE.format(call="prepare")
    assert reported(text, path=tmp_path / "main.py", root=tmp_path) == expected(text)


@pytest.mark.usefixtures("project")
def test_a_module_that_calls_back_to_predict_is_only_probing():
    module = "def explain(predict, X):\n    return predict(X.fillna(X.min()))\n"
    entry = """\
from explainer import explain
train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
model = Ridge().fit(train.drop(columns="y"), train["y"])
explain(lambda rows: model.predict(rows), test)
"""
    write_all({"explainer.py": module, "a.py": entry})
    assert places() == []
    write_all({"a.py": entry.replace("model.predict(rows)", 'model.score(rows, test["y"])')})
    assert places() == [("explainer.py", 2, "LKL201")]
