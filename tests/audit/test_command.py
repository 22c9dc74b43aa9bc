import json
import sys

import pytest

from tests.audit.programs import LEAKY, READ, SCALE, SOUND, UNSEEN
from tests.scratch import invoke, notebook, run, write

TRAINING = SOUND + "model.score(X_train, y_train)"


@pytest.mark.parametrize(
    ("text", "status"), [(SOUND, 0), (TRAINING, 0), (LEAKY, 1), (UNSEEN, 1), (READ, 1)]
)
def test_only_require_clear_fails(text, status):
    write("train.py", text)
    assert invoke("audit").exit_code == 0
    assert invoke("audit", "--require-clear").exit_code == status


def test_a_file_that_cannot_be_read_is_an_error_and_the_rest_is_audited():
    write("train.py", SOUND)
    result = invoke("audit", "--require-clear", "train.py", "gone.py")
    assert result.exit_code == 2
    assert result.stderr.startswith("error: gone.py")
    assert "1 clear" in result.stdout


def test_text():
    write("train.py", UNSEEN)
    assert [" ".join(line.split()) for line in invoke("audit").stdout.splitlines()] == [
        "train.py:7 score of `Ridge` on `X_test` unknown",
        "rows homes.csv (line 2)",
        "split at random (line 5)",
        "model Ridge (line 6): trained on `X_train`",
        "unknown line 4: `acme.prepare` is out of sight, "
        "and may learn from the rows that it is given",
        'help: add "acme" to `follow-packages`, or its folder to `source-roots`',
        "",
        "1 score in 1 file: 1 unknown.",
    ]


def test_json_of_a_notebook():
    write("a.ipynb", notebook("x = 1", UNSEEN))
    document = json.loads(invoke("audit", "--format", "json").stdout)
    (score,) = document["scores"]
    assert (document["version"], document["files"]) == (1, 1)
    assert score.items() >= {"path": "a.ipynb", "cell": 2, "line": 7, "verdict": "unknown"}.items()
    assert score["reasons"][0].items() >= {"path": "a.ipynb", "cell": 2, "line": 4}.items()


def test_the_cache_changes_nothing():
    write("train.py", LEAKY + UNSEEN)
    first, second = (invoke("audit", "--format", "json").stdout for _ in range(2))
    assert first == second == invoke("audit", "--format", "json", "--no-cache").stdout


def test_the_report_does_not_replace_a_script():
    script = write("train.py", SOUND)
    assert invoke("audit", "--output-file", "train.py").exit_code == 2
    assert script.read_text() == SOUND


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (READ, "No findings in 1 file. 0 scores traced, 0 not understood."),
        (TRAINING, "No findings in 1 file. 2 scores traced, 0 not understood."),
        (
            UNSEEN,
            "No findings in 1 file. 0 scores traced, 1 not understood (see `leaklint audit`).",
        ),
        (
            LEAKY.replace(SCALE, f"{SCALE}  # noqa"),
            "No findings in 1 file; 1 suppressed. 1 score traced, 0 not understood.",
        ),
    ],
)
def test_check_says_how_much_it_saw(text, summary):
    write("train.py", text)
    assert invoke("check").stdout == f"{summary}\n"


def test_check_does_not_import_the_template_library():
    write("train.py", SOUND)
    result = run(sys.executable, "-X", "importtime", "-m", "leaklint", "check")
    assert "1 score traced" in result.stdout
    assert "jinja2" not in result.stderr
