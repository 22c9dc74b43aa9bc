"""What a model needs of its table's width, in how it is built and in how it is used later."""

import ast

from leaklint.fixes.code.alternatives import alternatives
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import PREDICTING
from leaklint.fixes.code.syntax import arguments, assigned_name, called, name_of, receiver
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import readers, value_of
from leaklint.fixes.code.written_sizes import written_number, written_size
from leaklint.fixes.engine.surroundings import Surroundings

_TAKING_ROWS = frozenset({*PREDICTING, "score", "evaluate", "transform", "predict_classes"})
_BY_COLUMN = ("monoton", "interaction_c", "categorical_f", "cat_f", "feature_", "coef_init")
_FEW_COLUMNS = 3


def has_set_width(program: Program, around: Surroundings, fit: ast.Call) -> bool:
    """Whether the object that `fit` is called on may not take a narrower table."""
    if program.functions(called(fit)):  # the file's own class
        return True
    subject = receiver(fit)
    for built in (fit, *(alternatives(program, subject) if subject else ())):
        for given in getattr(built, "keywords", ()):
            is_by_column = given.arg is not None and given.arg.startswith(_BY_COLUMN)
            if is_by_column and not around.is_derived(given.value):
                return True
    statement = program.statement(fit)
    names = {name_of(subject), assigned_name(statement) if called(fit) == "fit" else ""} - {""}
    for name in names:
        refit = None
        for user in readers(program, name, statement):
            below = program.statement(user)
            if getattr(program.parents[user], "attr", "") in ("fit", "fit_transform"):
                if program.dominates(statement, below) and program.are_siblings(statement, below):
                    break
                refit = below
            elif not (refit and program.dominates(refit, below)):
                if _meets_other_columns(program, around, user):
                    return True
    return False


def asks_for_many_columns(program: Program, fit: ast.Call) -> bool:
    """`PCA(n_components=5)`, `SelectKBest(k=500)`."""
    built = value_of(program, receiver(fit) or fit)
    given: list[ast.expr] = getattr(built, "args", [])[:1] if called(fit) == "fit_transform" else []
    given += (k.value for k in getattr(built, "keywords", ()) if k.arg in ("n_components", "k"))
    return any(written_number(program, one) > _FEW_COLUMNS for one in given)


def _meets_other_columns(program: Program, around: Surroundings, model: ast.Name) -> bool:
    """It is given a table, or names for its columns, that are not altered along with it."""
    up = around.user(model)
    if isinstance(up, ast.Attribute):
        call = program.parents[up]
        rows = arguments(call)[:1] if isinstance(call, ast.Call) and up.attr in _TAKING_ROWS else []
        return any(_is_made_apart(program, around, one) for one in rows)
    names = (k.value for k in getattr(up, "keywords", ()) if "feature" in (k.arg or ""))
    return any(
        not around.is_derived(one) and (type_of(program, one) or written_size(program, one))
        for one in names
    )


def _is_made_apart(program: Program, around: Surroundings, rows: ast.expr) -> bool:
    """A parameter's rows are those of a caller, who has been followed or is out of sight."""
    is_given = isinstance(rows, ast.Name) and any(
        isinstance(one, ast.arg) and program.scope(one) is program.scope(rows)
        for one in program.declared.get(rows.id, ())
    )
    return not (is_given or around.is_derived(rows))
