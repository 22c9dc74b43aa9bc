"""Which rewrites to try for a finding, and whether one of them applies."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.edits.layout import check_layout
from leaklint.sources import Source

Rewrite = Callable[[Program, Detection], Change]


class _Lazy:
    """A function in `rewrites`. Every run with a finding plans fixes, so it loads only its own."""

    def __init__(self, module: str, function: str = "", *, last_first: bool = False) -> None:
        self._module = f"leaklint.fixes.rewrites.{module}"
        self._function = function or module
        self.last_first = last_first
        """Steps that each move to right below a split keep their order if the last goes first."""

    def __call__(self, program: Program, detection: Detection) -> Change:
        rewrite: Rewrite = getattr(import_module(self._module), self._function)
        return rewrite(program, detection)


# In the order of preference.
REWRITES: tuple[tuple[Rewrite, set[str]], ...] = (
    (_Lazy("unwrap_column"), {"LKL401"}),
    (_Lazy("resample_training", last_first=True), {"LKL105"}),
    (_Lazy("split_first", last_first=True), {"LKL101"}),
    (_Lazy("training_part", "learn_from_training_part"), {"LKL101"}),
    (_Lazy("unstack"), {"LKL102"}),
    (_Lazy("training_rows", "learn_from_training_rows"), {"LKL101", "LKL102"}),
    (_Lazy("split_first", "split_first_despite_looks", last_first=True), {"LKL101"}),
    (_Lazy("reuse_fit"), {"LKL201", "LKL202", "LKL203"}),
    (_Lazy("reuse_statistic"), {"LKL201"}),
    (_Lazy("add_transform"), {"LKL204"}),
    (_Lazy("into_pipeline"), {"LKL103", "LKL105"}),
)


def attempts(detections: list[Detection]) -> Iterator[tuple[Rewrite, Detection]]:
    for rewrite, codes in REWRITES:
        ordered = reversed(detections) if getattr(rewrite, "last_first", False) else detections
        yield from ((rewrite, detection) for detection in ordered if detection.code in codes)


def plan(program: Program, rewrite: Rewrite, detection: Detection) -> Change:
    require(not program.is_marimo, "marimo's cells declare what they use and define")
    try:
        change = rewrite(program, detection)
    except RecursionError as error:
        raise Doubt("the code is nested too deeply") from error
    check_layout(program, change)
    return change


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
