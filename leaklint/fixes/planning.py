"""Which rewrites to try for a finding, and whether one of them applies."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.layout import check_layout
from leaklint.fixes.program import Program
from leaklint.fixes.rewrites.add_transform import add_transform
from leaklint.fixes.rewrites.into_pipeline import into_pipeline
from leaklint.fixes.rewrites.resample_training import resample_training
from leaklint.fixes.rewrites.reuse_fit import reuse_fit
from leaklint.fixes.rewrites.reuse_statistic import reuse_statistic
from leaklint.fixes.rewrites.split_first import split_first, split_first_despite_looks
from leaklint.fixes.rewrites.training_part import learn_from_training_part
from leaklint.fixes.rewrites.training_rows import learn_from_training_rows
from leaklint.fixes.rewrites.unstack import unstack
from leaklint.fixes.rewrites.unwrap_column import unwrap_column
from leaklint.sources import Source

Rewrite = Callable[[Program, Detection], Change]

# In the order of preference. Steps that move to below a split must go last one first.
REWRITES: tuple[tuple[Rewrite, set[str]], ...] = (
    (unwrap_column, {"LKL401"}),
    (resample_training, {"LKL105"}),
    (split_first, {"LKL101"}),
    (learn_from_training_part, {"LKL101"}),
    (unstack, {"LKL102"}),
    (learn_from_training_rows, {"LKL101", "LKL102"}),
    (split_first_despite_looks, {"LKL101"}),
    (reuse_fit, {"LKL201", "LKL202", "LKL203"}),
    (reuse_statistic, {"LKL201"}),
    (add_transform, {"LKL204"}),
    (into_pipeline, {"LKL103", "LKL105"}),
)
_LAST_FIRST = (resample_training, split_first, split_first_despite_looks)


def attempts(detections: list[Detection]) -> Iterator[tuple[Rewrite, Detection]]:
    for rewrite, codes in REWRITES:
        ordered = reversed(detections) if rewrite in _LAST_FIRST else detections
        yield from ((rewrite, detection) for detection in ordered if detection.code in codes)


def plan(program: Program, rewrite: Rewrite, detection: Detection) -> Change:
    require(not _is_marimo(program), "marimo's cells declare what they use and define")
    try:
        change = rewrite(program, detection)
    except RecursionError as error:
        raise Doubt("the code is nested too deeply") from error
    check_layout(program, change)
    return change


def _is_marimo(program: Program) -> bool:
    return not program.source.is_notebook and "marimo.App(" in program.source.cells[None].text


def fixable(source: Source, detections: list[Detection]) -> set[int]:
    """The positions of the detections that a rewrite applies to. Nothing is linted again."""
    found: set[int] = set()
    program = None
    for position, detection in enumerate(detections):
        for rewrite, _ in attempts([detection]):
            program = program or Program(source)
            # Not even a bug in a rewrite may cost a finding. `--fix` would report that bug.
            with suppress(Exception):
                if plan(program, rewrite, detection).is_complete:
                    found.add(position)
                    break
    return found
