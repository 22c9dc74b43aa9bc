"""The table of reported against honest scores, as a picture."""

import io
import os
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from leaklint.demo import DemoError
from leaklint.demo.comparison import SEEDS, Comparison
from leaklint.demo.label_and_time import FOLDS

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def check_destination(file: str) -> None:
    if _format(file) not in _FORMATS:
        endings = ", ".join(f".{ending}" for ending in _FORMATS)
        raise DemoError(f"cannot write {file}: the name must end in one of {endings}")
    if not os.path.isdir(Path(file).parent):
        raise DemoError(f"cannot write {file}: there is no folder {Path(file).parent}")
    if os.path.isdir(file):
        raise DemoError(f"cannot write {file}: it is a folder")


def save_plot(comparisons: list[Comparison], file: str) -> None:
    picture = io.BytesIO()  # drawn in full before an older file is touched
    draw(comparisons).savefig(picture, format=_format(file), dpi=130)
    try:
        Path(file).write_bytes(picture.getvalue())
    except OSError as error:
        raise DemoError(f"cannot write {file}: {error.strerror or error}") from error


def draw(comparisons: list[Comparison]) -> Figure:
    figure = Figure(figsize=(8, 7.6), layout="constrained")
    axes = figure.subplots()
    rows = np.arange(len(comparisons))
    series = (
        ("Reported: with the leak", [c.reported for c in comparisons], "#d55e00", "D"),
        ("Honest: mended", [c.honest for c in comparisons], "#0072b2", "o"),
    )
    for offset, (label, by_kind, colour, marker) in zip((-0.15, 0.15), series, strict=True):
        scores, heights = np.array(by_kind), rows + offset
        axes.scatter(scores, np.repeat(heights, scores.shape[1]), s=12, color=colour, alpha=0.35)
        axes.scatter(scores.mean(axis=1), heights, s=55, color=colour, marker=marker, label=label)
    axes.axvline(0.5, color="grey", linestyle=":", label="Chance", zorder=0)
    axes.set_yticks(rows, [f"{c.kind.name}\n({c.kind.impact})" for c in comparisons])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    gaps = axes.secondary_yaxis("right")
    gaps.set_yticks(rows, [f"{(c.reported - c.honest).mean():+z.3f}" for c in comparisons])
    gaps.set_ylabel("Overstated by")
    axes.set_xlabel(f"Balanced accuracy over {FOLDS} folds: {len(SEEDS)} seeds and their mean")
    axes.set_title("What each kind of leak does to the score")
    axes.grid(axis="x", alpha=0.25)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _format(file: str) -> str:
    return Path(file).suffix.lower().removeprefix(".")
