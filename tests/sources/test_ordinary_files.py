"""The whole linter on the files that people commit, and on those files saved in other ways."""

import json

import pytest

from leaklint import lint_paths, lint_text
from tests.sources import ordinary_files as ordinary

LEAKY = {**ordinary.leaky_scripts(), **ordinary.leaky_notebooks()}
CLEAN = ordinary.clean_files()
REFUSED = ordinary.refused_files()
CAUSES = {
    "truncated_json.ipynb": "truncated JSON",
    "merge_conflict.ipynb": "merge conflict at line 14",
    "merge_conflict.py": "merge conflict at line 9",
    "lfs_pointer.ipynb": "Git LFS pointer",
    "html_page.ipynb": "HTML page",
    "not_a_notebook.ipynb": "not a notebook",
    "binary.py": "binary file",
}
WARNED = {"python314_syntax.py", "unfinished_cell.ipynb"}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


def lint_file(folder, name, content):
    (folder / name).write_bytes(ordinary.encode(name, content))
    return lint_paths(folder / name)


def places(report):
    return [(f.code, f.cell, f.line, f.column, f.end_column) for f in report.findings]


def test_no_file_is_left_out():
    assert (len(LEAKY), len(CLEAN), len(REFUSED)) == (30, 10, 7)


@pytest.mark.parametrize("name", LEAKY)
def test_a_leak_is_found_where_it_stands(tmp_path, name):
    report = lint_file(tmp_path, name, LEAKY[name])
    (finding,) = report.findings
    assert finding.code == "LKL101"
    assert {"cell": finding.cell, "line": finding.line} == ordinary.locate(LEAKY[name])
    assert finding.end_column - finding.column == len("scaler.fit_transform(X)")
    assert {problem.level for problem in report.problems} <= {"warning"}
    assert name in WARNED or not report.problems


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_file_is_passed_in_silence(tmp_path, name):
    assert lint_file(tmp_path, name, CLEAN[name]) == (1, (), ())


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause(tmp_path, name):
    report = lint_file(tmp_path, name, REFUSED[name])
    (problem,) = report.problems
    assert (report.files, report.findings, problem.level) == (0, (), "error")
    assert CAUSES[name] in problem.message


@pytest.mark.parametrize("name", [name for name in ordinary.leaky_scripts() if name != "latin1.py"])
def test_line_ends_and_encodings_do_not_move_a_finding(name):
    text = LEAKY[name].removeprefix("\ufeff").replace("\r\n", "\n")
    expected = places(lint_text(text, name))
    assert expected
    for line_end in ("\n", "\r\n", "\r"):
        for encoding in ENCODINGS:
            content = text.rstrip("\n").replace("\n", line_end).encode(encoding)
            assert places(lint_text(content, name)) == expected, (line_end, encoding)


@pytest.mark.parametrize("name", ordinary.leaky_notebooks())
def test_the_layout_of_the_json_does_not_move_a_finding(name):
    document = LEAKY[name]
    expected = places(lint_text(json.dumps(document), name))
    assert expected
    layouts = [
        json.dumps(document, separators=(",", ":")),
        json.dumps(document, indent="\t", sort_keys=True, ensure_ascii=False),
        json.dumps(document, indent=4).replace("\n", "\r\n").replace("/", "\\/"),
        "\n" + json.dumps(dict(reversed(document.items())), indent=2) + "\n\n",
    ]
    for layout in layouts:
        for encoding in ENCODINGS:
            assert places(lint_text(layout.encode(encoding), name)) == expected, encoding
