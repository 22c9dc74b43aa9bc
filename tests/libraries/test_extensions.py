import pytest

from tests.checks.marked import expected, reported

HEAD = 'import acme\nX = pd.read_csv("homes.csv")\n'
FOLDS = "cross_val_score(model, X, y)\n"
SCALE = "X = StandardScaler().fit_transform(X)  # expect: LKL101\n"
DECLARED = {
    "learning class": (
        "X = acme.LogCleaner().fit_transform(X)  # expect: LKL103\n" + FOLDS,
        {"learning_steps": ("acme.LogCleaner",)},
    ),
    "learning function": (
        "X = acme.whiten(X)  # expect: LKL103\n" + FOLDS,
        {"learning_steps": ("acme.whiten",)},
    ),
    "stateless class": (
        "X = acme.UnitScaler().fit_transform(X)\n" + FOLDS,
        {"stateless_steps": ("acme.UnitScaler",)},
    ),
    "splitting function": (
        SCALE + "a, b = acme.part(X)\nSVC().fit(a, y).score(b, z)\n",
        {"splitters": ("acme.part",)},
    ),
    "splitting class": (
        SCALE.replace("101", "103")
        + "for a, b in acme.Seasons(X):\n    SVC().fit(X.iloc[a], y).score(X.iloc[b], z)\n",
        {"splitters": ("acme.Seasons",)},
    ),
}


@pytest.mark.parametrize("name", DECLARED)
def test_a_declaration_changes_the_verdict(name):
    body, declared = DECLARED[name]
    text = HEAD + body
    assert reported(text, **declared) == expected(text)
    assert reported(text) != expected(text)


def test_a_declaration_wins_over_the_code_of_a_local_module(tmp_path):
    (tmp_path / "acme.py").write_text("def centre(X):\n    return X - X.mean()\n")
    text, where = (
        HEAD + "X = acme.centre(X)\n" + FOLDS,
        {"path": tmp_path / "a.py", "root": tmp_path},
    )
    assert reported(text, **where) == {(3, "LKL103")}
    assert reported(text, stateless_steps=("acme.centre",), **where) == set()
