"""The listed signatures, against those of the installed libraries."""

from inspect import Parameter

import pytest

from leaklint.libraries.effects import FUNCTIONS, METHODS, signature_of
from leaklint.libraries.effects.signatures import listed
from tests.checks.marked import reported
from tests.libraries.effects import real

ROWS = {
    key: row for sort in ("methods", "functions", "classes") for key, row in listed(sort).items()
}
BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def real_signatures(key):
    return [found for made in real.callables(key) if (found := real.parameters(made)) is not None]


def errors_in(key, row):
    words, signatures = row.split(), real_signatures(key)
    if not signatures:
        return ["no such callable"]
    sharing = [other for other, theirs in ROWS.items() if theirs == row]
    existing = {p.name for other in sharing for found in real_signatures(other) for p in found}
    names = [word.lstrip("!") for word in words if word[0] not in "~*"]
    errors = [f"no parameter {name}" for name in names if name not in existing]
    ours = [word.lstrip("!~") for word in words[: [*words, "*"].index("*")]]
    theirs = [p.name for p in signatures[0] if p.kind in BY_POSITION]
    return errors + [f"{a} stands for {b}" for a, b in zip(ours, theirs, strict=False) if a != b]


@pytest.mark.parametrize("key", ROWS)
def test_each_parameter_exists_and_is_in_its_place(key):
    assert errors_in(key, ROWS[key]) == []


@pytest.mark.parametrize("row", ["labels * axes", "axis labels"])
def test_a_wrong_signature_is_caught(row):
    assert errors_in("drop", row)


@pytest.mark.parametrize(("table", "packages"), [(METHODS, [""]), (FUNCTIONS, real.MODULES)])
def test_a_switch_has_the_position_of_its_parameter(table, packages):
    for name, effect in table.items():
        keys = [f"{package}.{name}".lstrip(".") for package in packages]
        for signature in filter(None, map(signature_of, keys)):
            for switch in effect.switches:
                if switch.name in signature.parameters:
                    assert switch.position == signature.parameters.index(switch.name), name


PROGRAM = """
import numpy as np, pandas as pd
from scipy import stats
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("data.csv")
X = {}
X_train, X_test, y_train, y_test = train_test_split(X, df.target)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""


@pytest.mark.parametrize(
    "call",
    [
        "df[['a']] - df[['a']].mean({})",
        "df[['a']].sample(frac=2, replace=True, {})",
        "df[['a']] - np.mean(df[['a']], {})",
        "stats.zscore(df[['a']], {})",
        "StandardScaler({}).fit_transform(df[['a']])",
    ],
)
def test_an_argument_that_is_not_listed_makes_the_result_unknown(call):
    assert reported(PROGRAM.format(call.format("")))
    assert not reported(PROGRAM.format(call.format("within='row'")))


@pytest.mark.parametrize("arguments", ["axis=chosen", "**options"])
def test_so_does_an_axis_that_is_out_of_sight(arguments):
    assert not reported(PROGRAM.format(f"stats.zscore(df[['a']], {arguments})"))
