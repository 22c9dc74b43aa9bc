"""LKL101: move a step to below the split, fit it on the training side, and apply it to each."""

import ast
import re
from collections.abc import Callable
from functools import partial

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, Line, require
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, column_names, is_column_key
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_bare_look, takes_any_table
from leaklint.fixes.code.syntax import alike, assigned_name, end, name_of, root, shape, start
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.edits.layout import move_unchanged
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.column_loops import column_loop, moved_in_loop
from leaklint.fixes.steps.column_path import CARRIED, ColumnPath
from leaklint.fixes.steps.followers import followers
from leaklint.fixes.steps.moved_step import NOT_ROW_WISE, MovedStep
from leaklint.fixes.steps.parts import Parts, parts_after
from leaklint.fixes.steps.splits import (
    Split,
    as_split,
    has_no_folds,
    split_that_reads,
    training_side,
)

_Dividing = Callable[[Split, int], Parts]


def split_first(program: Program, detection: Detection) -> Change:
    change = Change()
    step = MovedStep(program, change, detection)
    side = training_side(detection, beside_folds=True)
    if not assigned_name(step.statements[-1]):
        is_shared = has_other_name(program, name_of(root(step.target)), step.statements[-1])
        require(not is_shared, "the table also goes by another name")
    mover = _move_table if isinstance(step.target, ast.Name) else _move_columns
    parts = mover(program, change, step, partial(parts_after, program, detection, side=side))
    is_last = len(parts.splits) > 1 and has_no_folds(detection)
    change.is_complete = is_last or learning.has_one_cut(detection)
    return change


def _move_table(program: Program, change: Change, step: MovedStep, divided: _Dividing) -> Parts:
    step.require_row_wise()
    step.follow_chain()
    result, last = name_of(step.target), step.statements[-1]
    users = readers(program, result, last)
    # In a loop or a branch, the step may run many times or never, so nothing else may need it.
    is_private = len(users) == 1 and "fit_on_texts" not in program.calls_by_name
    is_private &= all(program.statement(u) in step.statements for u in _state_users(program, step))
    split, position, mention = split_that_reads(program, users, last, nested=is_private)
    given = split.call.args[position]
    users.remove(mention)
    if given is not mention:  # `train_test_split(X.toarray(), y)`
        require(not users and step.extend(mention, given), "the result is changed in the split")
    repeats = [user for user in users if _is_split_alike(program, user, split, position)]
    users = [user for user in users if user not in repeats]
    raw = program.text(step.table)
    looks = _looks_that_can_stay(program, step, users, split)
    if looks and raw != result:  # `X = scale(df[columns])` becomes `X = df[columns]`
        is_plain = not (name_of(step.table) or repeats) and given is mention
        looks *= is_plain and split.parts(position, 0)[0].lower().startswith(result.lower())
        if looks:
            change.insert_before(last, f"{result} = {program.quote(step.table)}")
    users = [user for user in users if user not in looks]
    if raw != program.text(given) and not (looks and given is mention):
        change.replaced[given] = program.quote(step.table)
    if users:
        learning.require_splittable(program, step.steps[0], step.table)
    elif learning.may_be_iterator(program, step.steps[0], step.table):
        change.replaced[given] = f"list({program.quote(step.table)})"
    parts = divided(split, position)
    step.require_undisturbed(parts.last.statement, parts.rebound)
    following = followers(program, [*users, *_state_users(program, step)], step.statements, parts)
    if step.makes_frame:
        change.alters(Aspect.INDEX, *(n for n in split.results if n.id in split.parts(position, 0)))
    code, transformed = _code(step, parts, lambda part: part)
    for user in repeats:
        require(not users and len(parts.splits) == 1, "the table is split in two ways")
        _repeat_below(program, change, step, split, user, code)
    if users:  # other code still gets the whole table, transformed as the parts are
        is_kept = parts.rebound.isdisjoint({result, *program.ids_in(step.table)})
        require(is_kept, "the transformed table is also used elsewhere")
        code.append(f"{result} = {transformed(program.quote(step.table))}")
    lines = [line for one in following for line in move_unchanged(program, change, one)]
    change.insert_after(parts.last.statement, *code, *lines)
    return parts


def _is_split_alike(program: Program, user: ast.Name, first: Split, position: int) -> bool:
    again = as_split(program, program.statement(user))
    if again is None or not program.are_siblings(again.statement, first.statement):
        return False
    tables = [list(map(shape, split.call.args)) for split in (first, again)]
    return tables[0] == tables[1] and again.call.args[position] is user


def _repeat_below(
    program: Program,
    change: Change,
    step: MovedStep,
    first: Split,
    user: ast.Name,
    code: list[Line],
) -> None:
    """The same table is split once more, so the step is fitted once more."""
    again = as_split(program, program.statement(user))
    assert again is not None
    is_private = all(
        program.statement(one) in step.statements for one in _state_users(program, step)
    )
    require(is_private and not step.makes_frame, "the table is split in two ways")
    require(all(map(learning.is_fitted, step.steps)), "the table is split in two ways")
    require("fit_on_texts" not in program.calls_by_name, "a second fit would add to the first")
    learning.require_splittable(program, step.steps[0], step.table)
    step.require_undisturbed(again.statement, {*first.targets, *again.targets})
    change.replaced[user] = program.quote(step.table)
    names = dict(zip(first.targets, again.targets, strict=True))
    lines = (line for line in code if isinstance(line, str))
    renamed = (re.sub(r"(?<![\w.\"'])\w+", lambda m: names.get(m[0], m[0]), line) for line in lines)
    change.insert_after(again.statement, *renamed)


def _looks_that_can_stay(
    program: Program, step: MovedStep, users: list[ast.Name], split: Split
) -> list[ast.Name]:
    """They will show the raw table. A print that is in the step's cell moves with the step."""
    span, last = program.source.span, step.statements[-1]
    near = span(last).cell, span(split.statement).cell
    return [
        user
        for user in users
        if end(last) <= start(user) < start(split.statement)
        and takes_any_table(program, user, type_of(program, step.table))
        and (span(user).cell not in near or is_bare_look(program, program.statement(user)))
        and step.state.isdisjoint(program.ids_in(program.statement(user)))
    ]


def _state_users(program: Program, step: MovedStep) -> list[ast.Name]:
    def first_with(name: str) -> ast.stmt:
        return next(one for one in step.statements if name in program.ids_in(one))

    return [
        user for name in sorted(step.state) for user in readers(program, name, first_with(name))
    ]


def _move_columns(program: Program, change: Change, step: MovedStep, divided: _Dividing) -> Parts:
    target, last = step.target, step.statements[-1]
    if not isinstance(target, ast.Subscript | ast.Attribute) or not alike(target.value, step.table):
        raise Inapplicable(NOT_ROW_WISE)
    own = _key(target)
    require(own and is_column_key(program, own), NOT_ROW_WISE)
    step.require_row_wise()
    table, columns = name_of(step.table), column_names(program, own)
    mentions = [name for one in step.statements for name in program.names_in(one)]
    keys = [_key(program.parents[name]) for name in mentions if name.id == table]
    others = [
        key
        for key in keys
        if not (alike(key, own) or (columns and column_names(program, key) == columns))
    ]
    if others:
        is_indexed = all(hasattr(key, "lineno") for key in keys)
        if not isinstance(target, ast.Subscript) or not is_indexed:
            raise Doubt("the step reads other columns than it writes")
        _copy_to_new_column(program, change, step, target, keys)
    is_same = is_steady(program, [table], step.statements[0], last)
    require(is_same, "the table changes before the step is applied")
    is_numeric = all(one.kind in (Kind.SCALE, Kind.STATISTIC, Kind.IMPUTE) for one in step.steps)
    is_numeric &= all(one.learner.name not in ("mode", "SimpleImputer") for one in step.steps)
    loop = column_loop(program, step.statements)
    path = ColumnPath(program, change, columns, is_numeric, learning.is_fitted(step.steps[0]))
    parts = divided(*path.to_split(table, loop or last))
    step.require_undisturbed(parts.last.statement, parts.rebound)
    following = followers(program, _state_users(program, step), step.statements, parts)
    require(not any(table in program.ids_in(one) for one in following), "the table is shown")
    code, _ = _code(step, parts, lambda part: program.quote(target, {target.value: part}))
    if loop:
        require(not following and not others, NOT_ROW_WISE)
        code = moved_in_loop(program, change, loop, code, parts)
    lines = [line for one in following for line in move_unchanged(program, change, one)]
    change.insert_after(parts.last.statement, *code, *lines)
    return parts


def _key(column: ast.AST) -> ast.expr | None:
    """The `"a"` of `df["a"]`, or of `df.a`."""
    if isinstance(column, ast.Attribute) and column.attr not in FRAME_ATTRIBUTES:
        return ast.Constant(column.attr)
    return getattr(column, "slice", None)


def _copy_to_new_column(
    program: Program,
    change: Change,
    step: MovedStep,
    target: ast.Subscript,
    keys: list[ast.expr | None],
) -> None:
    """`df["z"] = f(df["a"])`: the new column takes the raw values to the split."""
    read = [key for key in keys if key is not target.slice]
    literals = [
        key.elts[0] if isinstance(key, ast.List) and len(key.elts) == 1 else key for key in read
    ]
    is_one = all(isinstance(one, ast.Constant) and alike(one, literals[0]) for one in literals)
    is_one &= isinstance(target.slice, ast.Constant)
    require(is_one, "the step reads other columns than it writes")
    # A fitted object remembers the name of its column.
    is_private = all(
        program.statement(user) in step.statements or _is_refit(program, user)
        for user in _state_users(program, step)
    )
    require(is_private, "the step reads other columns than it writes")
    sources = [one for one in literals if one]
    step.renamed = dict.fromkeys(sources, program.text(target.slice))
    raw = f"{program.text(target.value)}[{program.text(sources[0])}]"
    change.insert_before(step.statements[-1], f"{program.text(target)} = {raw}{CARRIED}")


def _is_refit(program: Program, user: ast.Name) -> bool:
    return getattr(program.parents[user], "attr", "") == "fit_transform"


def _code(
    step: MovedStep, parts: Parts, target: Callable[[str], str]
) -> tuple[list[Line], Callable[[str], str]]:
    """The lines for the parts, and the code that transforms any other table."""
    setup, training, of = step.refitted(parts.training, parts.training_part_of)
    others = (f"{target(part)} = {of(part)}" for part in parts.others)
    return [*setup, f"{target(parts.training)} = {training}{step.comments}", *others], of
