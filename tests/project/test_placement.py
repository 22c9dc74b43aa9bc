import sys
from textwrap import indent

import pytest

from tests.project.samples import FILL, LOAD, SCORE, SELECT, TRAIN, places, prep, write_all
from tests.scratch import invoke, report, run, write

pytestmark = pytest.mark.usefixtures("project")

WHOLE = "def run(X, y):\n" + FILL + indent(SCORE, "    ")
# The module's own caller leaves the step out, so only the entry points show it.
GUARDED = "def run(X, y, fill='no'):\n    if fill == 'yes':\n    " + FILL + indent(SCORE, "    ")
ENTRY = "from pipeline import run\n" + LOAD + "run(X, y, 'yes')\n"


def entry_points(module):
    write_all({"pipeline.py": module, **{f"{name}.py": ENTRY for name in "abz"}})


@pytest.mark.parametrize(("module", "line"), [(WHOLE, 2), (GUARDED, 3)])
@pytest.mark.parametrize("arguments", [(), ("a.py",), ("a.py", "z.py"), ("--jobs", "2")])
def test_a_mistake_inside_a_module_is_one_finding_there(module, line, arguments):
    entry_points(module)
    assert places(*arguments) == [("pipeline.py", line, "LKL101")]


def test_it_names_an_entry_point_that_leads_there():
    entry_points(GUARDED)
    (finding,) = report()["findings"]
    last = finding["related"][-1]
    assert (last["path"], last["line"], last["message"]) == ("a.py", 4, "called here")


def test_it_stands_in_the_module_that_completes_it():
    entry_points("from prep import prepare\n" + GUARDED.replace(FILL, "    X = prepare(X, y)\n"))
    write("prep.py", prep(FILL))
    assert places() == [("pipeline.py", 4, "LKL101")]


def test_a_step_and_a_split_inside_need_no_model_there():
    module = GUARDED.replace(indent(SCORE, "    "), "    return train_test_split(X, y)\n")
    entry = ENTRY.replace("run(X", "X_a, X_b, y_a, y_b = run(X") + SCORE.split("\n")[1]
    write_all({"pipeline.py": module, "a.py": entry, "b.py": entry})
    assert places() == [("pipeline.py", 3, "LKL101")]


def test_training_on_held_out_rows_inside_a_module_is_one_finding():
    wrong = "    if fill == 'yes':\n        X_a, y_a = X, y\n    print("
    entry_points("def run(X, y, fill='no'):\n" + indent(SCORE, "    ").replace("    print(", wrong))
    assert places() == [("pipeline.py", 5, "LKL301")]


def test_a_label_that_the_caller_leaves_in_stays_on_the_call():
    write("models.py", "def learn(X, y):\n    return Ridge().fit(X, y)\n")
    write("a.py", "from models import learn\n" + LOAD + "learn(table, y)\n")
    assert places() == [("a.py", 4, "LKL303")]


def test_a_helper_that_its_own_module_misuses_too_is_two_mistakes():
    own = 'if __name__ == "__main__":\n' + indent(LOAD + "X = prepare(X, y)\n" + SCORE, "    ")
    write_all({"prep.py": prep(FILL) + own, "train.py": TRAIN})
    assert places() == [("prep.py", 2, "LKL101"), ("train.py", 4, "LKL101")]


def test_each_step_behind_one_call_has_its_own_impact():
    write_all({"prep.py": prep(FILL, SELECT), "train.py": TRAIN})
    seen = [(f["line"], f["impact"], f["related"][0]["line"]) for f in report()["findings"]]
    assert seen == [(4, "negligible", 2), (4, "large", 3)]
    assert places("--min-impact", "large") == [("train.py", 4, "LKL101")]


def test_one_line_that_leaks_and_is_refitted_is_one_finding():
    apart = "a, b = prepare(pd.read_csv('train.csv'), y), prepare(pd.read_csv('test.csv'), y)\n"
    use = "Ridge().fit(a, y).predict(b)\n"
    write("a.py", prep(FILL) + LOAD + "X = prepare(X, y)\n" + SCORE + apart + use)
    assert len(places()) == 1


@pytest.mark.parametrize("marked", ["steps.py", "prep.py", "train.py"])
def test_a_marker_works_on_the_step_and_on_any_call_on_the_way(marked):
    files = {
        "steps.py": prep(FILL).replace("prepare", "fill"),
        "prep.py": "from steps import fill\n" + prep("    X = fill(X, y)\n"),
        "train.py": TRAIN,
    }
    write_all(files)
    assert places() == [("train.py", 4, "LKL101")]
    lines = files[marked].split("\n")
    marked_lines = [line + "  # noqa: LKL101" * ("X = " in line) for line in lines]
    write(marked, "\n".join(marked_lines))
    assert places() == []


def test_a_marker_on_one_step_leaves_the_other():
    write_all({"prep.py": prep(FILL.replace("\n", "  # noqa\n"), SELECT), "train.py": TRAIN})
    assert [finding["impact"] for finding in report()["findings"]] == ["large"]


@pytest.mark.parametrize(("marker", "count"), [("# leaklint: noqa\n", 0), ("# flake8: noqa\n", 1)])
def test_a_helper_that_only_turns_flake8_off_hides_nothing_from_callers(marker, count):
    write_all({"prep.py": marker + prep(FILL), "train.py": TRAIN})
    assert len(places()) == count


@pytest.mark.parametrize("module", [WHOLE, GUARDED])
def test_markers_on_calls_cover_a_moved_finding_once_every_call_has_one(module):
    entry_points(module)
    for name, left in zip("abz", (1, 1, 0), strict=True):
        write(f"{name}.py", ENTRY.rstrip() + "  # noqa: LKL101\n")
        assert len(places()) == left


@pytest.mark.parametrize(
    "settings", ['exclude = ["pipeline.py"]', 'per-file-ignores = {"pipeline.py" = ["LKL1"]}']
)
def test_a_finding_answers_to_the_settings_of_its_own_file(settings):
    entry_points(GUARDED)
    write("leaklint.toml", settings)
    assert places() == []


def test_a_module_that_was_fixed_leaves_no_finding_behind():
    module = "def run():\n" + indent(
        LOAD + "X = StandardScaler().fit_transform(X)\n" + SCORE, "    "
    )
    imports = "from sklearn.preprocessing import StandardScaler\n"
    write_all({"pipeline.py": imports + module, "a.py": "from pipeline import run\nrun()\n"})
    assert invoke("check", "--fix").exit_code == 0
    assert places() == []


@pytest.mark.parametrize(("module", "said"), [(WHOLE, ["pipeline.py:2"]), (GUARDED, ["a.py:4"])])
def test_flake8_reports_inside_the_file_that_it_is_given(module, said):
    write_all({"pipeline.py": module, "a.py": ENTRY})
    flags = ("--select=LKL", "--format=%(path)s:%(row)d", "a.py", "pipeline.py")
    assert run(sys.executable, "-m", "flake8", *flags).stdout.split() == said


def test_a_function_that_refits_and_scores_is_wrong_whoever_calls_it():
    module = """\
def load(path):
    table = pd.read_csv(path)
    return StandardScaler().fit_transform(table[["a"]]), table["y"]
def evaluate(model, path):
    print(model.score(*load(path)))
"""
    entry = """\
from pipeline import evaluate, load
evaluate(Ridge().fit(*load("train.csv")), "test.csv")
"""
    write_all({"pipeline.py": module, "a.py": entry, "b.py": entry})
    assert places() == [("pipeline.py", 3, "LKL201")]


def test_a_refit_and_a_leak_into_folds_need_two_edits():
    module = """\
def scale(X):
    return StandardScaler().fit_transform(X)
train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
X, y = scale(train[["a"]]), train["y"]
print(cross_val_score(Ridge(), X, y), Ridge().fit(X, y).predict(scale(test[["a"]])))
"""
    write("a.py", module)
    assert places() == [("a.py", 2, "LKL103"), ("a.py", 2, "LKL201")]


def test_lags_and_a_random_split_inside_a_module_are_one_finding():
    lag = "    X['before'] = y.shift(1)\n"
    entry_points(GUARDED.replace(FILL, lag))
    assert places() == [("pipeline.py", 4, "LKL502")]


def test_lags_that_the_caller_brings_to_a_random_split_stay_on_the_call():
    write("pipeline.py", WHOLE.replace(FILL, ""))
    write("a.py", "from pipeline import run\n" + LOAD + "X['before'] = y.shift(1)\nrun(X, y)\n")
    assert places() == [("a.py", 5, "LKL502")]


@pytest.mark.parametrize(
    ("depth", "columns", "found"), [(3, "[names]", 1), (4, "", 1), (4, "[names]", 0)]
)
def test_a_statistic_far_down_counts_only_if_its_columns_are_in_sight(depth, columns, found):
    chain = "".join(f"def level{n}(X):\n    return level{n + 1}(X)\n" for n in range(1, depth))
    write("prep.py", f"{chain}def level{depth}(X):\n{FILL}    return X\n")
    write("a.py", f"from prep import level1\n{LOAD}X = level1(X){columns}\n{SCORE}")
    assert len(places()) == found


@pytest.mark.parametrize(
    ("fit", "function", "found"),
    [("trend", "mean_error", 1), ("Ridge().fit", "report", 1), ("trend", "interval_width", 0)],
)
def test_what_another_module_fits_and_sums_up_is_a_score_by_its_name(fit, function, found):
    summing = f"def {function}(y, guess):\n    return abs(y - guess).mean()\n"
    write("tools.py", f"def trend(X, y):\n    return Ridge().fit(X, y)\n{summing}")
    use = f"print({function}(y_b, {fit}(X, y).predict(X_b)))\n"
    write("a.py", f"from tools import *\n{LOAD}{SCORE.splitlines()[0]}\n{use}")
    assert len(places()) == found


@pytest.mark.parametrize(
    ("step", "columns", "use", "found"),
    [
        ("X - X.mean()", "[names]", "score(X_b, y_b)", 1),
        ("X - X.mean()", "", "predict(X_b)", 1),
        ("X - X.mean()", "[names]", "predict(X_b)", 0),
        ("(X - X.mean()) / X.std()", "[names]", "predict(X_b)", 1),
        ("MinMaxScaler().fit_transform(X)", "[names]", "predict(X_b)", 1),
    ],
)
def test_a_plain_number_in_another_module_bears_one_doubt(step, columns, use, found):
    write("prep.py", prep(f"    X = {step}\n"))
    script = TRAIN.replace("prepare(X, y)", f"prepare(X, y){columns}")
    write("a.py", script.replace("score(X_b, y_b)", use))
    assert len(places()) == found


def test_a_bundled_data_set_that_comes_filled_is_one_finding():
    loader = "def load_rows():\n" + indent(LOAD, "    ") + FILL + "    return X, y\n"
    example = "from tools.datasets import load_rows\nX, y = load_rows()\n" + SCORE
    write_all({"tools/datasets.py": loader, "a.py": example, "b.py": example})
    assert places() == [("tools/datasets.py", 4, "LKL101")]


@pytest.mark.parametrize(("use", "found"), [("score(X_b, y_b)", 1), ("predict(X_b)", 0)])
def test_a_transformer_far_down_bears_all_doubts_but_one(use, found):
    chain = "".join(f"def level{n}(X):\n    return level{n + 1}(X)\n" for n in range(1, 4))
    write("prep.py", f"{chain}def level4(X):\n    return MinMaxScaler().fit_transform(X)\n")
    score = SCORE.replace("Ridge", "acme.Model").replace("score(X_b, y_b)", use)
    write("a.py", f"import acme\nfrom prep import level1\n{LOAD}X = level1(X)[:, names]\n{score}")
    assert len(places()) == found


def test_a_transformer_far_down_needs_a_model_or_its_columns_in_sight():
    chain = "".join(f"def level{n}(X):\n    return level{n + 1}(X)\n" for n in range(1, 4))
    write("prep.py", f"{chain}def level4(X):\n    return MinMaxScaler().fit_transform(X)\n")
    split = "X_train, X_test = train_test_split(level1(X)[:, names])\n"
    write("a.py", f"from prep import level1\n{LOAD}{split}")
    assert places() == []
    write("a.py", f"from prep import level1\n{LOAD}{split.replace('[:, names]', '')}")
    assert places() == [("a.py", 4, "LKL101")]
