"""`clear` is a promise. Each of these programs may leak by a way that no rule can see."""

import re
from pathlib import Path

import pytest

from leaklint import audit_paths
from tests.audit.programs import READ, SCORE, SPLIT, TRAIN, audited, verdicts
from tests.scratch import CHECKOUT, write

HEAD = "import math, operator, threading, cv2, scipy\nfrom sklearn.metrics import r2_score\n" + READ
BEFORE_THE_SPLIT = [
    "acme.mend({'x': X})",
    "acme.mend([X])",
    "acme.mend(X.values)",
    "acme.mend(X['a'])",
    "acme.Cleaner(X).run()",
    "cleaner = acme.Cleaner(); cleaner.data = X; cleaner.run()",
    "X = X[acme.best_columns(X, y)]",
    "X = X.drop(columns=[c for c in X if acme.is_weak(X[c], y)])",
    "X = X[acme.inliers(X, y)]; y = y[X.index]",
    "X = X * (2 if acme.test(X, y) else 1)",
    "X = X - acme.shrink(X.mean())",
    "X = X[[c for c in X if scipy.stats.somersd(X[c], y).pvalue < 0.05]]",
    "X = X.iloc[:, np.lexsort(X.values)[:5]]",
    "X = X.groupby('town').transform(acme.mend)",
    "sums = []\nfor label in np.unique(y):\n    total = np.zeros((8, 8))\n"
    "    for row in X.values[y == label]:\n        total += np.cov(row)\n    sums.append(total)\n"
    "_, axes = np.linalg.eigh(sums[0])\nX = np.array([axes.T @ row for row in X.values])",
    "y = acme.smooth(y)",
    "X['a'] = X['a'] - X['a'].min()",
    "X = pd.concat([X, acme.features()], axis=1)",
    "X = X.merge(acme.features(), on='id')",
    "exec(open('prepare.py').read())",
    "X['a'] = X['a'] - math.fsum(X['a'])",
    "X['a'] = operator.sub(X['a'], X['a'].mean())",
    "X = cv2.normalize(X.values, None)",
    "threading.Thread(target=acme.mend, args=(X,)).start()",
    "total = 0\nfor area in X['a']:\n    total += area\nX['a'] = X['a'] - total / len(X)",
    "@acme.scaled\ndef prepare(table):\n    return table\nX = prepare(X)",
    "def centred(f):\n    return lambda t: f(t - t.mean())\n"
    "@centred\ndef prepare(table):\n    return table\nX = prepare(X)",
    "class Own(acme.Base):\n    def __init__(self, t):\n        self.t = t\n        self.mend()\n"
    "X = Own(X).t",
    "def prepare():\n    global X\n    X = X - X.mean()\nacme.run(prepare)",
    "X = np.load('x.npy'); acme.mend(X)",
    "X = np.array([acme.read(path) for path in paths])",
    "X = np.array([row for row in acme.ROWS])",
    "from acme import train_test_split",
]
AFTER_TRAINING = [
    "acme.Trainer(model).run(X, y)",
    "acme.polish(model)",
    "acme.run(model.fit, X, y)",
    "acme.run(lambda: model.fit(X, y))",
    "model.refine(X_test, y_test)",
    "model.coef_ = np.linalg.lstsq(X, y)[0]",
    "getattr(model, name)(X, y)",
]
MODELS = [
    "Ridge(alpha=acme.tune(X, y))",
    "Ridge(**acme.tune(X, y))",
    "acme.Ridge()",
    "make_pipeline(acme.StandardScaler(), Ridge())",
    "VotingRegressor([('a', acme.Oracle(X, y))])",
]
SCORES = [
    "r2_score(y_test, acme.adjust(model.predict(X_test), y_test))",
    "p = model.predict(X_test); acme.adjust(p, y_test); r2_score(y_test, p)",
    "r2_score(y_test, model.predict(X_test) + acme.other(X_test))",
    "cross_val_score(model, X, y, cv=acme.Folds())",
    "acme.cross_val_score(model, X, y)",
    "acme.run(model, X_test, y_test)",
    "for a, b in acme.KFold().split(X):\n"
    "    Ridge().fit(X.iloc[a], y.iloc[a]).score(X.iloc[b], y.iloc[b])",
]
PROGRAMS = {
    **{text: f"{text}\n{SPLIT}{TRAIN}{SCORE}" for text in BEFORE_THE_SPLIT},
    **{text: f"{SPLIT}{TRAIN}{text}\n{SCORE}" for text in AFTER_TRAINING},
    **{text: SPLIT + TRAIN.replace("Ridge()", text) + SCORE for text in MODELS},
    **{text: SPLIT + TRAIN + text for text in SCORES},
}
FAULTY_CASES = [
    path
    for path in sorted((CHECKOUT / "fixtures" / "cases").rglob("*.py"))
    if "opt_in" not in path.parts and re.search(r"# expect: LKL", path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_is_unknown_and_says_where(name):
    scores = audited(HEAD + PROGRAMS[name])
    assert {score.verdict for score in scores} == {"unknown"}
    assert all(reason.line and reason.remedy for score in scores for reason in score.reasons)


def test_a_statistic_is_followed_through_the_math_module():
    assert verdicts(HEAD + "X = X / math.sqrt(X.a.var())\n" + SPLIT + TRAIN + SCORE) == ["leaky"]


def test_rows_that_are_gathered_after_a_step_are_not_plain():
    text = "totals = df.groupby('id').mean()\nrows = pd.DataFrame({'id': df.id.unique()})\n"
    text += "X = SimpleImputer().fit_transform(rows.merge(totals, on='id'))\n"
    assert "clear" not in verdicts(READ.replace("import acme", "") + text + SPLIT + TRAIN + SCORE)


@pytest.mark.parametrize("totals", ["resample('h').mean()", "groupby('day').sum().reset_index()"])
def test_totals_do_not_hide_a_feature_from_the_label(totals):
    text = (
        f"df = pd.read_csv('a.csv')\ndf['a'] = df.y * 2\ndf = df.{totals}\nX, y = df[['a']], df.y\n"
    )
    assert "clear" not in verdicts(text + SPLIT + TRAIN + SCORE)


def test_a_forecaster_that_is_updated_with_the_scored_rows():
    text = "from pmdarima import auto_arima\nmodel = auto_arima(y[:-9])\nmodel.update(y[-9:])\n"
    assert verdicts(HEAD + text + "r2_score(y[-9:], model.predict_in_sample())") == ["unknown"]


def test_what_escapes_after_a_score_leaves_it_clear():
    assert verdicts(HEAD + SPLIT + TRAIN + SCORE + "acme.mend(X, model)") == ["clear"]


def test_no_faulty_case_passes():
    for number, path in enumerate(FAULTY_CASES):
        write(f"{number}/leaklint.toml", "")
        write(f"{number}/case.py", path.read_text(encoding="utf-8"))
    leaky = {Path(s.path).parent.name for s in audit_paths(".").scores if s.verdict == "leaky"}
    assert [path.name for n, path in enumerate(FAULTY_CASES) if str(n) not in leaky] == []


TRAINING_STAGE = READ.replace("homes", "clean") + SPLIT + TRAIN + SCORE
COPY = "pd.read_csv('raw.csv').dropna().to_csv('clean.csv')"


def test_a_file_that_two_programs_write_may_hold_anything():
    write("leaklint.toml", "")
    write("prepare.py", COPY)
    assert verdicts(TRAINING_STAGE) == ["clear"]
    write("prepare_again.py", COPY)
    (score,) = audited(TRAINING_STAGE)
    assert score.verdict == "unknown"
    assert "prepare.py" in score.reasons[0].message


def test_a_stored_model_is_judged_by_the_program_that_trains_it():
    write("leaklint.toml", "")
    store = "joblib.dump(model, 'model.pkl')\nX_test.assign(price=y_test).to_csv('test.csv')"
    write("fit.py", "import joblib\n" + READ + SPLIT + TRAIN + store)
    text = "import joblib\nfrom sklearn.metrics import r2_score\nrows = pd.read_csv('test.csv')\n"
    text += "r2_score(rows.price, joblib.load('model.pkl').predict(rows.drop(columns='price')))"
    assert verdicts(text, name="evaluate.py") == ["clear"]
