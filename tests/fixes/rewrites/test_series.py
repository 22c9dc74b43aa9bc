"""The rewrites for time, groups and resampled held-out rows, on programs that are run."""

import pytest

from tests.fixes.fixing import IMPORTS, findings, fixed, reasons
from tests.fixes.rewrites.test_rewrites import LOAD, ONE_TABLE, SCORE, SPLIT
from tests.oracle.harness import run_with_real_models

DAYS = "from sklearn.linear_model import Ridge\n" + LOAD
FORECAST = 'X, y = df[["recent"]], df["speed"]\n'
IN_ORDER = SPLIT.replace("random_state=0", "shuffle=False")
RIDGE = SCORE.replace("LogisticRegression", "Ridge")
DROP = "df = df.dropna()\n"
LAGGED = DAYS + 'df["recent"] = df["speed"].shift(1)\n' + DROP + FORECAST
RESAMPLE = "A, b = SMOTE(random_state=0).fit_resample(X_test, y_test)\n"
RESAMPLED = ONE_TABLE + SPLIT + RESAMPLE + SCORE.replace("X_test, y_test", "A, b")


def feature(code, then=DROP):
    return DAYS + f'df["recent"] = {code}\n' + then + FORECAST + IN_ORDER + RIDGE


# name: the program, code that the fixed program holds, and whether that takes --unsafe-fixes
CASES = {
    "resampled held-out rows": (RESAMPLED, SPLIT + SCORE, False),
    "under their own names": (
        ONE_TABLE + SPLIT + RESAMPLE.replace("A, b", "X_test, y_test") + SCORE,
        SPLIT + SCORE,
        False,
    ),
    "a window": (feature('df["speed"].rolling(3).mean()'), '"].shift(1).rolling(3)', False),
    "a window that is filled": (
        feature('df["speed"].expanding().mean().fillna(0)', then=""),
        '"].shift(1).expanding()',
        False,
    ),
    "a window that had no gaps": (
        feature('df["speed"].rolling(3, min_periods=1).mean()'),
        '"].shift(1).rolling(3, ',
        True,
    ),
    "a window by group": (
        feature('df.groupby("city")["speed"].rolling(3).mean().reset_index(0, drop=True)'),
        '.rolling(3, closed="left")',
        False,
    ),
    "a centred window, which then has to shift": (
        feature('df["speed"].rolling(3, center=True).mean()'),
        '"].shift(1).rolling(3).mean()',
        False,
    ),
    "interpolation": (
        DAYS + 'df["day"] = pd.to_datetime(df["year"])\ndf = df.sort_values("day")\n'
        'df["recent"] = df["age"].interpolate()\ndf = df.dropna(subset="recent")\n'
        + FORECAST
        + IN_ORDER
        + RIDGE,
        'df["age"].ffill()\n',
        False,
    ),
    "a back-fill": (
        DAYS + 'df["day"] = pd.to_datetime(df["year"])\ndf = df.sort_values("day")\n'
        'df["recent"] = df["age"].bfill().fillna(0)\n' + FORECAST + IN_ORDER + RIDGE,
        'df["age"].ffill().bfill()',
        True,
    ),
    "a series that is scaled before its windows": (
        DAYS + 'z = MinMaxScaler().fit_transform(df[["speed"]])\nX, y = [], []\n'
        "for i in range(5, len(z)):\n    X.append(z[i - 5 : i, 0])\n    y.append(z[i, 0])\n"
        "n = int(len(X) * 0.8)\nX_train, X_test, y_train, y_test = X[:n], X[n:], y[:n], y[n:]\n"
        + RIDGE,
        'n_fit = int(len(df) * 0.8)\nz = MinMaxScaler().fit(df[["speed"]][:n_fit])',
        True,
    ),
    "a shuffled split": (LAGGED + SPLIT + RIDGE, IN_ORDER, False),
    "a stratified split": (
        LAGGED + SPLIT.replace("y, r", 'y, stratify=df["target"],\n    r') + RIDGE,
        IN_ORDER,
        True,
    ),
    "plain folds": (LAGGED + "cross_val_score(Ridge(), X, y, cv=3)\n", "TimeSeriesSplit(3))", True),
    "ignored groups": (
        ONE_TABLE + 'cross_val_score(LogisticRegression(), X, y, groups=df["year"])\n',
        'groups=df["year"], cv=GroupKFold())',
        True,
    ),
}
WITHHELD = {
    "the first rows are cut off by count": (
        feature('df["speed"].rolling(3).mean()', then="df = df.iloc[2:]\n"),
        "the first rows would have no value",
    ),
    "the labels are taken before the gaps go": (
        feature('df["speed"].rolling(3).mean()', then='known = df["speed"][2:]\n' + DROP),
        "the first rows would have no value",
    ),
    "a twin split": (
        LAGGED + SPLIT + 'a, b = train_test_split(df["year"], random_state=0)\n' + RIDGE,
        "another split has the same seed",
    ),
    "predictions for every row": (
        LAGGED + "np.mean((y - cross_val_predict(Ridge(), X, y)) ** 2)\n"
        "r2_score(y, cross_val_predict(Ridge(), X, y))\n",
        "the rows are not divided by",
    ),
    "the resampled rows are counted": (RESAMPLED + "b + np.zeros(64)\n", "the number of rows"),
    "the resampled rows are changed": (RESAMPLED + 'A["z"] = 1\n', "a later change to `A`"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_finding_goes_at_its_level(name):
    program, expected, unsafe = IMPORTS + CASES[name][0], *CASES[name][1:]
    [finding] = findings(program)
    assert (finding.fixable, finding.unsafe_fixable) == (not unsafe, unsafe)
    assert (fixed(program) == program) == unsafe
    after = fixed(program, unsafe=unsafe)
    assert expected in after
    assert findings(after) == []
    run_with_real_models(after)


@pytest.mark.parametrize("name", WITHHELD)
def test_it_is_withheld_with_its_reason(name):
    program, reason = WITHHELD[name]
    assert fixed(IMPORTS + program, unsafe=True) == IMPORTS + program
    assert reasons(IMPORTS + program, unsafe=True)[0].startswith(reason)
