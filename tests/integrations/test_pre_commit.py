import shutil
import sys

import pytest

from tests.project.samples import FILL, SELECT, TRAIN, prep, write_all
from tests.scratch import CHECKOUT, LEAKY, git, invoke, publish, recipes, run, write

SAMPLES = CHECKOUT / "fixtures" / "notebooks"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The documented recipe, and a home in which pre-commit installs the hook once."""
    hooks = tmp_path_factory.mktemp("leaklint")
    recipe = recipes("integrations.md", "yaml")[0].replace("REVISION", f'"{publish(hooks)}"')
    recipe = recipe.replace("https://github.com/OWNER/leaklint", hooks.as_uri())
    return recipe, {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("home"))}


@pytest.fixture
def commit(project, published):
    recipe, env = published
    write(".pre-commit-config.yaml", recipe)
    git("init")
    run(sys.executable, "-m", "pre_commit", "install", env=env).check_returncode()

    def commit():
        git("add", ".")
        done = git("commit", "-m", "Work", env=env)
        return done.returncode, done.stdout + done.stderr

    return commit


def test_a_leak_blocks_the_commit_until_it_is_mended(commit):
    shutil.copy(SAMPLES / "churn.ipynb", "churn.ipynb")
    write("train.pyw", LEAKY)
    write("report.qmd", f"```{{python}}\n{LEAKY}```\n")
    write("NOTES", "Not Python at all.\n")
    status, said = commit()
    assert status == 1
    assert "churn.ipynb:cell 6:2:12: LKL101" in said, said
    assert "train.pyw:8:12: LKL101" in said
    assert "report.qmd:9:12: LKL101" in said

    shutil.copy(SAMPLES / "churn_fixed.ipynb", "churn.ipynb")
    write("train.pyw", "")
    write("report.qmd", "Words alone.\n")
    status, said = commit()
    assert (status, "Passed" in said) == (0, True), said

    write("leaklint.toml", 'exclude = ["archive"]')
    write("archive/old.py", LEAKY)
    write(".ipynb_checkpoints/churn-checkpoint.ipynb", (SAMPLES / "churn.ipynb").read_bytes())
    status, said = commit()
    assert (status, "Passed" in said) == (0, True), said


def assert_a_selector_in_the_helper_is_blocked(commit, *steps):
    status, said = commit()
    assert status == 0, said
    write("prep.py", prep(*steps, SELECT))
    status, said = commit()
    assert (status, said.count("train.py:4:5: LKL101"), "[large]" in said) == (1, 1, True), said


def test_a_leak_that_only_an_unstaged_file_shows_blocks_the_commit(commit):
    write_all({"prep.py": prep(), "train.py": TRAIN})
    assert_a_selector_in_the_helper_is_blocked(commit)


def test_a_negligible_step_hides_no_large_one(commit):
    write_all({"prep.py": prep(FILL), "train.py": TRAIN, "leaklint.toml": 'min-impact = "large"'})
    assert_a_selector_in_the_helper_is_blocked(commit, FILL)


def test_an_accepted_step_hides_no_new_one(commit):
    write_all({"prep.py": prep(FILL), "train.py": TRAIN, "leaklint.toml": 'baseline = "old.json"'})
    invoke("check", "--write-baseline", "old.json")
    assert_a_selector_in_the_helper_is_blocked(commit, FILL)
