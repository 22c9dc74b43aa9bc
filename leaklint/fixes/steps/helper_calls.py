"""A step in a plain function of the file, and the call that leads to it."""

import ast

from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Inapplicable, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import is_unpacking, name_of
from leaklint.fixes.edits.naming import fresh_name


def helper_and_call(program: Program, step: Step) -> tuple[ast.FunctionDef, ast.Call]:
    helper = program.scope(step.site.node)
    call = step.calls[-1].node if step.calls else None
    if not isinstance(helper, ast.FunctionDef) or not isinstance(call, ast.Call):
        raise Inapplicable("the step is not in a helper")
    require_plain_helper(program, helper, call)
    return helper, call


def require_plain_helper(program: Program, helper: ast.FunctionDef, call: ast.Call) -> None:
    """One that can be given another parameter."""
    is_plain = program.parents[helper] is program.source.tree and not helper.decorator_list
    if not is_plain or name_of(call.func) != helper.name or call not in program.parents:
        raise Inapplicable("the step is not in a plain function of this file")
    require(program.declared[helper.name] == [helper], "the helper is defined twice")
    signature = helper.args
    is_listed = signature.args and not (signature.vararg or signature.kwarg or signature.kwonlyargs)
    require(is_listed and not is_unpacking(call), "the helper's arguments are not written out")
    is_lazy = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(helper))
    require(not is_lazy, "the helper is a generator")


def added_parameter(
    program: Program, change: Change, helper: ast.FunctionDef, word: str, default: str
) -> str:
    """Its default keeps the old behaviour, for the helper's other callers."""
    name = fresh_name(program, change, word)
    last = helper.args.defaults[-1] if helper.args.defaults else helper.args.args[-1]
    change.appended[last] = f"{name}={default}"
    change.exclusive.add(helper)
    return name


def earlier_parameter(program: Program, helper: ast.FunctionDef, word: str, default: str) -> str:
    """The one that an earlier fix has added."""
    last, defaults = helper.args.args[-1].arg, helper.args.defaults
    is_ours = last.startswith(word) and defaults and program.text(defaults[-1]) == default
    return last if is_ours else ""
