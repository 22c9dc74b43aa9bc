import gc
import weakref

import pytest

from leaklint import analysis, api, lint_paths
from leaklint.analysis import Analysis
from leaklint.findings import Problem
from leaklint.project import index, parsed
from leaklint.settings import Options
from tests.scratch import CALL, EVALUATE, HELPER, LEAKY, SETUP, found, invoke, write

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (KeyError("rows"), "internal error (KeyError at test_linter.py:"),
        (RecursionError(), "internal error (RecursionError"),
        (MemoryError(), "ran out of memory"),
    ],
)
def test_an_internal_failure_costs_one_file(monkeypatch, failure, said):
    analyse = analysis.analyse

    def fail_on_b(source, *arguments):
        if source.path == "b.py":
            raise failure
        return analyse(source, *arguments)

    monkeypatch.setattr(analysis, "analyse", fail_on_b)
    for name in "abc":
        write(f"{name}.py", LEAKY)
    result = invoke("check", "--jobs", "1")
    assert result.exit_code == 2
    assert result.stderr.startswith(f"error: b.py: {said}")
    assert "in 2 files; 2 fixable with --fix; 1 path could not be checked." in result.stdout


def test_a_cap_is_a_warning(monkeypatch):
    monkeypatch.setattr(
        analysis,
        "analyse",
        lambda *arguments: Analysis([], [Problem("a.py", None, None, "warning", "calls too deep")]),
    )
    write("a.py", LEAKY)
    assert lint_paths("a.py").problems == (("a.py", None, None, "warning", "calls too deep"),)


def test_a_helper_that_is_called_twice_is_one_finding():
    write("a.py", SETUP + HELPER + (CALL + EVALUATE) * 2)
    assert found() == [("a.py", "LKL101")]


def test_only_so_many_syntax_trees_outlive_their_files(monkeypatch):
    trees, alive = [], []
    parse_source = index.parse_source

    def watch(*arguments):
        source = parse_source(*arguments)
        trees.append(weakref.ref(source.tree))
        return source

    def count(done, total):
        gc.collect()
        alive.append(sum(tree() is not None for tree in trees))

    monkeypatch.setattr(index, "parse_source", watch)
    monkeypatch.setattr(parsed, "_others", parsed._Shelf(len(LEAKY)))
    for name in "abc":
        write(f"{name}.py", LEAKY)
    assert len(api.run(["."], Options(), progress=count).entries) == 3
    assert alive == [1, 1, 1]
