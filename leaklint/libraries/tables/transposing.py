"""Tables with other rows altogether: pivoted, melted, or turned on their side."""

from __future__ import annotations

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.derivation import Veil
from leaklint.domain.marks import MarkKind
from leaklint.domain.rows import role_of_rows
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Column, Table
from leaklint.flow.arguments import Call
from leaklint.flow.values import Seq
from leaklint.libraries.step_making import upright


def regrouped(call: Call, table: Table, how: str = "reshaped") -> Table:
    if not table.holds_rows or table.is_row:
        return table.copy()
    # Two tables of the same rows both melt into a column `value`, but not into the same one.
    values = tuple((column.identity, column.steps) for column in table.every_column())
    key = (how, table.rows, values if how == "reshaped" else None)
    origin = call.m.origin(key, Guess(Ground.UNSEEN, call.site))
    origin.guess_role(role_of_rows(table.rows), origin.guess)
    return Table((origin,), Column(call.m.mark(MarkKind.UNSEEN, call.site), origin, made=origin))


def transposed(call: Call, table: Table) -> Value:
    """Rows become columns. Transposing again gives the first table back, with any new steps."""
    if not table.holds_rows or table.is_row or (call.args and call.args[0] in (0, 1, 2)):
        return table.copy()
    if isinstance(order := call.arg(0), Seq) and order.items[:1] == [0]:
        return table.copy()
    m = call.m
    if first := upright(m, table):
        learned = m.learned(table.steps) & ~first.steps
        return first.plus(learned | m.mark(MarkKind.UNSEEN, call.site)).uncertain()
    result = regrouped(call, table, "transposed").plus(m.learned(table.steps))
    result = result.derived(lambda _: Veil((table.derivation(),), keeps_leads=False))
    m.notes["transposed", result.rows] = table.copy()
    return result
