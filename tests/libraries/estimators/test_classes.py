"""The tables, checked against the libraries themselves."""

import inspect

import numpy as np
import pytest
from imblearn.utils.testing import all_estimators as imblearn_estimators
from sklearn import model_selection
from sklearn.experimental import enable_halving_search_cv, enable_iterative_imputer  # noqa: F401
from sklearn.utils import all_estimators

from leaklint import reference
from leaklint.domain.steps import Kind
from leaklint.libraries.estimators.classes import LEARNING, STATELESS, UNDERSAMPLERS
from leaklint.libraries.knowledge import handler_for

ESTIMATORS = dict(all_estimators()) | dict(imblearn_estimators())
SPLITTERS = [
    name
    for name, member in inspect.getmembers(model_selection, inspect.isclass)
    if hasattr(member, "split") and not name.startswith("Base") and name != "PredefinedSplit"
]
REFERENCE = [name for name in reference.__all__ if inspect.isclass(getattr(reference, name))]


@pytest.mark.parametrize("name", sorted({*ESTIMATORS, *SPLITTERS, *REFERENCE}))
def test_every_class_is_classified(name):
    assert handler_for(f"sklearn.{name}") is not None


def test_every_sampler_either_adds_rows_or_only_leaves_them_out():
    for name, estimator in ESTIMATORS.items():
        if hasattr(estimator, "fit_resample") and name != "Pipeline":
            adds_rows = (
                ".over_sampling" in estimator.__module__ or ".combine" in estimator.__module__
            )
            assert (LEARNING.get(name) is Kind.RESAMPLE, name in UNDERSAMPLERS) == (
                adds_rows,
                not adds_rows,
            ), name


def depends_on_fitted_rows(name):
    rng = np.random.default_rng(0)
    probe, outputs = rng.random((6, 4)), []
    for rows in (rng.random((60, 4)), 1 + 9 * rng.random((60, 4))):
        step = ESTIMATORS[name]()
        options = {"random_state": 0, "n_components": 2}
        step.set_params(
            **{key: value for key, value in options.items() if key in step.get_params()}
        )
        output = step.fit(rows).transform(probe)
        outputs.append(output.toarray() if hasattr(output, "toarray") else np.asarray(output))
    return outputs[0].shape != outputs[1].shape or not np.allclose(*outputs)


NOT_FOR_PLAIN_NUMBERS = {"FeatureHasher", "HashingVectorizer", "PatchExtractor", "SparseCoder"}


@pytest.mark.parametrize("name", sorted((STATELESS & ESTIMATORS.keys()) - NOT_FOR_PLAIN_NUMBERS))
def test_a_stateless_step_gives_the_same_output_whatever_it_was_fitted_on(name):
    assert not depends_on_fitted_rows(name)


@pytest.mark.parametrize("name", ["StandardScaler", "PCA", "SplineTransformer", "Nystroem"])
def test_a_learning_step_does_not(name):
    assert name in LEARNING
    assert depends_on_fitted_rows(name)
