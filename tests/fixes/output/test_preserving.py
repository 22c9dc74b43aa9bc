"""Nothing changes but the code that is fixed."""

import json

import nbformat
import pytest

from tests.fixes.fixing import IMPORTS, findings, fixed
from tests.fixes.rewrites.test_rewrites import ONE_TABLE
from tests.scratch import EVALUATE, FIT, LEAKY, SETUP

MOVED = "X_train = scaler.fit_transform(X_train)\nX_test = scaler.transform(X_test)\n"
SPLIT, _, SCORE = EVALUATE.replace("X_scaled", "X").partition("\n")
MENDED = f"{SETUP}{SPLIT}\n{MOVED}{SCORE}"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("codec", "head"),
    [
        ("utf-8", "# größe ☃\n"),
        ("utf-8-sig", "# größe\n"),
        ("utf-16", "# größe\n"),
        ("cp1252", "# coding: cp1252\n# größe €\n"),
        ("latin-1", "# größe, with no coding line\n"),
    ],
)
def test_encodings_and_line_ends(codec, head, newline):
    def saved(text):
        return (head + text).replace("\n", newline).encode(codec)

    assert fixed(saved(LEAKY)) == saved(MENDED)


def test_a_missing_last_line_end_stays_missing():
    before = SETUP + FIT + EVALUATE.partition("\n")[0]
    assert fixed(before) == f"{SETUP}{SPLIT}\n{MOVED}".removesuffix("\n")


def test_comments_move_with_their_statement():
    before = f"{SETUP}\n# Scale\n{FIT[:-1]}  # to unit variance\n\n# Split\n{EVALUATE}"
    moved = MOVED.replace("\n", "  # to unit variance\n", 1)
    assert fixed(before) == f"{SETUP}\n# Split\n{SPLIT}\n# Scale\n{moved}{SCORE}"


def test_cell_markers_stay():
    before = f"{SETUP}# %%\n{FIT}# %%\n{EVALUATE}"
    assert fixed(before) == f"{SETUP}# %%\n# %%\n{SPLIT}\n{MOVED}{SCORE}"


def test_layout_within_a_statement_and_tabs_are_kept():
    def program(fit, split, moved):
        body = (
            f"{fit}\tX_train, X_test = train_test_split(  # größe\n\t\t( {split} ) ,\n\t)\n{moved}"
        )
        return f"{SETUP}if True:\n{body}"

    before = program("\tgröße = scaler.fit_transform( X )\n", "größe", "")
    moved = "\tX_train = scaler.fit_transform( X_train )\n\tX_test = scaler.transform(X_test)\n"
    assert fixed(before) == program("", "X", moved)


def test_new_names_clash_with_none_of_the_users():
    before = SETUP + "make_pipeline = 1\n" + FIT + "cross_val_score(SVC(), X_scaled, y)\n"
    after = fixed(before)
    assert "import make_pipeline as sklearn_make_pipeline\n" in after
    assert "cross_val_score(sklearn_make_pipeline(scaler, SVC()), X, y)" in after


def test_an_import_goes_below_the_docstring():
    before = '"""Text."""\nX = StandardScaler().fit_transform(X)\ncross_val_score(SVC(), X, y)\n'
    assert fixed(before).startswith('"""Text."""\nfrom sklearn.pipeline import make_pipeline\n')


def notebook(sources, as_lists):
    output = nbformat.v4.new_output("stream", text='0.97 "é" \\ ]\n')
    cells = [nbformat.v4.new_markdown_cell(FIT, id="text")]
    for number, source in enumerate(sources):
        cell = nbformat.v4.new_code_cell(source, id=f"c{number}", outputs=[output])
        cell["source"] = source.splitlines(keepends=True) if as_lists else source
        cells.append({**cell, "metadata": {"z": 1.10, "a": [1e-7]}})
    return {"nbformat": 4, "cells": cells, "nbformat_minor": 5, "metadata": {}}


@pytest.mark.parametrize("as_lists", [True, False])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "layout", [{"indent": 1, "ensure_ascii": False}, {"indent": "\t"}, {"separators": (",", ":")}]
)
def test_a_notebook_keeps_every_other_byte(layout, newline, as_lists):
    def saved(*sources):
        text = json.dumps(notebook(sources, as_lists), **layout)
        return text.replace("\n", newline).encode()

    top = "%matplotlib inline\n!ls\n# é\n" + SETUP
    before = saved(top + FIT[:-1], "%%time\n" + EVALUATE.partition("\n")[0], SCORE)
    after = fixed(before, "w.ipynb")
    assert after == saved(top[:-1], f"%%time\n{SPLIT}\n{MOVED[:-1]}", SCORE)
    nbformat.validate(json.loads(after))


def test_unchanged_lines_of_a_cell_keep_their_escapes():
    before = json.dumps(notebook([SETUP + "# a/b <\n" + FIT + EVALUATE], True), indent=1)
    before = before.replace("a/b <", "a\\/b \\u003c")
    assert "a\\/b \\u003c" in fixed(before, "w.ipynb") != before


def test_a_cell_that_is_emptied_stays():
    before = json.dumps(notebook([SETUP, FIT, EVALUATE], True))
    after = json.loads(fixed(before, "w.ipynb"))
    assert after["cells"][2] == {**json.loads(before)["cells"][2], "source": []}


def test_an_old_notebook_is_not_upgraded():
    def saved(text):
        cell = {"cell_type": "code", "language": "python", "input": text.splitlines(True)}
        return json.dumps({"worksheets": [{"cells": [cell]}], "nbformat": 3})

    assert fixed(saved(LEAKY), "w.ipynb") == saved(MENDED)


def test_a_marimo_app_is_left_alone():
    body = "".join(f"    {line}\n" for line in LEAKY.splitlines())
    app = f"import marimo\napp = marimo.App()\n@app.cell\ndef _():\n{body}    return\n"
    assert findings(app)
    assert fixed(app) == app


def test_a_comment_about_the_step_leaves_the_rest_of_its_paragraph():
    before = IMPORTS + ONE_TABLE + "# Scale\nX = scale(X)\nn = len(y)\n" + SPLIT + "\n" + SCORE
    assert "n = len(y)\n" + SPLIT + "\n# Scale\n" in fixed(before)
