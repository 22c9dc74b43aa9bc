import pytest

from tests.sources.looking import call_to, cells, script, spelling, text_at
from tests.sources.ordinary_files import cell


def test_columns_count_characters():
    source = script('größe = "数据📈"; fit("é")')
    assert source.span(call_to(source, "fit")) == (None, 1, 16, 1, 24)


def test_only_true_line_ends_end_a_line():
    source = script('a = "\u2028\x0b\x1c\x85"\r\f\r\nfit(X)\n')
    assert source.span(call_to(source, "fit")).line == 3
    assert spelling(source, "fit") == "fit(X)"


def test_lines_of_the_tree_are_unique_across_cells_and_lead_back_to_them():
    source = cells(cell("# Title", "markdown"), "a\nb", "\n" * 5000 + "c", "d", "!ls\ne")
    names = [node for node in source.tree.body if hasattr(node, "value")]
    assert len({node.lineno for node in names}) == 5
    assert [source.span(node)[:2] for node in names] == [(2, 1), (2, 2), (3, 5001), (4, 1), (5, 2)]


@pytest.mark.parametrize(
    ("before", "statement", "after"),
    [
        ("a; ", "y = g(\n    fit(X),\n)", "; b"),
        ("if a: ", "fit(X)", ""),
        ("", "for a in g(\n    fit(X)  # note: b\n):", "  # c\n    pass"),
        ("if a:\n    b\n", "elif fit(X):", " c"),
        ("", "with a as b, fit(X) as c:", "\n    d = {1: 2}"),
        ("try: a\n", "except fit(X) as error:", "\n    b"),
        ("@", "fit(X)\ndef f(a: int) -> int:", "\n    b"),
        ("class A:\n    def f(self):\n        ", "return [\n fit(X)]", "\n    b"),
        ("match a:\n    case ", "1 if fit(X):", " b"),
    ],
)
def test_a_node_s_statement_or_header(before, statement, after):
    text = before + statement + after
    for source in (script(text), cells("z = 1", "!ls\n" + text)):
        assert text_at(source, source.statement_span(call_to(source, "fit"))) == statement


def test_comments_are_never_found_inside_strings():
    text = 'a = "# no"  # one\nb = """\n# no\n\\""" # no"""\r\n\'\\\'# no\' # two # 2\n'
    assert script(text).comments() == [(None, 1, "# one"), (None, 5, "# two # 2")]


def test_comments_of_a_notebook_come_from_code_cells():
    source = cells(cell("# Title", "markdown"), "!echo it's\n%time fit(X)  # noqa")
    assert source.comments() == [(2, 2, "# noqa")]


def test_cell_tags():
    source = cells(cell("a", metadata={"tags": ["x", 1, "y"]}), cell("b", metadata={"tags": 3}))
    assert [source.cell_tags(number) for number in (1, 2, None)] == [("x", "y"), (), ()]


def test_a_script_s_raw_lines_are_its_own():
    assert script("a\nb\n").raw_line(None, 2) == 2
