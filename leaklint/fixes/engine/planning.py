"""Which rewrites to try for a finding, and whether one of them applies."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Literal, NamedTuple

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.edits.layout import settle_layout
from leaklint.sources import Source

Level = Literal["safe", "unsafe"]


class Rewrite(NamedTuple):
    """A function in `rewrites`. Every run with a finding plans fixes, so it loads only its own."""

    name: str
    codes: str
    last_first: bool = False
    """Steps that each move to right below a split keep their order if the last goes first."""
    is_unsafe: bool = False
    """Always, so that it need not be planned where that level is known or not asked for."""
    prepares: bool = False
    """It mends nothing itself, so it earns no mark and gives no reason."""

    @property
    def function(self) -> Callable[[Program, Detection], Change]:
        module, _, function = self.name.partition(":")
        found = getattr(
            import_module(f"leaklint.fixes.rewrites.{module}"),
            function or module.rpartition(".")[2],
        )
        return found  # type: ignore[no-any-return]


# In the order of preference.
REWRITES = (
    Rewrite("unwrap_column", "LKL401"),
    Rewrite("resample_training", "LKL105", last_first=True),
    Rewrite("resample_by_hand", "LKL105", is_unsafe=True),
    Rewrite("split_first", "LKL101 LKL104", last_first=True),
    Rewrite("lookups.lookup_after_split", "LKL101 LKL104", last_first=True),
    Rewrite("training_part", "LKL101"),
    Rewrite("lookups.lookup_from_training_part", "LKL101 LKL102 LKL104"),
    Rewrite("unstack", "LKL102"),
    Rewrite("split_by_index", "LKL101", is_unsafe=True),
    Rewrite("training_rows", "LKL101 LKL102"),
    Rewrite("helpers.pass_training_rows", "LKL101", is_unsafe=True),
    Rewrite("series.leading_rows", "LKL101", is_unsafe=True),
    Rewrite("lookups.lookup_from_training_rows", "LKL101 LKL102 LKL104"),
    Rewrite("split_by_index:where_it_cannot_be_repeated", "LKL101", is_unsafe=True),
    Rewrite("lookups.unmerge", "LKL101 LKL104"),
    Rewrite("reuse_fit", "LKL201 LKL202 LKL203"),
    Rewrite("reuse_scaling", "LKL201"),
    Rewrite("reuse_statistic", "LKL201"),
    Rewrite("lookups.reuse_lookup", "LKL201 LKL104"),
    Rewrite("reuse_codes", "LKL203"),
    Rewrite("keep_training_state", "LKL201 LKL202 LKL203"),
    Rewrite("fit_in_first_turn", "LKL201 LKL202 LKL203"),
    Rewrite("helpers.fit_once", "LKL201 LKL202 LKL203"),
    Rewrite("align_dummies", "LKL203"),
    Rewrite("add_transform", "LKL204"),
    Rewrite("folds.refit_in_loop", "LKL103", last_first=True),
    Rewrite("folds.columns_into_pipeline", "LKL103 LKL104", last_first=True),
    Rewrite("folds.into_pipeline:with_column_steps", "LKL103 LKL105"),
    Rewrite("folds.into_pipeline", "LKL103 LKL104 LKL105"),
    Rewrite("folds.resample_in_loop", "LKL105", is_unsafe=True),
    Rewrite("drop_resampling", "LKL205"),
    Rewrite("series.earlier_rows:trailing_window", "LKL501"),
    Rewrite("series.earlier_rows:fill_forwards", "LKL501"),
    Rewrite("series.earlier_rows:shift_window", "LKL307"),
    Rewrite("series.split_in_order", "LKL502"),
    Rewrite("series.other_folds", "LKL306 LKL502"),
    Rewrite("preparing.name_parts", "LKL101 LKL104 LKL105", prepares=True),
    Rewrite("preparing.fill_each", "LKL101 LKL201", prepares=True),
    Rewrite("preparing.name_columns", "LKL101", prepares=True),
    Rewrite("preparing.arrays_later", "LKL101 LKL104", prepares=True),
    Rewrite("preparing.drop_alias", "LKL101 LKL105", prepares=True),
    Rewrite("preparing.spell_zscore", "LKL101", prepares=True),
    Rewrite("preparing.one_per_line", "LKL201 LKL202 LKL203", prepares=True),
    Rewrite("preparing.join_fit", "LKL201 LKL202 LKL203", prepares=True),
    Rewrite("preparing.as_mode", "LKL101 LKL102 LKL201", prepares=True),
)


def rewrites_for(detection: Detection) -> list[Rewrite]:
    return [
        rewrite for rewrite in REWRITES if detection.code in rewrite.codes and not rewrite.prepares
    ]


def plan(program: Program, rewrite: Rewrite, detection: Detection) -> Change:
    require(not program.is_marimo, "marimo's cells declare what they use and define")
    require(not program.lists_variables, "the code reaches its variables by `globals` or `locals`")
    require(detection.at.site.source is program.source, "the step is in another file")
    try:
        change = rewrite.function(program, detection)
        edits = change.replaced, change.before, change.after, change.removed, change.moved
        applies_if(any(edits), "the rewrite has nothing to change")
        settle_layout(program, change)
        if change.altered:
            from leaklint.fixes.engine.later_uses import account_for_later_uses

            account_for_later_uses(program, change)
    except RecursionError as error:
        raise Doubt("the code is nested too deeply") from error
    return change


def fix_levels(source: Source, detections: list[Detection]) -> dict[int, Level]:
    """By position, the detections that a rewrite applies to. Nothing is linted again."""
    levels: dict[int, Level] = {}
    program = None
    for position, detection in enumerate(detections):
        for rewrite in rewrites_for(detection):
            if rewrite.is_unsafe and position in levels:
                continue
            program = program or Program(source)
            # Not even a bug in a rewrite may cost a finding. `--fix` would report that bug.
            with suppress(Exception):
                change = plan(program, rewrite, detection)
                if change.is_complete:
                    levels[position] = "unsafe" if change.risks else "safe"
            if levels.get(position) == "safe":
                break
    return levels
