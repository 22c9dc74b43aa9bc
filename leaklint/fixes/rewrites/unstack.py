"""LKL102: a step that learns from stacked tables learns from the training part only."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.overlap import overlap
from leaklint.domain.steps import Step, Trait
from leaklint.fixes.change import Change, Inapplicable, require
from leaklint.fixes.code.columns import columns_picked, concerning, is_column_key
from leaklint.fixes.code.imports import is_library_function, packages
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.same_rows import SameRows
from leaklint.fixes.code.syntax import (
    alike,
    argument,
    assigned_name,
    called,
    is_constant,
    keyword,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.variables import changes, is_steady, readers, value_of, variable
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.edits.unused import remove_if_unused
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.later_split import tables_with_same_rows
from leaklint.fixes.steps.training_counterparts import require_same_layout


def unstack(program: Program, detection: Detection) -> Change:
    change = Change()
    stacks: list[ast.Name] = []
    for step in learning.steps_of(program, detection, change):
        call, data = learning.call_of(step), learning.data_of(step)
        if Trait.EXTENDS in step.traits:
            _drop_second_fit(program, change, detection, call)
            continue
        require(
            learning.is_fitted(step) or learning.is_statistic(step),
            "the step is a function with no fitted form",
        )
        is_alone = not learning.is_fitted(step) or len(call.args) + len(call.keywords) == 1
        require(is_alone, "the step also takes the labels")
        stack = next((n for n in _spine(program, data) if _parts(value_of(program, n))), None)
        if stack is not None and _is_as_stacked(program, stack):
            part = _training_part(change, detection, step, value_of(program, stack))
            if (
                learning.is_fitted(step)
                and stack is data
                and called(value_of(program, stack)) == "concat"
            ):
                for other in _parts(value_of(program, stack)):  # which may bring columns of its own
                    require_same_layout(program, change, part, other)
            narrowed = {_with_repeated_key(program, stack, part): program.quote(part)}
        else:
            stack, narrowed = None, _first_rows(program, change, detection, step)
        if called(call) == "fit_transform":
            learning.fit_then_transform(program, change, call, data, narrowed)
        else:
            change.replaced |= narrowed
            stacks += [stack] if isinstance(stack, ast.Name) else []
            for again in _refits(program, call) if stack else ():
                change.replaced[again.args[0]] = program.quote(data, narrowed)
                stacks += (name for name in program.names_in(again) if alike(name, stack))
    for stack in stacks:
        remove_if_unused(program, change, stack, stacks)
    return change


def _refits(program: Program, call: ast.Call) -> list[ast.Call]:
    """The same fit again, further down. It has no finding of its own if nothing uses it yet."""
    statement, subject = program.statement(call), name_of(receiver(call))
    users = readers(program, subject, statement) if called(call) == "fit" and call.args else ()
    again = (program.parents[program.parents[user]] for user in users if start(user) > start(call))
    tables = program.ids_in(call) - {subject}
    return [
        one
        for one in again
        if isinstance(one, ast.Call)
        and alike(one, call)
        and program.are_siblings(statement, program.statement(one))
        and is_steady(program, tables, statement, program.statement(one))
    ]


def _with_repeated_key(program: Program, stack: ast.expr, part: ast.expr) -> ast.expr:
    """The stack, with a choice of columns that its part has already made."""
    up = program.parents[stack]
    is_repeated = isinstance(up, ast.Subscript) and alike(up.slice, getattr(part, "slice", None))
    return up if is_repeated and isinstance(up, ast.expr) else stack


def _drop_second_fit(
    program: Program, change: Change, detection: Detection, call: ast.Call
) -> None:
    """`fit_on_texts` or `partial_fit` on the held-out rows alone."""
    statement = program.statement(call)
    require(
        isinstance(statement, ast.Expr) and statement.value is call,
        "the second fit's result is used",
    )
    for fault in detection.faults:
        is_held_out = not overlap(fault.step.rows, fault.experiment.fit.features.rows)
        require(
            is_held_out and Trait.EXTENDS in fault.step.traits,
            "the same call learns from training rows",
        )
    change.removed.append(statement)


def _spine(program: Program, data: ast.expr) -> list[ast.expr]:
    """The data, and what it picks its columns from."""
    inner: ast.expr | None = None
    if isinstance(data, ast.Call):
        is_function = is_library_function(program, data)
        inner = argument(data, 0) if is_function else receiver(data)
    elif isinstance(data, ast.Attribute) or (
        isinstance(data, ast.Subscript) and is_column_key(program, data.slice)
    ):
        inner = data.value
    return [data, *(_spine(program, inner) if inner else ())]


def _parts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return [*(_parts(left) or [left]), right]
        case ast.Call() if not node.args[1:] and isinstance(
            listed := argument(node, 0, "objs"), ast.List | ast.Tuple
        ):
            axis, parts = keyword(node, "axis"), listed.elts
            is_plain = all(k.arg in ("objs", "axis", "ignore_index", "sort") for k in node.keywords)
            is_stack = called(node) in ("concat", "concatenate", "vstack")
            return parts if is_stack and is_plain and (not axis or is_constant(axis, 0)) else []
        case ast.Subscript(value=ast.Attribute(attr="r_"), slice=ast.Tuple(elts=parts)):
            return parts
        case ast.Call(func=ast.Attribute(value=first, attr="append"), args=[second]):
            return [first, second]
        case ast.Call(func=ast.Attribute(value=inner, attr="reset_index" | "copy")):
            return _parts(inner)
    return []


def _training_part(change: Change, detection: Detection, step: Step, stack: ast.expr) -> ast.expr:
    parts = _parts(stack)
    require(len(parts) == len(step.rows), "the parts of the stack are not in sight")
    experiments = [fault.experiment for fault in detection.faults]
    trained = [
        (part, path)
        for part, path in zip(parts, step.rows, strict=True)
        if any(overlap((path,), one.fit.features.rows) for one in experiments)
    ]
    require(len(trained) == 1, "no one part of the stack trains the model")
    [(part, path)] = trained
    change.is_complete &= not any(overlap((path,), one.used.rows) for one in experiments)
    return part


def _is_as_stacked(program: Program, stack: ast.expr) -> bool:
    """Whether the columns that are read from it are still those of its parts."""
    value = value_of(program, stack)
    if not isinstance(stack, ast.Name):
        return True
    stacked, statement = program.statement(value), program.statement(stack)
    among = concerning(program, stack.id, stack, columns_picked(program, stack))
    parts = {name for part in _parts(value) for name in program.ids_in(part)}
    is_same = stack.id not in parts and is_steady(program, parts, stacked, statement)
    return is_same and not any(changes(program, stack.id, stacked, statement, among))


def _is_stack_of_frames(program: Program, node: ast.expr) -> bool:
    is_pandas = any(called(call) in ("concat", "append") for call in program.calls_in(node))
    return is_pandas and bool(_parts(node)) and "polars" not in packages(program)


def _first_rows(
    program: Program, change: Change, detection: Detection, step: Step
) -> dict[ast.expr, str]:
    """The stack has been worked on since, so the training rows are taken from its top."""
    data = learning.data_of(step)
    table, statement = learning.table_in(program, data), program.statement(data)
    stacked = next(
        (
            given
            for store in reversed(variable(program, table.id, table).stores.names)
            if program.dominates(given := program.statement(store), statement)
            and assigned_name(given)
            and _is_stack_of_frames(program, getattr(given, "value", store))
        ),
        None,
    )
    if not isinstance(stacked, ast.Assign):
        raise Inapplicable("the stack is not in sight")
    part = _training_part(change, detection, step, stacked.value)
    require(part is _parts(stacked.value)[0], "the training rows do not come first in the stack")
    is_kept = table.id in tables_with_same_rows(program, table.id, stacked, statement)
    is_kept &= SameRows(program, table.id).keeps_rows(data)
    require(
        is_kept and not program.loops_around(stacked), "the stack's rows change before the step"
    )
    first = learning.table_in(program, part)
    require(SameRows(program, first.id).keeps_rows(part), "the parts of the stack are not in sight")
    count = f"len({first.id})"
    if first.id == table.id or not is_steady(program, [first.id], stacked, statement):
        above = next(program.preceding(stacked), None)
        is_counted = isinstance(above, ast.Assign) and program.text(above.value) == count
        name = assigned_name(above) if is_counted else ""
        if not (name and above and is_steady(program, [name], above, statement)):
            name = fresh_name(program, change, "n_train")
            change.insert_before(stacked, f"{name} = {count}")
            change.exclusive.add(stacked)
        count = name
    up = program.parents[table]
    column = up if columns_picked(program, table) and isinstance(up, ast.expr) else table
    column = table if getattr(column, "attr", "") in ("loc", "at") else column
    return {column: f"{program.quote(column)}.iloc[:{count}]"}
