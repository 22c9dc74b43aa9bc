"""Letting steps learn from fewer rows where they stand, and still transform the whole table."""

import ast
from collections.abc import Callable

from leaklint.domain.steps import Kind, Step, Trait
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import INLINE_SCOPES, called
from leaklint.fixes.code.variables import is_inline_variable
from leaklint.fixes.steps import learning


def learn_in_place(
    program: Program,
    change: Change,
    steps: list[Step],
    narrowing: Callable[[ast.expr], dict[ast.expr, str]],
) -> None:
    """`narrowing` gives the replacement that restricts a step's data to the training rows."""
    hoisted: dict[tuple[ast.stmt, str], str] = {}
    for step in steps:
        require(
            step.kind is not Kind.RESAMPLE and Trait.EXTENDS not in step.traits,
            "the step adds to another",
        )
        call, data = learning.call_of(step), learning.data_of(step)
        narrowed = narrowing(data)
        if learning.is_statistic(step):
            _narrow_statistic(program, change, step, narrowed, hoisted)
            continue
        require(learning.is_fitted(step), "the step is a function with no fitted form")
        require(len(call.args) + len(call.keywords) == 1, "the step also takes the labels")
        if called(call) == "fit_transform":
            learning.fit_then_transform(program, change, call, data, narrowed)
        else:
            change.replaced |= narrowed


def column_or_table(program: Program, table: ast.Name) -> ast.expr:
    """The `df["a"]` or `df.a` around a frame, whose rows are picked after its columns."""
    match up := program.parents[table]:
        case ast.Attribute(attr=name) if name not in FRAME_ATTRIBUTES:
            return table if getattr(program.parents[up], "func", None) is up else up
        case ast.Subscript(slice=key) if is_column_key(program, key):
            return up
    return table


def _narrow_statistic(
    program: Program,
    change: Change,
    step: Step,
    narrowed: dict[ast.expr, str],
    hoisted: dict[tuple[ast.stmt, str], str],
) -> None:
    """One that a lambda would compute again for every row gets a variable."""
    node = learning.whole_statistic(program, step)
    is_repeated = any(isinstance(up, INLINE_SCOPES) for up in program.ancestors(node))
    if not is_repeated or any(is_inline_variable(program, n) for n in program.names_in(node)):
        change.replaced |= narrowed
        return
    key = program.statement(node), ast.dump(node)
    if key not in hoisted:
        hoisted[key] = learning.statistic_name(program, change, step, "train")
        change.insert_before(key[0], f"{hoisted[key]} = {program.quote(node, narrowed)}")
    change.replaced[node] = hoisted[key]
