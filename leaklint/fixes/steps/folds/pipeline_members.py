"""Whether an object can stand in a pipeline, which clones it and passes it the labels."""

import ast

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import COMPOSITES, FITTING, called, calls_in, receiver, start
from leaklint.fixes.code.variables import changes, value_of, variable
from leaklint.fixes.edits.layout import take_code
from leaklint.libraries.estimators.classes import LEARNING, STATELESS, UNDERSAMPLERS

_FOR_LABELS = frozenset({"LabelEncoder", "LabelBinarizer", "MultiLabelBinarizer"})


def _constructor(program: Program, subject: ast.expr) -> ast.Call | None:
    built: ast.expr | None = value_of(program, subject)
    while called(built) in ("fit", "set_output", "set_params"):
        inner = receiver(built)
        built = inner and value_of(program, inner)
    return built if isinstance(built, ast.Call) else None


def class_of(program: Program, subject: ast.expr) -> str:
    """As its library names it. Empty where the code does not show it."""
    name = called(_constructor(program, subject))
    sources = imports_of(program, name)
    return sources[0][0].rpartition(".")[2] if sources else name


def fits_in_pipeline(program: Program, subject: ast.expr) -> bool:
    if (built := _constructor(program, subject)) is None:
        return False
    own = [node for call in calls_in(built) for node in program.declared.get(called(call), ())]
    classes = [node for node in own if isinstance(node, ast.ClassDef)]
    if not all("BaseEstimator" in map(ast.unparse, one.bases) for one in classes):
        return False
    name = class_of(program, subject)
    is_known = any(name in table for table in (LEARNING, STATELESS, UNDERSAMPLERS, COMPOSITES))
    return is_known and name not in _FOR_LABELS


def member_code(
    program: Program, change: Change, subject: ast.expr, since: ast.stmt, until: ast.stmt
) -> str:
    """Code that gives, at `until`, an object like that which `since` uses."""
    if isinstance(subject, ast.Name):
        if since is until or _is_only_fitted(program, subject.id, since, until):
            return subject.id
        # Its name has gone to another object, so it is built again.
        built = value_of(program, subject)
        given = program.statement(built)
        is_same = built is _constructor(program, subject)
        is_same = is_same and _is_only_fitted(program, subject.id, given, since)
        require(is_same, f"`{subject.id}` changes before the folds")
        code, subject, since = change.replaced.get(built) or program.quote(built), built, given
    else:
        code = take_code(program, change, subject)
    for name in program.ids_in(subject):
        is_same = since is until or _is_only_fitted(program, name, since, until)
        require(is_same, f"`{name}` changes before the folds")
    return code


def changes_later(program: Program, node: ast.expr, since: ast.stmt) -> bool:
    """Whether a list or an estimator that a transformer keeps may be altered before it is used."""
    later = (
        one
        for name in program.ids_in(node)
        for one in variable(program, name, since).changing.names
        if start(one) > start(since)
        and isinstance(program.parents[one], ast.Attribute | ast.Subscript | ast.AugAssign)
    )
    return not all(_only_fits(program, one) for one in later)


def _is_only_fitted(program: Program, name: str, since: ast.stmt, until: ast.stmt) -> bool:
    return all(_only_fits(program, one) for one in changes(program, name, since, until))


def _only_fits(program: Program, mention: ast.Name) -> bool:
    """Or puts it into a list, or into another pipeline."""
    up = program.parents[mention]
    is_listed = isinstance(up, ast.List | ast.Tuple) and isinstance(up.ctx, ast.Load)
    return is_listed or getattr(up, "attr", "") in FITTING
