"""LKL205: the held-out rows are scored as they are."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.overlap import overlap
from leaklint.fixes.change import Aspect, Change, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, name_of, receiver
from leaklint.fixes.code.transforms import resampling
from leaklint.fixes.code.variables import (
    definition,
    is_steady,
    may_change,
    readers,
)
from leaklint.fixes.edits.unused import remove_if_unused
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import require_sampler_unread


def drop_resampling(program: Program, detection: Detection) -> Change:
    change = Change()
    node = learning.distinct_steps(program, detection)[0].site.node
    statement = program.statement(node)
    call, results = resampling(statement)
    for fault in detection.faults:
        steps = learning.steps_at(program, fault.record, node)
        trained = fault.experiment.fit.features.rows
        require(not any(overlap(one.rows, trained) for one in steps), "it resamples both sides")
    require_sampler_unread(program, call)
    for result, given in zip(results, call.args, strict=True):
        raw = name_of(given)
        require(raw == result or (raw and raw not in results), "the held-out rows have no name")
        users = readers(program, result, statement)
        is_changed = any(may_change(program, user) for user in users)
        is_shared = raw != result or has_other_name(program, raw, statement)
        require(not (is_changed and is_shared), f"a later change to `{result}` would reach `{raw}`")
        for user in users:
            require(called(program.parents[user]) != "fit", "a model learns from these rows too")
            if raw != result:
                below = program.statement(user)
                is_own = definition(program, result, below) is statement
                require(is_own and is_steady(program, [raw], statement, below), f"`{raw}` changes")
                change.replaced[user] = raw
        change.alters(Aspect.LENGTH | Aspect.INDEX, *users)
    change.removed.append(statement)
    if isinstance(sampler := receiver(call), ast.Name):
        remove_if_unused(program, change, sampler, [sampler])
    return change
