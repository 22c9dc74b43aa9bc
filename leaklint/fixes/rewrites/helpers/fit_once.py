"""LKL201-203: a helper that prepares both sides keeps what it learns from the training rows."""

import ast
import re
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.overlap import overlap
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, applies_if, require
from leaklint.fixes.code.column_layout import layout_of
from leaklint.fixes.code.columns import column_names, columns_picked, is_column_key
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    alike,
    arguments,
    assigned_value,
    called,
    holds,
    is_constant,
    is_unpacking,
    keyword,
    name_of,
    start,
)
from leaklint.fixes.code.variables import value_of, variable
from leaklint.fixes.edits.layout import indentation, with_keyword
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.helper_calls import added_parameter, helper_and_call
from leaklint.fixes.steps.learned_state import (
    learned_and_applied,
    require_statement_of_its_own,
    state_name,
)
from leaklint.fixes.steps.training_counterparts import are_alike

_OTHER_COLUMNS = "the helper may take other columns in each call"


class _Memory(NamedTuple):
    flag: str
    """The parameter that says whether to learn."""
    store: str
    """The dict that keeps what was learned."""


def fit_once(program: Program, detection: Detection) -> Change:
    change = Change()
    steps = sorted(learning.distinct_steps(program, detection), key=lambda s: start(s.site.node))
    helper, _ = helper_and_call(program, steps[0])
    memory = _memory_of(program, helper)
    training, held_out = _calls(program, detection, helper, memory)
    flag, store = memory or _new_memory(program, change, helper)
    change.exclusive.add(helper)
    for call in (one for one in held_out if not keyword(one, flag)):
        change.replaced[call] = with_keyword(program.quote(call), f"{flag}=False")
    keys = set(program.strings)
    hoisted: dict[str, str] = {}
    for step in steps:
        require(program.scope(step.site.node) is helper, "the steps are in several helpers")
        node = learning.whole_statistic(program, step)
        statement = program.statement(node)
        require_statement_of_its_own(program, node)
        _require_same_columns(program, change, step, helper, [training, *held_out])
        if (same := f"{start(statement)} {ast.dump(node)}") not in hoisted:
            entry = _entry(program, step, store, keys)
            learned, hoisted[same] = learned_and_applied(program, change, detection, step, entry)
            margin = indentation(program, helper.body[0])
            change.insert_before(statement, f"if {flag}:", f"{margin}{entry} = {learned}")
        change.replaced[node] = hoisted[same]
    return change


def _calls(
    program: Program, detection: Detection, helper: ast.FunctionDef, memory: _Memory | None
) -> tuple[ast.Call, list[ast.Call]]:
    """The one call for the training rows, and those that follow it for held-out rows."""
    training, held_out = set(), set()
    for fault in detection.faults:
        features = fault.experiment.fit.features
        held_out.add(helper_and_call(program, fault.step)[1])
        for other in learning.steps_at(program, fault.record, fault.step.site.node):
            if other.bit & features.steps and overlap(other.rows, features.rows):
                training.add(helper_and_call(program, other)[1])
    applies_if(len(training) == 1, "no one call of the helper prepares the training rows")
    first, later = training.pop(), sorted(held_out, key=start)
    require(first not in held_out, "one call of the helper prepares both sides")
    require(not (memory and keyword(first, memory.flag)), "the training call learns nothing")
    since = program.statement(first)
    for call in later:
        user = program.statement(call)
        is_next = user is since and isinstance(program.parents[call], ast.Tuple)
        is_next &= program.parents[call] is program.parents[first] and start(first) < start(call)
        require(is_next or program.dominates(since, user), "the training call may not have run yet")
    for mention in program.mentions[helper.name]:
        up = program.parents[mention]
        if up is not first and up not in held_out:
            is_apart = isinstance(up, ast.Call) and up.func is mention
            is_apart &= program.scope(up) is program.scope(first)
            is_apart &= not start(first) < start(mention) < start(later[-1])
            is_passive = memory and isinstance(up, ast.Call) and keyword(up, memory.flag)
            require(is_apart or is_passive, "another call of the helper would learn in between")
    return first, later


def _memory_of(program: Program, helper: ast.FunctionDef) -> _Memory | None:
    """A last parameter that only guards entries of one dict, as after an earlier fix."""
    flag = helper.args.args[-1].arg
    if not helper.args.defaults or not is_constant(helper.args.defaults[-1], True):
        return None
    for call in program.calls_by_name[helper.name]:
        is_by_name = len(call.args) < len(helper.args.args) and not is_unpacking(call)
        if not (is_by_name and is_constant(keyword(call, flag) or ast.Constant(False), False)):
            return None
    stores = set()
    for mention in variable(program, flag, helper.body[0]).names:
        match program.parents[mention]:
            case ast.If(body=[ast.Assign(targets=[ast.Subscript(value=store)])], orelse=[]):
                stores.add(name_of(store))
            case _:
                return None
    is_own = len(stores) == 1 and _is_dict_of(program, helper, min(stores))
    return _Memory(flag, min(stores)) if is_own else None


def _is_dict_of(program: Program, helper: ast.FunctionDef, name: str) -> bool:
    """It starts empty above the helper, and no other code has a use for it."""
    if name not in program.mentions or name in program.declared:
        return False
    first, *rest = program.mentions[name]
    given = program.statement(first)
    is_empty = isinstance(made := assigned_value(given, name), ast.Dict) and not made.keys
    is_private = all(
        holds(helper, one) and isinstance(program.parents[one], ast.Subscript) for one in rest
    )
    return is_empty and is_private and program.dominates(given, helper)


def _new_memory(program: Program, change: Change, helper: ast.FunctionDef) -> _Memory:
    flag = added_parameter(program, change, helper, "fit", "True")
    store = fresh_name(program, change, "learned")
    change.above[helper] = f"{store} = {{}}  # what {helper.name} learns from the training rows"
    return _Memory(flag, store)


def _require_same_columns(
    program: Program, change: Change, step: Step, helper: ast.FunctionDef, calls: list[ast.Call]
) -> None:
    """The step runs in every call, and for the same columns."""
    data, statement = learning.data_of(step), program.statement(step.site.node)
    table = learning.table_in(program, data)
    differing = [
        given
        for given in zip(*map(arguments, calls), strict=False)
        if not all(alike(given[0], one) for one in given[1:])
    ]
    is_same = len(differing) <= 1 and len({len(call.args) for call in calls}) == 1
    exits = (node for node in ast.walk(helper) if isinstance(node, ast.Return | ast.Continue))
    require(all(start(one) >= start(statement) for one in exits), "the step may not always run")
    for up in [*program.enclosing(statement)][1:]:
        if isinstance(up, ast.For) and name_of(up.target) and is_same:
            is_listed = column_names(program, up.iter) is not None
            is_whole = name_of(up.iter) == table.id or is_column_key(program, up.iter)
            require(is_listed or (is_whole and _is_by_type(program, up.iter)), _OTHER_COLUMNS)
            layouts = {layout_of(program, one) for given in differing for one in given}
            require(is_listed or len(layouts) == 1, _OTHER_COLUMNS)
            change.is_unsafe_unless(is_listed, _OTHER_COLUMNS)
        else:
            test = up.test if isinstance(up, ast.If) else None
            is_by_type = test and "dtype" in program.text(test) and _is_by_type(program, test)
            require(is_by_type or _asks_for_column(test, table), "the step may not always run")
            change.risks.append(_OTHER_COLUMNS)
    keys = [name for name in program.names_in(data) if name is not table]
    require(is_same or not keys, _OTHER_COLUMNS)
    require(all(learning.picks_no_rows(program, one) for one in keys), _OTHER_COLUMNS)
    is_fill = called(getattr(step.applied or statement, "value", None)) == "fillna"
    if columns_picked(program, table) is None and not program.loops_around(statement):
        tables = differing[0] if differing else ()
        is_alike = is_same and all(are_alike(program, tables[0], one) for one in tables[1:])
        require(is_alike or is_fill, _OTHER_COLUMNS)


def _asks_for_column(test: ast.expr | None, table: ast.Name) -> bool:
    """`"age" in df.columns`. A held-out table rarely has a feature that the training one lacks."""
    match test:
        case ast.Compare(ops=[ast.In()], comparators=[ast.Attribute(value=owner, attr="columns")]):
            return alike(owner, table)
        case ast.Compare(ops=[ast.In()], comparators=[owner]):
            return alike(owner, table)
    return False


def _is_by_type(program: Program, node: ast.expr) -> bool:
    """Which both tables share, where only one of them may have gaps in a column."""
    names = set(map(called, program.calls_in(value_of(program, node))))
    return names <= {"select_dtypes", "list", "tolist", "is_numeric_dtype"}


def _entry(program: Program, step: Step, store: str, keys: set[str]) -> str:
    """`learned["age_median"]`, or `learned["median", column]` in a loop."""
    loops = program.loops_around(program.statement(step.site.node))
    key = base = re.sub(r"\W+", "_", state_name(program, step))
    for number in range(2, len(keys) + 3):
        if key not in keys:
            break
        key = f"{base}_{number}"
    keys.add(key)
    counters = (f", {name_of(getattr(loop, 'target', None))}" for loop in loops)
    return f'{store}["{key}"{"".join(counters)}]'
