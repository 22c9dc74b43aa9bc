"""LKL308: the label is computed from loaded columns that all remain features."""

from collections.abc import Iterator

from leaklint.checks.detection import Detection, Label
from leaklint.checks.evidence import Evidence
from leaklint.checks.reach.disguises import Cover, disguises, makers_of, place_of
from leaklint.checks.reach.examples import is_loaded, own_readings
from leaklint.checks.rule import Rule
from leaklint.domain.reach import Reading
from leaklint.domain.tables import is_known


def _check(evidence: Evidence) -> Iterator[Detection]:
    for disguise in disguises(evidence):
        examples = disguise.examples
        label = own_readings(examples.label_reach)
        makers = [node for reading in label for node in makers_of(reading)[-1:]]
        if not (
            disguise.is_label_at_fault and makers and any(map(is_loaded, examples.label_reach))
        ):
            continue
        covers = [cover for cover in disguise.covers if cover.maker is None]
        kept = [_nearest(covers, reading).feature.key for reading in label]
        names = [f"`{key}`" for key in dict.fromkeys(kept) if is_known(key)]
        listed = " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:]))) or "a column"
        site, calls = place_of(makers[0])
        yield Detection(
            "LKL308",
            "catastrophic",
            f"the label is computed from {listed}, which the model also gets as "
            + ("features" if len(names) > 1 else "a feature"),
            f"drop {listed} from the features, or take the label from a later row",
            Label(site, "computed here"),
            examples.story,
            calls,
            experiments=tuple(examples.experiments),
        )


def _nearest(covers: list[Cover], label: Reading) -> Cover:
    """`change`, where the label is `change > 0` and `close` is a feature too."""
    found = (cover for cover in covers if cover.reading.covers(label))
    return max(found, key=lambda cover: len(cover.reading.trail))


RULE = Rule("LKL308", "label-from-features", "The label is computed from the features", _check)
