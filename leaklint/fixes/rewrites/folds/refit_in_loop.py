"""LKL103: a step above a hand-written loop over folds is fitted again in each turn."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import weights_read
from leaklint.fixes.code.syntax import (
    alike,
    assigned_name,
    called,
    end,
    holds,
    is_constant,
    is_everything,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.table_types import DENSE_STEPS, type_of
from leaklint.fixes.code.transforms import as_transform
from leaklint.fixes.code.variables import is_steady, readers, value_of
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.folds.fold_loops import NO_FOLDS, by_position, loop_around
from leaklint.fixes.steps.moved_step import MovedStep

_ELSEWHERE = "the transformed table is also used outside the folds"


def refit_in_loop(program: Program, detection: Detection) -> Change:
    change = Change()
    change.is_complete = learning.has_one_cut(detection)
    found = detection.faults and loop_around(program, detection.faults[0].experiment.fit)
    if not found:
        raise Inapplicable(NO_FOLDS)
    loop, train_rows, test_rows, _ = found
    step = MovedStep(program, change, detection)
    applies_if(isinstance(step.target, ast.Name), "the step changes single columns")
    require(all(called(one.site.node) != "fit_on_texts" for one in step.steps), "a refit adds up")
    step.require_row_wise()
    step.follow_chain()
    last = step.statements[-1]
    require(program.dominates(last, loop) and program.are_siblings(last, loop), _ELSEWHERE)
    learning.require_splittable(program, step.steps[0], step.table)
    step.require_undisturbed(loop.body[-1], {train_rows, test_rows})
    also_applied = _other_transforms(program, step, loop)

    raw, picks = program.quote(step.table), {}
    for user in readers(program, name_of(step.target), last):
        pick, rows = _pick(program, user)
        if rows in (train_rows, test_rows) and holds(loop, pick):
            picks[pick] = rows
        else:
            require(_needs_only_size(program, step, user), _ELSEWHERE)
            change.replaced[user] = raw
    require(picks and picks[first := min(picks, key=start)] == train_rows, _ELSEWHERE)
    opening = program.statement(first)
    is_certain = program.parents[opening] is loop and not hasattr(opening, "body")
    require(is_certain, "the training rows are not taken in every turn")
    is_by_column = any(one.aspects & Aspect.COLUMNS for one in change.altered)
    require(
        not (is_by_column and weights_read(program, loop)), "each fold would have other columns"
    )
    if step.makes_frame:
        change.alters(Aspect.INDEX, *picks)

    def training_labels(labels: ast.expr) -> str:
        for pick, rows in (_pick(program, name) for name in program.names_in(loop)):
            table = getattr(pick, "value", None)
            if rows == train_rows and (
                alike(table, labels) or alike(getattr(table, "value", None), labels)
            ):
                return program.quote(pick)
        raise Doubt("the labels of the fold are not in sight")

    part = _indexer(program, change, step, loop)
    setup, training, of = step.refitted(f"{part}[{train_rows}]", training_labels)
    comments = [step.comments.strip()] if step.comments else []
    change.insert_before(opening, *setup, *comments)
    change.replaced |= {pick: of(f"{part}[{rows}]") for pick, rows in picks.items()}
    change.replaced[first] = training
    for statement in also_applied:
        _apply_in_each_turn(program, change, step, statement, loop, opening)
    return change


def _other_transforms(program: Program, step: MovedStep, loop: ast.For) -> list[ast.Assign]:
    """`X_test = scaler.transform(X_test)`, between the step and the loop."""
    found = []
    for name in step.state:
        for user in map(program.statement, readers(program, name, step.statements[0])):
            if user not in step.statements:
                applied = isinstance(user, ast.Assign) and as_transform(user.value, user)
                is_plain = applied and called(applied.call) == "transform" and name_of(applied.data)
                is_between = program.are_siblings(user, loop) and start(user) < start(loop)
                require(
                    is_plain and is_between and assigned_name(user), f"other code needs `{name}`"
                )
                found += [user] if isinstance(user, ast.Assign) else []
    return found


def _apply_in_each_turn(
    program: Program,
    change: Change,
    step: MovedStep,
    statement: ast.Assign,
    loop: ast.For,
    opening: ast.stmt,
) -> None:
    """Each fold's model needs these rows as its own fold's step transforms them."""
    applied = as_transform(statement.value, statement)
    assert applied is not None
    raw, result = name_of(applied.data), assigned_name(statement)
    is_same = all(is_steady(program, [n], statement, loop.body[-1]) for n in (raw, result))
    require(is_same, f"`{result}` changes before the folds")
    for user in readers(program, result, statement):
        if _needs_only_size(program, step, user):
            change.replaced |= {user: raw} if raw != result else {}
        else:
            require(holds(loop, user) and start(user) > end(opening), _ELSEWHERE)
            change.replaced[user] = program.quote(statement.value)
    change.removed.append(statement)


def _pick(program: Program, table: ast.Name) -> tuple[ast.expr, str]:
    """`X[rows]`, `X[rows, :]` or `X.iloc[rows]`, and the name of the rows."""
    node: ast.AST = table
    if getattr(program.parents[node], "attr", "") == "iloc":
        node = program.parents[node]
    match program.parents[node]:
        case ast.Subscript(slice=ast.Name(id=rows), ctx=ast.Load()) as pick if pick.value is node:
            return pick, rows
        case ast.Subscript(slice=ast.Tuple(elts=[ast.Name(id=rows), rest]), ctx=ast.Load()) as pick:
            if is_everything(rest):
                return pick, rows
    return table, ""


def _needs_only_size(program: Program, step: MovedStep, user: ast.Name) -> bool:
    """Which the raw table has too."""
    up = program.parents[user]
    if getattr(up, "attr", "") == "shape" and type_of(program, step.table) not in ("list", ""):
        is_count = is_constant(getattr(program.parents[up], "slice", None), 0)
        return is_count or all(one.kind is Kind.SCALE for one in step.steps)
    return called(up) in ("len", "split", "get_n_splits")


def _indexer(program: Program, change: Change, step: MovedStep, loop: ast.For) -> str:
    """What takes positions in square brackets."""
    table = step.table
    built = value_of(program, receiver(step.steps[0].site.node) or table)
    is_dense = program.text(built).endswith(DENSE_STEPS) and not step.makes_frame
    require(
        isinstance(table, ast.Name | ast.Subscript | ast.Attribute), "the raw table has no name"
    )
    return by_position(program, change, table, program.quote(table), is_dense, loop)
