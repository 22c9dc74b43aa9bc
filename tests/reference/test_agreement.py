"""On seeded random tables, each transformer gives what scikit-learn's does."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import feature_selection, impute, preprocessing
from sklearn.feature_extraction import text
from sklearn.model_selection import KFold

from leaklint import reference as ref

pytestmark = pytest.mark.filterwarnings("ignore")
SEEDS = range(12)
WORDS = ["the", "and", "a", "Good", "good", "food", "slow", "café", "it's", "x1", "cat", "ran"]


def numbers(rng, missing=0.0):
    """Columns of many scales; then one with ties, a constant one, and perhaps an empty one."""
    rows, width = rng.integers(20, 60), rng.integers(2, 5)
    X = rng.normal(rng.normal(size=width) * 10, 10 ** rng.uniform(-2, 2, width), (rows, width))
    X = np.column_stack([X, rng.integers(3, size=rows), np.full(rows, 0.1)])
    if missing:
        X[rng.random(X.shape) < missing] = np.nan
        X = np.insert(X, rng.integers(width), np.nan, axis=1)
    return X


def categories(rng):
    rows = rng.integers(20, 60)
    letters = pd.Series(rng.choice(list("abcdefghij"), rows, p=rng.dirichlet(np.ones(10))))
    return pd.DataFrame(
        {
            "letter": letters.mask(rng.random(rows) < 0.1),
            "number": rng.geometric(0.4, rows),
            "real": rng.choice([0.5, 1.5, np.nan], rows),
            "flag": rng.choice(["no", "yes"], rows),
            "constant": "same",
        }
    )


def documents(rng):
    return [" ".join(rng.choice(WORDS, rng.integers(9))) + "!" for _ in range(30)]


def twins(module, name, **parameters):
    return getattr(ref, name)(**parameters), getattr(module, name)(**parameters)


def assert_same(ours, theirs):
    assert sparse.issparse(ours) == sparse.issparse(theirs)
    if sparse.issparse(ours):
        ours, theirs = ours.toarray(), theirs.toarray()
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-9)


def assert_agree(ours, theirs, X, y=None):
    """Fit on the first half; transform all, so that the second half brings new values."""
    half = np.shape(X)[0] // 2
    for step in (ours, theirs):
        step.fit(X[:half], None if y is None else y[:half])
    assert_same(ours.transform(X), theirs.transform(X))
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.fixture(params=SEEDS)
def rng(request):
    return np.random.default_rng(request.param)


def test_scalers(rng):
    X = numbers(rng, missing=0.2)
    for ours, theirs in (
        twins(preprocessing, "StandardScaler"),
        twins(preprocessing, "StandardScaler", with_mean=False),
        twins(preprocessing, "StandardScaler", with_std=False),
        twins(preprocessing, "MinMaxScaler"),
        twins(preprocessing, "MinMaxScaler", feature_range=(-2, 3)),
    ):
        assert_agree(ours, theirs, X)
        assert_same(ours.inverse_transform(X), theirs.inverse_transform(X))


def test_sparse_scaling(rng):
    X = sparse.csr_matrix(numbers(rng))
    ours, theirs = twins(preprocessing, "StandardScaler", with_mean=False)
    assert_agree(ours, theirs, X)
    assert_same(ours.inverse_transform(X), theirs.inverse_transform(X))


def test_row_wise_steps(rng):
    X = numbers(rng)
    X[3] = 0
    for table in (X, sparse.csr_matrix(X), sparse.csc_array(X)):
        for norm in ("l1", "l2", "max"):
            assert_agree(*twins(preprocessing, "Normalizer", norm=norm), table)
        logarithm = preprocessing.FunctionTransformer(np.log1p)
        assert_same(ref.Log1pTransformer().transform(abs(table)), logarithm.transform(abs(table)))


@pytest.mark.parametrize("keep", [False, True])
def test_simple_imputer(rng, keep):
    X = numbers(rng, missing=0.3)
    for strategy in ("mean", "median", "most_frequent"):
        shared = {"strategy": strategy, "keep_empty_features": keep}
        assert_agree(*twins(impute, "SimpleImputer", **shared), X)
        marked = np.nan_to_num(X, nan=-1)
        assert_agree(*twins(impute, "SimpleImputer", missing_values=-1, **shared), marked)
    constant = {"strategy": "constant", "fill_value": 7, "keep_empty_features": True}
    assert_agree(*twins(impute, "SimpleImputer", **constant), X)


def test_simple_imputer_on_strings(rng):
    X = categories(rng)
    for strategy in ("most_frequent", "constant"):
        ours, theirs = twins(impute, "SimpleImputer", strategy=strategy)
        assert ours.fit_transform(X).tolist() == theirs.fit_transform(X).tolist()


def test_knn_imputer(rng):
    X = rng.normal(size=(50, 4))  # no ties, which either side may break as it likes
    X[rng.random(X.shape) < 0.4] = np.nan
    X = np.insert(X, 1, np.nan, axis=1)
    for k in (1, 5, 40):
        assert_agree(*twins(impute, "KNNImputer", n_neighbors=k), X)
    # Values only: scikit-learn gives no name to an empty column that it keeps.
    ours, theirs = twins(impute, "KNNImputer", keep_empty_features=True)
    assert_same(ours.fit_transform(X), theirs.fit_transform(X))


def test_bins(rng):
    X = numbers(rng)
    for strategy in ("uniform", "quantile"):
        for encode in ("onehot", "onehot-dense", "ordinal"):
            shared = {"n_bins": int(rng.integers(2, 7)), "strategy": strategy, "encode": encode}
            ours, theirs = twins(preprocessing, "KBinsDiscretizer", **shared)
            if "quantile_method" in inspect.signature(type(theirs)).parameters:
                theirs.set_params(quantile_method="averaged_inverted_cdf")
            assert_agree(ours, theirs, X)


@pytest.mark.parametrize("drop", [None, "first", "if_binary"])
def test_one_hot_encoder(rng, drop):
    X = categories(rng)
    for unknown in ("ignore", "infrequent_if_exist"):
        for rare in (
            {},
            {"min_frequency": 3, "sparse_output": False},
            {"min_frequency": 0.15, "max_categories": 4},
            {"max_categories": int(rng.integers(1, 5))},
        ):
            shared = {"drop": drop, "handle_unknown": unknown, **rare}
            assert_agree(*twins(preprocessing, "OneHotEncoder", **shared), X)


def test_ordinal_encoder(rng):
    X = categories(rng)
    for value in (-1, np.nan):
        shared = {"handle_unknown": "use_encoded_value", "unknown_value": value}
        assert_agree(*twins(preprocessing, "OrdinalEncoder", **shared), X)
    for name in ("OrdinalEncoder", "OneHotEncoder"):
        assert_agree(*twins(preprocessing, name, categories=[["yes", "maybe", "no"]]), X[["flag"]])


def test_label_encoder(rng):
    for _, labels in categories(rng).items():
        ours, theirs = twins(preprocessing, "LabelEncoder")
        codes = ours.fit_transform(labels)
        assert_same(codes, theirs.fit_transform(labels))
        assert pd.Series(ours.inverse_transform(codes)).equals(
            pd.Series(theirs.inverse_transform(codes))
        )


def test_multi_label_binarizer(rng):
    X = [document.split() for document in documents(rng)]
    for parameters in ({}, {"sparse_output": True}, {"classes": ["slow", "cat", "absent"]}):
        ours, theirs = twins(preprocessing, "MultiLabelBinarizer", **parameters)
        assert_same(ours.fit_transform(iter(X[:5])), theirs.fit_transform(X[:5]))
        assert_same(ours.transform(X), theirs.transform(X))
        assert list(ours.get_feature_names_out()) == list(theirs.classes_)


@pytest.mark.parametrize("target", ["binary", "multiclass", "continuous"])
def test_target_means(rng, target):
    X = categories(rng)
    y = {
        "binary": np.resize(["no", "yes", "yes"], len(X)),
        "multiclass": np.resize([3, 1, 2, 1], len(X)),
        "continuous": rng.normal(size=len(X)),
    }[target]
    for ours, smooth in ((ref.MeanTargetEncoder(), 0.0), (ref.SmoothedTargetEncoder(4.0), 4.0)):
        theirs = preprocessing.TargetEncoder(smooth=smooth)
        assert_agree(ours, theirs, X, y)
        folds = KFold(3)
        expected = np.vstack(
            [theirs.fit(X.iloc[a], y[a]).transform(X.iloc[b]) for a, b in folds.split(X)]
        )
        assert_same(ours.set_params(cv=folds).fit_transform(X, y), expected)


def test_count_vectorizer(rng):
    X = documents(rng)
    for parameters in (
        {},
        {"lowercase": False, "token_pattern": r"\S+"},
        {"min_df": 2, "max_df": 0.5, "ngram_range": (1, 2)},
        {"min_df": 0.1, "max_df": 6},
        {"stop_words": "english", "ngram_range": (2, 3)},
        {"stop_words": ["food"]},
        {"vocabulary": ["slow", "absent", "cat"]},
        {"vocabulary": {"slow": 1, "cat": 0}},
    ):
        assert_agree(*twins(text, "CountVectorizer", **parameters), X)


def test_a_given_vocabulary_needs_no_fit(rng):
    X = documents(rng)
    assert_same(*(step.transform(X) for step in twins(text, "CountVectorizer", vocabulary=WORDS)))


def test_max_features_keeps_equally_used_terms(rng):
    X = documents(rng)
    # scikit-learn breaks a tie at the limit by an unstable sort, so compare the terms' totals.
    ours, theirs = (
        np.sort(step.fit_transform(X).toarray().sum(axis=0))
        for step in twins(text, "CountVectorizer", max_features=4)
    )
    assert_same(ours, theirs)


def test_select_k_best(rng):
    X = numbers(rng)
    X[:, -1] = 1  # exactly constant: scikit-learn scores the rounding error of 0.1
    y = np.resize([0, 1, 2, 1], len(X))
    for table in (X, sparse.csr_matrix(X)):
        for k in (1, 3, "all"):
            ours, theirs = twins(feature_selection, "SelectKBest", k=k)
            assert_agree(ours, theirs, table, y)
            np.testing.assert_allclose(ours.scores_[:-1], theirs.scores_[:-1], rtol=1e-4, atol=1e-6)
    chi2 = {"score_func": feature_selection.chi2, "k": 2}
    assert_agree(*twins(feature_selection, "SelectKBest", **chi2), abs(X), y)
