"""Steps that overwrite some columns of a frame, as one `ColumnTransformer`."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from leaklint.domain.steps import Kind
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.columns import column_names, dropped_columns, is_column_key
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_labels import labels_of
from leaklint.fixes.code.syntax import (
    FITTING,
    alike,
    arguments,
    assigned_value,
    called,
    end,
    is_in_place,
    name_of,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.variables import changes, definition, is_steady, value_of, variable
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.folds.pipeline_members import (
    fits_in_pipeline,
    has_numbered_columns,
    imputer_for,
    needs_column_order,
)
from leaklint.fixes.steps.splits import as_split
from leaklint.libraries.estimators.classes import LEARNING

BY_COLUMN = "make_column_transformer"
_LONGEST_LINE = 100
_CHANGED = "the step's result is changed before the folds"


class _ColumnStep(NamedTuple):
    statement: ast.stmt
    key: ast.expr
    member: str
    learner: ast.stmt
    """The statement that computes the statistic, which may be the same."""


class ColumnSteps(NamedTuple):
    raw: str
    """A copy of the frame from before them."""
    transformer: str
    statements: frozenset[ast.stmt]
    part: str
    """What takes the features' rows and columns from that copy, if they are not all of it."""


def column_steps_before(
    program: Program,
    change: Change,
    table: ast.expr,
    user: ast.stmt,
    made: dict[ast.stmt, ColumnSteps],
) -> ColumnSteps:
    """The last changes to a frame. They stay, for the code that needs their result."""
    if not isinstance(table, ast.Name):
        raise Doubt(_CHANGED)
    features = table
    table, user, kept = _picked_from(program, features, user)
    changing = variable(program, table.id, user).changing.by_scope.get(program.scope(user), [])
    steps: list[_ColumnStep] = []
    for write in reversed(within(changing, (0, 0), start(user))):
        statement = program.statement(write)
        is_certain = program.dominates(statement, user) and not program.loops_around(statement)
        if not is_certain or (step := _as_step(program, change, statement, table.id)) is None:
            break
        steps.insert(0, step)
    require(steps, _CHANGED)
    first, last = steps[0].statement, steps[-1].statement
    require(is_steady(program, [table.id], last, user), "the table changes")
    part = ""
    if features is not table:
        require(labels_of(program, table), "the rows may not have labels of their own")
        require(all(column_names(program, step.key) for step in steps), _CHANGED)
        are_kept = [{kept(name) for name in column_names(program, s.key) or ()} for s in steps]
        require(all(len(each) == 1 for each in are_kept), _CHANGED)
        steps = [step for step, each in zip(steps, are_kept, strict=True) if True in each]
        require(steps, _CHANGED)
        part = f".loc[{features.id}.index, {features.id}.columns]"
    if last in made:
        own = {one for step in steps for one in (step.statement, step.learner)}
        require(made[last].statements == own, "the folds take other columns of the table")
        return made[last]._replace(part=part)
    require(not has_other_name(program, table.id, last), "the table also goes by another name")
    require(not needs_column_order(program), "the model may need the order of its columns")
    is_named = all(column_names(program, step.key) for step in steps)
    require(is_named or not has_numbered_columns(program), "the columns may be named by numbers")
    for step in steps:
        for name in program.ids_in(step.key) | {step.member}:
            since = changes(program, name, step.statement, last)
            is_same = all(getattr(program.parents[one], "attr", "") in FITTING for one in since)
            require(is_same, f"`{name}` changes before the folds")
    raw = fresh_name(program, change, table.id, "raw")
    name = fresh_name(program, change, "column_steps")
    maker = imported(program, change, f"sklearn.compose.{BY_COLUMN}", first)
    entries = [*_entries(program, change, steps), 'remainder="passthrough"']
    code = [f"{name} = {maker}({', '.join(entries)})"]
    if len(code[0]) > _LONGEST_LINE:
        code = [f"{name} = {maker}(", *(f"    {entry}," for entry in entries), ")"]
    change.insert_before(first, f"{raw} = {table.id}.copy()")
    change.insert_after(_end_of_pair(program, last), *code)
    statements = (one for step in steps for one in (step.statement, step.learner))
    made[last] = ColumnSteps(raw, name, frozenset(statements), part)
    return made[last]


def _picked_from(
    program: Program, table: ast.Name, user: ast.stmt
) -> tuple[ast.Name, ast.stmt, Callable[[str], bool]]:
    """The frame whose rows and columns a table has, unchanged, and which columns those are."""
    lists: list[tuple[frozenset[str], bool]] = []
    while (given := definition(program, table.id, user)) and is_steady(
        program, [table.id], given, user
    ):
        value = assigned_value(given, table.id)
        if split := as_split(program, given):
            value = split.call.args[split.targets.index(table.id) // 2]
        value = receiver(value) if called(value) == "copy" else value
        if isinstance(value, ast.Subscript) and isinstance(
            value_of(program, value.slice), ast.List
        ):
            source, key, is_kept = value.value, value.slice, True
        elif isinstance(value, ast.Call) and (dropped := dropped_columns(value)):
            source, key, is_kept = receiver(value) or value, dropped, False
        else:
            source, key, is_kept = value or table, ast.List([]), False
        named = column_names(program, key)
        if not isinstance(source, ast.Name) or source is table or named is None:
            break
        lists.append((named, is_kept))
        table, user = source, given
    return table, user, lambda name: all((name in named) == is_kept for named, is_kept in lists)


def _end_of_pair(program: Program, statement: ast.stmt) -> ast.stmt:
    """The line that does the same to the held-out rows stays next to it."""
    below = next(program.following(statement), statement)
    calls = set(map(called, program.calls_in(below)))
    is_near = below.lineno == end(statement)[0] + 1 and not hasattr(below, "body")
    is_near &= program.source.span(below).cell == program.source.span(statement).cell
    return below if is_near and calls and calls <= {"transform", "fillna"} else statement


def _as_step(
    program: Program, change: Change, statement: ast.stmt, table: str
) -> _ColumnStep | None:
    match statement:
        case ast.Assign(targets=[ast.Subscript() as target], value=ast.Call() as call):
            pass
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Subscript() as target)) as call):
            if not is_in_place(call):
                return None
        case _:
            return None
    if name_of(target.value) != table or not is_column_key(program, target.slice):
        return None
    if alike(receiver(call), target) and (imputer := imputer_for(program, change, call, statement)):
        learner = program.statement(value_of(program, arguments(call)[0]))
        return _ColumnStep(statement, target.slice, imputer, learner)
    subject = receiver(call)
    match arguments(call):
        case [ast.Subscript(value=ast.Name(id=source), slice=key)] if subject and source == table:
            named = column_names(program, key)
            is_same = alike(key, target.slice) or (
                named and len(named) == 1 and named == column_names(program, target.slice)
            )
            # Any other step's unseen values or narrower result are not accounted for here.
            kind = LEARNING.get(called(value_of(program, subject)))
            is_plain = kind in (Kind.SCALE, Kind.IMPUTE) and fits_in_pipeline(program, subject)
            if is_same and is_plain and called(call) == "fit_transform":
                return _ColumnStep(statement, key, program.quote(subject), statement)
    return None


def _entries(program: Program, change: Change, steps: list[_ColumnStep]) -> list[str]:
    """Steps on the same columns run one after the other. No others may share a column."""
    groups: dict[object, list[_ColumnStep]] = {}
    for step in steps:
        groups.setdefault(column_names(program, step.key) or ast.dump(step.key), []).append(step)
    named = [key for key in groups if isinstance(key, frozenset)]
    are_apart = len(named) == len(groups) and sum(map(len, named)) == len(set().union(*named))
    require(are_apart or len(groups) == 1, "a column has two steps")
    entries = []
    for first, *rest in groups.values():
        member = ", ".join(step.member for step in (first, *rest))
        if rest:
            maker = imported(program, change, "sklearn.pipeline.make_pipeline", first.statement)
            member = f"{maker}({member})"
        is_one = isinstance(value_of(program, first.key), ast.Constant | ast.JoinedStr)
        key = program.quote(first.key)
        entries.append(f"({member}, {f'[{key}]' if is_one else key})")
    return entries
