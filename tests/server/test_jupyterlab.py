"""jupyterlab-lsp sends a notebook as one text, in the forms that these tests copy."""

import sys
from importlib.metadata import entry_points

import pytest

from tests.scratch import CALL, EVALUATE, FIT, HELPER, LEAKY, SETUP, write
from tests.server.editor import Editor

JOINED = ".virtual_documents/study/churn.ipynb"


def test_jupyter_finds_a_command_that_runs_none_of_the_user_s_code(project):
    (entry,) = entry_points(group="jupyter_lsp_spec_v1", name="leaklint")
    (spec,) = entry.load()(None).values()
    assert (spec["argv"][0], spec["languages"]) == (sys.executable, ["python"])
    write("leaklint.py", "raise SystemExit(3)")
    with Editor({}, spec["argv"]) as editor:
        uri = editor.open(JOINED, LEAKY)
        assert editor.underlined(uri) == [("LKL101", "scaler.fit_transform(X)")]


def test_imports_and_settings_are_those_beside_the_real_notebook(editor):
    write("study/helper.py", SETUP + HELPER)
    uri = editor.open(JOINED, "from helper import prepare\n" + SETUP + CALL + EVALUATE)
    assert editor.underlined(uri) == [("LKL101", "prepare(X)")]
    write("study/leaklint.toml", 'per-file-ignores = {"churn.ipynb" = ["ALL"]}')
    editor.replace(uri, "", "\n")
    assert editor.shown(uri) == []


@pytest.mark.parametrize(
    "cell",
    [
        f'get_ipython().run_line_magic("time", " {FIT.strip()}")',
        f'# START_CELL_MAGIC("time", "")\n!ls\n{FIT}# END_CELL_MAGIC',
        f'get_ipython().run_cell_magic("prun", "", """a = 1\n{FIT}""")',
    ],
)
def test_a_leak_under_a_magic_is_shown_at_the_split(editor, cell):
    uri = editor.open(JOINED, "\n\n\n".join([SETUP, cell, EVALUATE]))
    assert editor.underlined(uri) == [("LKL101", "train_test_split(X_scaled, y)")]


def test_a_story_that_is_all_under_a_magic_is_shown_nearby(editor):
    cell = f'# START_CELL_MAGIC("time", "")\n{FIT}{EVALUATE}# END_CELL_MAGIC'
    uri = editor.open(JOINED, f"{SETUP}\n\n{cell}\n")
    assert editor.underlined(uri) == [("LKL101", "scaler = StandardScaler()")]


def test_the_root_is_a_folder_that_jupyter_deletes(project):
    write("helper.py", SETUP + HELPER)
    (project / ".virtual_documents").mkdir()
    with Editor(root=".virtual_documents") as editor:
        (project / ".virtual_documents").rmdir()
        uri = editor.open(JOINED, "from helper import prepare\n" + SETUP + CALL + EVALUATE)
        assert editor.underlined(uri) == [("LKL101", "prepare(X)")]
