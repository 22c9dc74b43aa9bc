"""LKL101: a helper that prepares the whole table is told which of its rows will train."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.same_rows import SameRows
from leaklint.fixes.code.syntax import (
    FITTING,
    LOOPS,
    arguments,
    called,
    flattened,
    keyword,
    parameters_given,
    start,
)
from leaklint.fixes.code.table_types import PANDAS, type_of
from leaklint.fixes.code.variables import variable
from leaklint.fixes.edits.layout import with_keyword
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.helper_calls import added_parameter, helper_and_call
from leaklint.fixes.steps.in_place import column_or_table, learn_in_place
from leaklint.fixes.steps.rows_that_will_train import RowsThatWillTrain
from leaklint.libraries.step_making import STATISTICS

_EVERY_ROW = "slice(None)"


def pass_training_rows(program: Program, detection: Detection) -> Change:
    change = Change()
    places = {helper_and_call(program, fault.step) for fault in detection.faults}
    require(len(places) == 1, "the step is in a helper that is called twice")
    [(helper, call)] = places
    steps = learning.steps_of(program, detection, change)
    steps.sort(key=lambda step: start(step.site.node))
    tables = [learning.table_in(program, learning.data_of(step)) for step in steps]
    given = _argument_behind(program, helper, call, tables)
    whole = learning.table_in(program, given)
    require(SameRows(program, whole.id).keeps_rows(given), "the step learns from chosen rows")
    name = _parameter_for_rows(program, helper)
    if not (name and keyword(call, name)):
        name = name or added_parameter(program, change, helper, "fit_rows", _EVERY_ROW)
        rows = RowsThatWillTrain(program, change, detection, steps, whole.id, call).positions()
        rows = f"slice({rows[1:]})" if rows.startswith(":") else rows
        change.replaced[call] = with_keyword(program.quote(call), f"{name}={rows}")
    change.risks.append("it gives the helper a new parameter")

    def narrowed(data: ast.expr) -> dict[ast.expr, str]:
        table = learning.table_in(program, data)
        require(SameRows(program, table.id).keeps_rows(data), "the step learns from chosen rows")
        found = type_of(program, table)
        if found in ("array", "vector"):
            return {table: f"{table.id}[{name}]"}
        require(found in PANDAS, "the table is not known to be a frame")
        column = column_or_table(program, table)
        return {column: f"{program.quote(column)}.iloc[{name}]"}

    learn_in_place(program, change, steps, narrowed)
    return change


def _parameter_for_rows(program: Program, helper: ast.FunctionDef) -> str:
    """A last one that only picks the rows to learn from, as after an earlier fix."""
    last, defaults = helper.args.args[-1].arg, helper.args.defaults
    if not defaults or program.text(defaults[-1]) != _EVERY_ROW:
        return ""
    uses = (program.parents[one] for one in variable(program, last, helper.body[0]).names)
    return last if all(_is_learned_from(program, one) for one in uses) else ""


def _is_learned_from(program: Program, rows: ast.AST) -> bool:
    calls = (called(up) for up in program.ancestors(rows))
    return isinstance(rows, ast.Subscript) and any(c in FITTING or c in STATISTICS for c in calls)


def _argument_behind(
    program: Program, helper: ast.FunctionDef, call: ast.Call, tables: list[ast.Name]
) -> ast.expr:
    """The one whose rows these tables still have."""
    for given in arguments(call):
        parameter, *others = parameters_given(helper, call, given)
        rows, found = SameRows(program, parameter), set()
        for statement in flattened(helper.body):
            # A loop may drop rows below the step, before its next turn.
            for one in flattened([statement]) if isinstance(statement, LOOPS) else ():
                rows.run(one, surely=False)
            found |= {
                t for t in tables if program.statement(t) is statement and t.id in rows.tables
            }
            rows.run(statement, surely=program.parents[statement] is helper)
        if not others and found == set(tables):
            return given
    raise Doubt("the helper changes the rows before the step")
