"""LKL105: a sampler above a hand-written loop over folds resamples each turn's training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_value, called, holds, name_of, start
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.transforms import resampling
from leaklint.fixes.code.variables import definition, is_steady, may_change, readers
from leaklint.fixes.edits.layout import move, operand
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import require_sampler_unread
from leaklint.fixes.steps.folds.fold_loops import (
    NO_FOLDS,
    FoldLoop,
    RowPick,
    loop_behind,
    loops_behind,
)

_FOR_ALL_ROWS = "the loop also uses a table that was made for the resampled rows"
_MODELLING = ("fit", "train_test_split", "cross_val_score", "cross_validate", "cross_val_predict")


def resample_in_loop(program: Program, detection: Detection) -> Change:
    change = Change()
    loops = loops_behind(program, detection)
    fits = (fault.experiment.fit for fault in detection.faults)
    applies_if(loops and all(loop_behind(program, fit) for fit in fits), NO_FOLDS)
    statement = program.statement(learning.steps_of(program, detection, change)[0].site.node)
    call, results = resampling(statement)
    require_sampler_unread(program, call)
    users = [user for name in results for user in readers(program, name, statement)]
    outside = [user for user in users if not any(holds(one.statement, user) for one in loops)]
    # A final model still needs the resampled rows. Any other use follows the folds to the raw ones.
    stays = any(_is_modelled(program, user) for user in outside)
    is_kept = stays and not program.ids_in(call).isdisjoint(results)
    require(not is_kept, "the resampled table is also used outside the folds")
    given = dict(zip(results, call.args, strict=True))
    for user in users:
        if not (stays and user in outside):
            _require_same(program, statement, user)
            change.replaced[user] = operand(program, given[user.id])
    accounted: set[ast.Name] = set()
    for loop in loops:
        _require_own_rows(program, loop, results, stays)
        for pick in (one for name in results for one in loop.of(name)):
            _pick_by_position(
                program, change, pick, given[pick.table.id], pick.table.id == results[1]
            )
            accounted.add(pick.table)
        is_last = not stays and loop is loops[0]
        _resample(program, change, statement, loop, results, is_last)
    for user in users:
        is_split = called(program.parents[user]) == "split"
        if user in change.replaced and user not in accounted and not is_split:
            change.alters(Aspect.LENGTH | Aspect.INDEX, user)
    return change


def _is_modelled(program: Program, table: ast.Name) -> bool:
    calls = (up for up in program.ancestors(table) if isinstance(up, ast.Call))
    return any(
        called(one).startswith(_MODELLING) or program.functions(called(one)) for one in calls
    )


def _require_same(program: Program, statement: ast.stmt, user: ast.Name) -> None:
    """The sampler and its tables are what they were, and so is the result."""
    at, names = program.statement(user), program.ids_in(statement)
    is_same = definition(program, user.id, at) is statement and not may_change(program, user)
    require(is_same and is_steady(program, names, statement, at), "the table changes")


def _require_own_rows(program: Program, loop: FoldLoop, results: list[str], stays: bool) -> None:
    """The row numbers will be those of the raw table, and the training rows more than they."""
    own = {pick.rows for name in results for pick in loop.of(name)}
    is_whole = all(pick.is_whole for name in results for pick in loop.of(name))
    require(is_whole, "the loop takes only some of the columns")
    is_split = any(program.names_in(loop.statement.iter)) and not set(results).isdisjoint(
        program.ids_in(loop.statement.iter)
    )
    require(is_split, "the folds are made for the resampled rows")
    for rows in program.names_in(loop.statement):
        if isinstance(rows.ctx, ast.Load) and rows not in own:
            is_used = rows.id == loop.train or (stays and rows.id == loop.test)
            require(not is_used or called(program.parents[rows]) in ("len", "print"), _FOR_ALL_ROWS)


def _pick_by_position(
    program: Program, change: Change, pick: RowPick, raw: ast.expr, is_labels: bool
) -> None:
    """A sampler numbers its rows afresh, so that `y[rows]` and `y.loc[rows]` took positions."""
    kind = type_of(program, raw)
    if pick.indexer == "loc" or (kind == "series" and not pick.indexer):
        change.replaced[pick.node.value] = f"{change.replaced.pop(pick.table)}.iloc"
    elif not pick.indexer and kind not in ("array", "vector", "sparse"):
        require(kind not in ("list", "frame"), "the raw table does not take row numbers")
        if is_labels:  # which may be a series
            maker = imported(program, change, "numpy.asarray", program.statement(raw))
            change.replaced[pick.table] = f"{maker}({program.quote(raw)})"
            change.alters(Aspect.TYPE, pick.node, is_likely=False)
    has_index = pick.indexer or kind == "series"
    change.alters(Aspect.LENGTH | (Aspect.INDEX if has_index else Aspect(0)), pick.node)


def _resample(
    program: Program,
    change: Change,
    statement: ast.stmt,
    loop: FoldLoop,
    results: list[str],
    is_moved: bool,
) -> None:
    call, _ = resampling(statement)
    picks = [loop.of(name, loop.train) for name in results]
    require(all(picks), "the labels of the fold are not in sight")
    names = [_variable_of(program, loop, each) for each in picks]
    users = sorted((program.statement(each[0].node) for each in picks), key=start)
    is_named = all(names) and not any(
        start(use) < start(users[-1]) or holds(users[-1], use)
        for name in names
        for use in readers(program, name, users[0])
        if holds(loop.statement, use)
    )
    parts = names
    if not is_named:
        names = [fresh_name(program, change, name, "fold") for name in results]
        parts = [_take_picks(program, change, *pair) for pair in zip(picks, names, strict=True)]
    targets = program.names_in(statement)[:2]
    code = program.quote(statement, dict(zip([*targets, *call.args], names + parts, strict=True)))
    lines = move(program, change, statement, [code]) if is_moved else [code]
    if is_named:
        change.insert_after(users[-1], *lines)
    else:
        change.insert_before(loop.statement.body[0], *lines)


def _variable_of(program: Program, loop: FoldLoop, picks: list[RowPick]) -> str:
    """The `X_train` of `X_train = X[train]`, if every turn takes the rows once and in that way."""
    statement = program.statement(picks[0].node)
    if len(picks) > 1 or program.parents[statement] is not loop.statement:
        return ""
    names = map(name_of, program.names_in(statement))
    return next((one for one in names if assigned_value(statement, one) is picks[0].node), "")


def _take_picks(program: Program, change: Change, picks: list[RowPick], name: str) -> str:
    """Put a name in their place, and give their code."""
    for pick in picks:
        inner = {
            one: change.replaced.pop(one)
            for one in {pick.table, pick.node.value}
            if one in change.replaced
        }
        code = program.quote(pick.node, inner)
        change.replaced[pick.node] = name
    return code
