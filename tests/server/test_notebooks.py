import json

from tests.scratch import CHECKOUT, EVALUATE, FIT, SETUP, report

LEAK = ("LKL101", "scaler.fit_transform(X)")


def test_a_leak_across_cells_is_typed_moved_and_fixed(editor):
    title = ("# Churn", "markdown")
    notebook, (_, _, fit, rest) = editor.open_notebook("a.ipynb", title, SETUP, "", EVALUATE)
    assert editor.shown(fit) == []
    editor.replace(fit, "", "'📈'\n" + FIT.strip())
    assert editor.underlined(fit) == [LEAK]
    related = [each["location"] for each in editor.shown(fit)[0]["relatedInformation"]]
    assert [(at["uri"], editor.text_at(rest, at["range"])) for at in related] == [
        (rest, "train_test_split(X_scaled, y)"),
        (rest, "model.score(X_test, y_test)"),
    ]
    editor.swap_cells(notebook, 2)
    assert editor.shown(fit) == []
    editor.swap_cells(notebook, 2)
    assert editor.underlined(fit) == [LEAK]
    assert editor.hover(fit, "fit_transform")["contents"]["value"].startswith("# LKL101")
    editor.apply(editor.actions(fit, "", only=["source"])["apply all safe fixes"])
    assert editor.shown(fit) == editor.shown(rest) == []
    assert "scaler.transform(X_test)" in editor.texts[rest]


def test_cells_are_added_and_deleted_and_the_notebook_closed(editor):
    notebook, (setup, _) = editor.open_notebook("a.ipynb", SETUP, EVALUATE)
    fit = editor.insert_cell(notebook, 1, "'\u2028'\nX_scaled = X")
    editor.replace(fit, "X_scaled = X", "%time " + FIT)
    assert editor.underlined(fit) == [LEAK]
    editor.delete_cell(notebook, 1)
    assert editor.shown(setup) == editor.diagnostics[fit] == []
    fit = editor.insert_cell(notebook, 1, FIT)
    assert editor.underlined(fit) == [LEAK]
    editor.close_notebook(notebook)
    while editor.diagnostics[fit]:
        editor.listen()


def test_a_broken_or_foreign_cell_harms_no_other(editor):
    foreign = ("X_scaled = 1", "sql")
    _, cells = editor.open_notebook("a.ipynb", SETUP, "plot(X, '", FIT, foreign, EVALUATE)
    assert editor.underlined(cells[2]) == [LEAK]
    assert editor.shown(cells[1]) == []


def test_a_cell_s_tag_silences_it(editor):
    tagged = (FIT, "python", {"metadata": {"tags": ["leaklint-noqa"]}})
    _, cells = editor.open_notebook("a.ipynb", SETUP, tagged, EVALUATE)
    assert editor.shown(cells[1]) == []


def test_it_agrees_with_the_command(editor):
    path = CHECKOUT / "fixtures" / "notebooks" / "churn.ipynb"
    sources = [
        ("".join(cell["source"]), "python" if cell["cell_type"] == "code" else "markdown")
        for cell in json.loads(path.read_bytes())["cells"]
    ]
    _, cells = editor.open_notebook(path, *sources)
    editor.hover(cells[0])
    said = [
        (number, each["range"]["start"]["line"] + 1, each["code"])
        for number, uri in enumerate(cells, 1)
        for each in editor.diagnostics.get(uri, ())
    ]
    assert said == [(f["cell"], f["line"], f["code"]) for f in report(str(path))["findings"]] != []
