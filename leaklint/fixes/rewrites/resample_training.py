"""LKL105: split first, and resample the training side only."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look, only_shows
from leaklint.fixes.code.syntax import called, keyword, name_of
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.transforms import resampling
from leaklint.fixes.code.variables import is_steady, readers
from leaklint.fixes.code.written_sizes import written_number
from leaklint.fixes.edits.layout import move
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.fewer_rows import require_sampler_unread
from leaklint.fixes.steps.parts import parts_after
from leaklint.fixes.steps.splits import Split, has_no_folds, split_that_reads, training_side


def resample_training(program: Program, detection: Detection) -> Change:
    change = Change()
    statement = program.statement(learning.steps_of(program, detection, change)[0].site.node)
    call, results = resampling(statement)
    side = training_side(detection)
    users = [user for name in results for user in readers(program, name, statement)]
    split, *_ = split_that_reads(program, users, statement)
    require(list(map(name_of, split.call.args)) == results, "more than the result is split")
    _require_same_split(program, change, call, split)
    parts = parts_after(program, detection, split, 0, side)
    is_last = len(parts.splits) > 1 and has_no_folds(detection)
    change.is_complete = is_last or learning.has_one_cut(detection)
    require(
        is_steady(program, program.ids_in(call), statement, split.statement), "the table changes"
    )
    sampler = program.ids_in(call.func)
    is_same = is_steady(program, sampler, statement, parts.last.statement)
    require(is_same and sampler.isdisjoint(parts.rebound), "the sampler is rebound")
    require_sampler_unread(program, call)

    raw = dict(zip(results, map(program.quote, call.args), strict=True))
    training = dict(zip(results, map(parts.training_part_of, split.call.args), strict=True))
    passed = [user for user in users if program.statement(user) is split.statement]
    change.replaced |= {user: raw[user.id] for user in passed}
    given_names = [*program.names_in(statement)[:2], *call.args]
    code = program.quote(statement, dict(zip(given_names, [*training.values()] * 2, strict=True)))
    others = [user for user in users if user not in passed]
    # A sampler keeps the names of the columns, so those of the raw table will do.
    naming = [user for user in others if _reads_names(program, user, call, results)]
    change.replaced |= {user: raw[user.id] for user in naming if raw[user.id] != user.id}
    others = [user for user in others if user not in naming]
    shown = {program.statement(user) for user in others}
    is_unused = all(only_shows(program, one, True) for one in shown)
    require(is_unused, "the resampled table is also used elsewhere")
    prints = _prints_below(program, statement, split)
    if shown.issubset(prints):  # they go along, and count the training rows
        prints = prints[: max((prints.index(one) + 1 for one in shown), default=0)]
        lines = move(program, change, statement, [code])
        renamed: dict[ast.expr, str] = {user: training[user.id] for user in others}
        for one in prints:
            lines += move(program, change, one, [program.quote(one, renamed)])
        change.insert_after(parts.last.statement, *lines)
    else:
        require(program.ids_in(call).isdisjoint(results), "the resampled table is also shown")
        change.risks.append("the old resampling stays, for the code that shows its result")
        change.insert_after(parts.last.statement, code)
    return change


def _reads_names(program: Program, user: ast.Name, call: ast.Call, results: list[str]) -> bool:
    up, table = program.parents[user], name_of(call.args[0])
    is_read = getattr(up, "attr", "") == "columns" and isinstance(getattr(up, "ctx", 0), ast.Load)
    statement, below = program.statement(call), program.statement(user)
    is_same = program.dominates(statement, below) and is_steady(program, [table], statement, below)
    return bool(table) and is_read and user.id == results[0] and is_same


def _require_same_split(program: Program, change: Change, call: ast.Call, split: Split) -> None:
    """The split gets fewer rows, with their own index."""
    sizes = (keyword(split.call, name) for name in ("train_size", "test_size"))
    is_counted = any(written_number(program, size) for size in sizes)
    require(not is_counted, "the split asks for a number of rows, and there would be fewer")
    strata = keyword(split.call, "stratify")
    is_own = not strata or program.ids_in(strata) <= set(map(name_of, split.call.args))
    require(is_own, "the split is stratified by something that was made for the resampled rows")
    is_bare = all(type_of(program, given) in ("array", "vector", "list") for given in call.args)
    change.alters(Aspect.LENGTH | (Aspect(0) if is_bare else Aspect.INDEX), *split.results)
    if called(call) == "fit_sample" and not is_bare:  # which made arrays of frames
        change.alters(Aspect.TYPE, *split.results, is_likely=False)


def _prints_below(program: Program, statement: ast.stmt, split: Split) -> list[ast.stmt]:
    """The looks that come right after it in its cell, and can stand below the split as well."""
    found: list[ast.stmt] = []
    cell = program.source.span(statement).cell
    for below in program.following(statement):
        is_free = program.ids_in(below).isdisjoint(split.targets)
        if not (is_look(below) and is_free and program.source.span(below).cell == cell):
            break
        if not is_steady(program, program.ids_in(below), below, split.statement):
            break
        found.append(below)
    return found
