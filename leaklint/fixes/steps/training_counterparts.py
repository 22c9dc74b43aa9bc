"""For a step that learns from held-out rows, the one that did the same for the training rows."""

import ast
import re
from contextlib import suppress
from itertools import chain

from leaklint.checks.detection import Detection
from leaklint.domain.overlap import overlap
from leaklint.domain.record import Record
from leaklint.domain.steps import Step
from leaklint.domain.tables import Table
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.call_effects import TRANSFORMS
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.column_layout import layout_of
from leaklint.fixes.code.columns import (
    column_names,
    columns_picked,
    concerning,
    is_column_key,
    loop_over,
)
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    alike,
    arguments,
    assigned_value,
    called,
    holds,
    name_of,
    receiver,
    shape,
    start,
    within,
)
from leaklint.fixes.code.variables import changes, definition, is_steady, value_of
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import as_split

_ACTS = (ast.Call, ast.operator)
# These change single values or the type, and leave the others on their scale.
_MENDING = frozenset({"fillna", "astype", "to_numeric", "clip", "where", "round"})


def counterparts_of(
    program: Program, detection: Detection, step: Step, *, any_columns: bool = False
) -> list[Step]:
    """The steps of its kind, and on its columns, in the features of the models that it feeds."""
    counterparts: dict[ast.AST, Step] = {}
    for fault in detection.faults:
        if fault.step.site.node is not step.site.node:
            continue
        require(fault.step.calls == step.calls, "the step is in a helper that is called twice")
        features = fault.experiment.fit.features
        # After a stack is cut by number, a held-out fill seems to be in the training rows too.
        is_apart = learning.is_statistic(step) or not fault.step.bit & features.steps
        require(is_apart, "the step also shapes the training rows")
        by_columns = _training_steps(program, fault.record, features).get(step.learner.name, {})
        own = by_columns.get(selection(program, step), [])
        for other in chain(*by_columns.values()) if any_columns else own:
            if other is fault.step:
                continue
            require(other.site.node is not step.site.node, "one piece of code fits both sides")
            counterparts[other.site.node] = other
    return list(counterparts.values())


@remembered
def _training_steps(
    program: Program, record: Record, features: Table
) -> dict[str, dict[frozenset[str], list[Step]]]:
    found: dict[str, dict[frozenset[str], list[Step]]] = {}
    for step in record.ledger.steps_in(features.steps):
        if step.site.source is program.source and overlap(step.rows, features.rows):
            with suppress(Doubt):
                columns = selection(program, step)
                found.setdefault(step.learner.name, {}).setdefault(columns, []).append(step)
    return found


def form_of(program: Program, step: Step) -> object:
    """What two statistics share if they differ only in their rows."""
    if not learning.is_statistic(step) or step.group_keys is not None:
        return None
    call, data = learning.call_of(step), learning.data_of(step)
    options = [shape(given) for given in (*call.args, *call.keywords) if given is not data]
    calls = sorted(filter(None, map(called, ast.walk(data))))
    is_picked = learning.whole_statistic(program, step) is not call
    return called(call), options, calls, is_picked


def require_same_keys(
    program: Program, counterpart: ast.expr, own: ast.expr, tables: set[str]
) -> None:
    """`train[c]` and `test[c]` are the same column only while `c` is the same."""
    keys = (program.ids_in(counterpart) & program.ids_in(own)) - tables - {name_of(own)}
    named = [
        [column_names(program, name) for name in program.names_in(node) if name.id in keys]
        for node in (counterpart, own)
    ]
    is_listed = not any(loop_over(program, name) for name in program.names_in(own))
    if is_listed and named[0] == named[1] and None not in named[0]:
        return
    first, last = program.statement(counterpart), program.statement(own)
    loops = (loop for loop in program.loops_around(last) if not holds(loop, first))
    counters = {
        n for loop in loops if isinstance(loop, ast.For) for n in program.ids_in(loop.target)
    }
    is_same = is_steady(program, keys, first, last) and keys.isdisjoint(counters)
    require(is_same, "the two steps may take other columns")


def _picks_rows(node: ast.Subscript) -> bool:
    """As an earlier fix does, with `.iloc[train_rows]` or `[:n]`."""
    is_by_position = getattr(node.value, "attr", "") == "iloc" and isinstance(node.slice, ast.Name)
    return is_by_position or isinstance(node.slice, ast.Slice)


def selection(program: Program, step: Step) -> frozenset[str]:
    """The columns that a step's data picks from its table, however they are spelled."""
    data = learning.data_of(step)
    picked: set[str] = set()
    for node in ast.walk(data):
        if isinstance(node, ast.Subscript) and not _picks_rows(node):
            key = value_of(program, node.slice)
            key = (
                key
                if isinstance(key, ast.List) and column_names(program, node.slice)
                else node.slice
            )
            picked.update(map(shape, getattr(key, "elts", [key])))
        elif isinstance(node, ast.Attribute) and node.attr not in ("values", "iloc"):
            is_called = getattr(program.parents[node], "func", None) is node
            picked.add("" if is_called else shape(ast.Constant(node.attr)))
    return frozenset(picked - {""})


def have_same_columns(program: Program, counterpart: Step, step: Step) -> bool:
    """Whether the code shows that the two steps get the same columns, in the same order."""
    return are_alike(program, learning.data_of(counterpart), learning.data_of(step))


def require_same_preparation(program: Program, fitted: ast.expr, other: ast.expr) -> None:
    """A statistic of logarithms or of codes does not suit a column that is still raw."""
    pasts = []
    for table in (learning.table_in(program, data) for data in (fitted, other)):
        columns, statement = columns_picked(program, table), program.statement(table)
        pasts.append(recodings(program, table.id, statement, columns) if columns else [])
    require(pasts[0] == pasts[1], "the two columns have been prepared in other ways")


def spellings(
    program: Program, table: str, statement: ast.stmt, columns: frozenset[str]
) -> list[str] | None:
    """The code that has changed the columns since they were loaded, but for filling their gaps."""
    if (past := history(program, table, statement, columns)) is None:
        return None
    writes = ((write.id, program.statement(write)) for write in past.writes)
    return [
        re.sub(rf"\b{name}\b", "", ast.unparse(one))
        for name, one in writes
        if called(getattr(one, "value", None)) != "fillna"
    ]


def recodings(
    program: Program, table: str, statement: ast.stmt, columns: frozenset[str]
) -> list[str]:
    """The calls and operators of each statement so far that gave its columns other values."""
    past = history(program, table, statement, columns)
    own = concerning(program, table, statement, columns).changing.names
    found = []
    for write in past.writes if past else within(own, (0, 0), start(statement)):
        user = program.statement(write)
        is_whole = isinstance(program.parents[write], ast.Subscript | ast.Attribute)
        if columns_picked(program, write) and is_whole and user is not statement:
            words = [called(n) or type(n).__name__ for n in ast.walk(user) if isinstance(n, _ACTS)]
            is_part = getattr(program.parents[write], "attr", "") in ("loc", "at")
            found += [] if is_part or not _MENDING.isdisjoint(words) else [" ".join(words)]
    found = [re.sub("fit_transform|transform|get_indexer Index", "coded", one) for one in found]
    return sorted(filter(None, found))


def require_same_layout(
    program: Program, change: Change, fitted: ast.expr, other: ast.expr
) -> None:
    """Before an object that was fitted on one table is given another of the same width."""
    if isinstance(fitted, ast.Subscript) and are_alike(program, fitted, other):
        return
    one, two = layout_of(program, fitted), layout_of(program, other)
    if not one.is_bare and not two.is_bare:
        require(one.named == two.named, "the two tables name or order their columns in other ways")
        is_same = one.added == two.added and "get_dummies" not in one.added
        change.is_unsafe_unless(is_same, "the two tables may not have the same columns")


def are_alike(program: Program, one: ast.expr, other: ast.expr) -> bool:
    """They name their columns, or were made in the same way from the parts of one table."""
    match one, other:
        case ast.Subscript(), ast.Subscript() if is_column_key(program, one.slice):
            return alike(*(value_of(program, part.slice) for part in (one, other)))
        case ast.Subscript(), ast.Subscript():
            columns = (getattr(part.slice, "elts", [None, None])[-1] for part in (one, other))
            return alike(*columns) and are_alike(program, one.value, other.value)
        case ast.Attribute(), ast.Attribute():
            return one.attr == other.attr and are_alike(program, one.value, other.value)
        case ast.Call(), ast.Call() if called(one) in TRANSFORMS and called(other) in TRANSFORMS:
            return alike(receiver(one), receiver(other)) and called(other) != "fit_transform"
        case ast.Call(), ast.Call() if called(one) == called(other) != "get_dummies":
            pairs = zip((one.func, *arguments(one)), (other.func, *arguments(other)), strict=False)
            is_method = isinstance(one.func, ast.Attribute) or is_library_function(program, one)
            is_plain = is_method and not called(one).startswith(("read_", "load"))
            return is_plain and all(alike(a, b) or are_alike(program, a, b) for a, b in pairs)
        case ast.Name(), ast.Name():
            return _hold_alike(program, one, other)
    return False


def _hold_alike(program: Program, one: ast.Name, other: ast.Name) -> bool:
    given = [definition(program, name.id, program.statement(name)) for name in (one, other)]
    if given[0] is None or given[1] is None:
        return False
    writes = [
        [
            columns_picked(program, write)
            for write in changes(program, name.id, since, program.statement(name))
        ]
        for name, since in ((one, given[0]), (other, given[1]))
    ]
    if writes[0] != writes[1]:
        return False
    if given[0] is given[1] and (split := as_split(program, given[0])):
        return split.targets.index(one.id) // 2 == split.targets.index(other.id) // 2
    if one.id == other.id and given[0] is given[1]:
        return True
    values = [
        assigned_value(since, name.id) for name, since in ((one, given[0]), (other, given[1]))
    ]
    return (
        values[0] is not None and values[1] is not None and are_alike(program, values[0], values[1])
    )
