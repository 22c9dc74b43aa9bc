"""LKL201-203: what the training rows' code learns is gone by the time of the held-out rows.

Its object is fitted again, its loop over the columns has ended, or a helper prepares the held-out
rows. So it is kept in a variable of its own.
"""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Change, Inapplicable, applies_if, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, name_of, shape
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.edits.unused import remove_if_unused
from leaklint.fixes.rewrites.reuse_fit import matching_fit, note_effects
from leaklint.fixes.steps import binning, learning
from leaklint.fixes.steps.fewer_rows import prepare_for_fewer_rows
from leaklint.fixes.steps.kept_state import (
    NOT_RUN_YET,
    entry_for,
    entry_written_by,
    is_above_every_call,
    twin_loops,
)
from leaklint.fixes.steps.learned_state import aligned_dummies
from leaklint.fixes.steps.training_counterparts import (
    counterparts_of,
    form_of,
    require_same_preparation,
)


def keep_training_state(program: Program, detection: Detection) -> Change:
    change = Change()
    steps = learning.distinct_steps(program, detection)
    if all(learning.is_statistic(one) and one.group_keys is None for one in steps):
        _keep_statistics(program, change, detection, steps)
    elif len(steps) == 1 and binning.is_binning(steps[0]):
        _keep_edges(program, change, detection, steps[0])
    elif len(steps) == 1 and steps[0].kind is Kind.DUMMIES:
        _keep_dummies(program, change, detection, steps[0])
    elif len(steps) == 1 and learning.is_fitted(steps[0]) and steps[0].kind is not Kind.CODES:
        _keep_copy(program, change, detection, steps[0])
    else:
        raise Inapplicable("the step is not one fitted object")
    return change


def _keep_statistics(
    program: Program, change: Change, detection: Detection, steps: list[Step]
) -> None:
    found: dict[str, str] = {}
    for step in steps:
        node, data = learning.whole_statistic(program, step), learning.data_of(step)
        if (key := ast.dump(node)) not in found:
            twins = [
                one
                for one in counterparts_of(program, detection, step)
                if form_of(program, one) == form_of(program, step)
                and (
                    twin_loops(program, learning.data_of(one), data)
                    or is_above_every_call(program, learning.data_of(one), data)
                )
            ]
            theirs = [learning.whole_statistic(program, one) for one in twins]
            applies_if(len(set(map(program.statement, theirs))) == 1, NOT_RUN_YET)
            prepare_for_fewer_rows(program, change, step)
            require_same_preparation(program, learning.data_of(twins[0]), data)
            trained = program.statement(theirs[0])
            is_named = program.parents[theirs[0]] is trained
            found[key] = entry_written_by(program, trained, twins[0], step) if is_named else ""
            if not found[key]:
                kept, found[key] = entry_for(program, change, twins[0], step)
                change.insert_before(trained, f"{kept} = {program.quote(theirs[0])}")
                change.replaced |= dict.fromkeys(theirs, kept)
        change.replaced[node] = found[key]


def _options(call: ast.Call) -> list[str]:
    return sorted(map(shape, (*call.args[1:], *call.keywords)))


def _called_alike(program: Program, detection: Detection, step: Step) -> list[Step]:
    """Its counterparts on the training rows that are given the same options."""
    options = _options(learning.call_of(step))
    twins = counterparts_of(program, detection, step)
    return [one for one in twins if _options(learning.call_of(one)) == options]


def _keep_edges(program: Program, change: Change, detection: Detection, step: Step) -> None:
    call = learning.call_of(step)
    found = _called_alike(program, detection, step)
    require(len(found) == 1, "no one training step makes the same bins")
    require_same_preparation(program, *map(learning.data_of, (found[0], step)))
    kept, edges = entry_for(program, change, found[0], step)
    trained = program.statement(found[0].site.node)
    change.insert_before(trained, f"{kept} = {binning.edges_code(program, found[0])}")
    change.replaced[call] = binning.binned_code(program, step, edges)


def _keep_dummies(program: Program, change: Change, detection: Detection, step: Step) -> None:
    call = learning.call_of(step)
    found = [
        one
        for one in _called_alike(program, detection, step)
        if is_above_every_call(program, learning.data_of(one), learning.data_of(step))
    ]
    applies_if(len(found) == 1, NOT_RUN_YET)
    require_same_preparation(program, *map(learning.data_of, (found[0], step)))
    kept, columns = entry_for(program, change, found[0], step)
    theirs = learning.call_of(found[0])
    change.insert_before(program.statement(theirs), f"{kept} = {program.quote(theirs)}.columns")
    change.replaced[call] = aligned_dummies(program, change, call, columns)


def _keep_copy(program: Program, change: Change, detection: Detection, step: Step) -> None:
    call = learning.call_of(step)
    applies_if(called(call) == "fit_transform", "the step is not one `fit_transform`")
    counterpart = matching_fit(program, change, detection, step)
    fit = learning.call_of(counterpart)
    trained, statement = program.statement(fit), program.statement(call)
    name = learning.fitted_name(program, change, counterpart)
    is_once = sum(one.id == name for one in program.names_in(trained)) <= 1
    require(is_once, "the training-fitted object is fitted again in between")
    note_effects(program, change, counterpart, step)
    own = learning.subject_of(call)
    if isinstance(own, ast.Name):
        require(not has_other_name(program, own.id, statement), f"`{own.id}` has another name too")
        is_read = learning.is_read_before_refit(program, own.id, statement)
        require(not is_read, f"later code reads what `{own.id}` learned here")
        remove_if_unused(program, change, own, [own])
    below = next(program.following(trained), trained)
    copy = getattr(below, "value", None)
    is_copied = called(copy) == "deepcopy" and list(map(name_of, getattr(copy, "args", ()))) == [
        name
    ]
    if not (is_copied and (found := entry_written_by(program, below, counterpart, step))):
        kept, found = entry_for(program, change, counterpart, step)
        if name_of(learning.subject_of(fit)):
            name = f"{imported(program, change, 'copy.deepcopy', trained)}({name})"
        change.insert_after(trained, f"{kept} = {name}")
    change.replaced[call] = f"{found}.transform({program.quote(learning.data_of(step))})"
