"""Scripts that hold a notebook: nbconvert exports and marimo apps."""

import ast

import pytest

from leaklint.sources import source_from_tree
from tests.sources.looking import code, script, spelling, warnings
from tests.sources.ordinary_files import leaky_scripts

APP = """import marimo
app = marimo.App(width="full")

with app.setup:
    import os

@app.cell(hide_code=True)
async def _(b):
    await show(b)
    return

@app.cell
def _(a):
    b = helper(a)
    return (b,)

@app.function
@cache
def helper(a):
    return a

app._unparsable_cell(r"half(")

@app.cell
def load():
    a = 1
    return a,

@app.cell
def _():
    last()
"""


@pytest.mark.parametrize(
    ("line", "read"),
    [
        (r"""run_cell_magic('time', '', 'é = "\\t\'\xe9"\ny = fit(X)\n')""", "y = fit(X)"),
        (r"""run_cell_magic(u'capture', u'log', u'%%time\r\n!ls\r\ny = fit(X)')""", "y = fit(X)"),
        ('run_cell_magic(\n    "time", "", """\ny = fit(X)\n""",\n)', "y = fit(X)"),
        ("run_line_magic('time', 'y = fit(X)')", "y = fit(X)"),
        ("magic(u'time print fit(X)')", "print(fit(X))"),
    ],
)
def test_code_in_an_exported_magic_is_placed_inside_its_string(line, read):
    source = script(f"if ready:\n    get_ipython().{line}\n")
    assert code(source).endswith(f"\n    {read}")
    assert spelling(source, "fit") == "fit(X)"
    assert not source.problems


def test_the_result_of_an_exported_magic_is_bound():
    assert code(script("y = get_ipython().run_line_magic('time', 'fit(X)')")) == "y = fit(X)"


def test_code_in_joined_strings_is_placed_at_their_start():
    source = script("get_ipython().run_cell_magic('time', '',\n    'a = 1\\n'\n    'fit(X)')")
    assert code(source) == "a = 1\nfit(X)"
    assert source.span(source.tree.body[1])[1:3] == (2, 5)


def test_an_exported_cell_of_another_language_is_not_unwrapped():
    line = "get_ipython().run_cell_magic('writefile', 'a.py', 'fit(X)')"
    assert code(script(line)) == line


def test_a_broken_exported_cell_is_warned_of_on_its_line():
    source = script("a()\nget_ipython().run_cell_magic('time', '', 'b()\\nc(')")
    assert code(source) == "a()\nb()"
    assert warnings(source) == [(None, 2, "skipped a statement: '(' was never closed")]


def test_marimo_cells_run_after_those_that_they_need():
    source = script(APP)
    assert code(source).split("\n")[2:] == [
        *("import os", "@cache", "def helper(a):", "    return a"),
        *("a = 1", "b = helper(a)", "await show(b)", "last()"),
    ]
    assert warnings(source) == [(None, 22, "skipped a statement: marimo could not parse the cell")]


def test_marimo_cells_in_a_cycle_are_still_read():
    source = script(APP.replace("def load():", "def load(b):"))
    assert {"a = 1", "b = helper(a)", "await show(b)"} < set(code(source).split("\n"))


def test_a_script_that_only_mentions_marimo_is_left_alone():
    text = "import marimo\n@app.cell\ndef f(a):\n    return a"
    assert code(script(text)) == text


@pytest.mark.parametrize("name", ["plain.py", "nbconvert_export.py", "marimo_app.py", "app"])
def test_flake8_s_tree_gives_the_same_source_and_is_not_changed(name):
    nested = "for a in b:\n    c = get_ipython().run_line_magic('time', 'd()')\n"
    text = leaky_scripts().get(name, APP) + nested
    tree = ast.parse(text)
    before = ast.dump(tree, include_attributes=True)
    given, read = source_from_tree(tree, text.splitlines(keepends=True), "train.py"), script(text)
    assert ast.dump(tree, include_attributes=True) == before
    assert ast.dump(given.tree, include_attributes=True) == ast.dump(
        read.tree, include_attributes=True
    )
    assert given.problems == read.problems
