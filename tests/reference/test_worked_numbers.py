"""Small cases whose answers can be worked out on paper, and known facts of the diabetes data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from leaklint import reference as ref

MEASURED = ["plas", "pres", "skin", "insu", "mass"]
TEMPERATURES = ["cold", "warm", "hot", "very hot"]


def column(*values):
    return [[value] for value in values]


@pytest.fixture(scope="module")
def recorded():
    return pd.read_csv(Path(__file__).parents[2] / "fixtures" / "data" / "pima_diabetes.csv")


@pytest.fixture(scope="module")
def diabetes(recorded):
    features = recorded.drop(columns="diabetes")
    return features.replace(dict.fromkeys(MEASURED, 0), np.nan)


def test_a_separate_fit_changes_the_nearest_neighbour():
    train, test = column(20, 40), column(40, 60)
    scaler = ref.StandardScaler().fit(train)
    shared, separate = scaler.transform(test)[:1], ref.StandardScaler().fit_transform(test)[:1]
    assert (shared.item(), separate.item()) == (1, -1)
    nearest = KNeighborsClassifier(1).fit(scaler.transform(train), [20, 40])
    assert (nearest.predict(shared).item(), nearest.predict(separate).item()) == (40, 20)


def test_scaling():
    areas, rooms = column(60, 80, 120, 70, 150, 90), column(2, 3, 5, 2, 6, 4)
    scaled = ref.MinMaxScaler().fit_transform(areas).ravel()
    assert scaled == pytest.approx([0, 0.222, 0.667, 0.111, 1, 0.333], abs=5e-4)
    scaler = ref.StandardScaler().fit(areas)
    assert (scaler.mean_[0], scaler.var_[0]) == pytest.approx((95, 958.3), abs=0.05)
    standardised = ref.StandardScaler().fit_transform(rooms).ravel()
    assert standardised == pytest.approx([-1.12, -0.45, 0.89, -1.12, 1.57, 0.22], abs=5e-3)


def test_counts():
    counter = ref.CountVectorizer().fit(["good food", "good good service", "slow service"])
    assert list(counter.get_feature_names_out()) == ["food", "good", "service", "slow"]
    assert counter.transform(["good excellent food"]).toarray().tolist() == [[1, 1, 0, 0]]


@pytest.mark.parametrize(
    ("documents", "min_df", "kept"),
    [
        (["cat sat", "cat ran", "dog ran"], 2, ["cat", "ran"]),
        (["dog " * 6 + "cat", "cat"], 2, ["cat"]),
        (["A Cat, a CAT, an ox"], 1, ["an", "cat", "ox"]),
    ],
)
def test_vocabulary(documents, min_df, kept):
    assert list(ref.CountVectorizer(min_df=min_df).fit(documents).vocabulary_) == kept


@pytest.mark.parametrize(
    ("encoder", "expected", "unseen"),
    [
        (ref.FrequencyEncoder(), [0.2, 0.3, 0.4, 0.1], 0),
        (ref.MeanTargetEncoder(), [0.5, 0.3333, 0.75, 1], 0.6),
        (ref.SmoothedTargetEncoder(100), [0.5980, 0.5922, 0.6058, 0.6040], 0.6),
        (ref.ProbabilityRatioEncoder(), [1, 0.5, 3, 1e7], 1.5),
        (ref.WeightOfEvidenceEncoder(definition="odds"), [0, -0.6931, 1.0986, 16.1181], 0.4055),
        (ref.WeightOfEvidenceEncoder(), [-0.4055, -1.0986, 0.6931, 16.1181 - 0.4055], 0),
        # One more row of each class: odds of 2/2, 2/3, 4/2 and 2/1, against 7/5 overall.
        (ref.WeightOfEvidenceEncoder(regularization=1), [-0.3365, -0.7419, 0.3567, 0.3567], 0),
    ],
    ids=str,
)
def test_target_statistics(encoder, expected, unseen):
    X = column(*np.repeat(TEMPERATURES, [2, 3, 4, 1]))
    encoder.fit(X, [1, 0, 1, 0, 0, 1, 1, 1, 0, 1])
    encoded = encoder.transform(column(*TEMPERATURES, "freezing")).ravel()
    assert encoded == pytest.approx([*expected, unseen], abs=1e-4)


def test_zeros_are_missing_values(recorded):
    measured = recorded[MEASURED]
    imputer = ref.SimpleImputer(missing_values=0, strategy="median")
    filled = (imputer.fit_transform(measured) != measured).sum()
    assert (filled.tolist(), filled.sum()) == ([5, 35, 227, 374, 11], 652)
    assert imputer.statistics_[MEASURED.index("insu")] == 125


def test_neighbours_fill_insulin(diabetes):
    filled = ref.KNNImputer().set_output(transform="pandas").fit_transform(diabetes)
    assert filled["insu"][2] == pytest.approx(164.6)


def test_imputing_first_collapses_the_bounds(diabetes):
    def summary(*steps):
        insulin = make_pipeline(*steps).fit_transform(diabetes[["insu"]])
        return len(np.unique(insulin)), round(insulin.min(), 1), round(insulin.max(), 1)

    median, clip = ref.SimpleImputer(strategy="median"), ref.IQROutlierDetector(1.5)
    assert summary(median, clip) == (16, 112.9, 135.9)
    assert summary(clip, median) == (164, 14, 360.6)


def test_equal_width_age_bins(diabetes):
    bins = ref.KBinsDiscretizer(4, strategy="uniform").fit_transform(diabetes[["age"]])
    assert bins.toarray().sum(axis=0).tolist() == [498, 189, 68, 13]


def test_units_cost_neighbours_a_few_points_and_a_forest_nothing(diabetes, recorded):
    def cost(model):
        model = make_pipeline(ref.SimpleImputer(strategy="median"), model)
        plain, inflated = (
            cross_val_score(model, X, recorded["diabetes"], cv=StratifiedKFold(10)).mean()
            for X in (diabetes, diabetes.assign(age=diabetes["age"] * 1000))
        )
        return plain - inflated

    assert 0.01 < cost(KNeighborsClassifier(5)) < 0.1
    assert cost(RandomForestClassifier(10, random_state=0)) == pytest.approx(0, abs=0.002)


def test_mdl_cuts_of_the_diabetes_data(recorded):
    X, y = recorded[["preg", "plas", "pres", "age"]], recorded["diabetes"]
    cuts = [edges[1:-1].tolist() for edges in ref.MDLDiscretizer().fit(X, y).bin_edges_]
    assert cuts == [[6.5], [99.5, 127.5, 154.5], [], [28.5]]
