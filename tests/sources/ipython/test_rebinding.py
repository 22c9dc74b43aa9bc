"""Magics that change what names mean, in a notebook and as nbconvert exports them."""

import pytest

from leaklint import lint_text
from tests.scratch import EVALUATE, FIT, SETUP, notebook
from tests.sources.looking import cells, code, script, spelling

REBIND = [
    "%store -r X_scaled",
    "%store -r other X_scaled  # from the last run",
    "%store -r",
    "%reset -f",
    "%reset",
    "%reset_selective -f scaled",
    "%reset_selective -f ^X_.*",
    "%xdel X_scaled",
    "%%bigquery X_scaled\nSELECT 1",
    '%%bigquery --project acme --params {"n": 1} --verbose X_scaled\nSELECT 1',
    "%%sql X_scaled <<\nSELECT 1",
    "%%sql sqlite:///shop.db\nX_scaled << SELECT 1",
    "%sql X_scaled << SELECT 1",
    "%%R -i y -o other,X_scaled\nX_scaled <- y",
    "%%spark -o X_scaled\nval a = 1",
]
KEEP = [
    "%store X_scaled",
    "%store -r other",
    "%reset -f out",
    "%reset_selective -f other",
    "%%bigquery --project X_scaled\nSELECT 1",
    "%%sql\nSELECT X_scaled << 1",
    "%%R -i X_scaled\nX_scaled <- 1",
    "%%python\nX_scaled = 1",
]


def exported(cell):
    first, _, body = cell.partition("\n")
    name, _, line = first.lstrip("%").partition(" ")
    if first.startswith("%%"):
        return f"get_ipython().run_cell_magic({name!r}, {line!r}, {body!r})\n"
    return f"get_ipython().run_line_magic({name!r}, {line!r})\n"


def codes(before, magic, after):
    """The same in a notebook, in its export, and in a cell that holds the exported call."""
    reports = [
        lint_text(notebook(before, magic, after)),
        lint_text(before + exported(magic) + after),
        lint_text(notebook(before, exported(magic), after)),
    ]
    assert not any(report.problems for report in reports)
    (found,) = {tuple(finding.code for finding in report.findings) for report in reports}
    return list(found)


@pytest.mark.parametrize("magic", REBIND)
def test_an_old_value_causes_no_finding(magic):
    assert codes(SETUP + FIT, magic, EVALUATE) == []


@pytest.mark.parametrize("magic", KEEP)
def test_other_names_keep_their_values(magic):
    assert codes(SETUP + FIT, magic, EVALUATE) == ["LKL101"]


def test_a_leak_after_a_reset_is_found():
    assert codes(SETUP, "%reset -f", SETUP + FIT + EVALUATE) == ["LKL101"]


@pytest.mark.parametrize("magic", ["%%python", "%%script python3"])
def test_a_new_process_sees_only_its_own_variables(magic):
    assert codes(SETUP + FIT, f"{magic}\n{EVALUATE}", "") == []
    assert codes(SETUP, f"{magic}\n{SETUP + FIT + EVALUATE}", "") == ["LKL101"]


@pytest.mark.parametrize(
    "magic", ["%%prun {}\npass", "%%prun -q -s cumulative {}\npass", "%%prun -q\n{}", "%prun {}"]
)
def test_code_on_a_profiler_s_line_is_run(magic):
    magic = magic.format(FIT.strip())
    assert codes(SETUP, magic, EVALUATE) == ["LKL101"]
    for source in (cells(magic), script(exported(magic))):
        assert spelling(source, "fit_transform") == "scaler.fit_transform(X)"


def test_a_profile_is_bound_beside_the_names_of_its_code():
    source = cells("stats = %prun -r -q y = fit(X)  # slow")
    assert code(source) == "y = fit(X)\nstats = __unread__()"
    assert spelling(source, "fit") == "fit(X)"
    assert code(script("stats = " + exported("%prun -r y = fit(X)"))).startswith(
        "y = fit(X)\nstats"
    )


def test_the_set_up_of_timeit_shares_its_scope():
    assert "    a = 1\n    fit(a)\n" in code(cells("%%timeit -n 5 a = 1\nfit(a)"))


def test_without_a_percent_sign():
    assert code(cells("store -r X y")) == "X = __unread__()\ny = __unread__()"


@pytest.mark.parametrize(
    "magic", ["%store -r 1 if a.b", "%%bigquery $name\nx", "%reset_selective '"]
)
def test_what_is_no_name_is_passed_over(magic):
    source = cells(magic)
    assert (code(source), source.problems) == ("", [])
