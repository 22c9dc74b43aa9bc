"""One whole-table step behind a table: a transform, a sampler, or code that does as one does."""

import ast
from bisect import bisect_left
from typing import NamedTuple

from leaklint.fixes.change import Change
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import (
    alike,
    argument,
    arguments,
    assigned_name,
    called,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.transforms import as_transform, resampling, transform_behind
from leaklint.fixes.code.variables import (
    definition,
    is_steady,
    variable,
)
from leaklint.fixes.steps.folds.pipeline_members import (
    imputer_for,
    needs_column_names,
)
from leaklint.fixes.steps.scaling_functions import scaler_class, scaler_code


class Link(NamedTuple):
    statement: ast.stmt
    subject: ast.expr
    data: ast.expr
    labels: ast.expr | None = None
    """Only a sampler has new labels."""
    fit: ast.stmt | None = None
    """The statement that fits the object, if that is another."""
    is_densified: bool = False
    finished: ast.stmt | None = None
    taught: tuple[ast.expr, ...] = ()
    """What its fit is given beside the table."""
    is_fitted_elsewhere: bool = False
    stand_in: str = ""
    """For a function or a hand-written fill, the code of an estimator that does the same."""


def link_behind(program: Program, node: ast.expr, user: ast.stmt) -> Link | None:
    given = definition(program, name_of(node), user)
    if given is not None and called(getattr(given, "value", None)) in (
        "fit_resample",
        "fit_sample",
    ):
        call, _ = resampling(given)
        subject = receiver(call)
        return Link(given, subject, call.args[0], call.args[1]) if subject else None
    found = as_transform(node, user) or transform_behind(
        program, name_of(node), user, not needs_column_names(program)
    )
    if found is None or not isinstance(found.subject, ast.Name | ast.Call):
        return None
    link = Link(
        found.statement,
        found.subject,
        found.data,
        is_densified=found.is_densified,
        finished=found.finished,
    )
    if called(found.call) == "fit_transform":
        return link._replace(taught=tuple(arguments(found.call)[1:]))
    if isinstance(found.subject, ast.Call):
        subject, passed = receiver(found.subject), arguments(found.subject)
        is_same = called(found.subject) == "fit" and alike(next(iter(passed), None), found.data)
        return (
            link._replace(subject=subject, taught=tuple(passed[1:]))
            if subject and is_same
            else None
        )
    fit = _fit_of(program, name_of(found.subject), found.statement)
    if fit is None:
        return None
    is_same = alike(fit.args[0], found.data) and is_steady(
        program, program.ids_in(found.data), program.statement(fit), found.statement
    )
    link = link._replace(is_fitted_elsewhere=not is_same)
    return link._replace(fit=program.statement(fit), taught=tuple(arguments(fit)[1:]))


def stand_in_behind(
    program: Program, change: Change, node: ast.expr, user: ast.stmt
) -> Link | None:
    given = definition(program, node.id, user) if isinstance(node, ast.Name) else user
    value = getattr(given, "value", None) if assigned_name(given) and name_of(node) else node
    if given is None or not isinstance(value, ast.Call):
        return None
    if scaler_class(program, change, value):
        return Link(
            given, value, value.args[0], stand_in=scaler_code(program, change, value, given)
        )
    table = receiver(value)
    is_inline = isinstance(argument(value, 0, "value"), ast.Call)
    is_plain = is_inline and not needs_column_names(program)
    imputer = is_plain and imputer_for(program, change, value, given)
    return Link(given, value, table, stand_in=imputer) if imputer and table else None


def _fit_of(program: Program, subject: str, user: ast.stmt) -> ast.Call | None:
    mentions = variable(program, subject, user).names
    for at in reversed(range(bisect_left(mentions, start(user), key=start))):
        statement = program.statement(mentions[at])
        call = getattr(statement, "value", None)
        use = program.parents[mentions[at]]
        call = program.parents[use] if isinstance(use, ast.Attribute) else call
        is_read = getattr(use, "attr", "").endswith(("_", "get_feature_names_out", "get_support"))
        if called(call) != "transform" and not is_read and not is_look(statement):
            is_fit = subject in (assigned_name(statement), name_of(receiver(call)))
            is_fit &= called(call) in ("fit", "fit_transform") and program.dominates(
                statement, user
            )
            return call if is_fit and isinstance(call, ast.Call) and call.args else None
    return None
