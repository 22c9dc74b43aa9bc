"""Letting steps learn from fewer rows where they stand, and still transform the whole table."""

import ast
from collections.abc import Callable

from leaklint.domain.steps import Kind, Step, Trait
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import INLINE_SCOPES, called, is_constant, keyword
from leaklint.fixes.code.variables import is_inline_variable
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import binning, learning
from leaklint.fixes.steps.learned_state import require_statement_of_its_own, state_name
from leaklint.fixes.steps.scaling_functions import scaler_class, scaler_code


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
        if not learning.is_fitted(step):
            _narrow_function(program, change, step, narrowed)
            continue
        require(len(call.args) + len(call.keywords) == 1, "the step also takes the labels")
        if called(call) == "fit_transform":
            learning.fit_then_transform(program, change, call, data, narrowed)
        else:
            change.replaced |= narrowed


def _narrow_function(
    program: Program, change: Change, step: Step, narrowed: dict[ast.expr, str]
) -> None:
    call, data = learning.call_of(step), learning.data_of(step)
    statement = program.statement(call)
    if binning.is_binning(step):
        require_statement_of_its_own(program, call)
        labels = keyword(call, "labels")
        is_counted = keyword(call, "duplicates") and labels and not is_constant(labels, False, None)
        require(not is_counted, "fewer rows may give another number of bins than there are labels")
        change.risks.append("fewer rows may not give as many distinct edges")
        edges = fresh_name(program, change, state_name(program, step))
        change.insert_before(statement, f"{edges} = {binning.edges_code(program, step, narrowed)}")
        change.replaced[call] = binning.binned_code(program, step, edges)
    elif learning.is_correlation(step):
        change.replaced |= narrowed
    else:
        require(scaler_class(program, change, call), "the step is a function with no fitted form")
        fitted = (
            f"{scaler_code(program, change, call, statement)}.fit({program.quote(data, narrowed)})"
        )
        change.replaced[call] = f"{fitted}.transform({program.quote(data)})"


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
