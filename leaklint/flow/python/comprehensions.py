"""Comprehensions and generator expressions."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.dealing import maybe_left_out
from leaklint.flow.python import binding
from leaklint.flow.python.containers import add_item, store_entry
from leaklint.flow.python.iteration import passes_over, symbolic_pass, unrolled, unrolled_items
from leaklint.flow.python.operators import truth_of
from leaklint.flow.values import LibraryObject, Mapping, Scope, Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate_comprehension(m: Machine, node: Comprehension) -> Value:
    result: Seq | Mapping = Mapping() if isinstance(node, ast.DictComp) else Seq([])
    source = m.evaluate(node.generators[0].iter)
    frame, outer = m.frame, m.frame.scope
    frame.scope = Scope(outer.source, outer)
    loops, m.loops = m.loops, 0
    _run_level(m, node, 0, source, result)
    kept = _filtered(m, node, source, result.steps) if isinstance(source, LibraryObject) else None
    frame.scope, m.loops = outer, loops
    if isinstance(node, ast.SetComp):
        return m.library.distinct(m, result, m.site(node))
    return kept or result


def _run_level(
    m: Machine, node: Comprehension, level: int, source: Value, result: Seq | Mapping
) -> None:
    items = unrolled_items(m, source)
    if items is not None:
        with unrolled(m, items):
            for item in items:
                _run_pass(m, node, level, item, result)
        return
    result.exact = False
    with symbolic_pass(m) as loop:
        for item in passes_over(m, source, loop):
            _run_pass(m, node, level, item, result)


def _run_pass(
    m: Machine, node: Comprehension, level: int, item: Value, result: Seq | Mapping
) -> None:
    m.budget.spend()
    generator = node.generators[level]
    binding.assign(m, generator.target, item)
    outer, is_filtered = m.deciding, False
    for condition in generator.ifs:
        test = m.evaluate(condition)
        truth = truth_of(test)
        if truth is False:
            m.deciding = outer
            return
        if truth is None:
            result.exact, is_filtered = False, bool(m.loops)
            m.deciding |= m.behind_a_choice(peek(m, test))
    if level + 1 < len(node.generators):
        _run_level(m, node, level + 1, m.evaluate(node.generators[level + 1].iter), result)
    elif isinstance(node, ast.DictComp) and isinstance(result, Mapping):
        store_entry(m, result, m.evaluate(node.key), m.evaluate(node.value), m.site(node))
    elif not isinstance(node, ast.DictComp) and isinstance(result, Seq):
        value = m.evaluate(node.elt)
        add_item(
            m, result, maybe_left_out(m, value) if is_filtered and type(value) is Table else value
        )
    m.deciding = outer


def _filtered(m: Machine, node: Comprehension, source: LibraryObject, steps: int) -> Value:
    """`[c for c in columns if c not in left_out]`, as the same kind of object less some names."""
    generator = node.generators[0]
    if isinstance(node, ast.DictComp) or len(node.generators) > 1:
        return None
    if not (isinstance(node.elt, ast.Name) and isinstance(generator.target, ast.Name)):
        return None
    excluded: list[Value] = []
    tests = list(generator.ifs)
    while tests:
        test = tests.pop()
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            tests += test.values
        else:
            excluded.append(_left_out_by(m, test, generator.target.id))
    kept = source.keeping(m, excluded, steps) if node.elt.id == generator.target.id else None
    if isinstance(kept, LibraryObject) and any(type(value) is Unknown for value in excluded):
        # `if name.startswith("lag_")` can be tried on each name that is known.
        for name in source.known_names():
            binding.assign(m, generator.target, name)
            truths = [truth_of(m.evaluate(test)) for test in generator.ifs]
            if False in truths or None not in truths:
                kept.method(Call(m, m.site(node), [name]), "append" if all(truths) else "remove")
    return kept


def _left_out_by(m: Machine, test: ast.expr, name: str) -> Value:
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotIn | ast.NotEq):
        if isinstance(test.left, ast.Name) and test.left.id == name:
            value = m.evaluate(test.comparators[0])
            table = peek(m, value)
            if table is None or table.is_summary:
                return value
    return Unknown()
