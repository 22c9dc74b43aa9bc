"""Running an `if`: by its constants, by a choice, or through both arms."""

from __future__ import annotations

import ast
from functools import lru_cache
from typing import TYPE_CHECKING

from leaklint.domain.rows import Cut
from leaklint.domain.steps import Kind
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table, statistic
from leaklint.flow.blocks import RESULT, flags_read_by, flags_set_by, leaves, matters, only_renames
from leaklint.flow.call_stack import Signal
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import apply_statistics, either
from leaklint.flow.data.dealing import dealing_cut, run_dealing
from leaklint.flow.exploration import Arm, Way
from leaklint.flow.python.operators import Membership, truth_of
from leaklint.flow.values import Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def varies(m: Machine, test: Value) -> bool:
    """Whether some rows or columns of one real run take one arm, and some the other."""
    if m.repeats and type(test) is Unknown and test.from_data:
        # A library asks what kind of data it has at every turn, and one answer holds for a run.
        return m.in_linted_file or not m.in_large_code
    return m.repeats > 0 and type(test) is Table


def run_if(m: Machine, node: ast.If) -> Signal | None:
    test = m.evaluate(node.test)
    truth = truth_of(test)
    if truth is not None:
        block, other = (node.body, node.orelse) if truth else (node.orelse, node.body)
        way = settled_by_flags(m, node, node.test, truth, other)
        return m.run_arm(way, block) if way else m.run_block(block)
    outer = m.looked_for
    subject = test.fact[0] if type(test) is Unknown and test.fact else None
    if type(subject) is Membership and type(subject.item) is str:
        m.looked_for = (*outer, subject.item)
    deal = dealing_cut(m, node, test) if m.loops else None
    if deal or varies(m, test):
        signal = _run_both_arms(m, node, test, deal)
    else:
        signal = _run_one_arm(m, node, test)
    m.looked_for = outer
    return signal


def settled_by_flags(
    m: Machine, place: ast.AST, test: ast.expr, truth: bool, other: list[ast.stmt] | None = None
) -> Way:
    """A constant that an arm has set is another one in a run that takes the other arm."""
    flags = m.exploration.flags
    if not flags or flags.keys().isdisjoint(names := flags_read_by(test)):
        return ()
    is_guard = isinstance(place, ast.If) and truth and leaves(place.body)
    other_matters = other is None or is_guard or matters(other) or only_renames(other)
    return m.exploration.settled_by_flags(place, truth, names, other_matters, m.cap)


def note_flags(m: Machine, node: ast.stmt, arm: Arm, block: list[ast.stmt]) -> None:
    """`block` is what runs where the condition holds."""
    if names := flags_set_by(node):
        function = getattr(m.frame.function and m.frame.function.node, "name", "")
        m.exploration.note_flags([function if name is RESULT else name for name in names], arm)
    if block and m.in_linted_file and only_renames(block):
        m.exploration.want_if_scored(arm)


def _run_one_arm(m: Machine, node: ast.If, test: Value) -> Signal | None:
    usual, other_matters = _arms_of(node)
    arm = m.choose(node, test, usual, other_matters)
    note_flags(m, node, arm, node.body)
    signal = m.run_arm(arm.way, node.body if arm.truth else node.orelse)
    if signal is not None and arm.truth != usual:
        m.exploration.note_exit(arm)
    return signal


@lru_cache(maxsize=4096)
def _arms_of(node: ast.If) -> tuple[bool, bool]:
    """The usual one, and whether the other matters."""
    usual = _usual_arm(node)
    return usual, matters(node.orelse if usual else node.body)


def _usual_arm(node: ast.If) -> bool:
    """The arm that gets on with the work, where one of them leaves or does nothing."""
    if leaves(node.body) and not (node.orelse and leaves(node.orelse) and matters(node.body)):
        return False
    return matters(node.body) or not matters(node.orelse)


def _run_both_arms(m: Machine, node: ast.If, test: Value, deal: Cut | None) -> Signal | None:
    scope, outer = m.frame.scope, m.deciding
    m.deciding |= m.behind_a_choice(peek(m, test))
    m.undecided += 1
    timeline = m.ledger.timeline
    tests = timeline.tests
    if isinstance(test, Table) and test.is_row and test.holds_rows:
        timeline.tests = (*tests, test)
    before = scope.watch()
    first_signal = run_dealing(m, node.body, deal, 0)
    first = scope.rewind(before)
    before = scope.watch()
    second_signal = run_dealing(m, node.orelse, deal, 1)
    second = scope.rewind(before)
    m.undecided -= 1
    timeline.tests = tests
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
