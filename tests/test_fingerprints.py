import ast

import pytest

from leaklint.fingerprints import fingerprint


def of(text):
    return fingerprint(ast.parse(text, mode="eval").body)


def test_the_digests_in_users_baselines_never_change():
    assert of("scaler.fit_transform(X)") == "800b8bb044226a22"
    assert of("df[f'{c}_é'].fillna(-df[c].mean() * 1.5, axis=0)") == "22c6d1754edaabf7"


def test_layout_and_quotes_do_not_count():
    assert of("f(df['a'],k=1)") == of('f(\n    (df["a"]),  # why\n    k = 1,\n)')


@pytest.mark.parametrize("other", ["g(a + 1)", "f(b + 1)", "f(a - 1)", "f(a + 2)", "f(k=a + 1)"])
def test_names_constants_and_operations_do(other):
    assert of("f(a + 1)") != of(other)


def test_a_deep_expression_needs_no_recursion():
    node = ast.Name("a")
    for _ in range(5000):
        node = ast.Attribute(node, "b")
    assert len(fingerprint(node)) == 16
