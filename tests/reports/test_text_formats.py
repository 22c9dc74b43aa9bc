import json

import pytest

from leaklint.findings import Finding, RelatedLocation
from leaklint.reports import FORMATS, Style
from leaklint.reports.text import printable
from leaklint.results import Entry, Excerpt, Run
from tests.scratch import LEAKY, invoke, recipes, report, write


def place(text, marked, message, line=8, path="a.py", cell=None):
    start = text.index(marked) + 1
    return Excerpt(
        RelatedLocation(path, cell, line, start, line, start + len(marked), message), text
    )


def full(own, *related):
    finding = Finding("LKL101", "name", "small", "it leaks", "mend it", *own.location[:-1])
    run = Run({}, [Entry(finding, (own, *related))], [])
    return "\n".join(FORMATS["full"].render(run, Style()))


def test_places_are_in_order_under_their_cell_and_file():
    shown = full(
        place("m.score(prepare(X))", "prepare(X)", "called here", 2, "a.ipynb", 5),
        place("    return fit(t)", "fit(t)", "learned here", 12345, "lib.py"),
        place("m.score(prepare(X))", "m.score(prepare(X))", "scored here", 2, "a.ipynb", 5),
        place("a, b = split(X)", "split(X)", "split here", 1, "a.ipynb", 3),
    )
    assert shown.splitlines() == [
        "a.ipynb:cell 5:2:9: LKL101 it leaks [small]",
        "    --> cell 3",
        "     1 | a, b = split(X)",
        "       |        -------- split here",
        "    --> cell 5",
        "     2 | m.score(prepare(X))",
        "       |         ^^^^^^^^^^ called here",
        "       | ------------------- scored here",
        "    --> lib.py",
        " 12345 |     return fit(t)",
        "       |            ------ learned here",
        "  help: mend it",
    ]


@pytest.mark.parametrize(
    ("before", "columns"), [("\t", 4), ("数据=", 5), ("e\u0301=", 2), ("'\x1b';", 7)]
)
def test_marks_stand_under_the_code(before, columns):
    marks = full(place(f"{before}fit(X)", "fit(X)", "here")).splitlines()[2]
    assert marks == f"     | {' ' * columns}^^^^^^ here"


def test_a_very_long_line_is_cut_around_the_place():
    _, code, marks, _ = full(
        place("a" * 9000 + "fit(X)" + "b" * 9000, "fit(X)", "here")
    ).splitlines()
    assert len(code) < 180
    assert code.index("fit(X)") == marks.index("^^^^^^ here")


def test_printable_escapes_only_what_is_not_text():
    assert printable("größe\u00a0数 \\n") == "größe\u00a0数 \\n"
    assert printable("\x1b\x07\x9b\r\n\u202e\u2028\udcff") == r"\x1b\x07\x9b\r\n\u202e\u2028\udcff"


def test_the_documented_reports_are_the_real_ones(project):
    write("train.py", LEAKY)
    assert [report()] == [json.loads(block) for block in recipes("usage.md", "json")]
    assert [invoke("check").stdout] == recipes("usage.md", "text")
