"""Interpret one source and run the checks on what it does."""

from collections.abc import Collection
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.libraries.extensions import Extensions
from leaklint.sources import Source


class Analysis(NamedTuple):
    detections: list[Detection]
    warnings: list[str]
    """Each says which cap cut the analysis short."""


def analyse(
    source: Source, codes: Collection[str], extensions: Extensions, root: str | None
) -> Analysis:
    """Imports are followed only below the folder `root`, and not at all where it is None."""
    raise NotImplementedError
