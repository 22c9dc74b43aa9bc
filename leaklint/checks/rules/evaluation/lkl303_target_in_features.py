"""LKL303: the label column is still a feature."""

from collections.abc import Iterator

from leaklint.checks import wording
from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.positions import is_label_a_column_of_features
from leaklint.checks.rule import Rule
from leaklint.domain.experiments import Fit
from leaklint.domain.tables import Form, Retains, is_known


def _check(evidence: Evidence) -> Iterator[Detection]:
    for fit in evidence.record.fits:
        if fit.guess is None and (name := _label_among_features(fit)):
            yield Detection(
                "LKL303",
                "catastrophic",
                f"the label column `{name}` is among the features of {wording.model_name(fit)}",
                f"drop `{name}` from the features",
                Label(fit.site, "trained here"),
                (),
                fit.calls,
            )
        elif fit.guess is None and is_label_a_column_of_features(fit):
            yield Detection(
                "LKL303",
                "catastrophic",
                f"the label is one column of the array that {wording.model_name(fit)} gets whole",
                "leave that column out of the features, as `data[:, :-1]` does with the last",
                Label(fit.site, "trained here"),
                (),
                fit.calls,
            )


def _label_among_features(fit: Fit) -> str | None:
    features, labels = fit.features, fit.labels
    is_whole = features.retained is Retains.READ_SINCE and all(map(is_known, features.dropped))
    if labels is None or labels.rows != features.rows or not labels.exact:
        return None
    # The rows of a list may each have lost a field: `for row in records: del row["sold"]`.
    if not (features.exact or is_whole) or (features.form is Form.LIST and features.rest):
        return None
    label = labels.only_column
    name = next(iter(labels.columns), None)
    if label is None or label.identity is None or not isinstance(name, str):
        return None
    if features.only_column or features.loop or name in features.dropped:
        return None
    is_there = name in features.columns or features.rest is not None
    return name if is_there and features.column(name).identity == label.identity else None


RULE = Rule("LKL303", "target-in-features", "The label column is still a feature", _check)
