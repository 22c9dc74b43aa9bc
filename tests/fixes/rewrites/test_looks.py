"""Code between a step and its split that shows the table: it stays, moves, or holds the step."""

import json

import pytest

from tests.fixes.fixing import IMPORTS, fixed
from tests.fixes.rewrites.test_rewrites import ONE_TABLE, SCALE, SCORE, SPLIT

MOVED = "X_train = scaler.fit_transform(X_train)\nX_test = scaler.transform(X_test)\n"
FIGURE = 'plt.figure()\nplt.bar(columns, scaler.mean_)\nplt.title("Means")\nplt.show()\n'
PICK = 'X = df[["rooms", "speed"]]\n'


def fixed_cells(*cells):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [{**code, "source": text} for text in (IMPORTS + ONE_TABLE, *cells)]
    notebook = {"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return [
        "".join(one["source"])
        for one in json.loads(fixed(json.dumps(notebook), "w.ipynb"))["cells"][1:]
    ]


def test_a_look_in_another_cell_stays_there():
    assert fixed_cells(SCALE, "X[:5]", SPLIT + SCORE)[1:] == ["X[:5]", SPLIT + MOVED + SCORE]


def test_the_name_that_a_look_needs_gets_the_raw_table():
    step = "scaler = StandardScaler()\nX = scaler.fit_transform(df[columns])\n"
    assert fixed_cells(step, "X.shape", SPLIT + SCORE) == [
        "scaler = StandardScaler()\nX = df[columns]\n",
        "X.shape",
        SPLIT + MOVED + SCORE,
    ]


def test_a_value_moves_only_to_where_a_cell_still_shows_it():
    assert fixed_cells(SCALE, "scaler.mean_", SPLIT, SCORE)[2] == SPLIT + MOVED + "scaler.mean_\n"
    cells = [SCALE, "scaler.mean_", SPLIT + SCORE]
    assert fixed_cells(*cells) == cells


def test_a_figure_moves_as_a_whole_or_not_at_all():
    head = IMPORTS + "import matplotlib.pyplot as plt\n" + ONE_TABLE + SCALE
    assert fixed(head + FIGURE + SPLIT + SCORE).endswith(SPLIT + MOVED + FIGURE + SCORE)
    unfinished = head + FIGURE.replace("plt.show()\n", "") + SPLIT + SCORE
    assert fixed(unfinished) == unfinished


@pytest.mark.parametrize(
    ("statistic", "chart", "is_moved"),
    [
        ("mode()[0]", 'sns.countplot(x=df["rooms"])', True),
        ("mode()[0]", 'df["rooms"].plot(kind="kde")', True),
        ("mode()[0]", 'df["rooms"].plot(kind="pie")', False),
        ("mode()[0]", 'plt.hist(df["rooms"])', False),
        ("mean()", 'plt.scatter(df["rooms"], y)', True),
        ("mean()", 'plt.boxplot(df["rooms"])', False),
    ],
)
def test_a_fill_moves_past_a_chart_that_leaves_gaps_out(statistic, chart, is_moved):
    fill = f'df["rooms"] = df["rooms"].fillna(df["rooms"].{statistic})\n'
    plotting = "import matplotlib.pyplot as plt\nimport seaborn as sns\n"
    before = f"{IMPORTS}{plotting}{ONE_TABLE}{fill}{chart}\n{PICK}{SPLIT}{SCORE}"
    assert (fixed(before) != before) == is_moved
