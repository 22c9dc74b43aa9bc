"""For each rule, one measurement that is made alike on the leaky run and on the fixed one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.tree import DecisionTreeClassifier

from leaklint.demo.recording import Call, Run
from leaklint.reference import CountVectorizer, IQROutlierDetector


class Evidence(NamedTuple):
    faulty: bool
    text: str


def measure(code: str, run: Run) -> Evidence:
    return _MEASUREMENTS[code](run)


def _held_out_rows_seen(run: Run) -> Evidence:
    (fit,), held_out = run.step_fits, run.names["X_test"].index
    seen = held_out.isin(fit.X.index).sum()
    return Evidence(seen > 0, f"{_name(fit)} learned from {seen} of {len(held_out)} held-out rows")


def _validation_rows_seen(run: Run) -> Evidence:
    # A step is either fitted once for all the folds, or once for each.
    fits = run.step_fits * len(run.model_scores) if len(run.step_fits) == 1 else run.step_fits
    X = run.names["X"]
    folds = zip(fits, run.names["folds"].split(X, run.names["y"]), strict=True)
    seen = sum(_rows_among(X[validation], fit.X) for fit, (_, validation) in folds)
    text = f"{seen} of {len(X)} rows were validated with a {_name(fits[0])} that had seen them"
    return Evidence(seen > 0, text)


def _resampled_rows(run: Run) -> Evidence:
    (fit,), held_out = run.step_fits, run.names["X_test"]
    seen = _rows_among(held_out, fit.X)
    text = f"{_name(fit)} drew on {seen} of {len(held_out)} held-out rows"
    if seen:
        text += f", and made up the other {len(held_out) - seen}"
    return Evidence(seen > 0, text)


def _made_up_rows_scored(run: Run) -> Evidence:
    scored = run.names["X_test"]
    made_up = len(scored) - _rows_among(scored, run.names["X"])
    return Evidence(made_up > 0, f"{made_up} of the {len(scored)} scored rows are made up")


def _groups_on_both_sides(run: Run) -> Evidence:
    X, patient = run.names["X"], run.names["patient"]
    of_row = {row.tobytes(): group for row, group in zip(X, patient, strict=True)}
    trained, scored = (
        {of_row[row.tobytes()] for row in calls[0].X}
        for calls in (run.model_fits, run.model_scores)
    )
    shared = len(trained & scored)
    return Evidence(
        shared > 0, f"{shared} of the first fold's {len(scored)} patients trained it too"
    )


def _categories_from_held_out_rows(run: Run) -> Evidence:
    encoder = run.step_fits[0].estimator
    known = encoder.classes_ if hasattr(encoder, "classes_") else encoder.categories_[0]
    extra = set(known) - set(run.names["customers"]["city"][run.names["X_train"].index])
    text = f"{len(extra)} of the encoder's {len(known)} cities occur only in held-out rows"
    return Evidence(bool(extra), text)


def _two_coordinates(run: Run, column: str) -> Evidence:
    """Where the commonest held-out value lands, in the two matrices that the model is given."""
    train, test = run.names["X_train"], run.names["X_test"]
    value, position = test[column].mode()[0], train.columns.get_loc(column)
    trained = run.model_fits[0].X[train[column] == value, position][0]
    scored = run.model_scores[0].X[test[column] == value, position][0]
    shown = value if isinstance(value, str) else f"{column} {value:g}"
    text = f"{shown} becomes {trained:.3g} in training, and {scored:.3g} when held out"
    return Evidence(trained != scored, text)


def _words_behind_a_column(run: Run) -> Evidence:
    trained, scored = (run.step_fits[end].estimator.get_feature_names_out() for end in (0, -1))
    differ = trained != scored
    column = differ.argmax()
    return Evidence(
        differ.any(),
        f"column {column} counts {trained[column]!r} in training, and {scored[column]!r} when "
        f"held out; {differ.sum()} of {len(differ)} columns change their word",
    )


def _units_on_each_side(run: Run) -> Evidence:
    trained, scored = run.model_fits[0].X["spend"], run.model_scores[0].X["spend"]
    return Evidence(
        not trained.min() <= scored.median() <= trained.max(),
        f"the model learned from spend of {trained.min():.1f} to {trained.max():.1f}, "
        f"and is scored on spend of {scored.min():.1f} to {scored.max():.1f}",
    )


def _scored_rows_trained_on(run: Run) -> Evidence:
    scored = run.model_scores[-1].y.index
    seen = scored.isin(run.model_fits[-1].y.index).sum()
    text = f"the model was trained on {seen} of the {len(scored)} rows that it is scored on"
    return Evidence(seen > 0, text)


def _looks_at_test_rows(run: Run) -> Evidence:
    *earlier, last = run.model_scores
    looks = sum(score.y.index.isin(last.y.index).any() for score in earlier)
    return Evidence(looks > 0, f"{looks} candidates were compared on the rows of the last score")


def _label_among_features(run: Run) -> Evidence:
    (fit,) = run.model_fits
    copies = sum(np.array_equal(column, fit.y) for column in fit.X.T)
    text = f"the label is {copies} of the model's {fit.X.shape[1]} feature columns"
    return Evidence(copies > 0, text)


def _label_rebuilt(run: Run) -> Evidence:
    X, y = run.names["X"], run.names["y"]
    rebuilt = max(np.isclose(X[one] * X[other], y).sum() for one in X for other in X)
    text = f"the product of two features is the price in {rebuilt} of {len(y)} rows"
    return Evidence(rebuilt > 0, text)


def _label_by_one_threshold(run: Run) -> Evidence:
    X, y = run.names["X"], run.names["y"]
    right = (DecisionTreeClassifier(max_depth=1).fit(X, y).predict(X) == y).sum()
    text = f"one threshold on one feature gives the label in {right} of {len(y)} rows"
    return Evidence(right == len(y), text)


def _held_out_windows_seen(run: Run) -> Evidence:
    train, test = run.names["X_train"], run.names["X_test"]
    seen = np.isin(test, train).all(axis=1).sum()
    text = f"{seen} of {len(test)} held-out windows hold no value that training windows lack"
    return Evidence(seen > 0, text)


def _feature_knows_tomorrow(run: Run) -> Evidence:
    quotes = run.names["quotes"]
    correlation = quotes["trend"].corr(quotes["change"])
    text = f"today's trend has a correlation of {correlation:.2f} with tomorrow's random change"
    return Evidence(abs(correlation) > 0.2, text)


def _held_out_days_in_the_past(run: Run) -> Evidence:
    train, test = run.names["X_train"].index, run.names["X_test"].index
    earlier = (test < train.max()).sum()
    text = f"{earlier} of {len(test)} held-out days come before a day that the model was trained on"
    return Evidence(earlier > 0, text)


def _documents_handed_over(run: Run) -> Evidence:
    handed = _first_fit(run, CountVectorizer).X
    items = list(handed)
    return Evidence(
        len(items) != len(handed),
        f"for {len(handed)} rows, the vectoriser's input yields "
        + (f"only {items}" if len(items) != len(handed) else f"{len(items)} documents"),
    )


def _width_of_bounds(run: Run) -> Evidence:
    detector, train = _first_fit(run, IQROutlierDetector).estimator, run.names["X_train"]
    position, observed = train.columns.get_loc("income"), train["income"].dropna()
    lower, upper = detector.lower_[position], detector.upper_[position]
    clipped = (~observed.between(lower, upper)).sum()
    # Bounds from the observed values always hold the middle half of them.
    collapsed = lower > observed.quantile(0.25) or upper < observed.quantile(0.75)
    text = f"bounds of {lower:,.0f} to {upper:,.0f} clip {clipped} of {len(observed)} known incomes"
    return Evidence(collapsed, text)


def _unknown_categories(run: Run) -> Evidence:
    (fit,), held_out = run.step_fits, run.names["X_test"]
    unknown = held_out[~held_out["city"].isin(fit.X["city"])]
    text = f"{len(unknown)} of {len(held_out)} held-out rows have a new city, and the encoder"
    try:
        fit.estimator.transform(unknown)
    except ValueError:
        return Evidence(True, f"{text} refuses them")
    return Evidence(False, f"{text} accepts them")


def _distances_between_categories(run: Run) -> Evidence:
    features = run.model_fits[0].X
    points = np.unique(features.toarray() if sparse.issparse(features) else features, axis=0)
    distances = pdist(points)
    nearest, furthest = distances.min(), distances.max()
    apart = f"all {nearest:.3g}" if nearest == furthest else f"from {nearest:g} to {furthest:g}"
    return Evidence(
        nearest != furthest, f"the distances between the {len(points)} plans are {apart}"
    )


def _share_of_distance(run: Run) -> Evidence:
    variances = np.var(np.asarray(run.model_fits[0].X), axis=0)
    share = variances[run.names["X"].columns.get_loc("spend")] / variances.sum()
    text = f"spend, one of {len(variances)} columns, makes up {share:.2%} of the squared distances"
    return Evidence(share > 0.5, text)


def _name(call: Call) -> str:
    return type(call.estimator).__name__


def _first_fit(run: Run, step: type) -> Call:
    return next(fit for fit in run.step_fits if isinstance(fit.estimator, step))


def _rows_among(rows: Any, others: Any) -> int:
    """Arrays have no index, so their rows are told apart by value."""
    known = {row.tobytes() for row in others}
    return sum(row.tobytes() in known for row in rows)


_MEASUREMENTS: dict[str, Callable[[Run], Evidence]] = {
    "LKL101": _held_out_rows_seen,
    "LKL102": _held_out_rows_seen,
    "LKL103": _validation_rows_seen,
    "LKL104": _held_out_rows_seen,
    "LKL105": _resampled_rows,
    "LKL106": _categories_from_held_out_rows,
    "LKL201": lambda run: _two_coordinates(run, "age"),
    "LKL202": _words_behind_a_column,
    "LKL203": lambda run: _two_coordinates(run, "city"),
    "LKL204": _units_on_each_side,
    "LKL205": _made_up_rows_scored,
    "LKL301": _scored_rows_trained_on,
    "LKL302": _looks_at_test_rows,
    "LKL303": _label_among_features,
    "LKL304": _scored_rows_trained_on,
    "LKL305": _held_out_windows_seen,
    "LKL306": _groups_on_both_sides,
    "LKL307": _label_rebuilt,
    "LKL308": _label_by_one_threshold,
    "LKL401": _documents_handed_over,
    "LKL402": _width_of_bounds,
    "LKL403": _unknown_categories,
    "LKL404": _distances_between_categories,
    "LKL405": _share_of_distance,
    "LKL501": _feature_knows_tomorrow,
    "LKL502": _held_out_days_in_the_past,
}
