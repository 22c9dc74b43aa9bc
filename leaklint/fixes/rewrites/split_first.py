"""LKL101: move a step to below the split, fit it on the training side, and apply it to each."""

import ast
import re
from functools import partial

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, Line, require
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, end, name_of, root, shape, start
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import readers
from leaklint.fixes.edits.layout import move_unchanged
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.moved_step import MovedStep
from leaklint.fixes.steps.parts import Dividing, Parts, parts_after
from leaklint.fixes.steps.splits import (
    Split,
    as_split,
    has_no_folds,
    split_that_reads,
    training_side,
)


def split_first(program: Program, detection: Detection) -> Change:
    change = Change()
    step = MovedStep(program, change, detection)
    side = training_side(detection, beside_folds=True)
    step.follow_into_columns()
    if not assigned_name(step.statements[-1]):
        is_shared = has_other_name(program, name_of(root(step.target)), step.statements[-1])
        require(not is_shared, "the table also goes by another name")
    divided = partial(parts_after, program, detection, side=side)
    if isinstance(step.target, ast.Name):
        parts = _move_table(program, change, step, divided)
    else:  # every check plans its fixes, so each kind of code loads only what it needs
        from leaklint.fixes.steps.moved_columns import move_columns

        parts = move_columns(program, change, step, divided)
    is_last = len(parts.splits) > 1 and has_no_folds(detection)
    change.is_complete = is_last or learning.has_one_cut(detection)
    return change


def _move_table(program: Program, change: Change, step: MovedStep, divided: Dividing) -> Parts:
    step.require_row_wise()
    step.follow_chain()
    result, last = name_of(step.target), step.statements[-1]
    users = readers(program, result, last)
    # In a loop or a branch, the step may run many times or never, so nothing else may need it.
    is_private = len(users) == 1 and "fit_on_texts" not in program.calls_by_name
    is_private &= all(program.statement(u) in step.statements for u in step.state_users)
    split, position, mention = split_that_reads(program, users, last, nested=is_private)
    given = split.call.args[position]
    users.remove(mention)
    if given is not mention:  # `train_test_split(X.toarray(), y)`
        require(not users and step.extend(mention, given), "the result is changed in the split")
    repeats = [user for user in users if _is_split_alike(program, user, split, position)]
    users = [user for user in users if user not in repeats]
    raw = program.text(step.table)
    looks = _looks_that_can_stay(program, step, users, split) if users else []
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
    following = _followers(program, step, users, parts)
    if step.makes_frame:
        change.alters(Aspect.INDEX, *(n for n in split.results if n.id in split.parts(position, 0)))
    code, transformed = step.code_for(parts, lambda part: part)
    for user in repeats:
        require(not users and len(parts.splits) == 1, "the table is split in two ways")
        _repeat_below(program, change, step, split, user, code)
    if users:  # other code still gets the whole table, transformed as the parts are
        is_kept = parts.rebound.isdisjoint({result, *program.ids_in(step.table)})
        require(is_kept, "the transformed table is also used elsewhere")
        whole = result if looks else program.quote(step.table)
        code.append(f"{result} = {transformed(whole)}")
    lines = [line for one in following for line in move_unchanged(program, change, one)]
    change.insert_after(parts.last.statement, *code, *lines)
    return parts


def _followers(
    program: Program, step: MovedStep, users: list[ast.Name], parts: Parts
) -> list[ast.stmt]:
    needing = [*users, *step.state_users]
    if all(program.statement(one) in step.statements for one in needing):
        return []
    from leaklint.fixes.steps.followers import followers

    return followers(program, needing, step.statements, parts)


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
    is_private = all(program.statement(one) in step.statements for one in step.state_users)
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
    from leaklint.fixes.code.showing import is_bare_look, takes_any_table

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
