import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.project.samples import FILL, SELECT, TRAIN, places, prep, write_all
from tests.scratch import (
    CHECKOUT,
    CLEAN,
    EVALUATE,
    FIT,
    LARGE,
    LEAKY,
    SETUP,
    found,
    invoke,
    notebook,
    posix_only,
    recipes,
    report,
    write,
)

BASELINE = Path("baseline.json")
USE = ("--baseline", "baseline.json")

FILLED_BY_CLASS = """import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
people = pd.read_csv("people.csv")
typical = people.groupby("ill")["insulin"].transform("median")  # here
people["insulin"] = people["insulin"].fillna(typical)
X, X_test, y, y_test = train_test_split(people.drop(columns="ill"), people["ill"])
Ridge().fit(X, y).score(X_test, y_test)
"""
ENCODED_BY_OWN_LABELS = """import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
train, test = train_test_split(pd.read_csv("shops.csv"))
train["rate"] = train.groupby("town")["sold"].transform("mean")
test["rate"] = test.groupby("town")["sold"].transform("mean")  # here
Ridge().fit(train[["rate"]], train["sold"]).score(test[["rate"]], test["sold"])
"""
# With the code and the fingerprint that release f6a437c gave each.
RECODED = [
    pytest.param(FILLED_BY_CLASS, "LKL101", "LKL307", "caab4c2f71295c14", id="fill"),
    pytest.param(ENCODED_BY_OWN_LABELS, "LKL201", "LKL104", "0f3dfc0f1ea5a590", id="encoding"),
]


@pytest.fixture(autouse=True)
def accepted(project):
    write("src/a.py", LEAKY)
    write("b.ipynb", notebook(SETUP, FIT, EVALUATE))
    assert record().exit_code == 0


def record(*arguments):
    return invoke("check", "--write-baseline", "baseline.json", *arguments)


def recorded():
    return [(each["path"], each["code"]) for each in json.loads(BASELINE.read_text())["findings"]]


def test_old_findings_pass_and_new_ones_fail():
    result = invoke("check", *USE)
    assert (result.exit_code, result.stdout) == (
        0,
        "No new findings in 2 files; 2 in the baseline. 2 scores traced, 0 not understood.\n",
    )
    write("new.py", LEAKY)
    write("src/a.py", LEAKY.replace("scaler", "other"))
    assert found(*USE) == [("new.py", "LKL101"), ("src/a.py", "LKL101")]


def test_moving_reformatting_and_rerunning_change_nothing():
    before = BASELINE.read_bytes()
    write(
        "src/a.py",
        "# Churn\n\n" + LEAKY.replace("form(X)", "form(\n    X,\n)").replace("\n", "\r\n"),
    )
    write("b.ipynb", notebook("1 + 1", SETUP, "%%time\n" + FIT, EVALUATE, count=7))
    assert found(*USE) == []
    record()
    assert BASELINE.read_bytes() == before


def test_a_second_copy_of_an_old_leak_is_new():
    write("src/a.py", LEAKY + FIT + EVALUATE)
    assert [finding["line"] for finding in report(*USE)["findings"]] == [12]
    record()
    assert '"count": 2' in BASELINE.read_text()
    assert found(*USE) == []


def test_another_working_directory_or_clone(project, monkeypatch):
    monkeypatch.chdir("src")
    assert found("--baseline", "../baseline.json", ".", str(project / "b.ipynb")) == []
    clone = shutil.copytree(project, project.parent / "clone")
    assert found("--baseline", str(clone / BASELINE), str(clone)) == []


def test_the_settings_can_name_it(monkeypatch):
    write("leaklint.toml", 'baseline = "baseline.json"')
    BASELINE.unlink()
    assert "`--write-baseline` creates one" in invoke("check").stderr
    record()
    monkeypatch.chdir("src")
    assert found("..") == []


def test_writing_drops_what_is_mended_or_deleted():
    write("src/a.py", CLEAN)
    os.remove("b.ipynb")
    record()
    assert recorded() == []
    assert found(*USE) == []


def test_writing_keeps_what_the_run_did_not_check():
    before = recorded()
    write("c.py", LARGE)
    record("c.py")
    assert recorded() == sorted([*before, ("c.py", "LKL202")])
    record("--select", "LKL101")
    write("b.ipynb", "{")
    assert record().exit_code == 2
    assert recorded() == sorted([*before, ("c.py", "LKL202")])


def test_the_format_is_the_documented_one():
    BASELINE.unlink()
    write("notebooks/churn.ipynb", notebook(LEAKY))
    record("notebooks")
    assert [BASELINE.read_bytes().decode()] == recipes("configuration.md", "json")


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text[:60], "damaged"),
        (lambda text: "<<<<<<< HEAD\n" + text, "merge conflict"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "upgrade leaklint"),
        (lambda text: text.replace('"count": 1', '"count": "1"'), "no valid `count`"),
        (lambda text: text.replace('"path"', '"file"'), "no valid `path`"),
        (lambda text: text.replace('["StandardScaler"]', "1"), "no valid `learners`"),
        (lambda text: "[]", "no valid `version`"),
        (
            lambda text: '{"version": 1, "files": 0, "findings": [], "problems": []}',
            "not a baseline",
        ),
        (lambda text: LEAKY, "not a baseline"),
    ],
)
def test_a_bad_baseline_is_an_error_and_is_not_overwritten(damage, complaint):
    damaged = write(BASELINE, damage(BASELINE.read_text())).read_bytes()
    for result in (invoke("check", *USE), record()):
        assert result.exit_code == 2
        assert result.stderr.startswith("error: baseline.json: ")
        assert complaint in result.stderr
    assert BASELINE.read_bytes() == damaged


def test_a_full_disk_loses_nothing(monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write("c.py", LARGE)
    before = BASELINE.read_bytes(), sorted(os.listdir())
    monkeypatch.setattr(os, "fsync", fail)
    assert "cannot write the baseline: no space left" in record().stderr
    assert (BASELINE.read_bytes(), sorted(os.listdir())) == before


@posix_only
def test_writing_keeps_a_symlink_and_the_mode():
    target = BASELINE.rename("real.json")
    target.chmod(0o640)
    BASELINE.symlink_to(target)
    write("c.py", LARGE)
    record()
    assert BASELINE.is_symlink()
    assert (target.stat().st_mode & 0o777, "c.py" in target.read_text()) == (0o640, True)


def test_a_step_that_is_added_behind_an_accepted_call_is_new():
    write_all({"prep.py": prep(FILL), "train.py": TRAIN})
    record()
    write("prep.py", "# Moved\n" + prep(FILL))
    assert found(*USE) == []
    for steps in ((FILL, SELECT), (SELECT,)):
        write("prep.py", prep(*steps))
        assert [finding["impact"] for finding in report(*USE)["findings"]] == ["large"]


def test_a_step_that_joins_an_accepted_pipeline_is_new_and_one_that_leaves_is_not():
    def pipeline(steps):
        write("src/a.py", LEAKY.replace("= StandardScaler()", f"= make_pipeline({steps})"))

    pipeline("SimpleImputer(), StandardScaler()")
    record()
    pipeline("StandardScaler()")
    assert found(*USE) == []
    pipeline("SimpleImputer(), StandardScaler(), SelectKBest()")
    assert found(*USE) == [("src/a.py", "LKL101")]


@pytest.fixture
def released(project, monkeypatch):
    """A project, and the version 1 baseline that release f6a437c wrote for it."""
    copy = shutil.copytree(CHECKOUT / "tests/project/baseline_version_1", project.parent / "old")
    monkeypatch.chdir(copy)
    assert '"version": 1' in BASELINE.read_text()
    return places()


def test_a_version_1_file_covers_findings_that_have_since_moved_or_parted(released):
    assert released == [
        ("churn.ipynb", 1, "LKL101"),
        ("shop/pipeline.py", 11, "LKL101"),
        *[("train.py", 7, "LKL101")] * 2,
        *[("twice.py", line, "LKL103") for line in (7, 9)],
    ]
    summary = "No new findings in 7 files; 6 in the baseline. 6 scores traced, 0 not understood.\n"
    assert invoke("check", *USE).stdout == summary
    assert found(*USE, "daily.py") == []
    shutil.copy("train.py", "copy.py")
    assert found(*USE) == [("copy.py", "LKL101")] * 2


def test_writing_upgrades_what_it_checks_and_keeps_the_rest(released):
    record("daily.py", "twice.py")
    assert '"version": 2' in BASELINE.read_text()
    assert found(*USE) == []
    record()
    entries = json.loads(BASELINE.read_text())["findings"]
    assert all("learners" in entry for entry in entries)
    assert sum(entry["count"] for entry in entries) == len(released)
    record("daily.py")
    assert json.loads(BASELINE.read_text())["findings"] == entries
    assert found(*USE) == []


@pytest.mark.parametrize(("program", "old", "new", "fingerprint"), RECODED)
def test_a_version_1_entry_covers_a_finding_whose_code_has_changed(program, old, new, fingerprint):
    write("recoded.py", program)
    assert found("recoded.py") == [("recoded.py", new)]
    entry = {"path": "recoded.py", "code": old, "fingerprint": fingerprint, "count": 1}
    write("baseline.json", json.dumps({"version": 1, "findings": [entry]}))
    assert found(*USE, "recoded.py") == []


@pytest.mark.parametrize(("program", "old", "new", "fingerprint"), RECODED)
def test_a_marker_covers_a_finding_whose_code_has_changed(program, old, new, fingerprint):
    for code, left in ((old, []), (new, []), ("LKL102", [("recoded.py", new)])):
        write("recoded.py", program.replace("# here", f"# noqa: {code}"))
        assert found("recoded.py") == left
