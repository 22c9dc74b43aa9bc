"""For a statistic of held-out rows: the training table, at a place where it gives the right one."""

import ast
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.bindings import Binding
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.columns import columns_picked, concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    LOOPS,
    called,
    end,
    holds,
    is_stored,
    keyword,
    name_of,
    start,
    within,
)
from leaklint.fixes.code.variables import changes, may_change, readers, value_of, variable
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import as_split

# Filling gaps with one of these leaves it as it was.
_KEPT_BY_FILLING = frozenset({"mean", "median", "mode", "min", "max"})
NO_COUNTERPART = "no one training statistic matches it"


def table_that_still_gives_it(program: Program, counterpart: Step, statement: ast.stmt) -> str:
    """The training table, where its fill runs later, or ran in a loop over the columns."""
    table = learning.table_in(program, learning.data_of(counterpart))
    trained = program.statement(counterpart.site.node)
    loops = [up for up in program.enclosing(trained) if isinstance(up, LOOPS)]
    trained = next((up for up in reversed(loops) if not holds(up, statement)), trained)
    among = concerning(program, table.id, statement, columns_picked(program, table))
    if start(trained) < start(statement):
        require(
            _fills(program, counterpart) and program.dominates(trained, statement), NO_COUNTERPART
        )
        fill = counterpart.applied or program.statement(counterpart.site.node)
        inside = (n for n in program.names_in(trained) if program.statement(n) is not fill)
        others = [n for n in inside if n.id == table.id and may_change(program, n)]
        others += changes(program, table.id, trained, statement, among)
    else:
        require(program.dominates(statement, trained), NO_COUNTERPART)
        others = [*changes(program, table.id, statement, trained, among)]
    require(
        not others and "iloc" not in program.text(learning.data_of(counterpart)), NO_COUNTERPART
    )
    return table.id


class Place(NamedTuple):
    table: str
    statement: ast.stmt | None = None
    """Where to compute the statistic, if it cannot be done where it is needed."""
    is_below: bool = False

    def insert(self, change: Change, needed_at: ast.stmt, code: str) -> None:
        insert = change.insert_after if self.is_below else change.insert_before
        insert(self.statement or needed_at, code)


def first_in_loop(
    program: Program, detection: Detection, step: Step, loop: ast.For, columns: frozenset[str]
) -> Place:
    """`for table in (train, test)`: the training table, before the loop has changed it."""
    listed = value_of(program, loop.iter)
    first = name_of(next(iter(getattr(listed, "elts", ())), None))
    past = history(program, first, loop, columns)
    is_training = past is not None and past.table == training_origin(detection)
    require(is_training, "the training table does not come first")
    if listed is not loop.iter:
        since = changes(program, first, program.statement(listed), loop)
        require(not any(map(is_stored, since)), "the list holds an older table")
    own = program.statement(step.site.node)
    for name in (first, name_of(loop.target)):
        writes = concerning(program, name, loop, columns).changing.names
        require(not within(writes, start(loop.body[0]), start(own)), NO_COUNTERPART)
    keys = program.ids_in(step.site.node) - {name_of(loop.target)}
    stored = {name.id for name in program.names_in(loop) if is_stored(name)}
    if keys.isdisjoint(stored):
        return Place(first, loop)
    # Within a loop over the columns, the training table is filled by then, which changes nothing.
    fill = step.applied or own
    writes = concerning(program, name_of(loop.target), loop, columns).changing.names
    is_alone = all(
        program.statement(one) is fill for one in within(writes, start(loop.body[0]), end(loop))
    )
    require(_fills(program, step) and is_alone, NO_COUNTERPART)
    return Place(first)


def as_loaded(
    program: Program, detection: Detection, held_out: ast.Name, columns: frozenset[str]
) -> Place:
    """Where the training rows have no such step: their table, with the columns as they came."""
    statement = program.statement(held_out)
    own = history(program, held_out.id, statement, columns)
    if own is None or own.writes:
        raise Doubt(NO_COUNTERPART)
    if split := as_split(program, own.origin):
        table = split.targets[split.targets.index(own.table) ^ 1]
        rows = detection.faults[0].experiment.fit.features.rows
        require(
            any(cut.site.node is split.call for path in rows for cut, _ in path.sides),
            NO_COUNTERPART,
        )
    else:
        table = training_origin(detection)
    past = history(program, table, statement, columns)
    if past is not None and (
        (split and past.origin is own.origin) or all(map(_is_load, (past.origin, own.origin)))
    ):
        if not past.writes:
            return Place(table)
    # Right after it is loaded, if the first thing done with each column shows that it is there.
    loads = map(program.statement, variable(program, table, statement).stores.names[:1])
    load = own.origin if split else next(loads, statement)
    require(
        (split or (_is_load(load) and _is_load(own.origin))) and program.dominates(load, statement),
        NO_COUNTERPART,
    )
    for column in columns:
        require(_is_read_first(program, table, load, column), NO_COUNTERPART)
    names = program.ids_in(program.parents[held_out]) - {held_out.id}  # type: ignore[arg-type]
    require(not names, NO_COUNTERPART)
    return Place(table, load, is_below=True)


def _is_load(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return all(
        called(one).startswith("read_") and not keyword(one, "usecols")
        for one in getattr(value, "elts", [value])
    )


def _is_read_first(program: Program, table: str, load: ast.stmt, column: str) -> bool:
    columns = frozenset({column})
    for user in readers(program, table, load, concerning(program, table, load, columns)):
        is_read = isinstance(getattr(program.parents[user], "ctx", None), ast.Load)
        if is_read and columns_picked(program, user):
            past = history(program, table, program.statement(user), columns)
            return past is not None and past.origin is load and not past.writes
    return False


def _fills(program: Program, step: Step) -> bool:
    applied = step.applied or program.statement(step.site.node)
    return (
        step.learner.name in _KEPT_BY_FILLING
        and called(getattr(applied, "value", None)) == "fillna"
    )


def training_origin(detection: Detection) -> str:
    """The variable that the training rows were loaded into."""
    origins = {
        path.origin for fault in detection.faults for path in fault.experiment.fit.features.rows
    }
    require(len(origins) == 1, NO_COUNTERPART)
    names = [one.name for one in origins.pop().bindings if isinstance(one, Binding)]
    require(names, NO_COUNTERPART)
    return names[0]
