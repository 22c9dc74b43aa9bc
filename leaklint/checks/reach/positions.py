"""A label that is picked by position, from an array that is then used whole."""

from leaklint.domain.derivation import Mix, Motion, Pick, Position
from leaklint.domain.experiments import Fit
from leaklint.domain.reach import events_under


def is_label_a_column_of_features(fit: Fit) -> bool:
    """`model.fit(data, data[:, -1])`."""
    features, labels = fit.features, fit.labels
    if labels is None or labels.rows != features.rows or not features.exact:
        return False
    if len(features.every_column()) != 1 or len(labels.every_column()) != 1:
        return False
    whole, label = features.derivation(), labels.derivation()
    if isinstance(label, Pick) and isinstance(label.key, Position):
        return whole is not None and label.part is whole and label.key.dropped == features.dropped
    is_step = (
        isinstance(label, Mix) and isinstance(label.name, Position) and label.parts == (whole,)
    )
    return is_step and any(event.motion is Motion.WINDOW for event in events_under([whole]))
