"""The tables of classes, against the libraries themselves."""

import copy
import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.linear_model import LogisticRegression

from leaklint import reference
from leaklint.domain.steps import Kind
from leaklint.libraries.effects import settings
from leaklint.libraries.estimators.classes import LEARNING, STATELESS, UNDERSAMPLERS, kind_of
from leaklint.libraries.knowledge import handler_for
from tests.libraries.effects import real
from tests.libraries.probes.running import KEPT, are_alike, made_up, values

pytestmark = pytest.mark.filterwarnings("ignore")

SPLITTERS = [
    f"sklearn.{name}"
    for name, member in inspect.getmembers(model_selection, inspect.isclass)
    if hasattr(member, "split") and not name.startswith("Base") and name != "PredefinedSplit"
]
REFERENCE = [f"leaklint.{n}" for n in reference.__all__ if inspect.isclass(getattr(reference, n))]
STEPS = [
    key
    for key, made in real.estimators().items()
    if made.__name__ in LEARNING.keys() | STATELESS and hasattr(made, "fit_transform")
]


@pytest.mark.parametrize("key", sorted({*real.estimators(), *SPLITTERS, *REFERENCE}))
def test_every_class_is_classified(key):
    assert handler_for(key) is not None


def test_every_sampler_either_adds_rows_or_only_leaves_them_out():
    for made in real.estimators().values():
        if hasattr(made, "fit_resample") and (name := made.__name__) != "Pipeline":
            adds_rows = ".over_sampling" in made.__module__ or ".combine" in made.__module__
            assert (LEARNING.get(name) is Kind.RESAMPLE) == adds_rows, name
            assert (name in UNDERSAMPLERS) != adds_rows, name


def alike_at_first(table):
    """Columns that are constant, or copies of another, in the first version of the data only."""
    return table[["a", "b"]].assign(c=table.n, d=(table.k > 3) * 1.0, e=table.n.fillna(9)).fillna(0)


VIEWS = (
    lambda table: table[["a", "b", "c"]],
    lambda table: table[["a", "m", "n"]],
    lambda table: table[["city"]],
    lambda table: table[["city"]].where(table.m.notna()),
    lambda table: table[["a"]] - 1,
    lambda table: table[["a"]].clip(0, 1),
    lambda table: table[["k"]],
    lambda table: table.text,
    lambda table: table[["text"]],
    lambda table: table.city,
    lambda table: pd.DataFrame({name: pd.to_datetime(table[name], unit="D") for name in "ab"}),
    lambda table: np.repeat(table[["a", "b"]].to_numpy()[:, None], 2, 1),
    alike_at_first,
)
OWN_VIEWS = {
    "DictVectorizer": lambda table: [{city: 1} for city in table.city],
    "FeatureHasher": lambda table: [{city: 1} for city in table.city],
    "SelectByInformationValue": lambda t: pd.DataFrame(
        {n: t.id // n % 2 for n in (1, 2, 3, 5)}
    ).add_prefix("c"),
    "KernelCenterer": lambda table: np.outer(table.a, table.a),
}
QUICK = {"random_state": 0, "n_components": 2, "cv": 2, "max_process": 1, "regression": False}
SPECIAL = {
    "ArbitraryDiscretiser": {"binning_dict": {"a": [0, 1, 99]}},
    "ArbitraryOutlierCapper": {"max_capping_dict": {"a": 2}},
    "DatetimeSubtraction": {"variables": "a", "reference": "b"},
    "DecisionTreeFeatures": {"features_to_combine": 1, "param_grid": {"max_depth": [2]}},
    "LatentDirichletAllocation": {"max_iter": 1},
    "MiniBatchSparsePCA": {"max_iter": 2},
    "DictionaryLearning": {"max_iter": 2},
    "DatetimeOrdinal": {"variables": "a"},
    "GenericUnivariateSelect": {"mode": "k_best", "param": 1},
    "MRMR": {"method": "FCQ"},
    "RandomTreesEmbedding": {"n_estimators": 2},
    "WoEEncoder": {"fill_value": 0.1},
    "DropFeatures": {"features_to_drop": "a"},
    "FeatureHasher": {"n_features": 4},
    "GeoDistanceFeatures": {"lat1": "a", "lon1": "b", "lat2": "c", "lon2": "b"},
    "HashingVectorizer": {"n_features": 4},
    "MathFeatures": {"variables": ["a", "b"], "func": "sum"},
    "MiniBatchDictionaryLearning": {"max_iter": 2},
    "PLSSVD": {"n_components": 1},
    "LinearDiscriminantAnalysis": {"n_components": 1},
    "PatchExtractor": {"patch_size": (2, 2)},
    "RareLabelEncoder": {"n_categories": 1, "tol": 0.2},
    "RelativeFeatures": {"variables": ["a"], "reference": ["b"], "func": ["div"]},
    "SelectByInformationValue": {"bins": 2, "threshold": 0.01},
    "SelectKBest": {"k": 1},
    "SelectPercentile": {"percentile": 34},
    "SparseCoder": {"dictionary": np.eye(3)},
    "TSNE": {"max_iter": 250},
    "TextFeatures": {"variables": ["text"]},
    "Winsorizer": {"fold": 1},
    "OutlierTrimmer": {"fold": 1},
}


def built(key, **given):
    made = real.estimators()[key]
    accepted = inspect.signature(made).parameters
    options = {name: value for name, value in QUICK.items() if name in accepted}
    if "estimator" in accepted and accepted["estimator"].default is inspect.Parameter.empty:
        options["estimator"] = LogisticRegression()
    return made(**options | SPECIAL.get(made.__name__, {}) | given)


def first_rows(step, view, table, labels):
    step = copy.deepcopy(step)
    takes_labels = len(inspect.signature(step.fit_transform).parameters) > 1
    result = step.fit_transform(view(table), *[labels][:takes_labels])
    if not isinstance(result, pd.DataFrame):
        return values(result[:KEPT])
    # What a categorical column has learned shows in its codes.
    codes = {name: result[name].cat.codes for name in result.select_dtypes("category")}
    return values(result.assign(**codes).loc[: KEPT - 1])


def changed_by(step, versions, views):
    """A sort of table whose first rows come out otherwise. None if the step takes no such sort."""
    has_run = False
    for view in views:
        try:
            first, *others = (first_rows(step, view, *version) for version in versions)
        except Exception:
            continue
        if not all(are_alike(first, other) for other in others):
            return view
        has_run = True
    assert has_run
    return None


def learns(step):
    own = OWN_VIEWS.get(type(step).__name__)
    versions = [(made_up(version), made_up(version).target) for version in range(3)]
    return changed_by(step, versions, [own] if own else VIEWS)


def reads_labels(step, view):
    table = made_up()
    others = [table.a > table.a.median(), table.c > table.c.median(), table.city == "y"]
    return changed_by(step, [(table, y.astype(int)) for y in (table.target, *others)], [view])


def listed_kind(key, **given):
    package, name = key.split(".")
    return settings.kind_given(name, kind_of(name, package), settings.DEFAULTS.get(key, {}) | given)


@pytest.mark.parametrize("key", STEPS)
def test_a_step_is_listed_as_learning_if_other_rows_change_its_output(key):
    kind, view = listed_kind(key), learns(built(key))
    assert bool(view) == bool(kind)
    if view:
        assert bool(reads_labels(built(key), view)) == (kind in (Kind.TARGET, Kind.SELECT))


GIVEN = {
    "C": 2,
    "categories": [list("uvxyz")],
    "classes": list("uvxyz"),
    "knots": np.linspace(0, 9, 4)[:, None],
    "mapping": [{"col": "city", "mapping": {"x": 1}}],
    "max_categories": 2,
    "max_values": {"a": 9},
    "min_frequency": 9,
    "vocabulary": ["xx", "yy"],
}
SETTINGS = [
    (key, arguments)
    for key in STEPS
    for setting in settings.SETTINGS.get(key.split(".")[1], ())
    if setting.arguments.keys() <= inspect.signature(real.estimators()[key]).parameters.keys()
    for arguments in [
        {n: GIVEN[n] if v is settings.GIVEN else v for n, v in setting.arguments.items()}
    ]
]


@pytest.mark.parametrize(("key", "arguments"), SETTINGS, ids=[f"{k}{[*a]}" for k, a in SETTINGS])
def test_so_is_a_step_with_arguments_that_change_that(key, arguments):
    spelled = {n: v if isinstance(v, str | int) else "given" for n, v in arguments.items()}
    assert bool(learns(built(key, **arguments))) == bool(listed_kind(key, **spelled))
