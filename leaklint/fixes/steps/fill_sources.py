"""For a fill of held-out rows: the training table, where it still gives the right statistic."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.columns import column_names
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import LOOPS, called, holds, name_of, start
from leaklint.fixes.code.variables import changes, definition, may_change, value_of
from leaklint.fixes.steps import learning

# Filling gaps with one of these leaves it as it was.
_KEPT_BY_FILLING = frozenset({"mean", "median", "mode", "min", "max"})
NO_COUNTERPART = "no one training statistic matches it"


def table_that_still_gives_it(program: Program, counterpart: Step, statement: ast.stmt) -> str:
    """The training table, where its fill runs later, or ran in a loop over the columns."""
    table = learning.table_in(program, learning.data_of(counterpart))
    trained = program.statement(counterpart.site.node)
    loops = [up for up in program.enclosing(trained) if isinstance(up, LOOPS)]
    trained = next((up for up in reversed(loops) if not holds(up, statement)), trained)
    if start(trained) < start(statement):
        require(
            _fills(program, counterpart) and program.dominates(trained, statement), NO_COUNTERPART
        )
        fill = counterpart.applied or program.statement(counterpart.site.node)
        inside = (n for n in program.names_in(trained) if program.statement(n) is not fill)
        others = [n for n in inside if n.id == table.id and may_change(program, n)]
        others += changes(program, table.id, trained, statement)
    else:
        require(program.dominates(statement, trained), NO_COUNTERPART)
        others = changes(program, table.id, statement, trained)
    require(
        not others and "iloc" not in program.text(learning.data_of(counterpart)), NO_COUNTERPART
    )
    return table.id


def first_in_loop(program: Program, detection: Detection, step: Step, loop: ast.For) -> str:
    """`for table in (train, test)`: the training table, whose gaps are filled first."""
    listed, columns = value_of(program, loop.iter), _filled_columns(program, step)
    first = name_of(next(iter(getattr(listed, "elts", ())), None))
    require(first == _training_origin(detection), "the training table does not come first")
    if listed is not loop.iter:
        since = changes(program, first, program.statement(listed), loop)
        require(all(isinstance(n.ctx, ast.Load) for n in since), "the list holds an older table")
    fill = step.applied or program.statement(step.site.node)
    tables = (n for n in program.names_in(loop) if n.id in (first, name_of(loop.target)))
    others = [n for n in tables if program.statement(n) not in (fill, loop)]
    _require_other_columns(program, [n for n in others if may_change(program, n)], columns)
    return first


def untouched_training_table(program: Program, detection: Detection, step: Step) -> str:
    """Where only held-out rows have gaps: the training table, if both columns are as loaded."""
    statement, columns = program.statement(step.site.node), _filled_columns(program, step)
    table = _training_origin(detection)
    for name in (table, learning.table_in(program, learning.data_of(step)).id):
        given = definition(program, name, statement)
        if not isinstance(given, ast.Assign) or not called(given.value).startswith("read_"):
            raise Doubt(NO_COUNTERPART)
        _require_other_columns(program, changes(program, name, given, statement), columns)
    return table


def _fills(program: Program, step: Step) -> bool:
    applied = step.applied or program.statement(step.site.node)
    return (
        step.learner.name in _KEPT_BY_FILLING
        and called(getattr(applied, "value", None)) == "fillna"
    )


def _filled_columns(program: Program, step: Step) -> frozenset[str]:
    data = learning.data_of(step)
    columns = column_names(program, data.slice) if isinstance(data, ast.Subscript) else None
    if not columns or not _fills(program, step):
        raise Doubt(NO_COUNTERPART)
    return columns


def _training_origin(detection: Detection) -> str:
    """The variable that the training rows were loaded into."""
    origins = {
        path.origin for fault in detection.faults for path in fault.experiment.fit.features.rows
    }
    require(len(origins) == 1, NO_COUNTERPART)
    return origins.pop().name


def _require_other_columns(
    program: Program, writes: list[ast.Name], columns: frozenset[str]
) -> None:
    for mention in writes:
        up = program.parents[mention]
        touched = column_names(program, up.slice) if isinstance(up, ast.Subscript) else None
        require(touched is not None and not touched & columns, NO_COUNTERPART)
