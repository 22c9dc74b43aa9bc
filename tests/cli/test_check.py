import json
import sys
from pathlib import Path

import pytest

from leaklint import __version__
from leaklint.cli.check import check
from tests.scratch import (
    CHECKOUT,
    CLEAN,
    COMMAND,
    LARGE,
    LEAKY,
    found,
    invoke,
    notebook,
    report,
    run,
    write,
)


@pytest.fixture(autouse=True)
def scripts(project):
    write("leaky.py", LEAKY)
    write("clean.py", CLEAN)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("check clean.py", 0),
        ("check", 1),
        ("leaky.py", 1),
        ("--ignore LKL101 leaky.py", 0),
        ("check --exit-zero", 0),
        ("check --exit-zero gone.py", 2),
        ("check skips.ipynb", 0),
        ("check skips.ipynb --strict", 2),
        ("check leaky.py --strict", 1),
        ("check leaky.py --force-exclude --exclude *.py --strict", 0),
        ("check --select LKL999", 2),
        ("check --select=", 2),
        ("check --jobs 0", 2),
        ("check --config gone.toml", 2),
        ("check --no-such-flag", 2),
    ],
)
def test_exit_status(arguments, status):
    write("skips.ipynb", notebook(CLEAN, "model.fit(X_train,"))
    assert invoke(*arguments.split()).exit_code == status


def test_other_files_are_checked_after_an_error():
    write("cut.ipynb", notebook(LEAKY)[:80])
    result = invoke("check", "gone.py", "cut.ipynb", "leaky.py", "--format", "concise")
    assert result.exit_code == 2
    assert [line.split(": ")[:2] for line in result.stderr.splitlines()] == [
        ["error", "cut.ipynb"],
        ["error", "gone.py"],
    ]
    finding, summary = result.stdout.splitlines()
    assert finding.startswith("leaky.py:8:12: LKL101 ")
    assert "in 1 file; 1 fixable with --fix; 2 paths could not be checked." in summary


def test_a_warning_goes_to_standard_error_and_into_the_json():
    write("a.ipynb", notebook(CLEAN, "model.fit(X_train,"))
    result = invoke("check", "a.ipynb", "--format", "json")
    assert result.stderr.startswith("warning: a.ipynb:cell 2:1: ")
    (problem,) = json.loads(result.stdout)["problems"]
    assert problem.pop("message")
    assert problem == {"path": "a.ipynb", "cell": 2, "line": 1, "level": "warning"}


def test_standard_input():
    assert found("-", input=LEAKY) == [("<stdin>", "LKL101")]
    assert found("--stdin-filename", "clean.py", input=LEAKY) == [("clean.py", "LKL101")]
    assert found("-", "--stdin-filename", "leaky.py", ".", input=CLEAN) == []
    assert report("-", input=notebook("", LEAKY))["findings"][0]["cell"] == 2


def test_standard_input_takes_the_settings_of_its_name():
    write("sub/leaklint.toml", 'ignore = ["LKL101"]\nexclude = ["old"]')
    assert found("-", "--stdin-filename", "sub/a.py", input=LEAKY) == []
    old = ("-", "--stdin-filename", "sub/old/a.py")
    assert found(*old, input=LARGE) == [("sub/old/a.py", "LKL202")]
    assert found(*old, "--force-exclude", input=LARGE) == []


def test_statistics():
    write("a.py", LARGE)
    write("b.py", LARGE)
    table = "    2  LKL202  separate-vectorizers\n    1  LKL101  fit-before-split\n"
    summary = "3 findings (2 large, 1 small) in 3 of 4 files; 3 fixable with --fix. "
    summary += "4 scores traced, 0 not understood.\n"
    assert invoke("check", "--statistics").stdout == table + summary
    result = invoke("check", "--statistics", "--format", "json")
    assert (result.stderr, len(json.loads(result.stdout)["findings"])) == (table, 3)


def test_output_file():
    result = invoke("check", "--output-file", "out/report.txt", env={"FORCE_COLOR": "1"})
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("1 finding (1 small) in 1 of 2 files; 1 fixable with --fix. ")
    assert Path("out/report.txt").read_text(encoding="utf-8") == invoke("check").stdout


@pytest.mark.parametrize("name", ["leaky.py", "leaky.py/report.txt", "."])
def test_output_file_destroys_nothing(name):
    assert invoke("check", "--output-file", name, "clean.py").exit_code == 2
    assert Path("leaky.py").read_text() == LEAKY


def test_a_mistyped_subcommand():
    assert "did you mean `check`?" in invoke("chekc", ".").stderr
    write("checks/a.py", LEAKY)
    assert invoke("checks").exit_code == 1


def test_version():
    assert run(*COMMAND, "--version").stdout == f"leaklint {__version__}\n"


def test_a_script_named_like_a_module_is_not_run():
    for name in ("click", "json", "signal"):
        write(f"{name}.py", "open('was-run', 'w')\n")
    assert run(*COMMAND, "check", "--format", "json", "--jobs", "2").returncode == 1
    assert not Path("was-run").exists()


def test_a_small_file_imports_nothing_heavy():
    done = run(sys.executable, "-X", "importtime", *COMMAND[1:], "leaky.py")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    heavy = {"astroid", "libcst", "nbformat", "numpy", "pathspec", "multiprocessing", "tomllib"}
    assert (done.returncode, "leaklint.api" in imported, imported & heavy) == (1, True, set())


def test_a_run_from_the_cache_imports_no_analysis():
    run(*COMMAND, "leaky.py")
    done = run(sys.executable, "-X", "importtime", *COMMAND[1:], "leaky.py")
    assert (done.returncode, "leaklint.flow.interpreter" in done.stderr) == (1, False)


def test_every_flag_is_documented():
    page = (CHECKOUT / "docs" / "usage.md").read_text(encoding="utf-8")
    flags = [name for param in check.params for name in param.opts if name.startswith("--")]
    assert [flag for flag in flags if f"`{flag}" not in page] == []
