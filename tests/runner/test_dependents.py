import pytest

from leaklint.runner import many_files
from tests.project.samples import FILL, TRAIN, places, prep, write_all
from tests.scratch import LEAKY, found, git, invoke, notebook, write

pytestmark = pytest.mark.usefixtures("project")
FLAG = "--with-dependents"


def test_files_that_use_a_named_one_are_checked_and_no_others(monkeypatch):
    write_all(
        {
            "shop/__init__.py": "",
            "shop/steps.py": prep(FILL),
            "shop/front.py": "from .steps import prepare",
            "prep.py": "from shop.front import *",
            "train.py": TRAIN,
            "notebooks/a.ipynb": notebook(TRAIN),
            "unused.py": "import prep\n" + LEAKY,
            "stranger.py": LEAKY,
            "broken.py": b"\0\1",
        }
    )
    check, checked = many_files.check_file, []

    def watching(linter, given):
        checked.append(given.path)
        return check(linter, given)

    monkeypatch.setattr(many_files, "check_file", watching)
    assert found("shop/steps.py") == []
    users = [("notebooks/a.ipynb", "LKL101"), ("train.py", "LKL101")]
    assert found(FLAG, "--jobs", "1", "shop/steps.py") == found(FLAG, "shop") == users
    assert "unused.py" in checked
    assert "stranger.py" not in checked


def test_a_setting_in_another_module_can_cause_a_finding():
    guarded = LEAKY.replace("scaler.fit_transform(X)", "scaler.fit_transform(X) if EARLY else X")
    write_all({"config.py": "EARLY = False", "train.py": "from config import EARLY\n" + guarded})
    assert found(FLAG, "config.py") == []
    write("config.py", "EARLY = True")
    assert found(FLAG, "config.py") == [("train.py", "LKL101")]


def test_an_excluded_module_still_has_dependents_and_an_excluded_dependent_is_left_out():
    write_all({"prep.py": prep(FILL), "train.py": TRAIN, "old/train.py": TRAIN})
    write("leaklint.toml", 'exclude = ["prep.py", "old"]')
    assert places(FLAG, "--force-exclude", "prep.py") == [("train.py", 4, "LKL101")]


def test_another_project_of_the_repository_may_depend_on_it():
    git("init")
    write_all({"lib/pyproject.toml": "", "lib/prep.py": prep(FILL), "app/train.py": TRAIN})
    write("app/leaklint.toml", 'source-roots = ["../lib"]')
    assert found(FLAG, "lib/prep.py") == [("app/train.py", "LKL101")]


def test_under_pre_commit_an_untracked_file_blocks_nothing():
    write_all({"prep.py": prep(FILL), "train.py": TRAIN, "scratch.py": TRAIN})
    git("init")
    git("add", "prep.py", "train.py")
    assert len(found(FLAG, "prep.py")) == 2
    assert found(FLAG, "prep.py", env={"PRE_COMMIT": "1"}) == [("train.py", "LKL101")]


def test_a_dependent_is_reported_but_never_rewritten():
    text = "from prep import prepare\nprepare(1, 2)\n" + LEAKY
    write("prep.py", prep())
    script = write("train.py", text)
    assert invoke("check", FLAG, "--fix", "prep.py").exit_code == 1
    assert script.read_text() == text
