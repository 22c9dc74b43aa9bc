import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.scratch import (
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
        "No new findings in 2 files; 2 in the baseline.\n",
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
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade leaklint"),
        (lambda text: text.replace('"count": 1', '"count": "1"'), "no valid `count`"),
        (lambda text: text.replace('"path"', '"file"'), "no valid `path`"),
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
