"""Telling labels from features by name, where no fit shows which is which."""

from leaklint.domain.rows import Rows
from leaklint.domain.steps import Step
from leaklint.flow.guesses.names import names_labels, words_of

_BESIDE_THE_LABELS = frozenset({"loss", "w", "weight", "weights"})
_OUTPUTS = frozenset({"loss", "score", "scores", "pred", "preds", "predictions", "errors"})


def seem_labels(rows: Rows) -> bool:
    return any(is_beside_features(path.origin.name) for path in rows)


def is_beside_features(name: str) -> bool:
    """Losses and weights are no tables of features either."""
    return names_labels(name) or not _BESIDE_THE_LABELS.isdisjoint(words_of(name))


def seems_of_outputs(step: Step) -> bool:
    """`scores / scores.max()` comes after some model, and feeds none."""
    return not _OUTPUTS.isdisjoint(words_of(getattr(step.learner.data, "id", "")))


def seems_for_labels(step: Step) -> bool:
    """`df["target"].mean()`: scaling the labels is no fault."""
    names = [name for name in step.of if isinstance(name, str)]
    return bool(names) and step.group_keys is None and all(map(names_labels, names))
