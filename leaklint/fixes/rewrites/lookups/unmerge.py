"""LKL101, LKL104: a statistic per key that is merged in becomes a column, for another rewrite."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable, applies_if, require
from leaklint.fixes.code.columns import column_names
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    alike,
    argument,
    assigned_name,
    called,
    is_constant,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import is_steady, readers, value_of
from leaklint.fixes.edits.layout import move
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.lookups import per_key

_NO_MERGE = "the statistic is not merged into its table as one named column"


def unmerge(program: Program, detection: Detection) -> Change:
    step, *others = learning.distinct_steps(program, detection)
    found = per_key(program, step.site.node)
    named = program.statement(found.node)
    applies_if(not others and assigned_name(named) and isinstance(named, ast.Assign), _NO_MERGE)
    column = _column_name(program, found.node, getattr(named, "value", found.node))
    users = readers(program, assigned_name(named), named)
    applies_if(len(users) == 1 and called(program.parents[users[0]]) == "merge", _NO_MERGE)
    statement, merge, table = program.statement(users[0]), program.parents[users[0]], found.table.id
    assert isinstance(merge, ast.Call)
    left = merge.args[0] if len(merge.args) == 2 else receiver(merge)
    is_plain = name_of(left) == table == assigned_name(statement) and merge.args[-1] is users[0]
    is_plain &= program.parents[merge] is statement and len(merge.keywords) == 2
    on = column_names(program, keyword(merge, "on"))
    require(is_plain and on and on == column_names(program, found.key), _NO_MERGE)
    require(is_constant(keyword(merge, "how"), "left"), "the merge may drop or reorder rows")
    is_same = program.are_siblings(named, statement) and is_steady(
        program, [table], named, statement
    )
    require(is_same and not has_other_name(program, table, statement), "the table changes")
    require(not alike(column, found.column or found.key), _NO_MERGE)

    change = Change()
    change.is_complete = False
    key = program.quote(found.key)
    statistics = found.learned_from(program, table)
    if found.column and not found.is_count:
        values = f"{statistics.removesuffix(found.statistic)}transform({found.statistic[:-2]!r})"
    else:
        values = f"{table}[{key}].map({statistics})"
    code = [f"{table}[{program.text(column)}] = {values}"]
    loaded = value_of(program, found.table)
    if not called(loaded).startswith("read_") or "index" in program.text(loaded):
        code.insert(0, f"{table} = {table}.reset_index(drop=True)")  # as the merge did
    change.removed.append(named)
    change.insert_before(statement, named, *move(program, change, statement, code))
    return change


def _column_name(program: Program, statistic: ast.expr, whole: ast.expr) -> ast.expr:
    """Of `.rename("a").reset_index()`, or of `.reset_index(name="a")`."""
    if isinstance(whole, ast.Call) and called(whole) == "reset_index":
        inner, name = receiver(whole), keyword(whole, "name")
        if isinstance(inner, ast.Call) and called(inner) == "rename":
            name, inner = argument(inner, 0), receiver(inner)
        if inner is statistic and isinstance(name, ast.Constant):
            return name
    raise Inapplicable(_NO_MERGE)
