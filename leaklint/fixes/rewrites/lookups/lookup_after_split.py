"""LKL101, LKL104: a statistic per key moves below the split, and is learned from one side."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, Line, require
from leaklint.fixes.code.columns import column_names, concerning
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, assigned_name, called, holds, name_of, receiver
from leaklint.fixes.code.variables import changes, readers
from leaklint.fixes.edits.layout import move
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.column_path import CARRIED, ColumnPath
from leaklint.fixes.steps.lookups import Lookup, target_encoder, the_lookup, training_labels
from leaklint.fixes.steps.splits import training_side

_NOT_A_COLUMN = "the statement does more than give a column the statistic"


def lookup_after_split(program: Program, detection: Detection) -> Change:
    change = Change()
    change.is_complete = learning.has_one_cut(detection)
    _, lookup = the_lookup(program, detection)
    side, table = training_side(detection), lookup.table.id
    statements, target, value = _statements(program, lookup)
    last = statements[-1]
    require(lookup.rows.id == table == name_of(target.value), _NOT_A_COLUMN)
    require(isinstance(target.slice, ast.Constant), "the column's name is not written out")
    require(not has_other_name(program, table, last), "the table also goes by another name")
    read = concerning(program, table, last, lookup.columns(program))
    require(not any(changes(program, table, statements[0], last, read)), "the table changes")
    is_fill = lookup.fills or value is not lookup.node
    is_encoding = detection.code == "LKL104" or lookup.column is None
    require(is_fill != is_encoding, "the statistic's columns may not reach the split")
    if is_fill:
        require(alike(target.slice, lookup.column), _NOT_A_COLUMN)
        require(value is lookup.node or alike(receiver(value), target), _NOT_A_COLUMN)
    carried = lookup.columns(program) if is_fill else column_names(program, target.slice)
    split, position = ColumnPath(program, change, carried, False).to_split(table, last)
    train, test = split.parts(position, side)

    column = program.text(target.slice)
    key = "" if is_fill else column
    if not is_fill and not alike(target.slice, lookup.key):
        raw = f"{table}[{program.text(lookup.key)}]"
        change.insert_before(last, f"{program.text(target)} = {raw}{CARRIED}")
    if detection.code == "LKL104":
        name, setup = target_encoder(program, change, lookup)
        labels = training_labels(program, lookup, split, position, side)
        sides = [
            f"{name}.fit_transform({train}[[{key}]].astype(str), {labels})",
            f"{name}.transform({test}[[{key}]].astype(str))",
        ]
    else:
        name = lookup.name(program, change)
        setup = f"{name} = {lookup.learned_from(program, train, key)}"
        sides = [lookup.applied_to(program, part, name, key) for part in (train, test)]
        if value is not lookup.node:
            sides = [
                f"{part}[{column}].fillna({code})"
                for part, code in zip((train, test), sides, strict=True)
            ]
        lookup.note_effects(change)
    change.removed += statements[:-1]
    code = [setup, f"{train}[{column}] = {sides[0]}", f"{test}[{column}] = {sides[1]}"]
    lines: list[Line] = [*statements[:-1], *move(program, change, last, code)]
    change.insert_after(split.statement, *lines)
    return change


def _statements(program: Program, lookup: Lookup) -> tuple[list[ast.stmt], ast.Subscript, ast.expr]:
    """Those that go, and the target and the value of the last: `df["a"] = ...`."""
    statements: list[ast.stmt] = [*filter(None, [lookup.named]), program.statement(lookup.node)]
    node: ast.expr = lookup.node
    if assigned_name(statements[-1]) and program.parents[node] is statements[-1]:
        users = readers(program, assigned_name(statements[-1]), statements[-1])
        require(
            len(users) == 1 and program.parents[users[0]] is program.statement(users[0]),
            _NOT_A_COLUMN,
        )
        statements.append(program.statement(users[0]))
        node = users[0]
    if lookup.named:
        users = readers(program, assigned_name(lookup.named), lookup.named)
        require(len(users) == 1, "code before the split shows the statistics")
    require(all(program.are_siblings(one, statements[0]) for one in statements), _NOT_A_COLUMN)
    match statements[-1]:
        case ast.Assign(targets=[ast.Subscript() as target], value=value):
            if value is node:
                return statements, target, lookup.node
            if isinstance(value, ast.Call) and called(value) == "fillna" and value.args == [node]:
                if not value.keywords and holds(value, lookup.node):
                    return statements, target, value
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Subscript() as target)) as value):
            if called(value) == "fillna" and value.args == [node] and len(value.keywords) == 1:
                return statements, target, value
    raise Doubt(_NOT_A_COLUMN)
