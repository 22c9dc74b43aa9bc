"""Where the code for the training rows leaves what it learned, for the held-out rows' code."""

import ast
from typing import NamedTuple

from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.columns import column_names, columns_picked, loop_over
from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, called, name_of
from leaklint.fixes.code.variables import is_steady, is_steady_throughout, value_of, variable
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.learned_state import require_statement_of_its_own, state_name
from leaklint.fixes.steps.training_counterparts import require_same_keys

NOT_RUN_YET = "the training fit may not have run yet"


class Entry(NamedTuple):
    """A variable, or an item of a dict by column, as each side's code spells it."""

    kept: str
    found: str


def entry_for(program: Program, change: Change, counterpart: Step, step: Step) -> Entry:
    theirs, own = learning.data_of(counterpart), learning.data_of(step)
    require_statement_of_its_own(program, theirs)
    require_statement_of_its_own(program, own)
    if program.dominates(program.statement(theirs), program.statement(own)):
        require_same_keys(program, theirs, own, set())
        name = fresh_name(program, change, state_name(program, counterpart))
        return Entry(name, name)
    if is_above_every_call(program, theirs, own):
        name = fresh_name(program, change, state_name(program, counterpart))
        return Entry(name, name)
    loops = twin_loops(program, theirs, own)
    if loops is None:
        raise Doubt(NOT_RUN_YET)
    name = fresh_name(program, change, state_name(program, counterpart), "by_column")
    change.exclusive.add(theirs)
    change.insert_before(loops[0], f"{name} = {{}}")
    return Entry(*(f"{name}[{name_of(loop.target)}]" for loop in loops))


def entry_written_by(program: Program, keeper: ast.stmt, counterpart: Step, step: Step) -> str:
    """How the held-out rows' code reaches what a statement keeps already. Empty if it cannot."""
    theirs, own = learning.data_of(counterpart), learning.data_of(step)
    user, loops = program.statement(own), twin_loops(program, theirs, own)
    match keeper:
        case ast.Assign(targets=[ast.Name(id=name)]) if program.dominates(keeper, user):
            require_same_keys(program, theirs, own, set())
            return name if is_steady(program, [name], keeper, user) else ""
        case ast.Assign(targets=[ast.Subscript(value=ast.Name() as store, slice=key)]) if loops:
            writes = variable(program, store.id, store).changing.names
            is_alone = writes[1:] == [store] and isinstance(value_of(program, store), ast.Dict)
            if is_alone and alike(key, loops[0].target) and program.parents[keeper] is loops[0]:
                return f"{store.id}[{name_of(loops[1].target)}]"
    return ""


def is_above_every_call(program: Program, theirs: ast.expr, own: ast.expr) -> bool:
    """The training rows are prepared at the top of the file, and the others later by a helper."""
    trained, helper = program.statement(theirs), program.scope(own)
    if not isinstance(helper, ast.FunctionDef) or helper.decorator_list:
        return False
    is_top = program.parents[trained] is program.parents[helper] is program.source.tree
    picked = [columns_picked(program, learning.table_in(program, one)) for one in (theirs, own)]
    is_looped = any(loop_over(program, name) for name in program.names_in(own))
    if not is_top or is_looped or picked[0] is None or picked[0] != picked[1]:
        return False
    uses = program.mentions.get(helper.name, ())
    return all(
        program.dominates(trained, program.statement(one))
        and _passes_raw_columns(program, program.parents[one], picked[0])
        for one in uses
    )


def _passes_raw_columns(program: Program, call: ast.AST, columns: frozenset[str]) -> bool:
    if not isinstance(call, ast.Call) or not call.args or not name_of(call.args[0]):
        return False
    past = history(program, name_of(call.args[0]), program.statement(call), columns)
    is_loaded = past and called(getattr(past.origin, "value", None)).startswith("read_")
    return bool(past and is_loaded and not past.writes)


def twin_loops(program: Program, theirs: ast.expr, own: ast.expr) -> tuple[ast.For, ast.For] | None:
    """A loop over columns for each table. The first has taken every one that the second does."""
    first, second = (_loop_over_columns(program, data) for data in (theirs, own))
    if first is None or second is None or not program.dominates(first, second):
        return None
    is_sure = program.parents[program.statement(theirs)] is first and not first.orelse
    is_sure &= not any(isinstance(one, ast.Continue | ast.Break) for one in ast.walk(first))
    named = [column_names(program, loop.iter) for loop in (first, second)]
    is_listed = named[0] is not None and named[1] is not None and named[0] >= named[1]
    is_same = isinstance(first.iter, ast.Name) and alike(first.iter, second.iter)
    is_same &= is_steady_throughout(program, [name_of(first.iter)], first, second)
    return (first, second) if is_sure and (is_listed or is_same) else None


def _loop_over_columns(program: Program, data: ast.expr) -> ast.For | None:
    table = learning.table_in(program, data)
    keys = [
        one
        for one in program.names_in(data)
        if one is not table and not imports_of(program, one.id)
    ]
    loop = loop_over(program, keys[0]) if len(keys) == 1 else None
    key = getattr(program.parents[table], "slice", None)
    is_key = keys == getattr(key, "elts", [key])
    stores = (
        (one for one in program.names_in(loop) if isinstance(one.ctx, ast.Store)) if loop else ()
    )
    return loop if is_key and sum(alike(one, keys[0]) for one in stores) == 1 else None
