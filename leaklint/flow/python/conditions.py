"""Running an `if`: by its constants, by a choice, or through both arms."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.call_stack import Signal
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.data.combining import apply_statistics, either
from leaklint.flow.exploration import leaves, matters
from leaklint.flow.python.operators import Membership, truth_of
from leaklint.flow.values import Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def varies(m: Machine, test: Value) -> bool:
    """Whether some rows or columns of one real run take one arm, and some the other."""
    return m.repeats > 0 and (type(test) is Table or (type(test) is Unknown and test.from_data))


def run_if(m: Machine, node: ast.If) -> Signal | None:
    test = m.evaluate(node.test)
    truth = truth_of(test)
    if truth is not None:
        return m.run_block(node.body if truth else node.orelse)
    outer = m.looked_for
    subject = test.fact[0] if isinstance(test, Unknown) and test.fact else None
    if isinstance(subject, Membership) and isinstance(subject.item, str):
        m.looked_for = (*outer, subject.item)
    signal = (_run_both_arms if varies(m, test) else _run_one_arm)(m, node, test)
    m.looked_for = outer
    return signal


def _run_one_arm(m: Machine, node: ast.If, test: Value) -> Signal | None:
    usual = _usual_arm(node)
    other = node.orelse if usual else node.body
    truth = m.choose(node, test, usual, matters(other))
    enclosing = m.exploration.enclosing
    enclosing.append((node, truth))
    signal = m.run_block(node.body if truth else node.orelse)
    enclosing.pop()
    return signal


def _usual_arm(node: ast.If) -> bool:
    """The arm that gets on with the work, where one of them leaves or does nothing."""
    if leaves(node.body) and not (node.orelse and leaves(node.orelse) and matters(node.body)):
        return False
    return matters(node.body) or not matters(node.orelse)


def _run_both_arms(m: Machine, node: ast.If, test: Value) -> Signal | None:
    scope, outer = m.frame.scope, m.deciding
    m.deciding |= m.learned(steps_in(m, test))
    m.undecided += 1
    before = scope.watch()
    first_signal = m.run_block(node.body)
    first = scope.rewind(before)
    before = scope.watch()
    second_signal = m.run_block(node.orelse)
    second = scope.rewind(before)
    m.undecided -= 1
    if first_signal is None and second_signal is None:
        for name in first | second:
            arms = [arm if name in arm else scope.names for arm in (first, second)]
            scope.bind(name, either_value(m, [arm[name] for arm in arms if name in arm], test))
    else:
        for name, value in (first if first_signal is None else second).items():
            scope.bind(name, value)
    m.deciding = outer
    if Signal.RETURN in (first_signal, second_signal) and isinstance(test, Table):
        earlier = m.frame.returned_on
        m.frame.returned_on = either(earlier, test) if isinstance(earlier, Table) else test
    if first_signal is None or second_signal is None:
        return None
    return second_signal if first_signal is Signal.RAISE else first_signal


def either_value(m: Machine, values: list[Value], test: Value = None) -> Value:
    """One value for several that different rows or columns get."""
    first = values[0]
    if all(value is first for value in values):
        return first
    if isinstance(first, Seq) and first.is_tuple:
        peers = [v.items for v in values if type(v) is Seq and len(v.items) == len(first.items)]
        if len(peers) == len(values) and not any(type(i) is Seq for peer in peers for i in peer):
            items = [either_value(m, list(column), test) for column in zip(*peers, strict=True)]
            return Seq(items, is_tuple=True)
    tables = [table for value in values if type(value) is not Seq and (table := peek(m, value))]
    if isinstance(test, Table) and test.is_row:
        tables.append(test.merged())
    elif isinstance(test, Table) and not tables and m.learned(test.steps):
        tables.append(statistic(test.steps))
    if not tables:
        return next((value for value in values if isinstance(value, Thing)), None) or Unknown()
    result = tables[0]
    for table in tables[1:]:
        result = either(result, table)
    if result.holds_rows:
        apply_statistics(m, result.steps, Kind.IMPUTE)
    return result
