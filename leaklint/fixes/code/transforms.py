"""Statements that put a whole table through a fitted object or a sampler."""

import ast
from typing import NamedTuple

from leaklint.fixes.change import Inapplicable
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, is_unpacking, name_of, receiver
from leaklint.fixes.code.variables import definition, is_steady


class Transform(NamedTuple):
    """`result = subject.transform(data)`, or `fit_transform`."""

    statement: ast.stmt
    call: ast.Call
    subject: ast.expr
    data: ast.expr
    is_densified: bool
    finished: ast.stmt
    """The statement after which the result stands, which may be a later `toarray`."""


def transform_behind(
    program: Program, name: str, user: ast.stmt, through_frames: bool = False
) -> Transform | None:
    statement = definition(program, name, user)
    if not isinstance(statement, ast.Assign) or not assigned_name(statement):
        return None
    if _is_densified(statement.value) and name_of(receiver(statement.value)) == name:
        earlier = transform_behind(program, name, statement)  # `X = X.toarray()`
        if earlier is None or not is_steady(program, [name], earlier.statement, statement):
            return None
        return earlier._replace(is_densified=True, finished=statement)
    value = statement.value
    if through_frames and (inner := value if isinstance(value, ast.Name) else framed(value)):
        if not isinstance(inner, ast.Name):
            return as_transform(inner, statement)
        earlier = transform_behind(program, inner.id, statement, True)
        is_same = earlier and is_steady(program, [inner.id], earlier.finished, statement)
        return earlier._replace(finished=statement) if earlier and is_same else None
    return as_transform(value, statement)


def framed(value: ast.expr) -> ast.expr | None:
    """The `X` of `pd.DataFrame(X, columns=names)` or `np.array(X)`."""
    match value:
        case ast.Attribute(value=inner, attr="values"):
            return inner
        case ast.Call(args=[inner]) if called(value) in ("DataFrame", "array", "asarray"):
            return inner if all(k.arg in ("columns", "index") for k in value.keywords) else None
    return None


def as_transform(value: ast.expr, statement: ast.stmt) -> Transform | None:
    call = receiver(value) if _is_densified(value) else value
    subject = receiver(call)
    if not isinstance(call, ast.Call) or subject is None or not call.args or is_unpacking(call):
        return None
    if called(call) not in ("transform", "fit_transform"):
        return None
    return Transform(statement, call, subject, call.args[0], _is_densified(value), statement)


def _is_densified(value: ast.expr) -> bool:
    return called(value) in ("toarray", "todense")


def resampling(statement: ast.stmt) -> tuple[ast.Call, list[str]]:
    """The call of `X, y = sampler.fit_resample(...)`, and the names of its results."""
    match statement:
        case ast.Assign(
            targets=[ast.Tuple(elts=[ast.Name(id=features), ast.Name(id=labels)])],
            value=ast.Call(func=ast.Attribute(), args=[_, _], keywords=[]) as call,
        ) if called(call) in ("fit_resample", "fit_sample"):
            return call, [features, labels]
    raise Inapplicable("the rows are not resampled by one call of a sampler")
