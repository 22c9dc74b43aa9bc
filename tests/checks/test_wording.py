"""A message names only what is in scope where the finding stands, and its labels are true."""

from pathlib import Path

import pytest

from leaklint import lint_paths, lint_text
from tests.scratch import write

SAMPLES = Path(__file__).parents[2] / "fixtures" / "messages"
READ = 'train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")\n'
TABLE = 'df = pd.read_csv("homes.csv")\nX, y = df.drop(columns="price"), df["price"]\n'
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "print(Ridge().fit(X_train, y_train).score(X_test, y_test))\n"


def only_finding(text):
    (finding,) = lint_text(f"{text}\n".replace("scale(", "preprocessing.scale(")).findings
    return finding


def said(finding):
    return f"{finding.message}; {finding.help}"


def labels(finding):
    return {at.message: at.line for at in finding.related}


@pytest.mark.parametrize(
    ("sample", "true", "untrue"),
    [
        ("advice_names_fold_variable", "on `train` alone", "X_fold"),
        ("eigh_called_svd", "this `eigh`", "svd"),
        ("stack_named_as_train", "learns from `both`, which holds `test`", "learns from `train`"),
        ("table_named_as_step", "`LabelEncoder` lists the categories of `test`", "`second` lists"),
        ("test_split_not_mentioned", "copies of `X_test`", "fold's"),
        ("two_tables_called_df", "from `test`, so its columns", "`df`"),
    ],
)
def test_sample(sample, true, untrue):
    finding = only_finding((SAMPLES / f"{sample}.py").read_text(encoding="utf-8"))
    assert true in said(finding)
    assert untrue not in said(finding)


def test_a_name_that_has_become_the_stack_is_not_advised():
    finding = only_finding(
        READ + "n = len(train)\ntrain = pd.concat([train, test])\n"
        "train['a'] = train['a'].fillna(train['a'].median())\n"
        "Ridge().fit(train[:n][['a']], train[:n].y).predict(train[n:][['a']])"
    )
    assert "from the training rows alone" in finding.help


def test_the_locals_of_another_function_are_not_named():
    finding = only_finding(
        TABLE + "X = scale(X)\ndef run(X, y):\n    " + SPLIT + "    " + SCORE + "run(X, y)"
    )
    assert "X_t" not in said(finding)
    assert "the held-out rows" in finding.message


def test_a_helper_is_told_of_in_its_own_parameters():
    finding = only_finding(
        "def prepare(old, new):\n    return scale(old), scale(new)\n"
        "def main():\n    " + READ + "    a, b = prepare(train[['a']], test[['a']])\n"
        "    Ridge().fit(a, train.y).predict(b)\nmain()"
    )
    assert "afresh from `new`" in finding.message
    assert "`old`" in finding.help


def test_a_finding_on_a_call_names_no_local_of_the_module(project):
    write(
        "prep.py",
        "def prepare(own):\n    local = StandardScaler()\n    return local.fit_transform(own)",
    )
    write("train.py", "from prep import prepare\n" + TABLE + "X = prepare(X)\n" + SPLIT + SCORE)
    (finding,) = lint_paths("train.py").findings
    assert finding.message.startswith("`StandardScaler` learns from all of `X`")
    assert "`X_train`" in finding.help


def test_a_step_that_is_fitted_twice_over_stacks_nothing():
    finding = only_finding(
        READ + "scaler = StandardScaler()\nscaler.partial_fit(train)\nscaler.partial_fit(test)\n"
        "Ridge().fit(scaler.transform(train), y).predict(scaler.transform(test))"
    )
    assert "goes on to learn from `test`" in finding.message


def test_a_filter_is_not_labelled_as_the_split():
    finding = only_finding(
        TABLE + "df['a'] = scale(df['a'])\nrecent = df[df.size > 0]\n"
        "old, new = df[df.year < 2020], recent[recent.year >= 2020]\n"
        "print(Ridge().fit(old[['a']], old.price).score(new[['a']], new.price))"
    )
    assert labels(finding).get("split here") != 4


def test_a_call_out_of_sight_is_not_labelled_as_a_score():
    finding = only_finding(
        TABLE + "X = scale(X)\n" + SPLIT + "p = Ridge().fit(X_train, y_train).predict(X_test)\n"
        "charts.draw(y_test, p)"
    )
    assert labels(finding) == {"split here": 4, "predicted here": 5}


def test_validation_inside_a_fit_is_called_that():
    finding = only_finding(
        TABLE
        + "X = scale(X)\n"
        + SPLIT
        + "XGBRegressor().fit(X_train, y_train, eval_set=[(X_test, y_test)])"
    )
    assert labels(finding) == {"split here": 4, "validated here": 5}


def test_one_name_is_not_used_for_both_sides():
    finding = only_finding(
        TABLE + "model = Ridge().fit(X, y)\n_, X, _, y = train_test_split(X, y)\n"
        "print(model.score(X, y))"
    )
    assert "trained on `X`, which includes the held-out rows" in finding.message


def test_classes_that_are_parted_and_stacked_again_are_not_the_split():
    finding = only_finding(
        'df = pd.read_csv("homes.csv")\nmany, few = df[df.sold == 0], df[df.sold == 1]\n'
        "both = pd.concat([many, few.sample(900, replace=True)])\n"
        'cross_val_score(Ridge(), both[["area"]], both.sold)'
    )
    assert labels(finding)["cross-validated here"] == 4
    assert "split here" not in labels(finding)


def test_a_table_without_a_name_is_described():
    finding = only_finding(
        READ + 'counts = pd.concat([train["the_town"], test["the_town"]]).value_counts()\n'
        'a, b = (part[["the_town"]].replace(counts) for part in (train, test))\n'
        "Ridge().fit(a, train.y).predict(b)"
    )
    assert "learns from a table that holds `test`" in finding.message


def test_an_applied_function_is_not_named_as_the_table():
    finding = only_finding(TABLE + "X = X - X.apply(np.mean)\n" + SPLIT + SCORE)
    assert "learns from all of `X`" in finding.message


def test_unpacked_arguments_are_not_named_as_the_table():
    finding = only_finding(TABLE + SPLIT + "both = X, y\nRidge().fit(*both).score(X_test, y_test)")
    assert "`*both`" not in finding.message


def test_a_pipeline_is_not_named_as_both_the_step_and_the_model():
    steps = "model = Ridge()\nsteps = make_pipeline(StandardScaler(), model)\n"
    finding = only_finding(
        "from sklearn.pipeline import make_pipeline\n"
        f"{TABLE}{SPLIT}{steps}steps.fit(X_train, y_train)\nmodel.predict(X_test)"
    )
    assert "the model was trained on rows transformed by `StandardScaler`" in finding.message
