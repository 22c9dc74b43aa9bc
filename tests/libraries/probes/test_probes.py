"""leaklint reports a probe if and only if running it shows a fault."""

import pytest

from leaklint.selection import DEFAULT_CODES
from tests.checks.marked import reported
from tests.libraries.probes.running import (
    IMPORTS,
    KEPT,
    ROWS,
    are_alike,
    giving,
    indented,
    made_up,
    probes,
    run,
    values,
)

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def each_of(folder):
    found = list(probes(folder))
    return pytest.mark.parametrize(("library", "probe"), found, ids=[text for _, text in found])


def codes(program, *also):
    return {code for _, code in reported(IMPORTS + program, {*DEFAULT_CODES, *also})}


def agree(probe, is_faulty, *reports):
    is_right = all(bool(found) == is_faulty for found in reports)
    verdict = "" if is_right else "unseen" if is_faulty else "false alarm"
    assert verdict == probe.partition("  # ")[2], f"faulty={is_faulty} found={reports}"


@each_of("features")
def test_features_are_reported_where_other_rows_change_them(library, probe):
    making = giving("X", probe)
    program = f"df = {library}.read_csv('data.csv')\ny = df['target']\n{making}"
    first, *others = (values(run(program, made_up(v))["X"]) for v in range(3))
    assert len(first) == ROWS
    learns = not all(are_alike(first[:KEPT], other[:KEPT]) for other in others)

    before_the_split = f"""{program}
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""
    on_each_side = f"""def features(df, y):\n{indented(making)}    return X
train, test = {library}.read_csv('train.csv'), {library}.read_csv('test.csv')
model = Ridge().fit(features(train, train['target']), train['target'])
print(model.score(features(test, test['target']), test['target']))
"""
    agree(probe, learns, codes(before_the_split, "LKL106"), codes(on_each_side))


@each_of("rows")
def test_sides_are_reported_where_they_share_rows(library, probe):
    program = f"df = {library}.read_csv('data.csv')\n{probe}\n"
    names = run(program, made_up())
    train, test = (set(names[side]["a"]) for side in ("train", "test"))
    assert train and test
    program += """X_train, X_test = train[["a", "b"]], test[["a", "b"]]
print(Ridge().fit(X_train, train["target"]).score(X_test, test["target"]))
"""
    agree(probe, bool(train & test), codes(program))


@each_of("models")
def test_models_are_reported_where_held_out_rows_change_a_prediction(library, probe):
    program = f"""df = {library}.read_csv('data.csv')
X, y = df[["a", "b", "c"]], df["target"]
X_train, X_test, y_train, y_test, train, test = train_test_split(X, y, df, shuffle=False)
{giving("predicted", probe)}"""
    outputs = []
    for version in range(3):
        # The training rows stay, and so do the features of the first few held-out ones.
        table, watched = made_up().copy(), ROWS * 3 // 4
        table.iloc[watched + 6 :] = made_up(version).iloc[watched + 6 :]
        if version:
            table.loc[watched:, "target"] = 1 - table.loc[watched:, "target"]
        outputs.append(values(run(program, table)["predicted"])[:6])
    leaks = not all(are_alike(outputs[0], other) for other in outputs[1:])
    agree(probe, leaks, codes(f"{program}print(mean_squared_error(y_test, predicted))\n"))
