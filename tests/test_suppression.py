import pytest

from leaklint import lint_text
from tests.marked import SILENCED, STILL_FOUND
from tests.scratch import CALL, EVALUATE, FIT, HELPER, LEAKY, SETUP, notebook


def count(text):
    report = lint_text(text)
    assert report.problems == ()
    return len(report.findings)


@pytest.mark.parametrize("name", SILENCED)
def test_a_marker_silences(name):
    assert count(SILENCED[name]) == 0
    assert count(SILENCED[name].replace("noqa", "note").replace("NOQA", "note")) == 1


@pytest.mark.parametrize("name", STILL_FOUND)
def test_a_marker_for_something_else_does_not(name):
    assert count(STILL_FOUND[name]) == 1


def test_a_marker_in_a_string_on_the_flagged_line_does_not_count():
    assert count(LEAKY.replace("transform(X)", 'transform(X); note = "# noqa"')) == 1


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({2: ["leaklint-noqa"]}, 0),
        ({2: ["slide", "leaklint-noqa:LKL101"]}, 0),
        ({2: ["leaklint-noqa:LKL201"]}, 1),
        ({1: ["leaklint-noqa"], 3: ["leaklint-noqa"]}, 1),
    ],
)
def test_cell_tags(tags, expected):
    assert count(notebook(SETUP, FIT, EVALUATE, tags=tags)) == expected


def test_a_tag_on_the_cell_that_calls_the_helper():
    assert count(notebook(SETUP + HELPER, CALL, EVALUATE, tags={2: ["leaklint-noqa"]})) == 0


def test_comments_in_notebooks():
    assert count(notebook(SETUP, f"%time {FIT.rstrip()}  # noqa", EVALUATE)) == 0
    assert count(notebook("# leaklint: noqa", SETUP, FIT, EVALUATE)) == 0
    assert count(notebook("pass  # noqa", SETUP, FIT, EVALUATE)) == 1


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("# leaklint: noqa: LKL1O1\n" + LEAKY, "did you mean `LKL101`?"),
        (LEAKY + "pass  # leaklint: noqa\n", "a line of its own"),
        (notebook(LEAKY, tags={1: ["leaklint-noqa:LK101"]}), "did you mean `LKL101`?"),
    ],
    ids=["file", "after code", "tag"],
)
def test_a_mistaken_marker_warns_and_silences_nothing(text, warning):
    report = lint_text(text)
    assert len(report.findings) == 1
    assert [(p.level, warning in p.message) for p in report.problems] == [("warning", True)]
