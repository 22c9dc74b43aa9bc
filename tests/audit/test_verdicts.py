from pathlib import Path

import pytest

from leaklint import audit_paths, lint_paths
from tests.audit.programs import (
    LEAKY,
    READ,
    SCALE,
    SCORE,
    SOUND,
    SPLIT,
    TRAIN,
    UNSEEN,
    audited,
    verdicts,
)
from tests.oracle.experiment import run_experiment
from tests.oracle.generator import generate
from tests.scratch import CHECKOUT, invoke, write

PREDICT = "predicted = model.predict(X_test)\n"
REST = SPLIT + TRAIN + SCORE
CLEAR = {
    "a split": SOUND,
    "a pipeline in folds": READ + "cross_val_score(make_pipeline(StandardScaler(), Ridge()), X, y)",
    "a search": READ + "GridSearchCV(Ridge(), grid).fit(X, y)",
    "two files": "a, b = pd.read_csv('a.csv'), pd.read_csv('b.csv')\n"
    "Ridge().fit(a[['x']], a.y).score(b[['x']], b.y)",
    "a date in the index": READ + "a, b = df[df.index < day], df[df.index >= day]\n"
    "Ridge().fit(a[['x']], a.y).score(b[['x']], b.y)",
    "a metric by hand": READ + SPLIT + TRAIN + PREDICT + "print((predicted == y_test).mean())",
    "text cleaned by the standard library": "import re\n"
    + READ
    + "X['a'] = X['a'].apply(lambda text: re.sub('a', 'b', text))\n"
    + REST,
    "a bundled data set": "from keras.datasets import mnist\n"
    "(X_train, y_train), (X_test, y_test) = mnist.load_data()\n" + TRAIN + SCORE,
    "folders of images": "images = ImageDataGenerator()\n"
    "a, b = images.flow_from_directory('old'), images.flow_from_directory('new')\n"
    "Sequential().fit(a, validation_data=b)",
    "made-up rows": "rng = np.random.default_rng(0)\n"
    "df = pd.DataFrame({'a': rng.random(99), 'y': rng.normal(size=99)})\nX, y = df[['a']], df.y\n"
    + REST,
    "images read in a loop": "import cv2, os\nprint(pd.read_csv('a.csv').a.mean())\n"
    "X, y = [], []\nfor name in os.listdir('a'):\n"
    "    X.append(cv2.resize(cv2.imread(name), (9, 9)))\n    y.append(name.split('_')[0])\n"
    "X = np.array(X) / 255\n" + REST,
    "a function of one row": READ + "X = np.array([np.fft.fft(row) for row in X.values])\n" + REST,
    "a counter as a column": READ + "X['t'] = np.arange(len(X))\n" + REST,
    "a table that is shown": "import streamlit as st\n" + READ + "st.dataframe(X)\n" + REST,
    "an indicator": "import talib\n" + READ + "X['r'] = talib.RSI(X.area)\n"
    "Ridge().fit(X[:90], y[:90]).score(X[90:], y[90:])",
    "the next season": READ + "a, b = df[df.year < year], df[df.year == year]\n"
    "Ridge().fit(a[['x']], a.y).score(b[['x']], b.y)",
    "features from public weights": "from keras.applications import VGG16\n"
    + READ
    + "X = VGG16().predict(X)\n"
    + REST,
    "a familiar library's own model": "from sktime.classification import Arsenal\n"
    + SOUND.replace("Ridge", "Arsenal"),
    "training rows that are only watched": READ
    + SPLIT
    + "XGBRegressor().fit(X_train, y_train, eval_set=[(X_train, y_train), (X_test, y_test)])",
    "axes that are handed in": READ + "axes.scatter(X.area, y)\n" + REST,
    "a model that is asked something": READ + SPLIT + TRAIN + "model.get_leaves(X)\n" + SCORE,
    "a data set of another library": "import catboost.datasets\n"
    "df, _ = catboost.datasets.amazon()\ncross_val_score(Ridge(), df[['a']], df.y)",
    "the lines of a file": "with open('a.txt') as f:\n    X = f.readlines()\n"
    "y = [line[0] for line in X]\n" + REST,
    "a made-up curve": "import numpy as np\nfrom sklearn.linear_model import Ridge\n"
    "from sklearn.model_selection import cross_val_score\n"
    "x = np.linspace(0, 1)\ny = np.sin(x) + np.random.normal(size=50)\n"
    "cross_val_score(Ridge(), x.reshape(-1, 1), y)",
    "a part of a date": READ + "X['week'] = X.index.isocalendar().week\n" + REST,
    "a later year": READ + "a, b = df[df.year <= 2018], df[df.year == 2020]\n"
    "Ridge().fit(a[['x']], a.y).score(b[['x']], b.y)",
    "embeddings": "from transformers import AutoModel\n"
    + READ
    + "X = AutoModel.from_pretrained('bert')(X).last_hidden_state\n"
    + REST,
    "beside a constant guess": SOUND + "mean_squared_error(y_test, [y_train.mean()] * 9)",
    "beside a baseline": SOUND + "mean_squared_error(df.price, df.last_price)",
    "beside a plot": SOUND + "acme.draw(y_test, model.predict(X_test))",
    "beside a function that nothing uses": SOUND + "def old(m, a, b):\n    return m.score(a, b)",
}
# Each with the line to blame, and a word of the reason.
UNKNOWN = {
    "an installed function": (UNSEEN, 4, "acme.prepare"),
    "one that works in place": (READ + "acme.mend(X)\n" + REST, 4, "acme.mend"),
    "one that is applied": (READ + "X = X.apply(acme.mend)\n" + REST, 4, "acme.mend"),
    "one that is handed both sides": (
        READ
        + SPLIT
        + "shift = acme.centre(X_train, X_test)\nX_train = X_train - shift\n"
        + TRAIN
        + SCORE,
        5,
        "acme.centre",
    ),
    "a loader": ("import acme\nX, y = acme.load()\n" + REST, 2, "acme.load"),
    "a splitter": (
        READ + "X_train, X_test, y_train, y_test = acme.part(X, y)\n" + TRAIN + SCORE,
        4,
        "names",
    ),
    "a model": (READ + SPLIT + TRAIN.replace("Ridge", "acme.Oracle") + SCORE, 5, "Oracle"),
    "a step known by name": (
        READ + "cross_val_score(make_pipeline(acme.FancyScaler(), Ridge()), X, y)",
        4,
        "its name",
    ),
    "a stored model": (READ + SPLIT + "model = joblib.load('m')\n" + SCORE, 6, "not traced"),
    "a stored model's predictions": (
        READ + SPLIT + "model = joblib.load('m')\n" + PREDICT + "r2_score(y_test, predicted)",
        6,
        "trained out of sight",
    ),
    "unbound names": (TRAIN + SCORE, 1, "X_train"),
    "parameters": ("def run(X, y):\n    cross_val_score(Ridge(), X, y)", 2, "no checked file"),
    "rows that partly trained": (READ + SPLIT + TRAIN + "model.score(X, y)", 6, "some of these"),
    "two unrelated masks": (
        READ + "a, b = df[df.u > 0], df[df.v > 0]\nRidge().fit(a[['x']], a.y).score(b[['x']], b.y)",
        4,
        "apart",
    ),
    "a moving window": (
        READ + "for i in range(50, len(X)):\n"
        "    Ridge().fit(X[i - 50 : i], y[i - 50 : i]).score(X[i : i + 5], y[i : i + 5])",
        5,
        "told apart",
    ),
    "slices of totals": (
        READ + "t = df.groupby('k').sum()\n"
        "Ridge().fit(t[['a']][:9], t.y[:9]).score(t[['a']][9:], t.y)",
        5,
        "told apart",
    ),
    "a stacked model": (
        READ + "X['p'] = Lasso().fit(X, y).predict(X)\n" + REST,
        4,
        "predictions are features",
    ),
    "a statement that cannot be read": (READ + "X = = 1\n" + REST, 4, "skipped"),
    "too many conditions": (
        READ + "".join(f"if mode == 'm{n}': X = X * {n}\n" for n in range(200)) + REST,
        None,
        "too many conditions",
    ),
}
UNMODELLED = {
    "a trainer": "from acme import Trainer\ntrainer = Trainer(network, rows)\ntrainer.train()",
    "a stream": "import acme\nfor a, b in rows:\n    acme.model.learn_one(a, b)",
    "a learner": "from acme import learner\nlearner(batches).fine_tune(3)",
    "training by keywords": "import acme\nacme.AutoML().train(y='price', training_frame=rows)",
    "a comparison of models": "from acme import *\nsetup(rows)\ncompare_models()",
    "an unlisted model that is never scored": READ + "acme.Oracle().fit(X, y)",
}


@pytest.mark.parametrize("name", CLEAR)
def test_clear(name):
    assert verdicts(CLEAR[name]) == ["clear"]


@pytest.mark.parametrize("name", UNKNOWN)
def test_unknown_with_the_place_and_the_reason(name):
    text, line, word = UNKNOWN[name]
    (score,) = audited(text)
    assert score.verdict == "unknown"
    assert any(word in reason.message and line in (None, reason.line) for reason in score.reasons)


@pytest.mark.parametrize("name", UNMODELLED)
def test_an_api_that_is_not_modelled_is_unknown_and_not_silence(name):
    assert set(verdicts(UNMODELLED[name])) == {"unknown"}


def test_it_is_unknown_beside_a_clear_score_too():
    assert verdicts(SOUND + UNMODELLED["a trainer"]) == ["clear", "unknown"]


def test_the_remedy_for_an_unseen_function_works():
    ((reason,),) = (score.reasons for score in audited(UNSEEN))
    assert "`source-roots`" in reason.remedy
    write("vendor/acme.py", "def prepare(table):\n    return table * 2")
    write("leaklint.toml", 'source-roots = ["vendor"]')
    assert verdicts(UNSEEN) == ["clear"]


def test_a_declared_function_is_taken_at_its_word():
    write("leaklint.toml", 'stateless-steps = ["acme.prepare"]')
    assert verdicts(UNSEEN) == ["clear"]
    write("leaklint.toml", 'learning-steps = ["acme.prepare"]')
    assert verdicts(UNSEEN) == ["leaky"]


def test_a_network_that_learns_from_batches_of_a_slice_is_scored_on_its_training_rows():
    text = READ + "net, early = nn.Linear(3, 1), X[:90]\nfor batch in DataLoader(early):\n"
    text += "    nn.MSELoss()(net(batch), y).backward()\nmean_squared_error(y[:90], net(early))"
    assert verdicts(text) == ["training"]


def test_a_second_fit_holds_out_the_same_rows():
    fit = "net.fit(X, y, validation_split=0.2)\n"
    assert verdicts(READ + "net = Sequential()\n" + fit + fit) == ["clear", "clear"]


FORECASTS = {
    "from statsmodels.tsa.arima.model import ARIMA": "ARIMA(ROWS.price).fit().forecast(9)",
    "import statsmodels.api": "sm.tsa.SARIMAX(ROWS.price).fit().get_forecast().predicted_mean",
    "from pmdarima import auto_arima": "auto_arima(ROWS.price).predict(n_periods=9)",
    "from prophet import Prophet": "Prophet().fit(ROWS).predict(test[['ds']])['yhat']",
}


@pytest.mark.parametrize("imports", FORECASTS)
@pytest.mark.parametrize(("rows", "verdict"), [("train", "clear"), ("df", "leaky")])
def test_a_forecast_is_scored_on_the_rows_that_it_is_set_against(imports, rows, verdict):
    text = f"{imports}\n{READ}train, test = df[:-9], df[-9:]\n"
    text += f"mean_squared_error(test.price, {FORECASTS[imports].replace('ROWS', rows)})"
    assert verdicts(text) == [verdict]


def test_a_score_on_the_training_rows():
    assert verdicts(SOUND + "model.score(X_train, y_train)") == ["clear", "training"]


def test_code_that_scores_nothing_has_no_entry():
    assert verdicts(READ + SPLIT + TRAIN + PREDICT + "model.train()\nz_score(X)") == []


def test_each_metric_is_an_entry():
    text = (
        READ + SPLIT + TRAIN + PREDICT + "r2_score(y_test, predicted)\nf1_score(y_test, predicted)"
    )
    assert [(score.line, score.metric) for score in audited(text)] == [
        (7, "r2_score"),
        (8, "f1_score"),
    ]


def test_a_finding_spoils_only_the_scores_that_it_reaches():
    text = SOUND + "cross_val_score(Ridge(), StandardScaler().fit_transform(X_train), y_train)\n"
    text += "Ridge().fit(df, y).score(df, y)\nRidge().fit(X, y).score(X_test, y_test)"
    assert verdicts(text) == ["clear", "leaky", "leaky", "leaky"]


def test_a_feature_from_the_label_spoils_only_the_models_that_use_it():
    text = READ + "cross_val_score(Ridge(), X, y)\nX['ratio'] = df.price / df.area\n"
    assert verdicts(text + "cross_val_score(Ridge(), X, y)") == ["clear", "leaky"]


def test_one_leaky_arm_is_enough():
    text = READ + f"if args.a: X = X * 2\nelse: {SCALE}\n" + SPLIT + TRAIN
    assert verdicts(text + f"if args.b: {SCORE}") == ["leaky"]


def test_spoiled_predictions_are_shown_though_they_are_scored_elsewhere():
    text = READ + SPLIT + "scaler = StandardScaler()\n"
    text += "model = Ridge().fit(scaler.fit_transform(X_train), y_train)\n"
    text += "model.score(scaler.transform(X_test), y_test)\n"
    text += "model.predict(scaler.fit_transform(pd.read_csv('new.csv')))"
    assert verdicts(text) == ["clear", "leaky"]


def test_a_finding_with_no_model_in_sight_is_shown():
    (score,) = audited(READ + SCALE + "\n" + SPLIT)
    assert (score.verdict, score.line, score.findings[0].rule) == ("leaky", 4, "LKL101")


def test_the_stages_are_in_order_with_the_rows_that_each_learned_from():
    text = READ + "X = X.fillna(X.median())\n" + SPLIT
    (score,) = audited(text + TRAIN.replace("Ridge()", "make_pipeline(PCA(), Ridge())") + SCORE)
    assert [(s.kind, s.name, s.at.line, s.lane, s.rules) for s in score.stages] == [
        ("source", "homes.csv", 2, "both", ()),
        ("step", "median", 4, "both", ("LKL101",)),
        ("split", "split at random", 5, "both", ()),
        ("step", "PCA", 6, "training", ()),
        ("model", "Ridge", 6, "training", ()),
    ]


@pytest.mark.parametrize(
    ("before", "comment", "reason"),
    [
        ("", "  # noqa: LKL101 - bounds are physical", "bounds are physical"),
        ("", "  # agreed  # noqa", "agreed"),
        ("", "  # type: ignore  # noqa: LKL101", ""),
        ("# leaklint: noqa: LKL101 -- a teaching example\n", "", "a teaching example"),
    ],
)
def test_a_suppressed_finding_counts_with_its_reason(before, comment, reason):
    (score,) = audited(before + LEAKY.replace(SCALE, SCALE + comment))
    (leak,) = score.findings
    assert (score.verdict, leak.silenced, leak.justification) == ("leaky", "comment", reason)
    assert lint_paths("train.py").findings == ()


def test_a_baselined_finding_counts():
    write("train.py", LEAKY)
    invoke("check", "--write-baseline", "baseline.json")
    (score,) = audited(LEAKY, baseline="baseline.json")
    assert (score.verdict, score.findings[0].silenced) == ("leaky", "baseline")


@pytest.mark.parametrize(
    "setting",
    ['ignore = ["LKL101"]', 'min-impact = "large"', 'per-file-ignores = {"train.py" = ["ALL"]}'],
)
def test_settings_that_hide_a_finding_clear_no_score(setting):
    write("leaklint.toml", setting)
    (score,) = audited(LEAKY)
    assert (score.verdict, score.findings[0].silenced) == ("leaky", "settings")


def test_a_helper_is_judged_by_its_callers():
    write("scoring.py", "def report(model, rows, labels):\n    print(model.score(rows, labels))")
    assert [score.verdict for score in audit_paths(".").scores] == ["unknown"]
    calls = "report(model, X_test, y_test)\nreport(model, X_train, y_train)"
    write("train.py", "from scoring import report\n" + READ + SPLIT + TRAIN + calls)
    scores = [(Path(s.path).name, s.line, s.verdict) for s in audit_paths(".").scores]
    assert scores == [("train.py", 7, "clear"), ("train.py", 8, "training")]
    assert audit_paths(".").scores[0].subject == "of `Ridge` on `X_test`"


def test_a_leak_inside_an_imported_module_reaches_the_score():
    body = "".join(f"    {line}\n" for line in (READ + SCALE + "\n" + SPLIT).splitlines())
    write("data.py", f"def load():\n{body}    return X_train, X_test, y_train, y_test")
    text = "from data import load\nX_train, X_test, y_train, y_test = load()\n" + TRAIN + SCORE
    (score,) = audited(text)
    assert (score.verdict, score.findings[0].path) == ("leaky", "data.py")


def test_the_sample_notebooks():
    scores = audit_paths(CHECKOUT / "fixtures" / "notebooks").scores
    assert [(score.cell, score.verdict) for score in scores] == [(9, "leaky"), (8, "clear")]


@pytest.mark.parametrize("seed", range(40))
def test_no_workflow_that_leaks_by_experiment_is_clear(seed):
    program = generate(seed).text
    found = set(verdicts(program))
    assert ("leaky" in found) == any(run_experiment(program)), program


def test_a_cap_inside_an_imported_module_has_a_remedy_for_this_file():
    arms = "".join(f"    if mode == 'm{n}': t = t - t.mean(axis=1)\n" for n in range(200))
    write("tools.py", f"def prepare(t, mode):\n{arms}    return t")
    text = "import tools\n" + READ + "X = tools.prepare(X, args.mode)\n" + REST
    (score,) = audited(text)
    (warning,) = lint_paths("train.py").problems
    assert (score.verdict, warning.line) == ("unknown", 5)
    assert "`stateless-steps`" in warning.message
    write("leaklint.toml", 'stateless-steps = ["tools.prepare"]')
    assert (verdicts(text), lint_paths("train.py").problems) == (["clear"], ())
