"""Statements that are known to do nothing but change their own variables, show, or save."""

import ast

from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_showing
from leaklint.fixes.code.syntax import argument, called, flattened, is_constant, name_of
from leaklint.fixes.code.table_types import type_of
from leaklint.libraries.step_making import STATISTICS

_PLAIN = (ast.Assign, ast.Expr, ast.For, ast.If, ast.With)
_COMPUTING = frozenset(
    """get_feature_names get_feature_names_out get_support inverse_transform int float dict set zip
    range enumerate keys values get join concat hstack zeros cumsum argsort
    """.split()  # noqa: SIM905
) | (TRANSFORMS - {"fit_transform"})


def is_self_contained(program: Program, statement: ast.stmt, *, may_save: bool = False) -> bool:
    """Whether it may run later, given the same values. It calls none of the file's own code."""
    if not all(isinstance(one, _PLAIN) for one in flattened([statement])):
        return False
    for name in program.names_in(statement):
        is_own = any(hasattr(one, "body") for one in program.declared.get(name.id, ()))
        if is_own or (isinstance(name.ctx, ast.Load) and _is_iterator(program, name)):
            return False
    return all(
        _only_computes(program, call) or (may_save and saves(program, call))
        for call in program.calls_in(statement)
    )


def saves(program: Program, call: ast.Call) -> bool:
    if name_of(call.func) == "open":
        return is_constant(argument(call, 1, "mode"), "w", "wb")
    return called(call) == "dump" and package_of(program, call) in ("joblib", "pickle", "json")


def _is_iterator(program: Program, name: ast.Name) -> bool:
    """The file that a `with` opens for a `dump` is not read."""
    return type_of(program, name) == "stream" and called(program.parents[name]) != "dump"


def _only_computes(program: Program, call: ast.Call) -> bool:
    name = called(call)
    is_listed = name in _COMPUTING or name in STATISTICS or effect_of(program, call) is not None
    return is_listed or is_showing(program, call, plots=True)
