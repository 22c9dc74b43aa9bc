"""Every transformer keeps scikit-learn's estimator contract."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks, get_tags

from leaklint import reference as ref
from leaklint.reference.datasets import make_customers

CUSTOMERS = make_customers(200).assign(tags=lambda table: table["review"].str.split())
Y = CUSTOMERS["churned"]
NUMBERS, GAPS, CATEGORIES = ["age", "visits"], ["age", "income"], ["plan", "satisfaction"]
CROSS_FITTED = [
    ref.MeanTargetEncoder(cv=2, random_state=0),
    ref.SmoothedTargetEncoder(cv=2, random_state=0),
    ref.ProbabilityRatioEncoder(regularization=1, cv=2, random_state=0),
    ref.WeightOfEvidenceEncoder(regularization=1, cv=2, random_state=0),
]
ON_TABLES = [
    (ref.StandardScaler(), NUMBERS),
    (ref.StandardScaler(with_mean=False), NUMBERS),
    (ref.MinMaxScaler(), NUMBERS),
    (ref.Normalizer(), NUMBERS),
    (ref.Log1pTransformer(), NUMBERS),
    (ref.SimpleImputer(), GAPS),
    (ref.SimpleImputer(strategy="most_frequent"), GAPS),
    (ref.KNNImputer(), GAPS),
    (ref.IQROutlierDetector(), NUMBERS),
    (ref.ValueClipper(percentiles=(5, 95)), NUMBERS),
    (ref.KBinsDiscretizer(3, encode="onehot-dense"), NUMBERS),
    (ref.MDLDiscretizer(encode="ordinal"), NUMBERS),
    (ref.SelectKBest(k=1), NUMBERS),
    (ref.OneHotEncoder(handle_unknown="ignore", sparse_output=False), CATEGORIES),
    (ref.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), CATEGORIES),
    (ref.FrequencyEncoder(), CATEGORIES),
    (ref.EmbeddingEncoder(max_iter=10, random_state=0), CATEGORIES),
    *((encoder, CATEGORIES) for encoder in CROSS_FITTED),
]
ON_ONE_COLUMN = [
    (ref.CountVectorizer(count_unknown=True), "review"),
    (ref.MultiLabelBinarizer(), "tags"),
    *(
        (ref.TokenIdVectorizer(output=output, random_state=0), "review")
        for output in ("ids", "one_hot", "multi_hot", "embedding")
    ),
]
SAMPLERS = [ref.SMOTE(random_state=0), ref.IQROutlierDetector(action="remove")]

every_transformer = pytest.mark.parametrize(("step", "columns"), ON_TABLES + ON_ONE_COLUMN, ids=str)
table_transformers = pytest.mark.parametrize(("step", "columns"), ON_TABLES, ids=str)


def dense(table):
    return table.toarray() if sparse.issparse(table) else table


def checks_that_do_not_apply(step):
    if step not in CROSS_FITTED:
        return {}
    reason = "cross-fitting makes fit_transform differ from fit and transform, on purpose"
    return dict.fromkeys(
        ["check_transformer_general", "check_transformer_data_not_an_array"], reason
    )


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[2] / "docs" / "reference.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["scores"].mean() > 0.7
    assert [name for name in ref.__all__ if f"`{name}`" not in page] == []


def test_every_public_class_is_covered():
    covered = {type(step).__name__ for step, _ in ON_TABLES + ON_ONE_COLUMN}
    assert covered | {"SMOTE", "LabelEncoder"} == set(ref.__all__)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("step", [step for step, _ in ON_TABLES] + SAMPLERS, ids=str)
def test_estimator_checks(step):
    results = estimator_checks.check_estimator(
        step, expected_failed_checks=checks_that_do_not_apply(step), on_fail=None
    )
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.filterwarnings("ignore")
@table_transformers
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
def test_feature_name_checks(step, columns, check):
    check(type(step).__name__, clone(step))


@every_transformer
def test_names_each_output_column_and_survives_pickling(step, columns):
    fitted = clone(step).fit(CUSTOMERS[columns], Y)
    result = dense(fitted.transform(CUSTOMERS[columns]))
    assert result.shape == (len(Y), len(set(fitted.get_feature_names_out())))
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(dense(restored.transform(CUSTOMERS[columns])), result)


@every_transformer
def test_arrays_and_frames_agree_and_are_left_unchanged(step, columns):
    frame, array = CUSTOMERS[columns].copy(), CUSTOMERS[columns].to_numpy(copy=True)
    from_frame, from_array = (dense(clone(step).fit_transform(X, Y)) for X in (frame, array))
    np.testing.assert_allclose(from_frame, from_array)
    assert frame.equals(CUSTOMERS[columns])
    assert pd.DataFrame(array).equals(pd.DataFrame(CUSTOMERS[columns].to_numpy()))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@every_transformer
def test_cross_validates_in_a_column_transformer(step, columns):
    model = make_pipeline(make_column_transformer((step, columns)), LogisticRegression(max_iter=5))
    scores = cross_val_score(model, CUSTOMERS, Y, cv=2, error_score="raise")
    assert np.isfinite(scores).all()
    prepare = clone(model[0]).fit(CUSTOMERS, Y)
    assert len(prepare.get_feature_names_out()) == prepare.transform(CUSTOMERS).shape[1]


@pytest.mark.parametrize("sampler", SAMPLERS, ids=str)
def test_samplers_leave_held_out_rows_alone(sampler):
    X = CUSTOMERS[["spend", "visits"]]
    model = make_sampling_pipeline(clone(sampler), ref.StandardScaler(), LogisticRegression())
    assert len(model.fit(X, Y).predict(X)) == len(X) != len(clone(sampler).fit_resample(X, Y)[0])
    assert not hasattr(sampler, "transform")


@every_transformer
def test_transforming_needs_a_fit_unless_nothing_is_learned(step, columns):
    if get_tags(step).requires_fit:
        with pytest.raises(NotFittedError):
            clone(step).transform(CUSTOMERS[columns])
    else:
        assert clone(step).transform(CUSTOMERS[columns].to_numpy()).shape == (len(Y), 2)


@every_transformer
def test_empty_input_is_an_error(step, columns):
    with pytest.raises(ValueError, match="minimum of 1"):
        clone(step).fit(CUSTOMERS[columns][:0], Y[:0])


@table_transformers
def test_a_wrong_number_of_columns_is_an_error(step, columns):
    X = CUSTOMERS[columns].to_numpy()
    with pytest.raises(ValueError, match=r"X has 1 features, but \w+ is expecting 2"):
        clone(step).fit(X, Y).transform(X[:, :1])


@pytest.mark.parametrize(
    ("step", "columns", "cause"),
    [
        (ref.MinMaxScaler((1, 0)), NUMBERS, "feature_range"),
        (ref.Normalizer("l3"), NUMBERS, "norm must be one of"),
        (ref.SimpleImputer(strategy="mode"), GAPS, "strategy must be one of"),
        (ref.SimpleImputer(missing_values=0), GAPS, "contains NaN"),
        (ref.KNNImputer(n_neighbors=0), GAPS, "n_neighbors"),
        (ref.IQROutlierDetector(action="drop"), GAPS, "action must be one of"),
        (ref.ValueClipper(1, 0), GAPS, "must not exceed"),
        (ref.ValueClipper([1, 2, 3]), GAPS, "one for each column"),
        (ref.ValueClipper(0, percentiles=(1, 99)), GAPS, "not both"),
        (ref.ValueClipper(percentiles=(99, 1)), GAPS, "percentiles must be"),
        (ref.KBinsDiscretizer(1), NUMBERS, "n_bins"),
        (ref.OneHotEncoder(categories=[["basic"]]), CATEGORIES, "one list for each column"),
        (ref.OneHotEncoder(categories=[["basic"]]), ["plan"], "unknown categories .* 'plan'"),
        (ref.OrdinalEncoder(categories=[["low", "low"]]), ["satisfaction"], "duplicates"),
        (ref.OrdinalEncoder(handle_unknown="use_encoded_value"), CATEGORIES, "unknown_value"),
        (ref.MeanTargetEncoder(cv=[([0], [1])]), CATEGORIES, "exactly one validation fold"),
        (ref.WeightOfEvidenceEncoder(definition="x"), CATEGORIES, "definition must be one of"),
        (ref.CountVectorizer(), ["review"], 'use "col"'),
        (ref.CountVectorizer(), "income", "Document 0 is .*, not text"),
        (ref.CountVectorizer(min_df=1000), "review", "Empty vocabulary"),
        (ref.CountVectorizer(token_pattern="#"), "review", "Empty vocabulary"),
        (ref.CountVectorizer(stop_words="french"), "review", "stop_words"),
        (ref.CountVectorizer(ngram_range=(2, 1)), "review", "ngram_range"),
        (ref.CountVectorizer(vocabulary={"good": 1}), "review", "no gap"),
        (ref.TokenIdVectorizer(token_pattern="#"), "review", "Empty vocabulary"),
        (ref.TokenIdVectorizer(output="embedding", embeddings={}), "review", "one length"),
        (ref.MultiLabelBinarizer(), "review", "collection of labels"),
    ],
    ids=str,
)
def test_a_mistake_gets_an_error_that_names_it(step, columns, cause):
    with pytest.raises(ValueError, match=cause):
        step.fit_transform(CUSTOMERS[columns], Y)
