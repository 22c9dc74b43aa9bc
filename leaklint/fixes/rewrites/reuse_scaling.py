"""LKL201: `scale` on each table becomes one scaler, which is fitted on the training rows."""

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.scaling_functions import new_scaler, scaler_class
from leaklint.fixes.steps.training_counterparts import counterparts_of, require_same_layout


def reuse_scaling(program: Program, detection: Detection) -> Change:
    change = Change()
    step, *others = learning.distinct_steps(program, detection)
    call = learning.call_of(step)
    applies_if(
        not others and scaler_class(program, change, call), "the step is no scaling function"
    )
    found = [learning.call_of(one) for one in counterparts_of(program, detection, step)]
    require(len(found) == 1 and scaler_class(program, change, found[0]), "no one step matches it")
    trained, statement = program.statement(found[0]), program.statement(call)
    is_before = program.dominates(trained, statement) and not hasattr(trained, "body")
    require(is_before, "the training fit may not have run yet")
    require_same_layout(program, change, found[0].args[0], call.args[0])
    name, setup = new_scaler(program, change, found[0], trained)
    change.insert_before(trained, setup)
    change.replaced |= {found[0].func: f"{name}.fit_transform", call.func: f"{name}.transform"}
    change.alters(Aspect.RANGE, *[call] * (step.learner.name == "minmax_scale"))
    return change
