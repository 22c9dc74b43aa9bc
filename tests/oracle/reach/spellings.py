"""The parts that forecasts are made of. `s` is a column, `n` a lag and `w` a width."""

BEFORE_TODAY = (
    "s.shift({n})",
    "s.shift()",
    "s.shift({n}).rolling({w}).mean()",
    "s.rolling({w}).max().shift({n})",
    's.rolling({w}, closed="left").mean()',
    "s.shift(1).ewm(span={w}).mean()",
    "s.diff().shift(1)",
    "s.expanding().mean().shift()",
    "s.cumsum() - s",
    "s.rolling(3, center=True).mean().shift(2)",
    "s.shift(-1).shift(2)",
    "s.shift(1) / s.shift(2)",
)
UP_TO_TODAY = (
    "s.rolling({w}).mean()",
    "s.ewm(span={w}).mean()",
    "signal.lfilter(np.ones({w}) / {w}, 1, s)",
    "s.rolling({w}, min_periods=1).mean()",
    "s.rolling({w}).std()",
    "s.rolling({w}).apply(lambda part: part.max() - part.min())",
    "s.diff({n})",
    "s.pct_change()",
    "s.cumsum()",
    "s.expanding().mean()",
    "s - s.shift({n})",
    "s / s.rolling({w}).mean()",
    "s.rolling(3, center=True).mean().shift(1)",
)
TWO_SIDED = (
    "s.rolling({w}, center=True).mean()",
    "signal.savgol_filter(s, 5, 2)",
    "signal.filtfilt(*signal.butter(1, 0.3), s)",
    "ndimage.gaussian_filter1d(s, 1)",
    'np.convolve(s, np.ones({w}) / {w}, mode="same")',
)
AFTER_TODAY = (
    *TWO_SIDED,
    "s.shift(-{n})",
    "s.diff(-1)",
    "s.rolling({w}).mean().shift(-{n})",
    "s.pct_change().shift(-1)",
    "np.gradient(s)",
)
OWN_ROW = ("np.log(s)", "s * 2 + 1", "(s > 50) * 1.0", "s.clip(45, 55)", "np.where(s > 50, 1, 0)")
FEATURES = (BEFORE_TODAY, UP_TO_TODAY, AFTER_TODAY, OWN_ROW)

LABELS = (
    "s.copy()",
    "np.log(s)",
    "(s > 50).astype(int)",
    "s.diff()",
    "(s > s.shift(1)).astype(int)",
    "s.shift(-{n})",
    "s.shift(-1)",
    "(s.shift(-1) > s).astype(int)",
    "s.pct_change({n}).shift(-3)",
    "s.rolling(3).mean().shift(-3)",
)
FILLS = (
    "fillna(0)",
    "fillna(0)",
    "fillna(0)",
    "ffill()",
    "ffill()",
    "ffill()",
    "bfill()",
    "interpolate()",
)
CHOICES = (
    'X, y = df[{kept}], df["y"]',
    'X, y = df[{kept}].to_numpy(), df["y"].to_numpy()',
    'X, y = df.drop(columns={dropped}), df["y"]',
    'X, y = df.drop({dropped}, axis=1).values, df["y"].values',
    'names = [name for name in df.columns if name not in {dropped}]\nX, y = df[names], df["y"]',
    'X, y = df.loc[:, {kept}], df.loc[:, "y"]',
)

# The label lies `gap` rows after the one that follows the window.
WINDOWS = {
    "loop over starts": (
        "X, y = [], []\n"
        "for i in range(len(values) - width - gap):\n"
        "    X.append(values[i : i + width].ravel())\n"
        "    y.append(target[i + width + gap])\n"
        "X, y = np.array(X), np.array(y)"
    ),
    "loop over ends": (
        "X, y = [], []\n"
        "for end in range(width, len(values) - 2):\n"
        "    X.append(values[end - width : end].ravel())\n"
        "    y.append(values[end + gap, 1])\n"
        "X, y = np.array(X), np.array(y)"
    ),
    "while loop": (
        "X, y, start = [], [], 0\n"
        "while start + width + gap < len(values):\n"
        "    X.append(values[start : start + width].ravel())\n"
        "    y.append(target[start + width + gap])\n"
        "    start += 1\n"
        "X, y = np.array(X), np.array(y)"
    ),
    "comprehensions": (
        "X = np.array([values[i : i + width].ravel() for i in range(len(values) - width - gap)])\n"
        "y = np.array([target[i + width + gap] for i in range(len(values) - width - gap)])"
    ),
    "comprehension and slice": (
        "X = np.stack([values[i : i + width].ravel() for i in range(len(values) - width - gap)])\n"
        "y = target[width + gap :]"
    ),
    "sliding view": (
        "X = sliding_window_view(values, width, axis=0).reshape(-1, 3 * width)\n"
        "X, y = X[: len(X) - 1 - gap], target[width + gap :]"
    ),
    "filled array": (
        "count = len(values) - width - gap\n"
        "X, y = np.zeros((count, 3 * width)), np.zeros(count)\n"
        "for i in range(count):\n"
        "    X[i] = values[i : i + width].ravel()\n"
        "    y[i] = target[i + width + gap]"
    ),
}

_SIDES = "X_train, X_test, y_train, y_test"
_SCORE = "\nRidge().fit(X_train, y_train).score(X_test, y_test)"
_FOLDS = (
    "X, y = np.asarray(X), np.asarray(y)\n"
    "for train, test in {}.split(X):\n"
    "    Ridge().fit(X[train], y[train]).score(X[test], y[test])"
)
SPLITS = {
    "latest rows": f"{_SIDES} = train_test_split(X, y, shuffle=False){_SCORE}",
    "slices": (
        f"edge = int(0.7 * len(X))\n{_SIDES} = X[:edge], X[edge:], y[:edge], y[edge:]{_SCORE}"
    ),
    "forward folds": "cross_val_score(Ridge(), X, y, cv=TimeSeriesSplit(3))",
    "loop over forward folds": _FOLDS.format("TimeSeriesSplit(2)"),
    "random split": f"{_SIDES} = train_test_split(X, y, random_state=0){_SCORE}",
    "shuffled folds": _FOLDS.format("KFold(2, shuffle=True, random_state=0)"),
}
SERIES_SPLITS = {"plain folds": "cross_val_score(Ridge(), X, y, cv=3)"}
PANEL_SPLITS = {
    "folds by site": 'cross_val_score(Ridge(), X, y, groups=df["site"], cv=GroupKFold(3))',
    "one site held out": (
        'held = (df["site"] == 1).to_numpy()\n'
        f"{_SIDES} = X[~held], X[held], y[~held], y[held]{_SCORE}"
    ),
}
ARRAY_SPLITS = {
    "permutation": (
        "order = np.random.default_rng(0).permutation(len(X))\n"
        "train, test = order[:25], order[25:]\n"
        f"{_SIDES} = X[train], X[test], y[train], y[test]{_SCORE}"
    )
}

IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "sliding_window_view": "from numpy.lib.stride_tricks import sliding_window_view",
    **{name: f"from scipy import {name}" for name in ("ndimage", "signal")},
    "Ridge": "from sklearn.linear_model import Ridge",
    **{
        name: f"from sklearn.model_selection import {name}"
        for name in (
            "GroupKFold",
            "KFold",
            "TimeSeriesSplit",
            "cross_val_score",
            "train_test_split",
        )
    },
}
