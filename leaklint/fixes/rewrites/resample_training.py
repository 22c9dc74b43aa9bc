"""LKL105: split first, and resample the training side only."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import is_shown
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import holds, name_of
from leaklint.fixes.code.transforms import resampling
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.edits.layout import move
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import next_split, splitter_at, training_side


def resample_training(program: Program, detection: Detection) -> Change:
    statement = program.statement(learning.steps_of(program, detection)[0].site.node)
    call, results = resampling(statement)
    split, side = next_split(program, statement, results[0]), training_side(detection)
    require(list(map(name_of, split.call.args)) == results, "more than the result is split")
    (features, _), (labels, _) = split.parts(0, side), split.parts(1, side)
    on_training = dict(zip(call.args, (features, labels), strict=True))
    originals = dict(zip(results, map(program.quote, call.args), strict=True))
    unsampled: dict[ast.expr, str] = {
        name: originals[name.id] for name in program.names_in(split.call) if name.id in originals
    }
    change = Change()
    change.is_complete = learning.has_one_cut(detection)
    others = [
        program.statement(mention)
        for name in results
        for mention in readers(program, name, statement)
        if not holds(split.statement, mention)
    ]
    require(all(map(is_shown, others)), "the resampled table is also used elsewhere")
    if not others:
        needed = program.ids_in(call)
        require(is_steady(program, needed, statement, split.statement), "the table changes")
        require(not set(split.targets) & program.ids_in(call.func), "the sampler is rebound")
        targets = program.names_in(statement)[:2]
        code = program.quote(
            statement, on_training | dict(zip(targets, (features, labels), strict=True))
        )
        change.replaced |= unsampled
        change.insert_after(split.statement, *move(program, change, statement, [code]))
        return change
    # The code that shows the resampled rows stays, so the split moves up instead.
    passed = [statement, *program.between(statement, split.statement)]
    is_free = not any(program.ids_in(earlier) & set(split.targets) for earlier in passed)
    needed = program.ids_in(split.call) - set(results)
    require(
        is_free and is_steady(program, needed, statement, split.statement), "the split cannot move"
    )
    unsampled[split.call.func] = splitter_at(program, change, split.call, statement)
    code = program.quote(split.statement, unsampled)
    change.insert_before(statement, *move(program, change, split.statement, [code]))
    change.replaced |= on_training
    change.insert_after(split.statement, f"{features}, {labels} = {', '.join(results)}")
    return change
