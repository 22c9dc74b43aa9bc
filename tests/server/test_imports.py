import pytest

from tests.project.samples import FILLED, READER
from tests.scratch import CALL, EVALUATE, HELPER, SETUP, report, write
from tests.server.editor import uri_of

SCRIPT = "from tools.helper import prepare\n" + SETUP + CALL + EVALUATE
HARMLESS = SETUP + "def prepare(table):\n    return table\n"
LEAK = ("LKL101", "prepare(X)")
# The whole mistake is in the module, but it is one only when it is given a scaler.
EXPERIMENT = (
    "from sklearn.linear_model import LogisticRegression\n"
    "from sklearn.model_selection import train_test_split\n"
    "def run(step, X, y):\n"
    "    X_scaled = step.fit_transform(X)\n"
    + "".join(f"    {line}\n" for line in EVALUATE.splitlines())
)


def test_unsaved_text_of_a_module_counts_until_it_is_closed(editor):
    write("tools/helper.py", HARMLESS)
    script = editor.open("train.py", SCRIPT)
    _, (cell,) = editor.open_notebook("train.ipynb", SCRIPT)
    assert editor.shown(script) == editor.shown(cell) == []
    helper = editor.open("tools/helper.py", HARMLESS)
    editor.replace(helper, "return table", "'📈'; return StandardScaler().fit_transform(table)")
    while not (editor.diagnostics[script] and editor.diagnostics[cell]):  # unasked
        editor.listen()
    assert editor.underlined(script) == editor.underlined(cell) == [LEAK]
    places = [each["location"] for each in editor.shown(script)[0]["relatedInformation"]]
    assert [editor.text_at(helper, at["range"]) for at in places if at["uri"] == helper] == [
        "StandardScaler().fit_transform(table)"
    ]
    editor.close(helper)
    assert editor.shown(script) == editor.shown(cell) == []


def test_unsaved_text_of_an_earlier_stage_counts(editor):
    harmless = FILLED.replace("table.mean()", "0")
    write("prepare.py", harmless)
    write("train.py", READER)
    reader, writer = editor.open("train.py", READER), editor.open("prepare.py", harmless)
    assert editor.shown(reader) == editor.shown(writer) == []
    editor.replace(writer, "fillna(0)", "fillna(table.mean())")
    while not editor.diagnostics[writer]:  # unasked
        editor.listen()
    assert editor.underlined(writer) == [("LKL101", "table.mean()")]


def test_a_stage_that_starts_or_stops_writing_the_file_makes_or_breaks_the_link(editor):
    elsewhere = FILLED.replace("clean.csv", "other.csv")
    write("prepare.py", elsewhere)
    reader, writer = editor.open("train.py", READER), editor.open("prepare.py", elsewhere)
    assert editor.shown(reader) == editor.shown(writer) == []
    editor.replace(writer, "other.csv", "clean.csv")
    editor.shown(writer), editor.shown(reader)
    assert editor.underlined(writer) == [("LKL101", "table.mean()")]
    second = editor.open("second.py", 'made_up().to_csv("clean.csv")')
    assert editor.shown(second) == editor.shown(reader) == editor.shown(writer) == []


def test_a_module_that_was_never_saved_is_found(editor):
    script = editor.open("train.py", SCRIPT)
    assert editor.shown(script) == []
    editor.open("tools/helper.py", SETUP + HELPER)
    assert editor.underlined(script) == [LEAK]


def test_a_module_that_changes_on_disk_is_read_again(editor):
    path = write("tools/helper.py", HARMLESS)
    script = editor.open("train.py", SCRIPT)
    assert editor.shown(script) == []
    write(path, SETUP + HELPER)
    editor.tell("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri_of(path), "type": 2}]})
    assert editor.underlined(script) == [LEAK]
    assert uri_of(path) in str(editor.shown(script)[0]["relatedInformation"])


def test_a_mistake_inside_a_module_is_shown_there_once(editor):
    module = uri_of(write("experiment.py", EXPERIMENT))
    caller = SETUP + "from experiment import run\nrun(scaler, X, y)\n"
    (finding,) = report(str(write("a.py", caller)))["findings"]
    scripts = [editor.open(name, caller) for name in ("a.py", "b.py")]
    assert [editor.shown(script) for script in scripts] == [[], []]
    (diagnostic,) = editor.diagnostics[module]
    assert (finding["path"], finding["line"]) == ("experiment.py", 4)
    assert diagnostic["range"]["start"] == {"line": 3, "character": finding["column"] - 1}

    editor.open("experiment.py", EXPERIMENT)
    editor.shown(scripts[0])
    assert editor.hover(module, "fit_transform")["contents"]["value"].startswith("# LKL101")
    editor.apply(editor.actions(module, "fit_transform")["add `# noqa: LKL101`"])
    assert [editor.shown(uri) for uri in (*scripts, module)] == [[], [], []]


@pytest.mark.parametrize("before", ["other.csv", "elsewhere/clean.csv"])
def test_a_stage_that_is_saved_by_another_program_is_read_again(editor, before):
    write("prepare.py", FILLED.replace("clean.csv", before))
    reader = editor.open("train.py", READER)
    assert editor.shown(reader) == []
    path = write("prepare.py", FILLED)
    editor.replace(reader, "", "\n")
    editor.shown(reader)
    assert [each["code"] for each in editor.diagnostics[uri_of(path)]] == ["LKL101"]
