import ast

import pytest

from tests.sources.looking import call_to, cells, code, script, spelling, warnings


@pytest.mark.parametrize(
    "text",
    [
        "%time y = fit(X)",
        "y = %time fit(X)",
        "%time y = fit(X)  # slow",
        "time y = fit(X)",
        "%prun -r -s cumulative -l 5 y = fit(X)",
        "%%time\ny = fit(X)",
        "\n#@title Train\n%%capture --no-stderr log\n%%time\ny = fit(X)",
        "%%wandb\ny = fit(X)",
        "%python\ny = fit(X)",
        "%%time\n!echo it's (done\ny = fit(X)",
        "!pip install \\\n    pandas\ny = fit(X)",
        "% matplotlib inline\ny = fit(X)",
        "%sql SELECT 1\ny = fit(X)",
        "fit?\n??fit\nnp.*load*?\n%time?\ny = fit(X)",
        "pip install -U scikit-learn\ny = fit(X)",
        "\t\ty = fit(X)",
        ">>> y = fit(X)",
        "In [12]: y = fit(X)",
    ],
)
def test_the_python_in_a_cell_is_read_in_its_place(text):
    source = cells("import os", text)
    assert code(source) == "import os\ny = fit(X)"
    assert spelling(source, "fit") == "fit(X)"
    assert source.span(call_to(source, "fit")).cell == 2
    assert not source.problems


@pytest.mark.parametrize(
    "text",
    [
        "%%bash\ny=1",
        "%%capture\n%%bash\nls | wc -l",
        "%%writefile train.py\ny = fit(X)",
        "%%R -i df\ny = fit(X)",
        "%%script false --no-raise-error\ny = fit(X)",
        "%%unheard_of\nSELECT * FROM t",
        "%sql\nSELECT a\nFROM t",
        "%sql SELECT a,\n b FROM t",
        "%md # Title\nSome words here",
    ],
)
def test_another_language_is_skipped_in_silence(text):
    source = cells(text)
    assert (source.tree.body, source.problems) == ([], [])


@pytest.mark.parametrize(
    "text", ["%timeit y = fit(X)", "%timeit -n1 -r 3 -q y = fit(X)", "%%timeit -n 5\ny = fit(X)"]
)
def test_names_bound_under_timeit_do_not_persist(text):
    source = cells(text)
    assert code(source) == "def __own_scope__():\n    y = fit(X)\n__own_scope__()"
    assert spelling(source, "fit") == "fit(X)"
    assert source.statement_span(call_to(source, "fit")).end_column > 10


@pytest.mark.parametrize("line", ["x = !ls", "x = %sql SELECT 1", "x = %timeit -o fit(X)"])
def test_a_magic_s_result_is_bound_but_unknown(line):
    assert code(cells(line)) == "x = __unread__()"


def test_a_magic_can_be_a_whole_block():
    source = script("for name in names:\n    !unzip {name}\nelse:\n    %time fit(X)\n")
    assert code(source) == "for name in names:\n    pass\nelse:\n    fit(X)"


def test_python_that_looks_like_a_magic_is_kept_in_a_cell_with_magics():
    python = 'a = (1\n  % 2)\nb = """\n!x\n%sql\n"""\nc = 1 \\\n  != 2\ntime = 3\ncd (a)\nd %= 2'
    assert code(cells("!ls\n" + python)) == ast.unparse(ast.parse(python))


def test_a_pasted_session_keeps_its_blocks_and_columns():
    source = cells(">>> for d in parts:\n...     fit(d,\n...         y)\n...\n>>> done()")
    assert code(source) == "for d in parts:\n    fit(d, y)\ndone()"
    assert source.span(call_to(source, "fit"))[1:] == (2, 9, 3, 15)


def test_a_foreign_cell_in_a_script_ends_at_the_next_marker():
    source = script("# %%\n%%bash\nls | wc -l\nfor f in *; do\n\n# %%\n%%time\nfit(X)\n")
    assert (code(source), warnings(source)) == ("fit(X)", [])


def test_a_cell_magic_with_no_marker_cannot_hide_the_rest_of_a_script():
    assert code(script("%%writefile train.py\nfit(X)\n")) == "fit(X)"


def test_cells_are_never_joined():
    source = cells("for d in parts:\n    a(d)", "    b(d)", "c(", "d)")
    assert code(source) == "for d in parts:\n    a(d)\nb(d)"
    assert [cell for cell, _, _ in warnings(source)] == [3, 4]
