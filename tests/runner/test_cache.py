import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from leaklint import analysis, lint_paths
from leaklint.reports import FORMATS
from leaklint.runner import many_files
from leaklint.runner.cache import storage
from tests.project.samples import FILL, FILLED, LOAD, READER, SCORE, SELECT, TRAIN, prep, write_all
from tests.scratch import CLEAN, COMMAND, LEAKY, found, git, invoke, notebook, posix_only, write

BOTH = [("a.ipynb", "LKL101"), ("train.py", "LKL101")]


@pytest.fixture(autouse=True)
def files(project):
    write_all({"prep.py": prep(FILL), "train.py": TRAIN, "a.ipynb": notebook(LEAKY)})


@pytest.fixture
def checked(monkeypatch):
    """Runs the command, and says which files were not taken from the cache."""
    check, paths = many_files.check_file, []

    def watching(linter, given):
        paths.append(given.path)
        return check(linter, given)

    def run(*arguments):
        paths.clear()
        assert invoke("check", "--jobs", "1", *arguments).exit_code < 2
        return sorted(paths)

    monkeypatch.setattr(many_files, "check_file", watching)
    return run


def test_only_what_an_edit_bears_on_is_checked_again(checked):
    assert len(checked()) == 3
    assert checked() == checked("train.py") == []
    before = os.stat("prep.py")
    write("prep.py", prep(FILL.replace("mean", "mode")))
    os.utime("prep.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert checked() == ["prep.py", "train.py"]
    write("prep/__init__.py", prep())
    assert checked() == [os.path.join("prep", "__init__.py"), "train.py"]


def test_a_reader_is_checked_again_when_its_files_writers_change(checked):
    write_all({"prepare.py": FILLED, "reader.py": READER})
    assert ("prepare.py", "LKL101") in found()
    checked()
    assert checked() == []
    write("notes.py", 'summary.to_csv("notes.csv")')
    assert checked() == ["notes.py"]
    write("notes.py", 'summary.to_csv("clean.csv")')
    assert checked() == ["notes.py", "reader.py"]
    assert found() == BOTH
    os.remove("notes.py")
    assert ("prepare.py", "LKL101") in found()
    write("prepare.py", FILLED.replace("table.mean()", "0"))
    assert checked() == ["prepare.py", "reader.py"]
    assert found() == BOTH


def test_a_path_in_a_settings_file_is_part_of_what_a_result_rests_on():
    reader = READER.replace('"clean.csv"', 'yaml.safe_load(open("params.yaml"))["rows"]')
    write_all({"prepare.py": FILLED, "reader.py": reader, "params.yaml": "rows: clean.csv"})
    assert ("prepare.py", "LKL101") in found()
    write("params.yaml", "rows: other.csv")
    assert found() == BOTH


def test_other_settings_or_other_code_start_afresh(checked, monkeypatch):
    checked()
    assert len(checked("--select", "LKL2")) == 3
    assert len(checked()) == 3
    monkeypatch.setattr(storage, "own_code", lambda: b"a later release")
    assert len(checked()) == 3


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_the_same_from_the_cache(name):
    write("b.py", "x = (\n" + LEAKY)
    invoke("check")
    runs = [invoke("check", "--format", name, *flags) for flags in (["--no-cache"], [], [])]
    assert len({(run.exit_code, run.stdout, run.stderr) for run in runs}) == 1


def test_no_cache_and_the_api_leave_the_folder_alone(checked, cache_folder):
    checked("--no-cache")
    lint_paths(".")
    assert not cache_folder.exists()
    checked()
    assert len(checked("--no-cache")) == 3


def test_a_failure_is_not_kept(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "analyse", lambda *arguments: 1 / 0)
        assert invoke("check", "--jobs", "1").exit_code == 2
    assert found() == BOTH


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-20],
        lambda content: content.replace(b"LKL101", b"LKL102"),
        lambda content: random.Random(0).randbytes(500),
        lambda content: storage._checksum(b"[1, 2]") + b"[1, 2]",
    ],
)
def test_a_damaged_cache_costs_one_slow_run(damage, checked, cache_folder):
    checked("--format", "json")
    (file,) = cache_folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert found() == BOTH
    assert checked("--format", "json") == []


def test_a_folder_that_cannot_be_written_only_costs_time(cache_folder, monkeypatch):
    write(cache_folder, "a file")
    assert found() == found() == BOTH
    cache_folder.unlink()

    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "replace", refuse)
    assert found() == BOTH
    assert list(cache_folder.iterdir()) == []


def test_runs_at_the_same_time_agree(checked):
    runs = [subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE) for _ in range(4)]
    assert {run.communicate()[0].decode().replace("\r", "") for run in runs} == {
        invoke("check", "--no-cache").stdout
    }
    assert checked() == []


def test_it_is_never_inside_the_repository(project, monkeypatch):
    git("init")
    write("inner/leaklint.toml", "")
    write("inner/a.py", LEAKY)
    monkeypatch.setenv("LEAKLINT_CACHE_DIR", ".cache")
    assert found("inner") == [("inner/a.py", "LKL101")]
    assert not Path(".cache").exists()


@posix_only
def test_the_default_is_the_users_cache_folder(tmp_path, monkeypatch):
    for name in ("LEAKLINT_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    found()
    assert len(list(tmp_path.glob("home/**/leaklint/leaklint-results-*"))) == 1


def test_its_size_is_bounded_and_other_files_stay(cache_folder, monkeypatch, checked):
    monkeypatch.setattr(storage, "MOST_FILES", 2)
    monkeypatch.setattr(storage, "LARGEST_FILE", 5_000)
    write(cache_folder / "notes.txt", "the user's")
    for name in "pqrs":
        write_all({f"{name}/leaklint.toml": "", **{f"{name}/{n}.py": LEAKY for n in range(10)}})
        checked(name)
    sizes = {file.name: file.stat().st_size for file in cache_folder.iterdir()}
    assert (len(sizes), "notes.txt" in sizes) == (3, True)
    assert max(sizes.values()) < 5_100


WHOLE = "def prepare(X, y):\n" + FILL + "".join(f"    {line}\n" for line in SCORE.splitlines())
MODULES = [
    prep(),
    prep(FILL),
    prep(FILL, SELECT),
    prep(SELECT.replace("\n", "  # noqa\n")),
    WHOLE,
    "from steps import prepare\n",
    "from .steps import *\n",
    "import sys\nsys.path.insert(0, 'lib')\nfrom steps import prepare\n",
    "def prepare(:\n",
]
SCRIPTS = [
    TRAIN,
    TRAIN.replace("from prep", "from steps"),
    TRAIN.replace("prepare(X, y)", "prepare(X, y)  # noqa"),
    "import prep\n" + LOAD + "prep.prepare(X, y)\n",
    "def test_it():\n" + "".join(f"    {line}\n" for line in TRAIN.splitlines()),
    CLEAN,
]
SETTINGS = [
    "",
    'min-impact = "large"',
    'ignore = ["LKL101"]',
    'exclude = ["prep.py", "steps.py"]',
    'per-file-ignores = {"*p*.py" = ["ALL"]}',
    "check-tests = true",
    'source-roots = ["{root}/lib"]',
    'stateless-steps = ["prep.prepare"]',
    'baseline = "{root}/baseline.json"',
]
CONTENTS = {
    **{
        f"{folder}{name}": MODULES
        for folder in ("", "app/", "lib/", "src/")
        for name in ("prep.py", "steps.py")
    },
    **dict.fromkeys(("prep/__init__.py", "prep/steps.py"), MODULES),
    **dict.fromkeys(("train.py", "test_a.py", "app/train.py"), SCRIPTS),
    **dict.fromkeys(("leaklint.toml", "app/leaklint.toml", "prep/leaklint.toml"), SETTINGS),
    "app/b.ipynb": list(map(notebook, SCRIPTS)),
    "app/pyproject.toml": [""],
    ".gitignore": ["", "lib", "train.py"],
}


def change_something(chance):
    present = [path for path in CONTENTS if os.path.exists(path)]
    path, roll = chance.choice(list(CONTENTS)), chance.random()
    if roll < 0.15 and present:
        os.remove(chance.choice(present))
    elif roll < 0.3 and (alike := [p for p in present if CONTENTS[p] is CONTENTS[path]]):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        os.replace(chance.choice(alike), path)
    elif roll < 0.33:
        shutil.rmtree(chance.choice(["app", "prep", "src"]), ignore_errors=True)
    elif roll < 0.38:
        invoke("check", "--write-baseline", "baseline.json")
    else:
        write(path, chance.choice(CONTENTS[path]).replace("{root}", Path.cwd().as_posix()))


@pytest.mark.parametrize("seed", range(6))
def test_after_any_change_the_cached_report_is_the_fresh_one(seed):
    chance, reports = random.Random(seed), set()
    os.mkdir("lib")
    invoke("check", "--write-baseline", "baseline.json")
    for _ in range(60):
        change_something(chance)
        paths = chance.choice([[], [], [], ["app"], ["--with-dependents", "prep.py", "lib"]])
        arguments = ("check", "--format", "json", "--jobs", "1", *paths)
        cached, fresh = invoke(*arguments), invoke(*arguments, "--no-cache")
        assert (cached.exit_code, cached.output) == (fresh.exit_code, fresh.output)
        reports.add(fresh.output)
    assert len(reports) > 15
