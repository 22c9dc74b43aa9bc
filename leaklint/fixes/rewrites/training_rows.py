"""LKL101, LKL102: leave a step where it is, and let it learn from the rows that will train.

All code up to the split still sees a transformed table. This takes a split whose rows can be known
beforehand: a slice, or a seeded `train_test_split` of the same rows in the same order.
"""

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import start
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.in_place import learn_in_place
from leaklint.fixes.steps.rows_that_will_train import RowsThatWillTrain


def training_rows(program: Program, detection: Detection) -> Change:
    change = Change()
    steps = learning.steps_of(program, detection, change)
    steps.sort(key=lambda step: start(step.site.node))
    tables = {learning.table_in(program, learning.data_of(step)).id for step in steps}
    require(len(tables) == 1, "the steps learn from several tables")
    will_train = RowsThatWillTrain(program, change, detection, steps, tables.pop())
    learn_in_place(program, change, steps, will_train.narrowed)
    return change
