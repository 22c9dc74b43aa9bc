"""Evaluating expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from leaklint.domain.amounts import loop_of
from leaklint.domain.symbols import CONSTANT_TYPES, Value
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import combine
from leaklint.flow.data.copies import as_cycled
from leaklint.flow.data.dealing import note_sieve
from leaklint.flow.python import access, binding, calls, comprehensions, operators
from leaklint.flow.python.builtin_functions import BUILTINS
from leaklint.flow.python.conditions import either_value, settled_by_flags, varies
from leaklint.flow.python.definitions import make_function
from leaklint.flow.python.imports import Imported
from leaklint.flow.python.iteration import each_of, items_of
from leaklint.flow.text import joined_text, spelled_as
from leaklint.flow.values import (
    External,
    Instance,
    LibraryObject,
    Mapping,
    Scope,
    Seq,
    Slice,
    Unknown,
    symbol_of,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_ABSENT = Unknown()


def evaluate(m: Machine, node: ast.expr) -> Value:
    # Two in three nodes are local names and constants, which are worth sparing a call.
    if type(node) is ast.Name:
        found = m.frame.scope.names.get(node.id, _ABSENT)
        return _name(m, node) if found is _ABSENT or type(found) is Imported else found
    if type(node) is ast.Constant and type(value := node.value) in CONSTANT_TYPES:
        return value  # type: ignore[return-value]
    return HANDLERS.get(type(node), _unknown)(m, node)


def _unknown(m: Machine, node: ast.expr) -> Value:
    return Unknown()


def _constant(m: Machine, node: ast.Constant) -> Value:
    return Slice() if node.value is Ellipsis else Unknown()


def _name(m: Machine, node: ast.Name) -> Value:
    name = node.id
    scope: Scope | None = m.frame.scope
    while scope is not None:
        if name in scope.names:
            found = scope.names[name]
            return found.value(m) if type(found) is Imported else found
        scope = scope.parent
    module = m.frame.scope.module
    if name == "__file__" and m.finder:
        return spelled_as(m.derived(module), m.finder.real_path_of(module.source))
    if name.startswith("___") and not name.strip("_"):
        return Unknown()  # a blank in an exercise: no two stand for the same thing
    qualified = m.library.qualify(name, module.stars)
    if name in BUILTINS and not (qualified and module.stars):
        qualified = f"builtins.{name}"
    value = module.names[name] = External(qualified) if qualified else Unknown(name)
    return value


def _attribute(m: Machine, node: ast.Attribute) -> Value:
    holder = evaluate(m, node.value)
    if type(holder) is Instance and node.attr in holder.attributes and not holder.waiting:
        return holder.attributes[node.attr]
    return access.attribute_of(m, holder, node.attr, m.site(node))


def _subscript(m: Machine, node: ast.Subscript) -> Value:
    holder = evaluate(m, node.value)
    if type(holder) is Unknown and holder.table is None and _is_a_mask(node.slice):
        # A mask picks from a table, so `data.month` is a column in `data[data.month < 9]`.
        m.as_table(holder)
    key = evaluate(m, node.slice)
    if type(node.slice) is ast.BinOp and (row := as_cycled(m, node, holder, loop_of(key))):
        return row
    return access.item_of(m, holder, key, m.site(node))


def _is_a_mask(key: ast.expr) -> bool:
    if isinstance(key, ast.BinOp) and isinstance(key.op, ast.BitAnd | ast.BitOr):
        return _is_a_mask(key.left)
    return isinstance(key, ast.Compare) and isinstance(key.left, ast.Attribute | ast.Subscript)


def _slice(m: Machine, node: ast.Slice) -> Value:
    return Slice(
        *[evaluate(m, part) if part else None for part in (node.lower, node.upper, node.step)]
    )


def _sequence(m: Machine, node: ast.List | ast.Tuple | ast.Set) -> Value:
    result = Seq([], is_tuple=type(node) is ast.Tuple)
    for element in node.elts:
        if type(element) is not ast.Starred:
            result.items.append(evaluate(m, element))
            continue
        spread = evaluate(m, element.value)
        known = items_of(spread)
        result.items += each_of(m, spread) if known is None else known
        result.exact = result.exact and known is not None
    result.site = m.site(node)
    return result.trimmed()


def _dict(m: Machine, node: ast.Dict) -> Value:
    result = Mapping()
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key = evaluate(m, key_node) if key_node else None
        value = evaluate(m, value_node)
        if key_node is not None:
            result.entries[symbol_of(key)] = (key, value)
            if type(key) is str and isinstance(value, LibraryObject):
                value.named(m, key)
        elif isinstance(value, Mapping):
            result.entries.update(value.entries)
            result.exact = result.exact and value.exact
        else:
            result.exact = False
    return result


def _binary(m: Machine, node: ast.BinOp) -> Value:
    left = evaluate(m, node.left)
    return operators.binary(m, node.op, left, evaluate(m, node.right), m.site(node))


def _unary(m: Machine, node: ast.UnaryOp) -> Value:
    return operators.unary(m, node.op, evaluate(m, node.operand), m.site(node))


def _compare(m: Machine, node: ast.Compare) -> Value:
    left = evaluate(m, node.left)
    results, site = [], m.site(node)
    for op, comparator in zip(node.ops, node.comparators, strict=True):
        right = evaluate(m, comparator)
        if type(op) is ast.In or type(op) is ast.NotIn:
            note_sieve(m, left, right)
        results.append(operators.compare(m, op, left, right, site))
        left = right
    if len(results) == 1:
        return results[0]
    if any(result is False for result in results):
        return False
    return _undecided(m, "and", [result for result in results if result is not True] or [True])


def _boolean(m: Machine, node: ast.BoolOp) -> Value:
    settles = isinstance(node.op, ast.Or)
    undecided: list[Value] = []
    value: Value = None
    for operand in node.values:
        value = evaluate(m, operand)
        truth = operators.truth_of(value)
        if truth is None:
            undecided.append(value)
        elif truth == settles:
            # As in `scaler or StandardScaler()`: the default says most about what it is.
            return value
    return _undecided(m, settles, undecided) if undecided else value


def _undecided(m: Machine, operation: object, values: list[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    tables = [table for value in values if (table := peek(m, value))]
    return combine(m, tables) if tables else m.derived(operation, *values)


def _conditional(m: Machine, node: ast.IfExp) -> Value:
    test = evaluate(m, node.test)
    truth = operators.truth_of(test)
    if truth is None and (varies(m, test) or loop_of(test)):
        return either_value(m, [evaluate(m, node.body), evaluate(m, node.orelse)], test)
    if truth is None:
        plain = [isinstance(arm, ast.Constant | ast.JoinedStr) for arm in (node.body, node.orelse)]
        if all(plain):
            return m.derived(node, test)
        usual = not plain[0]
        truth = m.choose(node, test, usual, not any(plain)).truth
    elif not isinstance(node.orelse if truth else node.body, ast.Constant | ast.JoinedStr):
        settled_by_flags(m, node, node.test, truth)
    return evaluate(m, node.body if truth else node.orelse)


def _formatted(m: Machine, node: ast.JoinedStr) -> Value:
    parts = [part.value if isinstance(part, ast.FormattedValue) else part for part in node.values]
    return joined_text(m, [evaluate(m, part) for part in parts])


def _named(m: Machine, node: ast.NamedExpr) -> Value:
    value = evaluate(m, node.value)
    binding.assign(m, node.target, value)
    return value


def _inner(m: Machine, node: ast.Await | ast.Starred | ast.FormattedValue) -> Value:
    return evaluate(m, node.value)


def _yield(m: Machine, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(m, node.value) if node.value else None
    frame = m.frame
    if frame.yielded is None:
        frame.yielded = Seq([])
    known = items_of(value) if isinstance(node, ast.YieldFrom) else [value]
    frame.yielded.items += each_of(m, value) if known is None else known
    if known is None or m.loops:
        frame.yielded.exact = False
    frame.yielded.trimmed()
    return Unknown()


HANDLERS: dict[type[ast.expr], Callable[[Machine, Any], Value]] = {
    ast.Attribute: _attribute,
    ast.Await: _inner,
    ast.BinOp: _binary,
    ast.BoolOp: _boolean,
    ast.Call: calls.evaluate_call,
    ast.Compare: _compare,
    ast.Constant: _constant,
    ast.Dict: _dict,
    ast.DictComp: comprehensions.evaluate_comprehension,
    ast.FormattedValue: _inner,
    ast.GeneratorExp: comprehensions.evaluate_comprehension,
    ast.IfExp: _conditional,
    ast.JoinedStr: _formatted,
    ast.Lambda: make_function,
    ast.List: _sequence,
    ast.ListComp: comprehensions.evaluate_comprehension,
    ast.Name: _name,
    ast.NamedExpr: _named,
    ast.Set: _sequence,
    ast.SetComp: comprehensions.evaluate_comprehension,
    ast.Slice: _slice,
    ast.Starred: _inner,
    ast.Subscript: _subscript,
    ast.Tuple: _sequence,
    ast.UnaryOp: _unary,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
