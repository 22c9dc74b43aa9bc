import shutil

import pytest

from leaklint.runner import many_files
from tests.project.samples import FILL, FILLED, READER, TRAIN, places, prep, write_all
from tests.scratch import CHECKOUT, LEAKY, found, git, invoke, notebook, write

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


def test_later_stages_of_a_named_writer_are_checked():
    middle = 'pd.read_csv("clean.csv").dropna().to_parquet("rows.parquet")'
    last = READER.replace('read_csv("clean.csv")', 'read_parquet("rows.parquet")')
    write_all({"prepare.py": FILLED, "middle.py": middle, "last.ipynb": notebook(last)})
    write("stranger.py", LEAKY)
    assert found("prepare.py") == []
    assert found(FLAG, "prepare.py") == found(FLAG, "middle.py") == [("prepare.py", "LKL101")]


def test_a_module_of_a_writer_has_the_readers_as_dependents():
    writer = "from prep import prepare\n" + FILLED.replace(
        "table.fillna(table.mean())", "prepare(table, 0)"
    )
    write_all({"prep.py": prep(FILL), "prepare.py": writer, "train.py": READER})
    assert found(FLAG, "prep.py") == found() != []


def test_a_notebook_that_runs_a_named_one_is_checked():
    write("prepare.ipynb", notebook(FILLED.rpartition("table.to_csv")[0]))
    write("train.ipynb", notebook("%run prepare.ipynb", READER.partition("\n")[2]))
    assert found(FLAG, "prepare.ipynb") == [("train.ipynb", "LKL101")]


def test_a_kedro_node_has_the_registry_as_a_dependent():
    shutil.copytree(CHECKOUT / "fixtures/projects/kedro/registry_joins_two_pipelines", "shop")
    write("shop/pyproject.toml", "")
    nodes = "shop/src/shop/pipelines/features/nodes.py"
    assert found(nodes) == []
    assert found(FLAG, nodes) == [(nodes, "LKL104")]


def test_a_stage_whose_arguments_dvc_gives_has_dependents():
    shutil.copytree(CHECKOUT / "fixtures/projects/paths/dvc_arguments_and_params", "shop")
    write("shop/pyproject.toml", "")
    assert found(FLAG, "shop/src/prepare.py") == [("shop/src/prepare.py", "LKL104")]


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
