"""LKL101, LKL102: leave a step where it is, and let it learn from the rows that will train.

All code up to the split still sees a transformed table. This takes a split whose rows can be known
beforehand: a slice, or a seeded `train_test_split` of the same rows in the same order.
"""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step, Trait
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import INLINE_SCOPES, called, start
from leaklint.fixes.code.variables import is_inline_variable
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.rows_that_will_train import RowsThatWillTrain


def training_rows(program: Program, detection: Detection) -> Change:
    change = Change()
    steps = learning.steps_of(program, detection, change)
    steps.sort(key=lambda step: start(step.site.node))
    tables = {learning.table_in(program, learning.data_of(step)).id for step in steps}
    require(len(tables) == 1, "the steps learn from several tables")
    will_train = RowsThatWillTrain(program, change, detection, steps, tables.pop())
    hoisted: dict[tuple[ast.stmt, str], str] = {}
    for step in steps:
        require(
            step.kind is not Kind.RESAMPLE and Trait.EXTENDS not in step.traits,
            "the step adds to another",
        )
        call, data = learning.call_of(step), learning.data_of(step)
        narrowed = will_train.narrowed(data)
        if learning.is_statistic(step):
            _narrow_statistic(program, change, step, narrowed, hoisted)
            continue
        require(learning.is_fitted(step), "the step is a function with no fitted form")
        require(len(call.args) + len(call.keywords) == 1, "the step also takes the labels")
        if called(call) == "fit_transform":
            learning.fit_then_transform(program, change, call, data, narrowed)
        else:
            change.replaced |= narrowed
    return change


def _narrow_statistic(
    program: Program,
    change: Change,
    step: Step,
    narrowed: dict[ast.expr, str],
    hoisted: dict[tuple[ast.stmt, str], str],
) -> None:
    """One that a lambda would compute again for every row gets a variable."""
    node = learning.whole_statistic(program, step)
    is_repeated = any(isinstance(up, INLINE_SCOPES) for up in program.ancestors(node))
    if not is_repeated or any(is_inline_variable(program, n) for n in program.names_in(node)):
        change.replaced |= narrowed
        return
    key = program.statement(node), ast.dump(node)
    if key not in hoisted:
        hoisted[key] = learning.statistic_name(program, change, step, "train")
        change.insert_before(key[0], f"{hoisted[key]} = {program.quote(node, narrowed)}")
    change.replaced[node] = hoisted[key]
