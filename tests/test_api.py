import sys
from pathlib import Path

import pytest

import leaklint
from tests.scratch import (
    CALL,
    CHECKOUT,
    CLEAN,
    EVALUATE,
    FIT,
    HELPER,
    LARGE,
    LEAKY,
    OPT_IN,
    SETUP,
    notebook,
    recipes,
    run,
    write,
)

pytestmark = pytest.mark.usefixtures("project")


def codes(report):
    assert report.problems == ()
    return [finding.code for finding in report.findings]


def test_text_gives_a_finding_with_its_story():
    report = leaklint.lint_text(LEAKY)
    (finding,) = report.findings
    assert isinstance(finding, leaklint.Finding)
    assert (report.files, finding.code, finding.name) == (1, "LKL101", "fit-before-split")
    assert (finding.path, finding.cell) == ("<string>", None)
    assert (finding.line, finding.column, finding.end_line, finding.end_column) == (8, 12, 8, 35)
    assert {9, 11} <= {location.line for location in finding.related}


def test_notebook_text_is_placed_by_cell():
    (finding,) = leaklint.lint_text(notebook(SETUP, FIT, EVALUATE).encode(), "a.ipynb").findings
    assert (finding.cell, finding.line, finding.column) == (2, 1, 12)


def test_only_text_with_a_path_has_settings():
    write("leaklint.toml", 'ignore = ["LKL101"]')
    assert codes(leaklint.lint_text(LEAKY)) == ["LKL101"]
    assert codes(leaklint.lint_text(LEAKY, "unsaved.py")) == []
    assert codes(leaklint.lint_text(LEAKY, config=Path("leaklint.toml"))) == []


def test_only_text_with_a_path_follows_imports():
    write("features.py", "from sklearn.preprocessing import StandardScaler\n" + HELPER)
    text = "from features import prepare\n" + SETUP + CALL + EVALUATE
    (finding,) = leaklint.lint_text(text, "train.py").findings
    assert (finding.path, finding.line) == ("train.py", 9)
    assert ("features.py", 3) in {(at.path, at.line) for at in finding.related}
    assert codes(leaklint.lint_text(text)) == []


def test_options_work_like_the_flags():
    for name, text in {"a.py": LEAKY, "b.py": LARGE, "c.py": OPT_IN}.items():
        write(name, text)
    assert codes(leaklint.lint_paths(".")) == ["LKL101", "LKL202"]
    assert codes(leaklint.lint_paths([Path("a.py"), "b.py"], select="LKL2")) == ["LKL202"]
    assert codes(leaklint.lint_paths(Path("c.py"), extend_select=["LKL106"])) == ["LKL106"]
    assert codes(leaklint.lint_paths(".", ignore=["fit-before-split"])) == ["LKL202"]
    assert codes(leaklint.lint_paths(".", min_impact="large")) == ["LKL202"]
    assert codes(leaklint.lint_paths(".", exclude="b.py", jobs=2)) == ["LKL101"]


def test_a_missing_path_is_a_problem():
    write("a.py", CLEAN)
    report = leaklint.lint_paths(["a.py", "gone.py"])
    assert (report.files, [(p.path, p.level) for p in report.problems]) == (
        1,
        [("gone.py", "error")],
    )


@pytest.mark.parametrize(
    "options", [{"select": ["LKL999"]}, {"min_impact": "huge"}, {"jobs": 0}, {"config": "gone"}]
)
def test_a_wrong_argument_raises(options):
    with pytest.raises(leaklint.ConfigurationError):
        leaklint.lint_paths(".", **options)


def test_the_public_names_exist_and_load_lazily():
    assert all(getattr(leaklint, name).__name__ == name for name in leaklint.__all__)
    assert not hasattr(leaklint, "Linter")
    loaded = "import sys, leaklint; print([m for m in sys.modules if m.startswith('leaklint.')])"
    assert run(sys.executable, "-c", loaded).stdout.strip() == "[]"


def test_the_documented_example_runs(capsys):
    write("notebooks/a.ipynb", notebook(LARGE))
    exec(*recipes("usage.md", "python"), {})
    assert "a.ipynb 1 3 LKL202" in capsys.readouterr().out


def test_the_sample_notebooks():
    samples = CHECKOUT / "fixtures" / "notebooks"
    leaky = leaklint.lint_paths(samples / "churn.ipynb")
    assert [(each.cell, each.code) for each in leaky.findings] == [(5, "LKL104"), (6, "LKL101")]
    assert leaklint.lint_paths(samples / "churn_fixed.ipynb") == (1, (), ())
