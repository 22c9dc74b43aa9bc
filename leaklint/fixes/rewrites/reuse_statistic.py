"""LKL201: a hand-written statistic of the held-out rows becomes that of the training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes import learning
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.columns import column_names
from leaklint.fixes.program import Program
from leaklint.fixes.syntax import (
    LOOPS,
    assigned_name,
    called,
    holds,
    shape,
    start,
)
from leaklint.fixes.twins import selection, twins_of
from leaklint.fixes.variables import (
    changes,
    definition,
    is_inline_variable,
    is_steady,
    may_change,
    readers,
)
from leaklint.flow.steps import Step

# Filling gaps with one of these leaves it as it was.
_KEPT_BY_FILLING = frozenset({"mean", "median", "mode", "min", "max"})
_NO_TWIN = "no one training statistic matches it"


def reuse_statistic(program: Program, detection: Detection) -> Change:
    steps = learning.steps_of(program, detection)
    require(all(map(learning.is_statistic, steps)), "the step is not a plain statistic")
    change = Change()
    named: dict[tuple[ast.stmt, str], str] = {}
    for step in steps:
        form = _form(program, step)
        twins = [t for t in twins_of(program, detection, step) if _form(program, t) == form]
        places = {program.statement(twin.site.node) for twin in twins}
        require(len(places) <= 1, _NO_TWIN)
        node = learning.whole_statistic(program, step)
        statement = program.statement(node)
        table = learning.table_in(program, learning.data_of(step))
        if not twins:
            change.replaced[table] = _untouched_training_table(program, detection, step)
        elif program.dominates(trained := places.pop(), statement):
            key = trained, ast.dump(twins[0].site.node)
            if key not in named:
                named[key] = _variable(program, change, twins, step)
            _use(program, change, node, named[key])
        else:
            change.replaced[table] = _table_that_still_gives_it(program, twins[0], statement)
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
    require(len(set(map(shape, nodes))) == 1, _NO_TWIN)
    names = program.names_in(nodes[0])
    require(not any(is_inline_variable(program, name) for name in names), _NO_TWIN)
    keys = {name.id for name in names} & program.ids_in(learning.data_of(step))
    require(is_steady(program, keys, trained, statement), "the two statistics take other columns")
    name = assigned_name(trained)
    if name and program.parents[nodes[0]] is trained:
        require(not changes(program, name, trained, statement), "the training statistic is gone")
        return name
    require(not hasattr(trained, "body"), _NO_TWIN)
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


def _fills(program: Program, step: Step) -> bool:
    applied = step.applied or program.statement(step.site.node)
    return step.maker in _KEPT_BY_FILLING and "fillna" in map(called, ast.walk(applied))


def _table_that_still_gives_it(program: Program, twin: Step, statement: ast.stmt) -> str:
    """The training table, where its fill runs later, or ran in a loop over the columns."""
    table = learning.table_in(program, learning.data_of(twin))
    trained = program.statement(twin.site.node)
    loops = [up for up in program.enclosing(trained) if isinstance(up, LOOPS)]
    trained = next((up for up in reversed(loops) if not holds(up, statement)), trained)
    if start(trained) < start(statement):
        require(_fills(program, twin) and program.dominates(trained, statement), _NO_TWIN)
        fill = twin.applied or program.statement(twin.site.node)
        inside = (n for n in program.names_in(trained) if program.statement(n) is not fill)
        others = [n for n in inside if n.id == table.id and may_change(program, n)]
        others += changes(program, table.id, trained, statement)
    else:
        require(program.dominates(statement, trained), _NO_TWIN)
        others = changes(program, table.id, statement, trained)
    require(not others and "iloc" not in program.text(learning.data_of(twin)), _NO_TWIN)
    return table.id


def _untouched_training_table(program: Program, detection: Detection, step: Step) -> str:
    """Where only held-out rows have gaps: the training table, if both columns are as loaded."""
    data, statement = learning.data_of(step), program.statement(step.site.node)
    columns = column_names(program, data.slice) if isinstance(data, ast.Subscript) else None
    origins = {
        path.origin for fault in detection.faults for path in fault.experiment.fit.features.rows
    }
    if not columns or len(origins) != 1 or not _fills(program, step):
        raise Doubt(_NO_TWIN)
    table, held_out = origins.pop().name, learning.table_in(program, data)
    for name in (table, held_out.id):
        given = definition(program, name, statement)
        if not isinstance(given, ast.Assign) or not called(given.value).startswith("read_"):
            raise Doubt(_NO_TWIN)
        for mention in changes(program, name, given, statement):
            up = program.parents[mention]
            touched = column_names(program, up.slice) if isinstance(up, ast.Subscript) else None
            require(touched is not None and not touched & columns, _NO_TWIN)
    return table
