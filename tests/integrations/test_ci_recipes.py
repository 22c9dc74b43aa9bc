import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.scratch import (
    CHECKOUT,
    CLEAN,
    LEAKY,
    git,
    invoke,
    posix_only,
    publish,
    recipes,
    run,
    write,
)

pytestmark = pytest.mark.usefixtures("project")

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
_, ANNOTATIONS, SCANNING, GITLAB = recipes("integrations.md", "yaml")
_, INSTALL, CHECK = ACTION["runs"]["steps"]


def run_step(step, context, **env):
    """As the runner does: expressions go into the environment, and the script into bash."""
    assert (step["shell"], "${{" in step["run"]) == ("bash", False)
    for name, value in step["env"].items():
        env[name] = context[re.fullmatch(r"\$\{\{ (\S+) \}\}", value)[1]]
    return run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=env)


@pytest.fixture(scope="module")
def action(tmp_path_factory):
    """Runs the action's install step once, and gives a way to run its check step."""
    folder = tmp_path_factory.mktemp("runner temp")
    publish(folder / "action")
    done = run_step(
        INSTALL,
        {"steps.python.outputs.python-path": sys.executable},
        RUNNER_OS="Linux",
        RUNNER_TEMP=str(folder),
        GITHUB_ACTION_PATH=str(folder / "action"),
        GITHUB_OUTPUT=str(folder / "output"),
    )
    assert done.returncode == 0, done.stderr
    name, value = (folder / "output").read_text().strip().split("=", 1)

    def check(**given):
        inputs = {key: spec["default"] for key, spec in ACTION["inputs"].items()} | given
        context = {f"inputs.{key}": text for key, text in inputs.items()}
        return run_step(CHECK, {**context, f"steps.{INSTALL['id']}.outputs.{name}": value})

    return check


@posix_only
def test_the_action_annotates_and_fails(action):
    write("a.py", LEAKY)
    done = action()
    assert done.returncode == 1, done.stderr
    assert done.stdout.startswith("::warning title=leaklint LKL101 (fit-before-split),file=a.py,")
    write("a.py", CLEAN)
    assert action().returncode == 0


@posix_only
def test_the_actions_inputs_are_words_not_shell(action):
    for name in ("my work/a.py", "$HOME;b.py", "other.py"):
        write(name, LEAKY)
    done = action(paths="'my work'\n$HOME;b.py\n", args="--format json")
    paths = [finding["path"] for finding in json.loads(done.stdout)["findings"]]
    assert paths == ["$HOME;b.py", "my work/a.py"]


@posix_only
def test_the_code_scanning_recipe_writes_the_file_that_it_uploads(action):
    write("a.py", LEAKY)
    _, check, upload = yaml.safe_load(SCANNING)["jobs"]["leaklint"]["steps"]
    assert action(**check["with"]).returncode == 0
    sarif = json.loads(Path(upload["with"]["sarif_file"]).read_text())
    assert [result["ruleId"] for result in sarif["runs"][0]["results"]] == ["LKL101"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("recipe", [ANNOTATIONS, SCANNING], ids=["annotations", "scanning"])
def test_the_workflows_pass_actionlint(recipe):
    git("init")
    write(".github/workflows/as-written.yml", recipe)
    # With a local copy, actionlint also checks the action's metadata and the inputs given to it.
    write(".github/workflows/local.yml", recipe.replace("OWNER/leaklint@REVISION", "./action"))
    write("action/action.yml", (CHECKOUT / "action.yml").read_bytes())
    done = run("actionlint")
    assert (done.returncode, done.stdout) == (0, "")


def test_the_gitlab_recipe_writes_the_file_that_it_uploads():
    write("a.py", LEAKY)
    job = yaml.safe_load(GITLAB)["leaklint"]
    assert invoke(*shlex.split(job["script"][-1])[1:]).exit_code == 1
    (issue,) = json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text())
    assert (issue["check_name"], issue["severity"]) == ("LKL101", "minor")
    assert issue["location"] == {"path": "a.py", "lines": {"begin": 8, "end": 8}}
