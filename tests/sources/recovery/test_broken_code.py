import ast
import sys
import warnings as python_warnings
from pathlib import Path

import pytest

from leaklint.sources.recovery import broken_code
from tests.sources.looking import cells, code, script, spelling, warnings

EVERY_STATEMENT = '''
@first
@second(1,
        2)
class A(B, metaclass=C):
    """Text with # and ( and
%sql in it."""
    async def f(self, a: int = 1) -> None:  # a comment
        async with a as b, c: pass
        async for é in "é(": await é
        else: return
try: a
except* A as e:
    b
finally: c
try:
    a; b
except A: b
except (B, C) as e:
    c
else:
    d
finally:
    e
if a:
	b
elif c: d
elif e:
    while f:
        g = [
1]
    else:
        h = 1 + \\
  2
else:
    if i: j
match a:
    case [1, *b] if b: c
    case {"k": _}:
        match = case = 1
        case: int = lambda: 2
'''


@pytest.mark.parametrize(
    "text", [EVERY_STATEMENT, Path(broken_code.__file__).read_text()], ids=["grammar", "module"]
)
def test_valid_python_read_line_by_line_is_what_the_parser_gives(text):
    body, skipped = broken_code.recover(text, 0)
    assert not skipped
    expected = ast.dump(ast.parse(text), include_attributes=True, indent=1)
    assert ast.dump(ast.Module(body, []), include_attributes=True, indent=1) == expected


@pytest.mark.parametrize(
    "line",
    [
        "print fit(X)",
        'print"größe: %s" % fit(X),',
        "print 'a;b', fit(X); n = 1",
        "if verbose: print fit(X)  # score",
        "print 'one', \\\n    fit(X)",
        "print `a`, 10L, 0777, ur'x', a <> b, fit(X)",
        "exec code in fit(X)",
        "raise ValueError, fit(X)",
        "try: a\nexcept (A, B), error: print fit(X)",
        "if a:\n\tb\n        print fit(X)",
        'print(f"{row["name"]}: {fit(X):.2f}")',
        "note = t'{fit(X)}'",
        "def first[T: list[int]](rows: T): return fit(X)",
        "type Rows[T] = list[T]; fit(X)",
    ],
)
def test_other_versions_of_python_are_translated_in_place(line):
    source = script(line + "\n")
    assert spelling(source, "fit") == "fit(X)"
    assert not source.problems


@pytest.mark.parametrize(
    ("text", "read", "line"),
    [
        ("a()\ndf.groupby(\nb()", "a()\nb()", 2),
        ("a()\nm = Model(x=1,\n          y=[2,\n)\nb()", "a()\nb()", 2),
        ("a()\nprint('open)\nb()", "a()\nb()", 2),
        ('a()\n"""never closed\nb()', "a()\nb()", 2),
        ("a()\nNow we train the model's head\nb()", "a()\nb()", 2),
        ("def f():\n    a()\n    1 +\n    b()", "def f():\n    a()\n    pass\n    b()", 3),
        ("if a = 1:\n    b()\nelse:\n    c()", "if __unread__():\n    b()\nelse:\n    c()", 1),
        ("for a in:\n    b()", "while __unread__():\n    b()", 1),
        ("def f(a b):\n    return a\nb()", "b()", 1),
        ("a()\nelse:\n    c()\nb()", "a()\nb()", 2),
        ("for a in b:\nc()", "for a in b:\n    pass\nc()", 1),
        ("a()\n@cache", "a()", 2),
        ("a()\nX, y = X.$scale()", "a()\nX, y = __unread__()", 2),
        ("a()\n" + "#\n" * 500 + "b = '\0'", "a()\nb = __unread__()", 502),
    ],
)
def test_only_the_broken_statement_is_skipped(text, read, line):
    for source in (script(text), cells(text)):
        assert code(source) == read
        assert [(problem.line, problem.level) for problem in source.problems] == [(line, "warning")]


def test_neighbouring_broken_lines_share_one_warning():
    source = cells("a()", "b()\nsome words\nother words\nc()")
    assert warnings(source) == [(2, 2, "skipped lines 2-3: invalid syntax")]


def test_warnings_are_capped_and_the_rest_counted():
    messages = [problem.message for problem in script("a()\n1 +\n" * 30).problems]
    assert len(messages) == 21
    assert messages[-1] == "skipped code in 10 more places from here on"


@pytest.mark.parametrize(
    "deep",
    ["1" + " + 1" * 3000, "df" + ".f()" * 100_000, "-" * 50_000 + "1", "(" * 999 + ")" * 999],
    ids=len,
)
def test_a_deep_expression_costs_at_most_its_own_statement(deep):
    source = script(f"a()\nx = {deep}\nb()\n")
    first, middle, last = source.tree.body
    assert (ast.unparse(first), ast.unparse(last)) == ("a()", "b()")
    was_skipped = source.span(middle).line == 2 and "__unread__" in {
        getattr(node, "id", None) for node in ast.walk(middle)
    }
    assert [line for _, line, _ in warnings(source)] == [2] * was_skipped


def test_indentation_deeper_than_python_allows_is_skipped():
    source = script("".join(" " * depth + "if a:\n" for depth in range(sys.getrecursionlimit())))
    assert "too many levels of indentation" in source.problems[0].message


def test_the_parser_s_own_warnings_stay_hidden():
    text = 'pattern = "\\d"\nn = 1if a else 2\n'
    with python_warnings.catch_warnings(record=True, action="always") as raised:
        sources = [script(text), cells(text), cells("!ls\n" + text)]
    assert not raised
    assert not any(source.problems for source in sources)
