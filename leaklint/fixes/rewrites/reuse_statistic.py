"""LKL201: a hand-written statistic of the held-out rows becomes that of the training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes import learning
from leaklint.fixes.change import Change, require
from leaklint.fixes.columns import loop_over
from leaklint.fixes.fill_sources import (
    NO_TWIN,
    first_in_loop,
    table_that_still_gives_it,
    untouched_training_table,
)
from leaklint.fixes.program import Program
from leaklint.fixes.syntax import (
    assigned_name,
    called,
    shape,
)
from leaklint.fixes.twins import selection, twins_of
from leaklint.fixes.variables import (
    changes,
    definition,
    is_inline_variable,
    is_steady,
    readers,
)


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
        twins = [t for t in twins_of(program, detection, step) if _form(program, t) == form]
        places = {program.statement(twin.site.node) for twin in twins}
        require(len(places) <= 1, NO_TWIN)
        node = learning.whole_statistic(program, step)
        statement = program.statement(node)
        if not twins:
            change.replaced[table] = untouched_training_table(program, detection, step)
        elif program.dominates(trained := places.pop(), statement):
            key = trained, ast.dump(twins[0].site.node)
            if key not in named:
                named[key] = _variable(program, change, twins, step)
            _use(program, change, node, named[key])
        else:
            change.replaced[table] = table_that_still_gives_it(program, twins[0], statement)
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


def _variable(program: Program, change: Change, twins: list[Step], step: Step) -> str:
    """The variable that holds the training statistic. One that has none gets one."""
    nodes = [learning.whole_statistic(program, twin) for twin in twins]
    trained, statement = program.statement(nodes[0]), program.statement(step.site.node)
    require(len(set(map(shape, nodes))) == 1, NO_TWIN)
    names = program.names_in(nodes[0])
    require(not any(is_inline_variable(program, name) for name in names), NO_TWIN)
    keys = {name.id for name in names} & program.ids_in(learning.data_of(step))
    require(is_steady(program, keys, trained, statement), "the two statistics take other columns")
    name = assigned_name(trained)
    if name and program.parents[nodes[0]] is trained:
        require(not changes(program, name, trained, statement), "the training statistic is gone")
        return name
    require(not hasattr(trained, "body"), NO_TWIN)
    name = learning.statistic_name(program, change, twins[0], "train")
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
