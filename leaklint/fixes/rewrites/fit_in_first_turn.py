"""LKL201-203: a loop such as `for table in (train, test)` learns only in its first turn."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.overlap import overlap
from leaklint.domain.steps import CATEGORY_KINDS, Step
from leaklint.fixes.change import Change, Inapplicable, require
from leaklint.fixes.code.columns import column_names, columns_picked, loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, is_stored, name_of, start
from leaklint.fixes.code.variables import is_steady, value_of
from leaklint.fixes.edits.layout import indentation
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.learned_state import (
    learned_and_applied,
    require_statement_of_its_own,
    state_name,
)
from leaklint.fixes.steps.training_counterparts import recodings, spellings

_NOT_FIRST = "the training table does not come first"
_NOT_ALWAYS = "the step may not always run"


def fit_in_first_turn(program: Program, detection: Detection) -> Change:
    change = Change()
    hoisted: dict[tuple[ast.stmt, str], str] = {}
    steps = learning.distinct_steps(program, detection)
    for step in sorted(steps, key=lambda one: start(one.site.node)):
        node, data = learning.whole_statistic(program, step), learning.data_of(step)
        statement, table = program.statement(node), learning.table_in(program, data)
        loop, tables = _loop_over_tables(program, table)
        _require_training_first(program, detection, step)
        require_statement_of_its_own(program, node)
        counters = _counters(program, loop, data)
        _require_prepared_alike(program, change, step, loop, tables)
        if (key := (statement, ast.dump(node))) not in hoisted:
            name = fresh_name(
                program, change, state_name(program, step), "by_column" * bool(counters)
            )
            entry = f"{name}[{', '.join(counters)}]" if counters else name
            learned, hoisted[key] = learned_and_applied(program, change, detection, step, entry)
            first = f"{loop.iter.id}[0]" if isinstance(loop.iter, ast.Name) else tables[0]
            margin = indentation(program, loop.body[0]).removeprefix(indentation(program, loop))
            test = f"if {table.id} is {first}:"
            change.insert_before(statement, test, f"{margin}{entry} = {learned}")
            if counters:
                change.insert_before(loop, f"{name} = {{}}")
        change.replaced[node] = hoisted[key]
    return change


def _loop_over_tables(program: Program, table: ast.Name) -> tuple[ast.For, list[str]]:
    loop = loop_over(program, table)
    listed = loop and value_of(program, loop.iter)
    names = list(map(name_of, getattr(listed, "elts", ())))
    if loop is None or listed is None or len(names) < 2 or not all(names):
        raise Inapplicable("the step is not in a loop over tables")
    require(isinstance(listed, ast.List | ast.Tuple), _NOT_FIRST)
    own = {table.id, name_of(loop.iter), *names}
    inside = (name for one in loop.body for name in program.names_in(one))
    is_kept = not any(n.id in own and (is_stored(n) or alike(n, loop.iter)) for n in inside)
    if listed is not loop.iter:
        is_kept &= is_steady(program, [name_of(loop.iter)], program.statement(listed), loop)
    require(is_kept, "the loop may change which tables it takes")
    jumps = (one for one in ast.walk(loop) if isinstance(one, ast.Continue | ast.Break))
    require(not any(jumps), _NOT_ALWAYS)
    return loop, names


def _require_training_first(program: Program, detection: Detection, step: Step) -> None:
    for fault in (one for one in detection.faults if one.step.site.node is step.site.node):
        turns = learning.steps_at(program, fault.record, step.site.node)
        first, features = min(turns, key=lambda one: one.bit), fault.experiment.fit.features
        trained = [one for one in turns if overlap(one.rows, features.rows)]
        require(trained and all(one.rows == first.rows for one in trained), _NOT_FIRST)
        require(all(one.calls == first.calls for one in turns), "the loop serves several callers")


def _counters(program: Program, loop: ast.For, data: ast.expr) -> list[str]:
    """The variables of the loops over listed columns, which are all that may lie in between."""
    table, counters = learning.table_in(program, data), []
    for up in [*program.enclosing(program.statement(data))][1:]:
        if up is loop:
            break
        is_listed = isinstance(up, ast.For) and name_of(up.target) and not up.orelse
        if not (isinstance(up, ast.For) and is_listed and column_names(program, up.iter)):
            raise Inapplicable(_NOT_ALWAYS)
        counters.append(name_of(up.target))
    keys = (name for name in program.names_in(data) if name is not table)
    is_same = all(learning.picks_no_rows(program, one) for one in keys)
    require(is_same and columns_picked(program, table), "the loop may take other columns each time")
    return counters


def _require_prepared_alike(
    program: Program, change: Change, step: Step, loop: ast.For, tables: list[str]
) -> None:
    """The list holds the tables as they were named where it was made."""
    columns = columns_picked(program, learning.table_in(program, learning.data_of(step)))
    assert columns is not None
    pasts = [recodings(program, name, loop, columns) for name in tables]
    require(
        all(one == pasts[0] for one in pasts), "the two columns have been prepared in other ways"
    )
    if step.kind in CATEGORY_KINDS:
        first, *others = (spellings(program, name, loop, columns) for name in tables)
        is_same = first is not None and all(one == first for one in others)
        change.is_unsafe_unless(is_same, "the two columns may spell their categories in other ways")
