"""The table of reported against honest scores."""

from collections.abc import Callable

from leaklint.demo.comparison import KINDS, SEEDS, Comparison, compare
from leaklint.demo.label_and_time import FOLDS
from leaklint.reference._base import Array

_ROW = "{:<22}{:<14}{:<16}{:<16}{}"
_TINY = 0.01


def show_table(echo: Callable[[str], None]) -> list[Comparison]:
    """Print each row as soon as it is measured."""
    echo(
        f"Balanced accuracy in {FOLDS}-fold cross-validation: "
        f"mean (standard deviation) over seeds {SEEDS[0]}-{SEEDS[-1]}.\n"
        "Reported: with the leak. Honest: the same model and data, with the leak mended.\n"
    )
    echo(_ROW.format("Leak", "Impact", "Reported", "Honest", "Overstated by"))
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
        echo(f"\nThe effect is tiny (under {_TINY}) for: {', '.join(tiny)}.")
    return comparisons


def _summary(scores: Array, sign: str = "") -> str:
    return f"{scores.mean():{sign}z.3f} ({scores.std(ddof=1):.3f})"
