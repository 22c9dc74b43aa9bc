import ast

import pytest

from leaklint.flow.python import expressions, statements
from tests.checks.marked import analysed, expected, reported

LEAK = """
X = StandardScaler().fit_transform(pd.read_csv("homes.csv"))  # expect: LKL103
cross_val_score(model, X, y)
"""
HARD = {
    "recursion": "def f(x):\n    return f(x) + f(x)\nf(1)",
    "mutual recursion": "def f(x): return g(x)\ndef g(x): return [f(i) for i in x]\nf(data)",
    "endless loop": "while True:\n    pass",
    "huge range": "for i in range(10**12):\n    total = i ** i",
    "huge numbers": "a = 9 ** 9 ** 9\nb = 'x' * 10 ** 12\nc = [0] * 999999999999\nd = 1 / 0",
    "doubling list": "a = [1]\n" + "a = a + a\n" * 80,
    "doubling text": "a = 'x'\n" + "a = a + a\n" * 80,
    "doubling stack": "a = pd.read_csv('a')\n" + "a = pd.concat([a[a.x > 1], a[:5]])\n" * 80,
    "list that holds itself": "a = []\na.append(a)\nb = np.array(a)\nfor c in a: print(c[0])",
    "class that extends itself": "class A: pass\n" + "class A(A, A): pass\n" * 60 + "A().fit(z)",
    "long method chain": "a = pd.read_csv('a')" + ".fillna(0)" * 600,
    "long sum": "a = pd.read_csv('a')\nb = " + " + ".join(["a.x"] * 2000),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_code_ends_and_hides_no_leak(name):
    text = HARD[name] + LEAK
    assert reported(text) == expected(text)


EXPLODING = "".join(f"def f{n}(t): return f{n + 1}(t), f{n + 1}(t)\n" for n in range(30))
DEEP = "".join(f"def f{n}(t): return f{n + 1}(t)\n" for n in range(100))
MODES = "".join(f"if mode == 'm{n}': X = scaler.fit_transform(X)\n" for n in range(200))
KINDS = f"for f in [{'lambda t: t, ' * 300}]: X = f(X)\n"
CUT_SHORT = {
    "too many steps": EXPLODING + "f0(X)\n",
    "nested too deeply": DEEP + "f0(X)\n",
    "too many conditions": MODES,
    "too many kinds of item": KINDS,
}


@pytest.mark.parametrize("problem", CUT_SHORT)
def test_a_cap_before_a_score_is_reported_with_its_place_and_a_remedy(problem):
    text = CUT_SHORT[problem] + LEAK
    (warning,) = analysed(text).warnings
    assert 1 <= warning.line <= CUT_SHORT[problem].count("\n")
    said, remedy = warning.message.split("; ")
    assert problem in said
    assert f"the score at line {len(text.splitlines())} " in said
    assert remedy


@pytest.mark.parametrize("problem", CUT_SHORT)
def test_a_cap_that_no_score_follows_is_no_warning(problem):
    text = LEAK + CUT_SHORT[problem]
    assert reported(text) == expected(text)


def test_every_kind_of_syntax_is_handled():
    """In use, unknown syntax is passed over. Here it is a failure, so that new Pythons are met."""
    retired = {"Num", "Str", "Bytes", "NameConstant", "Ellipsis"}
    without_rows = {"TypeAlias", "TemplateStr", "Interpolation"}
    kinds = {*ast.expr.__subclasses__(), *ast.stmt.__subclasses__()}
    missing = kinds - {*expressions.HANDLERS, *statements.HANDLERS}
    assert {kind.__name__ for kind in missing} <= retired | without_rows
