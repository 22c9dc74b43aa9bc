import pytest

from leaklint import lint_text
from leaklint.sources import UnreadableFileError, parse_source
from tests.scratch import EVALUATE, FIT, SETUP, found, invoke, write
from tests.sources.looking import call_to, code, spelling, warnings


def chunk(text, header="{python}"):
    return f"```{header}\n{text}```\n"


def document(text):
    return parse_source(text, "report.qmd")


PROSE = '\n# Results: noqa\n\nIt\'s """quoted, for Zoë. # noqa\n\n'
REPORT = "---\ntitle: Churn\n---\n" + PROSE.join(
    ["", chunk(SETUP), chunk(FIT), chunk(EVALUATE), ""]
)
FIT_LINE = REPORT.split("\n").index(FIT.strip()) + 1


def test_a_folder_of_documents_is_checked(project):
    write("site/report.QMD", REPORT)
    write("site/about.qmd", PROSE)
    assert found("site") == [("site/report.QMD", "LKL101")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_those_of_the_file(line_end, encoding):
    report = lint_text(REPORT.replace("\n", line_end).encode(encoding), "report.qmd")
    assert [(f.cell, f.line, f.column) for f in report.findings] == [(None, FIT_LINE, 12)]
    assert not report.problems


@pytest.mark.parametrize(
    "text",
    [
        chunk("#| echo: false\nfit(X)\n"),
        chunk("fit(X)\n", "{python train, echo=FALSE}"),
        chunk("%%time\n!ls\nfit(X)\n", " {Python}  "),
        chunk("fit(X)\n#| eval: false\n"),
        "1. First:\n\n   ```{python}\n   fit(X)\n   ```\n",
        "````{python}\nfit(X)\n`````  \n",
        "```inline``` code\n" + chunk("fit(X)\n"),
        "---\ncoding: none\n---\n```{python}\nfit(X)",
    ],
)
def test_a_chunk_is_read(text):
    source = document(text.encode())
    assert (code(source), spelling(source, "fit"), source.problems) == ("fit(X)", "fit(X)", [])


@pytest.mark.parametrize(
    "text",
    [
        *(chunk("fit(X)\n", header) for header in ("python", "{.python}", "{{python}}", "{r}")),
        chunk("fit(X)\n", "{python, eval=FALSE}"),
        chunk("#| label: old\n#| eval: false\nfit(X)\n"),
        "````markdown\n" + chunk("fit(X)\n") + "````\n",
        "~~~\n" + chunk("fit(X)\n") + "~~~\n",
    ],
)
def test_code_that_is_only_shown_is_not(text):
    assert code(document(text + chunk("after()\n"))) == "after()"


def test_a_broken_chunk_is_warned_of_at_its_true_line_and_harms_no_other():
    source = document(PROSE + chunk("a = (1,\n") + chunk("fit(X))\nfit(y)\n"))
    assert [line for _, line, _ in warnings(source)] == [7, 10]
    assert source.span(call_to(source, "fit")).line == 11


def test_a_conflict_names_its_true_line():
    with pytest.raises(UnreadableFileError, match="merge conflict at line 7"):
        document(PROSE + chunk("<<<<<<< HEAD\na = 1\n=======\n>>>>>>> other\n"))


def test_markers_count_in_chunks_alone():
    assert lint_text("# leaklint: noqa\n" + REPORT, "report.qmd").findings
    marked = REPORT.replace(FIT, FIT.strip() + "  # noqa: LKL101\n")
    assert not lint_text(marked, "report.qmd").findings


def test_a_fix_leaves_the_prose_as_it_is(project):
    path = write("report.qmd", REPORT)
    assert invoke("check", "--fix", "report.qmd").exit_code == 0
    assert path.read_text(encoding="utf-8").count(PROSE) == REPORT.count(PROSE)
