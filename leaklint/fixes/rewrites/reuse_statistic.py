"""LKL201: a hand-written statistic of the held-out rows becomes that of the training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    assigned_name,
    called,
    shape,
)
from leaklint.fixes.code.variables import (
    changes,
    definition,
    is_inline_variable,
    is_steady,
    readers,
)
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fill_sources import (
    NO_COUNTERPART,
    first_in_loop,
    table_that_still_gives_it,
    untouched_training_table,
)
from leaklint.fixes.steps.training_counterparts import counterparts_of, selection


def reuse_statistic(program: Program, detection: Detection) -> Change:
    steps = learning.steps_of(program, detection)
    require(all(map(learning.is_statistic, steps)), "the step is not a plain statistic")
    change = Change()
    named: dict[tuple[ast.stmt, str], str] = {}
    for step in steps:
        table = learning.table_in(program, learning.data_of(step))
        if loop := loop_over(program, table):
            change.replaced[table] = first_in_loop(program, detection, step, loop)
            continue
        form = _form(program, step)
        counterparts = [
            t for t in counterparts_of(program, detection, step) if _form(program, t) == form
        ]
        places = {program.statement(counterpart.site.node) for counterpart in counterparts}
        require(len(places) <= 1, NO_COUNTERPART)
        node = learning.whole_statistic(program, step)
        statement = program.statement(node)
        if not counterparts:
            change.replaced[table] = untouched_training_table(program, detection, step)
        elif program.dominates(trained := places.pop(), statement):
            key = trained, ast.dump(counterparts[0].site.node)
            if key not in named:
                named[key] = _variable(program, change, counterparts, step)
            _use(program, change, node, named[key])
        else:
            change.replaced[table] = table_that_still_gives_it(program, counterparts[0], statement)
    return change


def _form(program: Program, step: Step) -> object:
    """What two statistics share if they differ only in their rows."""
    if not learning.is_statistic(step):
        return None
    call, data = learning.call_of(step), learning.data_of(step)
    options = [shape(given) for given in (*call.args, *call.keywords) if given is not data]
    calls = sorted(filter(None, map(called, ast.walk(data))))
    is_picked = learning.whole_statistic(program, step) is not call
    return called(call), options, calls, is_picked, selection(program, step)


def _variable(program: Program, change: Change, counterparts: list[Step], step: Step) -> str:
    """The variable that holds the training statistic. One that has none gets one."""
    nodes = [learning.whole_statistic(program, counterpart) for counterpart in counterparts]
    trained, statement = program.statement(nodes[0]), program.statement(step.site.node)
    require(len(set(map(shape, nodes))) == 1, NO_COUNTERPART)
    names = program.names_in(nodes[0])
    require(not any(is_inline_variable(program, name) for name in names), NO_COUNTERPART)
    keys = {name.id for name in names} & program.ids_in(learning.data_of(step))
    require(is_steady(program, keys, trained, statement), "the two statistics take other columns")
    name = assigned_name(trained)
    if name and program.parents[nodes[0]] is trained:
        require(not changes(program, name, trained, statement), "the training statistic is gone")
        return name
    require(not hasattr(trained, "body"), NO_COUNTERPART)
    name = learning.statistic_name(program, change, counterparts[0], "train")
    change.insert_before(trained, f"{name} = {program.quote(nodes[0])}")
    change.replaced |= dict.fromkeys(nodes, name)
    return name


def _use(program: Program, change: Change, node: ast.expr, name: str) -> None:
    """A variable that only held the held-out statistic goes."""
    statement = program.statement(node)
    own = assigned_name(statement) if program.parents[node] is statement else ""
    if own:
        users = readers(program, own, statement)
        if all(_can_read(program, user, statement, name) for user in users):
            change.removed.append(statement)
            change.replaced |= dict.fromkeys(users if own != name else (), name)
            return
    change.replaced[node] = name


def _can_read(program: Program, user: ast.Name, given: ast.stmt, name: str) -> bool:
    statement = program.statement(user)
    is_read = isinstance(user.ctx, ast.Load) and definition(program, user.id, statement) is given
    return is_read and is_steady(program, [name], given, statement)
