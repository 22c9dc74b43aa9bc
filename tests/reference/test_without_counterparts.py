"""The behaviour that cannot be checked against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import check_grad
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from leaklint import reference as ref
from leaklint.reference import embedding, imputation

REVIEWS = ["slow food", "good good service", "good food here"]


def test_iqr_bounds_clip_values_or_remove_rows():
    X = pd.DataFrame({"a": [1, 2, np.nan, 3, 4, 100], "empty": np.nan}, index=list("uvwxyz"))
    clipper = ref.IQROutlierDetector().fit(X)
    assert clipper.transform(pd.DataFrame({"a": [-9, 100], "empty": 5})).tolist() == [
        [-1, 5],
        [7, 5],
    ]
    assert not hasattr(clipper, "fit_resample")
    rows, labels = ref.IQROutlierDetector(action="remove").fit_resample(X, np.arange(6))
    assert rows.equals(X[:5])
    assert labels.tolist() == [0, 1, 2, 3, 4]


def test_value_clipper_takes_bounds_or_learns_them():
    X, extremes = np.arange(101.0).repeat(2).reshape(-1, 2), [[-5, -5], [500, 500]]
    assert ref.ValueClipper(upper=[1, 2]).fit(X).transform(extremes).tolist() == [[-5, -5], [1, 2]]
    learned = ref.ValueClipper(percentiles=(5, 90)).fit(X)
    assert learned.transform(extremes).tolist() == [[5, 5], [90, 90]]


def test_mdl_finds_class_boundaries_and_ignores_noise():
    X = np.column_stack([np.arange(90), np.random.default_rng(0).random(90), np.ones(90)])
    bins = ref.MDLDiscretizer().fit(X, np.repeat(["a", "b", "c"], 30))
    assert [edges[1:-1].tolist() for edges in bins.bin_edges_] == [[29.5, 59.5], [], []]


def test_knn_imputer_gives_the_same_in_batches(monkeypatch):
    X = np.random.default_rng(0).normal(size=(40, 3))
    X[X > 1] = np.nan
    at_once = ref.KNNImputer().fit_transform(X)
    monkeypatch.setattr(imputation, "_DISTANCES_AT_ONCE", 100)
    np.testing.assert_allclose(ref.KNNImputer().fit_transform(X), at_once)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_every_spelling_of_missing_is_one_category(dtype):
    X = pd.DataFrame({"a": ["x", None, np.nan, pd.NA, "x"]}, dtype=dtype)
    assert ref.FrequencyEncoder().fit_transform(X).ravel().tolist() == [0.4, 0.6, 0.6, 0.6, 0.4]
    assert set(ref.SimpleImputer(strategy="most_frequent").fit_transform(X).ravel()) == {"x"}


def test_unseen_labels_are_named():
    with pytest.raises(ValueError, match=r"unseen labels: \['c'\]"):
        ref.LabelEncoder().fit(["a", "b"]).transform(["a", "c"])
    with pytest.warns(UserWarning, match=r"ignored: \['c'\]"):
        ref.MultiLabelBinarizer().fit([{"a"}]).transform([{"a", "c"}])


@pytest.mark.parametrize(
    "encoder",
    [
        ref.MeanTargetEncoder,
        ref.SmoothedTargetEncoder,
        ref.ProbabilityRatioEncoder,
        ref.WeightOfEvidenceEncoder,
    ],
)
def test_cross_fitting_hides_a_rows_own_label(encoder):
    identifiers, y = np.arange(100).reshape(-1, 1), np.resize([0, 1], 100)
    assert len(np.unique(encoder().fit_transform(identifiers, y))) == 1
    own_label = encoder().fit(identifiers, y).transform(identifiers).ravel()
    assert np.corrcoef(own_label, y)[0, 1] == pytest.approx(1)


def test_odds_need_classes():
    with pytest.raises(ValueError, match="needs class labels"):
        ref.WeightOfEvidenceEncoder().fit([["a"], ["b"]], [0.5, 1.5])


@pytest.mark.parametrize(("categories", "width"), [(1, 1), (4, 2), (5, 3), (120, 50)])
def test_embedding_width(categories, width):
    X = np.resize(np.arange(categories), (240, 1))
    encoder = ref.EmbeddingEncoder(max_iter=2).fit(X, np.resize([0, 1], 240))
    assert encoder.transform([[-1]]).tolist() == [[0] * width]


def test_embeddings_learn_the_target():
    X = np.random.default_rng(0).integers(20, size=(400, 2))
    y = X[:, 0] % 2
    vectors = ref.EmbeddingEncoder(random_state=0).fit(X[:300], y[:300]).transform(X)
    own, other = np.abs(vectors[:, :10]).mean(), np.abs(vectors[:, 10:]).mean()
    assert own > 10 * other
    assert LogisticRegression().fit(vectors[:300], y[:300]).score(vectors[300:], y[300:]) == 1


def test_embedding_gradient_matches_its_loss():
    rng = np.random.default_rng(0)
    network = embedding._Network(list(rng.integers(3, size=(2, 30))), [3, 3], rng.random((30, 2)))
    loss, gradient = (lambda w, part=part: network.loss(w, 0.5)[part] for part in (0, 1))
    assert check_grad(loss, gradient, rng.normal(scale=0.3, size=network.size)) < 1e-3


def test_unknown_words_can_be_counted():
    counter = ref.CountVectorizer(min_df=2, count_unknown=True)
    assert counter.fit_transform(iter(REVIEWS)).toarray().tolist() == [
        [1, 0, 1],
        [0, 2, 1],
        [1, 1, 1],
    ]
    assert list(counter.get_feature_names_out()) == ["food", "good", "<unknown>"]


def test_token_ids_go_by_frequency_then_first_appearance():
    vectorizer = ref.TokenIdVectorizer().fit(REVIEWS)
    assert list(vectorizer.vocabulary_)[2:] == ["good", "food", "slow", "service", "here"]
    ids = vectorizer.transform(["Good tea", "", "here slow food good"])
    assert ids.tolist() == [[2, 1, 0], [0, 0, 0], [6, 4, 3]]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"output": "ids"}, [3, 1, 3, 0]),
        ({"output": "one_hot"}, [0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0]),
        ({"output": "multi_hot"}, [0, 1, 0, 1]),
        ({"output": "embedding", "embeddings": {"food": [7, 8]}}, [7, 8, 0, 0, 7, 8, 0, 0]),
    ],
)
def test_token_outputs(parameters, expected):
    vectorizer = ref.TokenIdVectorizer(max_tokens=4, length=4, **parameters).fit(REVIEWS)
    result = vectorizer.transform(["food slow food"])
    assert sparse.issparse(result) == parameters["output"].endswith("hot")
    assert sparse.csr_matrix(result).toarray().tolist() == [expected]


@pytest.mark.parametrize("seed", range(10))
def test_smote_invariants(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(["a", "b", "c"], [40, rng.integers(4, 30), 9]))
    X = rng.normal(size=(len(y), 3))
    smote = ref.SMOTE(k_neighbors=3, random_state=seed)
    rows, labels = smote.fit_resample(X, y)
    assert np.unique(labels, return_counts=True)[1].tolist() == [40, 40, 40]
    assert np.array_equal(rows[: len(y)], X)
    assert np.array_equal(labels[: len(y)], y)
    for row, label in zip(rows[len(y) :], labels[len(y) :], strict=True):
        real = X[y == label]
        apart, to_row = cdist(real, real), cdist(real, [row])
        near = apart.argsort(axis=1)[:, 1:4]
        detours = np.take_along_axis(to_row + to_row.T - apart, near, axis=1)
        assert detours.min() < 1e-9 < to_row.min()
    np.testing.assert_allclose(smote.fit_resample(sparse.csr_matrix(X), y)[0].toarray(), rows)


def test_smote_keeps_frames_and_needs_enough_neighbours():
    X, y = pd.DataFrame({"a": range(10)}), pd.Series(list("xxxxxxxyyy"), name="kind")
    rows, labels = ref.SMOTE(k_neighbors=2).fit_resample(X, y)
    assert (list(rows), labels.name, len(labels)) == (["a"], "kind", 14)
    with pytest.raises(ValueError, match="Class y has 3 rows, too few for k_neighbors=5"):
        ref.SMOTE().fit_resample(X, y)
