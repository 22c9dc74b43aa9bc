"""Generate a runnable workflow from a seed.

A workflow is a row of stages (column steps, picking the features, matrix steps, resampling) with
cuts dropped in between. Where they fall makes a step right or wrong, which experiment decides.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from tests.oracle import modelling, splits
from tests.oracle.draft import Draft
from tests.oracle.placement import place
from tests.oracle.recipes import choose_decoy, choose_recipe
from tests.oracle.steps import RESAMPLERS


class Workflow(NamedTuple):
    text: str
    traits: tuple[str, ...]
    """The parts it was made of, for grouping disagreements."""


class _Layout(NamedTuple):
    two_tables: bool = False
    stacked: bool = False
    cuts: tuple[Callable, ...] = ()
    cross_validated: bool = False


class _Stage(NamedTuple):
    write: Callable
    learns: bool = False
    only_after_splits: bool = False
    resamples: bool = False


_HOLD_OUT, _FOLDS = splits.hold_out, splits.loop_over_folds
_LAYOUT_WEIGHTS = {
    _Layout(cuts=(_HOLD_OUT,)): 34,
    _Layout(cuts=(_HOLD_OUT, _HOLD_OUT)): 5,
    _Layout(cuts=(_FOLDS,)): 11,
    _Layout(cross_validated=True): 11,
    _Layout(cuts=(_HOLD_OUT,), cross_validated=True): 5,
    _Layout(two_tables=True): 14,
    _Layout(two_tables=True, cuts=(_HOLD_OUT,)): 4,
    _Layout(two_tables=True, cuts=(_FOLDS,)): 3,
    _Layout(two_tables=True, stacked=True): 11,
    _Layout(two_tables=True, stacked=True, cuts=(_HOLD_OUT,)): 2,
}


def generate(seed):
    random = Random(seed)
    draft = Draft(random)
    layout = random.choices(list(_LAYOUT_WEIGHTS), list(_LAYOUT_WEIGHTS.values()))[0]
    careful = draft.chance(0.3)
    (splits.load_two_tables if layout.two_tables else splits.load_one_table)(draft)
    stages, picking, piped = _choose_stages(draft, layout, careful)

    latest = next(
        (at for at, s in enumerate(stages) if s.only_after_splits or (careful and s.learns)),
        len(stages),
    )
    events = []
    earliest = 0
    if layout.stacked:
        start = random.randint(0, min(picking, latest)) if draft.chance(0.3) else 0
        earliest = random.randint(start, min(latest, len(stages) - stages[-1].resamples))
        events += _stack_events(start, earliest, parted_as_table=earliest <= picking)
    # Authors tend to cut early, which leaves more steps with a choice of rows to learn from.
    positions = [min(random.randint(earliest, latest) for _ in range(2)) for _ in layout.cuts]
    events += zip(sorted(positions), layout.cuts, strict=True)

    for position in range(len(stages) + 1):
        for at, event in events:
            if at == position:
                event(draft)
        if position < len(stages):
            stages[position].write(draft)
    modelling.train_and_judge(draft, piped, layout.cross_validated)
    return Workflow(draft.text(), tuple(draft.traits))


def _choose_stages(draft, layout, careful):
    """The stages, the position of the one that picks features, and what goes in a pipeline."""
    all_labelled = not layout.stacked and all(part.labelled for part in draft.parts)
    all_in_pipeline = careful and layout.cross_validated

    def suits(step):
        if step.only_after_splits and layout.cross_validated:
            return False
        if step.needs_labels and not all_labelled and (layout.stacked or not step.state):
            return False
        return not (careful and step.learns and not step.state)

    recipe = choose_recipe(
        draft.random,
        lambda step: suits(step) and not (all_in_pipeline and step.learns),
        lambda step: (
            (suits(step) or (layout.stacked and step.name == "SelectKBest"))
            and not (all_in_pipeline and not step.estimator)
        ),
    )
    matrix_steps, piped = list(recipe.matrix_steps), []
    # A stack has no labels to select by.
    must_pipe = all_in_pipeline or not all(map(suits, matrix_steps))
    if must_pipe or draft.chance(0.15):
        while matrix_steps and matrix_steps[-1].estimator:
            piped.insert(0, matrix_steps.pop().estimator)

    def stage(step):
        return _Stage(
            partial(place, step=step, careful=careful), step.learns, step.only_after_splits
        )

    stages = []
    if draft.chance(0.2):
        decoy = choose_decoy(draft.random, lambda step: all_labelled or not step.needs_labels)
        stages.append(_Stage(partial(_place_decoy, step=decoy)))
    stages += map(stage, recipe.column_steps)
    if not layout.stacked and draft.chance(0.3):
        # The label column stays for as long as a step reads it.
        needed = any(step.reads_label_column for step in recipe.column_steps)
        at = len(stages) if needed else len(stages) - len(recipe.column_steps)
        stages.insert(at, _Stage(Draft.detach_labels))
    picking = len(stages)
    as_arrays = _accepts_arrays(recipe) and draft.chance(0.35)
    stages.append(
        _Stage(partial(modelling.pick_features, features=recipe.features, as_arrays=as_arrays))
    )
    stages += map(stage, matrix_steps)
    if draft.chance(0.18):
        sampler = draft.pick(*RESAMPLERS)
        if piped or all_in_pipeline or draft.chance(0.15):
            piped.append(sampler)
            draft.pipeline_module = "imblearn.pipeline"
        else:
            stages.append(
                _Stage(partial(modelling.resample, sampler=sampler), True, resamples=True)
            )
    return stages, picking, piped


def _place_decoy(draft, step):
    place(draft, step, careful=False)
    draft.columns.append("scratch")
    if draft.chance(0.5):
        draft.write(f'print({draft.parts[0].x}["scratch"].head())')


def _accepts_arrays(recipe):
    if recipe.features == "review" or (not recipe.column_steps and "city" in recipe.features):
        return False
    code = repr(recipe.matrix_steps)
    return "fillna" not in code and "corrwith" not in code


def _stack_events(start, end, parted_as_table):
    pending = []
    return [
        (start, lambda draft: pending.append(splits.stack(draft, parted_as_table))),
        (end, lambda draft: pending.pop()(draft)),
    ]
