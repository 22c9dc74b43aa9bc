"""LKL201: a hand-written statistic of the held-out rows becomes that of the training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt, applies_if, require
from leaklint.fixes.code.columns import columns_picked, loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, receiver, shape
from leaklint.fixes.code.variables import definition, is_inline_variable, is_steady, readers
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import prepare_for_fewer_rows
from leaklint.fixes.steps.training_counterparts import (
    counterparts_of,
    form_of,
    have_same_columns,
    require_same_keys,
    require_same_preparation,
)
from leaklint.fixes.steps.training_table import (
    NO_COUNTERPART,
    Place,
    as_loaded,
    first_in_loop,
    table_that_still_gives_it,
)


def reuse_statistic(program: Program, detection: Detection) -> Change:
    steps = learning.distinct_steps(program, detection)
    is_plain = all(learning.is_statistic(step) and step.group_keys is None for step in steps)
    applies_if(is_plain, "the step is not a plain statistic")
    change = Change()
    named: dict[str, str] = {}
    for step in steps:
        prepare_for_fewer_rows(program, change, step)
        node = learning.whole_statistic(program, step)
        table = learning.table_in(program, learning.data_of(step))
        statement = program.statement(node)
        if (key := ast.dump(node)) in named:
            _use(program, change, node, named[key])
            continue
        if loop := loop_over(program, table):
            place = first_in_loop(program, detection, step, loop, _columns(program, step, table))
        elif not (counterparts := _counterparts(program, detection, step)):
            place = as_loaded(program, detection, table, _columns(program, step, table))
        else:
            _require_same_columns(program, change, counterparts[0], step)
            require_same_preparation(program, *map(learning.data_of, (counterparts[0], step)))
            if program.dominates(program.statement(counterparts[0].site.node), statement):
                named[key] = _variable(program, change, counterparts, step)
                _use(program, change, node, named[key])
                continue
            place = Place(table_that_still_gives_it(program, counterparts[0], statement))
        if place.statement is None:
            change.replaced[table] = place.table
        else:
            named[key] = learning.statistic_name(program, change, step, "train")
            place.insert(
                change, statement, f"{named[key]} = {program.quote(node, {table: place.table})}"
            )
            _use(program, change, node, named[key])
    return change


def _counterparts(program: Program, detection: Detection, step: Step) -> list[Step]:
    form = form_of(program, step)
    found = [
        one for one in counterparts_of(program, detection, step) if form_of(program, one) == form
    ]
    require(len({program.statement(one.site.node) for one in found}) <= 1, NO_COUNTERPART)
    return found


def _columns(program: Program, step: Step, table: ast.Name) -> frozenset[str]:
    """Those of a statistic that takes every row of them."""
    data = learning.data_of(step)
    whole = receiver(data) if called(data) == "dropna" else data
    columns = columns_picked(program, table)
    if columns is None or whole is not program.parents[table]:
        raise Doubt(NO_COUNTERPART)
    return columns


def _require_same_columns(program: Program, change: Change, counterpart: Step, step: Step) -> None:
    """`test - train.mean()` has the columns of both. A fill only takes those that it needs."""
    is_fill = called(getattr(step.applied, "value", None)) == "fillna"
    if not is_fill and not have_same_columns(program, counterpart, step):
        change.risks.append("the two tables may not have the same columns")


def _variable(program: Program, change: Change, counterparts: list[Step], step: Step) -> str:
    """The variable that holds the training statistic. One that has none gets one."""
    nodes = [learning.whole_statistic(program, counterpart) for counterpart in counterparts]
    trained, statement = program.statement(nodes[0]), program.statement(step.site.node)
    require(len(set(map(shape, nodes))) == 1, NO_COUNTERPART)
    names = program.names_in(nodes[0])
    require(not any(is_inline_variable(program, name) for name in names), NO_COUNTERPART)
    require_same_keys(program, nodes[0], learning.data_of(step), set())
    name = assigned_name(trained)
    if name and program.parents[nodes[0]] is trained:
        require(is_steady(program, [name], trained, statement), "the training statistic is gone")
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
