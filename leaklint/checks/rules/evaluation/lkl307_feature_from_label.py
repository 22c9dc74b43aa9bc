"""LKL307: the row's own label, or all that it is computed from, shapes a feature."""

from collections.abc import Iterator

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.disguises import Cover, Disguise, disguises, place_of
from leaklint.checks.rule import Rule
from leaklint.domain.derivation import Motion, Move
from leaklint.domain.steps import Step
from leaklint.domain.tables import is_known


def _check(evidence: Evidence) -> Iterator[Detection]:
    for disguise in disguises(evidence):
        for cover in () if disguise.is_label_at_fault else disguise.covers:
            if cover.maker is not None and not _is_denoising(disguise, cover):
                site, calls = place_of(cover.maker)
                yield Detection(
                    "LKL307",
                    "catastrophic",
                    *_describe(disguise, cover),
                    Label(site, "computed here"),
                    disguise.examples.story,
                    calls,
                    experiments=tuple(disguise.examples.experiments),
                    replaces=frozenset(_steps_by_class(disguise, cover)),
                )


def _is_denoising(disguise: Disguise, cover: Cover) -> bool:
    """`fit(signal + noise, signal)`: the one input is meant to be the label, spoiled."""
    is_one_input = len(disguise.examples.table.every_column()) == 1
    is_one_input = is_one_input and not getattr(cover.feature.made, "merges", False)
    return is_one_input and any(
        reading.source.key is None and not reading.events for reading in cover.feature.reach
    )


def _steps_by_class(disguise: Disguise, cover: Cover) -> Iterator[Step]:
    """The median of each class, which fitting on the training rows alone would not mend."""
    examples = disguise.examples
    names = {*examples.labels.columns, cover.reading.source.key}
    for step in examples.evidence.record.ledger.steps_in(cover.feature.steps):
        cuts = (cut.columns for path in step.rows for cut, _ in path.sides)
        if names.isdisjoint(step.of) and names & frozenset(step.group_keys or ()).union(*cuts):
            yield step


def _describe(disguise: Disguise, cover: Cover) -> tuple[str, str]:
    source, feature = cover.reading.source.key, cover.feature.name
    read = "the label"
    if is_known(source):
        is_label = source in disguise.examples.labels.columns
        read = f"the label `{source}`" if is_label else f"`{source}`, which gives the label"
    if not isinstance(cover.maker, Move):
        return (
            f"{feature} is computed from the row's own value of {read}",
            "drop this feature, or compute it only from what is known before the label is",
        )
    if cover.maker.event.motion in (Motion.WINDOW, Motion.BATCH):
        return (
            f"this window includes the very row of {read}",
            "take the label from the row after the window",
        )
    return (
        f"the {cover.maker.event.name} behind {feature} includes the row's own value of {read}",
        "shift it by one row first, with `.shift(1)`, so that it reads only earlier rows",
    )


RULE = Rule("LKL307", "feature-from-label", "A feature is computed from its row's label", _check)
