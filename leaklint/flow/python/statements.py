"""Running statements."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.blocks import flags_set_by, matters
from leaklint.flow.call_stack import Signal
from leaklint.flow.exploration import Way
from leaklint.flow.limits import OutOfBudgetError
from leaklint.flow.python import access, binding, definitions, imports, operators
from leaklint.flow.python.conditions import note_flags, run_if
from leaklint.flow.python.containers import extend
from leaklint.flow.python.fittedness import finds_it_fitted, handler_of_the_unfitted
from leaklint.flow.python.iteration import passes_over, symbolic_pass, unrolled, unrolled_items
from leaklint.flow.python.matching import run_match
from leaklint.flow.values import Mapping, Scope, Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_FILE_ERRORS = ("OSError", "IOError", "FileNotFoundError")


def run_block(m: Machine, block: list[ast.stmt]) -> Signal | None:
    budget, outer = m.budget, m.statement
    idle = m.frame.idle
    for statement in block:
        if statement in idle:
            continue
        budget.left -= 1
        if budget.left < 0:
            raise OutOfBudgetError
        m.statement = statement
        signal = HANDLERS.get(type(statement), _nothing)(m, statement)
        if signal is not None:
            m.statement = outer
            return signal
    m.statement = outer
    return None


def _nothing(m: Machine, node: ast.stmt) -> None:
    return None


def _expression(m: Machine, node: ast.Expr) -> None:
    if type(node.value) is ast.Constant:  # a docstring
        return
    value = m.evaluate(node.value)
    if type(value) is Unknown and value.inputs:
        access.note_discarded(m, value, m.site(node.value))


def _assign(m: Machine, node: ast.Assign) -> None:
    value = m.evaluate(node.value)
    for target in node.targets:
        binding.assign(m, target, value)


def _annotated(m: Machine, node: ast.AnnAssign) -> None:
    if node.value is not None:
        binding.assign(m, node.target, m.evaluate(node.value))


def _augmented(m: Machine, node: ast.AugAssign) -> None:
    target = node.target
    if isinstance(target, ast.Subscript):
        holder, key = m.evaluate(target.value), m.evaluate(target.slice)
        current = access.item_of(m, holder, key, m.site(target))
        operand = m.evaluate(node.value)
        result = operators.binary(m, node.op, current, operand, m.site(node))
        if isinstance(holder, Mapping):
            access.note_tally(m, holder, key, operand, m.site(node))
        access.store_item(m, holder, key, result, m.site(target))
        return
    current, operand = m.evaluate(target), m.evaluate(node.value)
    if type(current) is Seq and not current.is_tuple and isinstance(node.op, ast.Add):
        extend(m, current, operand)
        return
    result = operators.binary(m, node.op, current, operand, m.site(node))
    if type(current) is Table and type(result) is Table and current.holds_rows:
        current.become(result)
        result = current
    binding.assign(m, target, result)


def _delete(m: Machine, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            holder, key = m.evaluate(target.value), m.evaluate(target.slice)
            access.delete_item(m, holder, key, m.site(target))


def _for(m: Machine, node: ast.For | ast.AsyncFor) -> Signal | None:
    source = m.evaluate(node.iter)
    items = unrolled_items(m, source)
    signal = None
    if items is None:
        with symbolic_pass(m) as loop:
            loop.node = node
            for item in passes_over(m, source, loop):
                binding.assign(m, node.target, item)
                signal = m.run_block(node.body)
                if signal is Signal.RETURN:
                    break
    else:
        with unrolled(m, items):
            for item in items:
                binding.assign(m, node.target, item)
                signal = m.run_block(node.body)
                if signal is not None and signal is not Signal.CONTINUE:
                    break
    if signal is Signal.RETURN:
        return signal
    return None if signal is Signal.BREAK else m.run_block(node.orelse)


def _while(m: Machine, node: ast.While) -> Signal | None:
    if operators.truth_of(m.evaluate(node.test)) is False:
        return m.run_block(node.orelse)
    with symbolic_pass(m) as loop:
        # A counter that the body steps stands for every pass, not for the first.
        # `while fold < 5: ...; fold += 1`
        for statement in node.body:
            counter, step = _stepped_by(statement)
            if counter and step and type(m.evaluate(counter)) is int:
                binding.assign(m, counter, loop)
                loop.step = _step_of(m, step) if loop.step in (None, 1) else loop.step
        signal = m.run_block(node.body)
    return signal if signal is Signal.RETURN else None


def _stepped_by(statement: ast.stmt) -> tuple[ast.Name | None, ast.expr | None]:
    """The counter and the step of `start += 16`, or of `start = start + 16`."""
    match statement:
        case ast.AugAssign(target=ast.Name() as counter):
            return counter, statement.value
        case ast.Assign([ast.Name() as counter], ast.BinOp(ast.Name(name), ast.Add(), step)):
            return (counter, step) if name == counter.id else (None, None)
    return None, None


def _step_of(m: Machine, step: ast.expr) -> Value:
    """It is evaluated ahead of its turn, so it must do no more than arithmetic."""
    calls = (node.func for node in ast.walk(step) if isinstance(node, ast.Call))
    is_plain = all(getattr(callee, "id", "") in ("int", "round") for callee in calls)
    is_plain = is_plain and not any(isinstance(node, ast.Subscript) for node in ast.walk(step))
    value = m.evaluate(step) if is_plain else None
    return value if value and not isinstance(value, Table) else Unknown()


def _with(m: Machine, node: ast.With | ast.AsyncWith) -> Signal | None:
    for item in node.items:
        if _expects_failure(item.context_expr):
            return None
        value = m.evaluate(item.context_expr)
        if item.optional_vars is not None:
            binding.assign(m, item.optional_vars, value)
    return m.run_block(node.body)


def _expects_failure(context: ast.expr) -> bool:
    """Under `with pytest.raises(ValueError):`, the mistake is the point."""
    called = getattr(getattr(context, "func", None), "attr", "")
    return called == "raises" or called.startswith("assertRaises")


def _try(m: Machine, node: ast.Try | ast.TryStar) -> Signal | None:
    fallback = next((handler for handler in node.handlers if _is_other_way(handler, node)), None)
    signal: Signal | None = Signal.RAISE
    way: Way = ()
    succeeds = True
    unfitted = handler_of_the_unfitted(node)
    if unfitted and (is_fitted := finds_it_fitted(m, node)) is not None:
        fallback, succeeds = unfitted, is_fitted
    elif fallback or (node.handlers and flags_set_by(node)):
        arm = m.choose(node, m.derived(node), True, fallback is not None)
        note_flags(m, node, arm, [])
        succeeds, way = arm.truth, arm.way
    if succeeds:
        signal = m.run_arm(way, node.body) or m.run_arm(way, node.orelse)
    if signal is Signal.RAISE and node.handlers:
        handler = fallback or node.handlers[0]
        if handler.name:
            m.frame.scope.bind(handler.name, Unknown())
        signal = m.run_arm(way, handler.body)
    return m.run_block(node.finalbody) or signal


def _is_other_way(handler: ast.ExceptHandler, node: ast.Try | ast.TryStar) -> bool:
    """A handler does the work itself where a cache is missing, or where it is the longer part."""
    caught = getattr(handler.type, "elts", [handler.type])
    lacks_a_file = any(getattr(error, "id", "") in _FILE_ERRORS for error in caught)
    return (lacks_a_file or len(handler.body) > len(node.body)) and matters(handler.body)


def _return(m: Machine, node: ast.Return) -> Signal:
    m.frame.returned.append(m.evaluate(node.value) if node.value else None)
    return Signal.RETURN


def _outer_names(m: Machine, node: ast.Global | ast.Nonlocal) -> None:
    scope = m.frame.scope
    for name in node.names:
        holder: Scope | None = scope.module
        if isinstance(node, ast.Nonlocal):
            holder = scope.parent
            while holder is not None and name not in holder.names:
                holder = holder.parent
        if holder is not None and holder is not scope:
            scope.outer_names = {**(scope.outer_names or {}), name: holder}


HANDLERS: dict[type[ast.stmt], Callable[[Machine, Any], Signal | None]] = {
    ast.AnnAssign: _annotated,
    ast.Assert: _nothing,
    ast.Assign: _assign,
    ast.AsyncFor: _for,
    ast.AsyncFunctionDef: definitions.define_function,
    ast.AsyncWith: _with,
    ast.AugAssign: _augmented,
    ast.Break: lambda m, node: Signal.BREAK,
    ast.ClassDef: definitions.define_class,
    ast.Continue: lambda m, node: Signal.CONTINUE,
    ast.Delete: _delete,
    ast.Expr: _expression,
    ast.For: _for,
    ast.FunctionDef: definitions.define_function,
    ast.Global: _outer_names,
    ast.If: run_if,
    ast.Import: imports.run_import,
    ast.ImportFrom: imports.run_import_from,
    ast.Match: run_match,
    ast.Nonlocal: _outer_names,
    ast.Pass: imports.run_magic,
    ast.Raise: lambda m, node: Signal.RAISE,
    ast.Return: _return,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.While: _while,
    ast.With: _with,
}
