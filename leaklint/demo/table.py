"""The table of reported against honest scores."""

from collections.abc import Callable

from leaklint.demo.comparison import FOLDS, KINDS, SEEDS, Comparison, compare
from leaklint.reference._base import Array

_ROW = "{:<20}{:<14}{:<16}{:<16}{}"
_TINY = 0.01


def show_table(echo: Callable[[str], None]) -> list[Comparison]:
    """Print each row as soon as it is measured."""
    echo(
        f"Balanced accuracy in {FOLDS}-fold cross-validation: "
        f"mean (standard deviation) over seeds {SEEDS[0]}-{SEEDS[-1]}.\n"
        "Reported: the step is fitted on all rows first. Honest: it is fitted inside each fold.\n"
    )
    echo(_ROW.format("Step", "Impact", "Reported", "Honest", "Overstated by"))
    comparisons, tiny = [], []
    for kind in KINDS:
        comparison = compare(kind)
        comparisons.append(comparison)
        gaps = comparison.reported - comparison.honest
        cells = _summary(comparison.reported), _summary(comparison.honest), _summary(gaps, "+")
        echo(_ROW.format(kind.name, kind.impact, *cells))
        if abs(gaps.mean()) < _TINY:
            tiny.append(kind.name.lower())
    if tiny:
        echo(f"\nThe effect is tiny (under {_TINY}) for {' and '.join(tiny)}.")
    return comparisons


def _summary(scores: Array, sign: str = "") -> str:
    return f"{scores.mean():{sign}z.3f} ({scores.std(ddof=1):.3f})"
