"""Scripts and notebooks in the forms that people commit.

Each leaky file has one leak: a scaler fitted on all of X before the split.
"""

import json
from textwrap import indent
from typing import Any

Json = dict[str, Any]

IMPORTS = """import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = 'df = pd.read_csv("data.csv")\nX = df.drop(columns="target")\ny = df["target"]\n'
HEAD = IMPORTS + LOAD + "scaler = StandardScaler()\n"
LEAK = "X_scaled = scaler.fit_transform(X)\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X_scaled, y, random_state=0)\n"
SCORE = "model = LogisticRegression()\nmodel.fit(X_train, y_train)\n"
SCORE += "print(model.score(X_test, y_test))\n"
TAIL = SPLIT + SCORE
WHOLE = HEAD + LEAK + TAIL
PYTHON: Json = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
R: Json = {"kernelspec": {"display_name": "R", "language": "R", "name": "ir"}}


def cell(text: str, kind: str = "code", **extra: Any) -> Json:
    run: Json = {"execution_count": None, "outputs": []} if kind == "code" else {}
    source = text.rstrip("\r\n").splitlines(keepends=True)
    return {"cell_type": kind, "metadata": {}, **run, "source": source, **extra}


def notebook(*cells: str | Json, metadata: Json = PYTHON) -> Json:
    made = [cell(c) if isinstance(c, str) else c for c in cells]
    named = [{**c, "id": f"cell-{n}"} for n, c in enumerate(made, 1)]
    return {"cells": named, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def around(*cells: str | Json) -> Json:
    """A notebook with these cells between the loading and the split."""
    return notebook(cell("# Churn", "markdown"), HEAD, *cells, TAIL)


def marimo_cell(needs: str, body: str, gives: str) -> str:
    return f"@app.cell\ndef _({needs}):\n" + indent(f"{body}return {gives}\n", "    ") + "\n\n"


def leaky_scripts() -> dict[str, str]:
    command = "\n# COMMAND ----------\n\n"
    return {
        "plain.py": WHOLE,
        "bom_crlf.py": "\ufeff" + WHOLE.replace("\n", "\r\n"),
        "latin1.py": "# -*- coding: latin-1 -*-\n# Modèle de départ\n" + WHOLE,
        # Neither a form feed nor U+2028 ends a line of Python.
        "form_feed.py": HEAD + '\f\nnote = "one\u2028two"\n' + LEAK + TAIL,
        "modèle 1, final.py": HEAD + 'größe = "数据📈"; ' + LEAK + TAIL,
        "python2_print.py": HEAD + 'print "rows:", len(X)\n' + LEAK + TAIL,
        "python314_syntax.py": HEAD + 'type Row = list\nnote = t"{df["target"]}"\n' + LEAK + TAIL,
        "long_chain.py": HEAD + "report = df" + ".fillna(0)" * 300 + "\n" + LEAK + TAIL,
        "percent_cells.py": f"# %%\n!pip install pandas\n{HEAD}\n# %%\n# %%time\n{LEAK}{TAIL}",
        "databricks.py": "# Databricks notebook source\n"
        + command.join([HEAD, "# MAGIC %sql\n# MAGIC SELECT 1\n", LEAK, TAIL]),
        # An exported %%time cell becomes one string on one line.
        "nbconvert_export.py": f"{HEAD}get_ipython().run_cell_magic('time', '', {LEAK!r})\n{TAIL}",
        # The cells stand in display order, which is not the order they run in.
        "marimo_app.py": "import marimo\n\napp = marimo.App()\n\n\n"
        + marimo_cell("LogisticRegression, X_scaled, train_test_split, y", TAIL, "()")
        + marimo_cell("X, scaler", LEAK, "(X_scaled,)")
        + marimo_cell("", HEAD, "LogisticRegression, X, scaler, train_test_split, y")
        + 'if __name__ == "__main__":\n    app.run()\n',
    }


def leaky_notebooks() -> dict[str, Json]:
    shell = "files = !ls\n!echo it's (done\n!pip install \\\n  pandas\nif files:\n    %cd data\n"
    percent = 'print("%d rows"\n      % len(X))\nq = """\n%sql\n!x\n"""\nok = (1\n  != 2)  # why?\n'
    sql = cell("SELECT * FROM churn", metadata={"vscode": {"languageId": "sql"}})
    parts = (HEAD, LEAK, TAIL)
    old = [
        {"cell_type": "code", "input": cell(p)["source"], "language": "python", "outputs": []}
        for p in parts
    ]
    sheet = {"cells": [cell("Churn", "heading", level=1), *old], "metadata": {}}
    return {
        "plain.ipynb": around(cell("notes", "raw"), "", "# scale\n\n" + LEAK),
        "line_magics.ipynb": around("%matplotlib inline\n" + shell + LEAK),
        "time_line.ipynb": around("%time " + LEAK),
        "time_cell.ipynb": around("\n%%time\n" + LEAK),
        "capture_cell.ipynb": around("%%capture log\n" + LEAK),
        "help.ipynb": around("scaler.fit?\n??pd.read_csv\npd.*csv*?\n" + LEAK),
        # The last of these cells starts with a variable named like a magic.
        "automagic.ipynb": around("pip install pandas", "cd ../data", "history = []\n" + LEAK),
        "percent_is_python.ipynb": around(percent + LEAK),
        "top_level_await.ipynb": around("import asyncio\nawait asyncio.sleep(0)\n" + LEAK),
        "indented_cell.ipynb": around(indent("rows = len(X)\n" + LEAK, "    ")),
        "pasted_prompts.ipynb": around(indent("rows = len(X)\n" + LEAK, ">>> ")),
        "unfinished_cell.ipynb": around("df.groupby(", LEAK),
        "other_languages.ipynb": around("%%bash\nls -l | wc", "%sql\nSELECT * FROM t", sql, LEAK),
        "bom_crlf.ipynb": around(("# scale\n" + LEAK).replace("\n", "\r\n")),
        "one_line_json.ipynb": around(cell("", source="# scale\n" + LEAK)),
        "no_ids_no_kernel.ipynb": {**notebook(metadata={}), "cells": [cell(p) for p in parts]},
        "nbformat3.ipynb": {
            "metadata": {},
            "nbformat": 3,
            "nbformat_minor": 0,
            "worksheets": [sheet],
        },
        "nbformat5.ipynb": {**around(LEAK), "nbformat": 5, "nbformat_minor": 9},
    }


def clean_files() -> dict[str, str | Json]:
    safe = "X_train = scaler.fit_transform(X_train)\nX_test = scaler.transform(X_test)\n"
    printed = {"name": "stdout", "output_type": "stream", "text": [WHOLE, "<<<<<<< HEAD\n"]}
    return {
        "empty.py": "",
        "leak_in_string.py": f'"""\nExample\n=======\n{WHOLE}"""\n' + indent(WHOLE, "# "),
        "zero_bytes.ipynb": "",
        "no_cells.ipynb": notebook(),
        "markdown_only.ipynb": notebook(cell(f"```python\n{WHOLE}```", "markdown")),
        "r_kernel.ipynb": notebook("df <- read.csv('data.csv')\ny <- df$target", metadata=R),
        "leak_in_bash.ipynb": notebook(f"%%bash\ncat <<'END'\n{WHOLE}END"),
        "leak_switched_off.ipynb": notebook("%%script false\n" + WHOLE, cell(WHOLE, "raw")),
        "leak_in_output.ipynb": notebook(cell("!cat old.py", outputs=[printed])),
        "split_first.ipynb": notebook(HEAD, "%time " + SPLIT.replace("_scaled", ""), safe, SCORE),
    }


def refused_files() -> dict[str, str | bytes]:
    text = json.dumps(around(LEAK), indent=1)
    conflict = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> feature\n"
    counts = conflict.format('   "execution_count": 1,', '   "execution_count": 2,')
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 2048\n"
    return {
        "truncated_json.ipynb": text[: len(text) // 2],
        "merge_conflict.ipynb": text.replace('   "execution_count": null,\n', counts, 1),
        "merge_conflict.py": HEAD + conflict.format("seed = 0", "seed = 1") + LEAK + TAIL,
        "lfs_pointer.ipynb": pointer,
        "html_page.ipynb": "<!DOCTYPE html>\n<html><body>train.ipynb</body></html>\n",
        "not_a_notebook.ipynb": '[{"accuracy": 0.9}]\n',
        "binary.py": b"\x00\x05\x16\x07" + bytes(range(256)),
    }


def encode(name: str, content: str | bytes | Json) -> bytes:
    if isinstance(content, bytes):
        return content
    if isinstance(content, str):
        return content.encode("latin-1" if name == "latin1.py" else "utf-8")
    width = None if name == "one_line_json.ipynb" else 1
    text = json.dumps(content, indent=width, ensure_ascii=False) + "\n"
    return ("\ufeff" + text.replace("\n", "\r\n") if name == "bom_crlf.ipynb" else text).encode()


def locate(content: str | Json) -> dict[str, int | None]:
    texts: dict[int | None, str]
    if isinstance(content, str):
        texts = {None: content}
    else:
        cells = content.get("cells") or content["worksheets"][0]["cells"]
        texts = {n: "".join(c.get("input") or c["source"]) for n, c in enumerate(cells, 1)}
    (place,) = (
        {"cell": number, "line": row}
        for number, text in texts.items()
        for row, line in enumerate(text.split("\n"), 1)
        if "fit_transform" in line
    )
    return place
