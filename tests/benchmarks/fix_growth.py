"""The processor time of marking and of fixing one file, with ten times the findings.

python -m tests.benchmarks.fix_growth [COUNT [SHAPE...]]
"""

import gc
import sys
import time

from leaklint import api
from leaklint.results import Details
from leaklint.runner.garbage import postpone_collection
from leaklint.runner.linter import Input
from leaklint.settings import Options
from tests.fixes.fixing import IMPORTS

ALLOWED_GROWTH = 15
_SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
_SCORE = "print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))\n"
_LOAD = 'df = pd.read_csv("{n}.csv")\nX, y = df.drop(columns="y"), df["y"]\n'
_SCALE = "scaler = StandardScaler()\nX = scaler.fit_transform(X)\n"
_FILL = 'df["c{n}"] = df["c{n}"].fillna(df["c{n}"].mean())\n'
_ONE_TABLE = 'df = pd.read_csv("a.csv")\n'
_TO_MODEL = 'X, y = df.drop(columns="y"), df["y"]\n' + _SPLIT + _SCORE

# What opens the file, what is repeated, and what ends it.
SHAPES = {
    "experiments": ("", _LOAD + _SCALE + _SPLIT + _SCORE, ""),
    "functions": (
        "",
        "def run{n}():\n"
        + "".join(map("    {}\n".format, (_LOAD + _SCALE + _SPLIT + _SCORE).splitlines())),
        "",
    ),
    "folds": ("", _LOAD + _SCALE + "print(cross_val_score(LogisticRegression(), X, y))\n", ""),
    "refits": (
        "",
        _LOAD + _SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
        "X_test = s.fit_transform(X_test)\n" + _SCORE,
        "",
    ),
    "columns": (_ONE_TABLE, _FILL, _TO_MODEL),
    "held-out-columns": (
        'train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")\n',
        _FILL.replace("df", "train") + _FILL.replace("df", "test"),
        'LogisticRegression().fit(train.drop(columns="y"), train["y"]).predict(test)\n',
    ),
    "withheld": (_ONE_TABLE, _FILL, "df = df.dropna().reset_index()\n" + _TO_MODEL),
}
WORK = {
    "check": Details(),
    "mark": Details(fixable=True),
    "fix": Details(fixing="write", unsafe_fixes=True),
}


def seconds(shape, count, details):
    """The best of three, and the findings that it gave or fixed."""
    head, each, tail = SHAPES[shape]
    text = IMPORTS + head + "".join(each.format(n=n) for n in range(count)) + tail
    given, times = Input("a.py", text.encode(), has_path=False), []
    while len(times) < 3 and sum(times) < 3:
        gc.collect()
        began = time.process_time()
        run = api.run([], Options(find_settings=False), given, details=details)
        times.append(time.process_time() - began)
    fixed = sum(mended.findings for _, mended in run.mended)
    return min(times), fixed if details.fixing else len(run.entries)


def main(count="50", *shapes):
    postpone_collection()  # as the command does
    worst = 0
    for shape in shapes or SHAPES:
        for work, details in WORK.items():
            (few, _), (many, done) = (seconds(shape, int(count) * n, details) for n in (1, 10))
            worst = max(worst, many / few)
            print(f"{shape:17} {work:5} {few:6.2f} s {many:6.2f} s {many / few:5.1f}x {done:5}")
    return int(worst > ALLOWED_GROWTH)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
