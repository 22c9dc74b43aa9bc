"""Arithmetic on the items of a value that is not yet known to be a table.

`homes["price"] / homes["area"]` may as well divide two settings. The formula is only noted, and
it makes a column if `homes` is later used as a table.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.amounts import Amount
from leaklint.domain.derivation import Mix
from leaklint.domain.site import Site
from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Column, Form, Table, blend
from leaklint.flow.values import Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class Formula(Thing):
    def __init__(
        self, holder: Unknown, parts: list[Formula | str], site: Site, calls: tuple[Site, ...]
    ) -> None:
        self.holder, self.parts = holder, parts
        self.site, self.calls = site, calls
        self._column: Column | None = None

    def column_of(self, table: Table) -> Column:
        if self._column is None:
            parts = [
                table.column(part) if isinstance(part, str) else part.column_of(table)
                for part in self.parts
            ]
            made = Mix(tuple(part.made for part in parts), self.site, self.calls)
            self._column = blend(parts)._replace(identity=object(), made=made)
        return self._column


class _Of(NamedTuple):
    value: Value
    kind: type = Formula


class _Item(NamedTuple):
    value: Value
    kind: type = str


class _First(NamedTuple):
    holder: Unknown
    kind: type = Table


def note_item(m: Machine, item: Value) -> None:
    """An attribute, such as `options.width`, is too seldom a column."""
    m.notes[_Item(item)] = item


def formula_of(m: Machine, value: Value) -> Formula | None:
    found = m.notes.get(_Of(value)) if isinstance(value, Unknown | Amount) else None
    return found if isinstance(found, Formula) else None


def note_formula(m: Machine, result: Value, left: Value, right: Value, site: Site) -> None:
    parts: list[Formula | str] = []
    holders = set()
    for operand in (left, right):
        if formula := formula_of(m, operand):
            parts.append(formula)
            holders.add(formula.holder)
        elif type(operand) is Unknown and operand.parent and _Item(operand) in m.notes:
            parts.append(str(operand.key))
            holders.add(operand.parent)
        elif not isinstance(operand, int | float | str):
            return
    if len(holders) == 1:
        m.notes.setdefault(_Of(result), Formula(holders.pop(), parts, site, m.calls))


def as_series(m: Machine, formula: Formula, table: Table) -> Table:
    """The formula read the columns as they were before any was assigned."""
    first = m.notes.get(_First(formula.holder))
    table = first if isinstance(first, Table) else table
    return table.holding(formula.column_of(table)).shaped(Form.SERIES)


def with_stored_formulas(m: Machine, holder: Unknown, table: Table) -> Table:
    """`table` is what `holder` has just turned out to be."""
    if holder.members:
        m.notes[_First(holder)] = first = table.copy()
    for key, value in (holder.members or {}).items():
        formula = formula_of(m, value)
        if formula and formula.holder is holder and isinstance(key, str):
            table = table.with_columns({key: formula.column_of(first)})
    return table
