"""What a condition in a loop does to lists: `if n % 5 == 0: test.append(row)` deals rows out."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.domain.amounts import loop_of
from leaklint.domain.derivation import Mix
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import Cut, CutKind, narrow, role_of_rows
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Form, Table
from leaklint.flow.call_stack import Signal
from leaklint.flow.data.coercion import peek, steps_in
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.values import Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


_DECIDED = object()


def _appends(block: list[ast.stmt]) -> bool:
    calls = (statement.value for statement in block if isinstance(statement, ast.Expr))
    return any(getattr(getattr(call, "func", None), "attr", "") == "append" for call in calls)


def dealing_cut(m: Machine, node: ast.If, test: Value) -> Cut | None:
    timeline = m.ledger.timeline
    if not (_appends(node.body) and _appends(node.orelse)):
        return None
    left = node.test.left if isinstance(node.test, ast.Compare) else None
    if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mod):
        # The remainder of an outer loop's counter deals out whole recordings.
        how = "dealt out in turn" if loop_of(test) is timeline.innermost else ""
    elif isinstance(left, ast.Call) and not left.args and isinstance(left.func, ast.Attribute):
        how = "split at random" if left.func.attr in ("random", "rand", "uniform") else ""
    else:
        how = ""
    if not how:
        return None
    cut = m.cut(CutKind.FLAG, node, m.site(node.test))
    note_scatter(m, cut, how)
    return cut


def run_dealing(m: Machine, block: list[ast.stmt], cut: Cut | None, side: int) -> Signal | None:
    timeline = m.ledger.timeline
    outer, timeline.hand = timeline.hand, (cut, side) if cut else timeline.hand
    signal = m.run_block(block)
    timeline.hand = outer
    return signal


def note_sieve(m: Machine, item: Value, holder: Value) -> None:
    """After `if row not in held_out`, the lists that this loop fills may lack any row."""
    loop, members = loop_of(item), peek(m, holder) if loop_of(item) else None
    if loop is None or members is None or steps_in(m, item) & m.ledger.mask_of(MarkKind.WORDS):
        return
    listed = [step.rows for step in m.ledger.steps_in(members.steps)] if members.is_summary else []
    if any(role_of_rows(rows) == "test" for rows in (members.rows, *listed)):
        m.notes[note_sieve, loop] = True


def as_dealt(m: Machine, item: Value, items: Seq) -> Value:
    hand, loop = m.ledger.timeline.hand, loop_of(item)
    if loop and loop.born > items.born and (note_sieve, loop) in m.notes:
        hand = m.cut(CutKind.OPAQUE, (loop, items), m.site(m.statement)), 0
    table = item.table if hand and type(item) is Unknown else item
    if hand and type(table) is Table and table.holds_rows:
        return table.on_rows(narrow(table.rows, *hand))
    return item


def maybe_left_out(m: Machine, value: Value) -> Value:
    """A filter or a slice that cannot be followed may drop any items, held-out rows included."""
    if isinstance(value, Seq) and not value.exact:
        value.items = [maybe_left_out(m, item) for item in value.items]
    elif type(value) is Table and value.holds_rows:
        return value.plus(m.mark(MarkKind.THINNED, m.site(m.statement)))
    return value


def as_decided(m: Machine, item: Value, items: Seq | None = None) -> Value:
    """`if grade > 6: good.append(1)`: a constant that tells which arm its row took."""
    tests = [test for test in m.ledger.timeline.tests if isinstance(test, Table) and test.is_row]
    if not tests or not isinstance(item, int | float | str):
        return item
    parts = [test.derivation() for test in tests]
    last = items.items[-1] if items and items.items else None
    if items and isinstance(last, Table) and last.is_row and last.rest:
        if getattr(last.rest.made, "name", None) is _DECIDED:
            # The other arm's constant is one more value of the same column.
            parts.insert(0, last.rest.made)
            items.items.pop()
    made = Mix(tuple(parts), m.site(m.statement), m.calls)
    made.name = _DECIDED
    outputs = tests[-1].steps & m.ledger.mask_of(MarkKind.PREDICTION)
    return tests[-1].holding(Column(outputs, object(), made=made)).shaped(Form.SERIES)
