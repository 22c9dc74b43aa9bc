"""Programs that are joined by files, graphs or `%run`, and not by imports."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from leaklint.project import writers
from tests.checks.marked import expected
from tests.project.samples import FILLED, READER, places, write_all
from tests.scratch import CHECKOUT, found, notebook, run, write

pytestmark = pytest.mark.usefixtures("project")
PROJECTS = sorted((CHECKOUT / "fixtures" / "projects").glob("*/*"))
LEAK = [("prepare.py", 2, "LKL101")]


def marks_in(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        (cell,) = json.loads(text)["cells"]
        text = "".join(cell["source"])
    return [(path.as_posix(), line, code) for line, code in expected(text)]


@pytest.mark.parametrize("sample", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_project_is_reported_exactly_as_marked(sample):
    shutil.copytree(sample, ".", dirs_exist_ok=True)
    marked = [mark for path in Path().rglob("*.*") for mark in marks_in(path)]
    write("leaklint.toml", "")
    assert sorted(places("--jobs", "1")) == sorted(marked)


def test_the_reader_alone_shows_the_writers_mistake_and_the_writer_alone_does_not():
    write_all({"prepare.py": FILLED, "train.py": READER})
    assert places("train.py") == LEAK
    assert places("prepare.py") == []


def test_a_marker_in_the_writer_silences_it():
    write_all({"prepare.py": FILLED.replace("mean())", "mean())  # noqa"), "train.py": READER})
    assert places() == []


def test_a_unit_test_is_no_second_writer():
    stub = 'def test_training():\n    made_up().to_csv("clean.csv")\n'
    write_all({"prepare.py": FILLED, "train.py": READER, "test_train.py": stub})
    assert places() == LEAK


def test_a_script_that_only_calls_the_writer_is_no_second_one():
    body = "".join(f"    {line}\n" for line in FILLED.splitlines())
    body += 'if __name__ == "__main__":\n    run()\n'
    main = "import prepare\nprepare.run()\n"
    write_all({"prepare.py": "def run():\n" + body, "main.py": main, "train.py": READER})
    assert [code for _, code in found()] == ["LKL101"]


def test_a_file_that_is_appended_to_or_holds_several_pickles_is_not_linked():
    several = 'with open("clean.pkl", "wb") as file:\n    for part in (None, table):\n'
    several += "        pickle.dump(part, file)\n"
    write_all(
        {
            "appended.py": FILLED.replace('"clean.csv"', '"clean.csv", mode="a"'),
            "pickled.py": FILLED.replace('table.to_csv("clean.csv")\n', several),
            "one.py": READER,
            "two.py": READER.replace('read_csv("clean.csv")', 'read_pickle("clean.pkl")'),
        }
    )
    assert places() == []


def test_programs_that_feed_or_run_each_other_come_to_an_end():
    write_all(
        {
            "prepare.py": FILLED.replace("raw.csv", "again.csv"),
            "train.py": READER + 'table.to_csv("again.csv")\n',
            "a.ipynb": notebook("%run b.ipynb\n" + READER),
            "b.ipynb": notebook("%run a.ipynb\n%run missing.ipynb"),
        }
    )
    assert places() == LEAK


@pytest.mark.parametrize(
    "text",
    [b"\0\xff", b"stages: [", b"- 1", b"stages: {a: {cmd: 'python \"x'}, b: 3}", b"a: &a [*a]"],
)
def test_faulty_settings_of_the_project_do_no_harm(text):
    loading = 'import sys, yaml\nprint(sys.argv[1], yaml.safe_load(open("params.yaml")))\n'
    write_all({"dvc.yaml": text, "params.yaml": text, "prepare.py": FILLED})
    write("train.py", loading + READER)
    assert places() == LEAK


def test_a_writer_outside_the_root_is_not_read():
    write_all({"../prepare.py": FILLED, "leaklint.toml": "", "train.py": READER})
    write("run.ipynb", notebook("%run ../prepare.py\n" + READER.partition("\n")[2]))
    assert places() == []


def test_the_project_is_not_searched_for_a_program_with_no_model(monkeypatch):
    monkeypatch.setattr(writers, "Survey", None)
    write("prepare.py", "X_train = 0\n" + FILLED)
    assert places("--jobs", "1") == []


def test_a_plain_script_loads_no_framework():
    write("train.py", READER)
    script = "import sys, leaklint\nleaklint.lint_paths(['train.py'])\nprint(*sys.modules)"
    loaded = run(sys.executable, "-c", script, env={"PYTHONPATH": os.fspath(CHECKOUT)}).stdout
    assert "leaklint.project.writers" in loaded
    unwanted = ("yaml", "astroid", "torch_data", "tensorflow_data", "spark", "frameworks.stages")
    assert [word for word in unwanted if word in loaded] == []
