"""One whole-table step behind a table: a transform, a sampler, or code that does as one does."""

import ast
from bisect import bisect_left
from typing import NamedTuple

from leaklint.fixes.change import Change
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import (
    alike,
    arguments,
    assigned_name,
    called,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.transforms import as_transform, resampling, transform_behind
from leaklint.fixes.code.variables import (
    definition,
    is_steady,
    variable,
)
from leaklint.fixes.steps.folds.model_needs import needs_column_names
from leaklint.fixes.steps.folds.stand_ins import scaled_by_hand, scaling_stand_in, whole_fill
from leaklint.fixes.steps.scaling_functions import scaler_class, scaler_code
from leaklint.fixes.steps.splits import Split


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
    """For a function or hand-written code, the code of an estimator that does the same."""
    statistics: tuple[ast.stmt, ...] = ()
    """The statements that compute what such code applies."""

    @property
    def statements(self) -> set[ast.stmt]:
        return {self.statement, self.fit or self.statement, *self.statistics}


class Pick(NamedTuple):
    """Some of a table: one side of a split, a slice of its rows, or some columns."""

    statement: ast.stmt
    result: ast.expr
    split: Split | None = None
    side: int = 0
    again: str = ""
    """What takes the same from the raw table, if it is no split."""
    is_of_columns: bool = False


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
        data = receiver(found.data) if called(found.data) == "astype" else found.data
        is_same = called(found.subject) == "fit" and alike(next(iter(passed), None), data)
        is_same |= called(found.subject) == "fit" and alike(next(iter(passed), None), found.data)
        return (
            link._replace(subject=subject, taught=tuple(passed[1:]))
            if subject and is_same
            else None
        )
    fit = fit_before(program, name_of(found.subject), found.statement)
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
    if given is None or value is None:
        return None
    if isinstance(value, ast.Call) and scaler_class(program, change, value):
        return Link(
            given, value, value.args[0], stand_in=scaler_code(program, change, value, given)
        )
    table = scaled_by_hand(value) or receiver(value)
    if not isinstance(table, ast.Name) or needs_column_names(program):
        return None

    def is_data(source: ast.expr) -> bool:
        at = program.statement(source)
        return alike(source, table) and (at is given or is_steady(program, [table.id], at, given))

    kind = type_of(program, table)
    found = scaling_stand_in(program, value, is_data, is_pandas=kind == "frame")
    if isinstance(value, ast.Call) and "numeric_only" not in program.text(value):
        found = whole_fill(program, value, is_data)
    if found is None or kind in ("series", "vector"):
        return None
    code = found.code(program, change, given)
    statistics = tuple(one for one in found.learners if one is not given)
    return Link(given, value, table, stand_in=code, statistics=statistics)


def fit_before(program: Program, subject: str, user: ast.stmt) -> ast.Call | None:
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
