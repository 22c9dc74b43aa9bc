"""Lists of column names, and choosing or dropping columns by any kind of key."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import TYPE_CHECKING

from leaklint.domain.derivation import Derivation, Mix, Pick, Position, Veil
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Trait
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Column, Form, Retains, Table, is_known, statistic
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import apply_statistics
from leaklint.flow.guesses.keys import seems_one_column
from leaklint.flow.text import is_text
from leaklint.flow.values import LibraryObject, Seq, Slice, Unknown, constants_in, symbol_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


_WIDENING = (Kind.ONE_HOT, Kind.BINS, Kind.CODES, Kind.OTHER, Kind.VOCABULARY)


class ColumnNames(LibraryObject):
    """Some or all of the column names that a table had."""

    truth = None

    def __init__(self, table: Table, steps: int = 0) -> None:
        self.table = table
        self.steps = steps

    def less(self, m: Machine, removed: list[Value], steps: int = 0) -> ColumnNames:
        table = self.table.uncertain(Retains.LISTED if removed else Retains.UNKNOWN)
        for value in removed:
            table = table.drop(keys_in(value))
            steps |= choosing_steps(m, value)
        return ColumnNames(table, self.steps | steps)

    def keeping(self, m: Machine, excluded: list[Value], steps: int) -> Value:
        return self.less(m, excluded, steps)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return self if name in ("values", "str", "index") else Unknown()

    def method(self, call: Call, name: str) -> Value:
        m, first = call.m, call.arg(0)
        if name in ("remove", "discard"):
            fewer = self.less(m, [first], m.deciding)
            self.table, self.steps = fewer.table, fewer.steps
        elif name in ("append", "extend", "insert"):
            added = {key: Column() for key in keys_in(call.args[-1] if call.args else None)}
            self.table = self.table.with_columns(added)
        elif name in ("drop", "difference"):
            return self.less(m, [first])
        elif name in ("intersection", "union") or (name == "isin" and type(first) is ColumnNames):
            return self.operate(m, ast.BitAnd(), [first], call.site)
        elif name in ("get_loc", "index"):
            return first
        elif name in ("tolist", "to_list", "copy"):
            return ColumnNames(self.table.uncertain(Retains.LISTED), self.steps)
        else:
            return self.less(m, [], choosing_steps(m, first))
        return None

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        steps = choosing_steps(m, key)
        if steps or isinstance(key, Slice | Seq | Table | ColumnNames):
            return self.less(m, [], steps)
        name = m.derived("name", self, key)
        name.from_data = True
        return name

    def size(self, m: Machine) -> Value:
        width = m.derived("len", self)
        m.notes[ColumnNames, width] = self.table
        return width

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        others = [operand for operand in operands if operand is not self]
        if isinstance(node, ast.Sub | ast.NotEq):
            return self.less(m, others)
        steps = choosing_steps(m, Seq(others))
        parts = operands if isinstance(node, ast.Add) else []
        names: dict[Hashable, Column] = {
            name: Column() for part in parts for name in _surely_in(part)
        }
        return ColumnNames(Table((), Column()).uncertain().with_columns(names), self.steps | steps)

    def known_names(self) -> list[str]:
        table = self.table
        is_listed = table.retained is Retains.LISTED and all(map(is_known, table.dropped))
        return [k for k in table.columns if isinstance(k, str) and (is_listed or k in table.added)]

    def each(self, m: Machine, loop: Loop) -> Value:
        name = Unknown(loop=loop)
        name.from_data = True
        return name

    def as_table(self, m: Machine) -> Table | None:
        return statistic(self.steps) if self.steps else None


def _surely_in(names: Value) -> list[str]:
    if isinstance(names, Seq):
        return [name for name in names.items if isinstance(name, str)] if names.exact else []
    return names.known_names() if isinstance(names, ColumnNames) else []


def keys_in(value: Value) -> list[Hashable]:
    """Column keys: names where they are known, and symbols for the rest."""
    if isinstance(value, Seq):
        keys = [symbol_of(item) for item in value.items]
        return keys if value.exact else [value]
    return [symbol_of(value)]


def choosing_steps(m: Machine, key: Value) -> int:
    """The steps that a choice of columns rests on."""
    table = peek(m, key)
    if table is None or table.holds_rows:
        return 0
    steps = table.steps & m.ledger.mask_of(Kind.SELECT, Kind.FILTER, MarkKind.UNSEEN)
    for step in m.ledger.steps_in(table.steps & m.ledger.mask_of(Kind.STATISTIC)):
        if step.learner.name in ("var", "std"):
            m.ledger.reclassify(step, Kind.FILTER)
            steps |= step.bit
    return steps


def _chosen_by(m: Machine, table: Table, key: Value) -> Table:
    steps = choosing_steps(m, key) | m.behind_a_choice(peek(m, key)) & m.ledger.marks
    if not steps:
        return table
    if table.holds_rows:
        apply_statistics(m, steps, None)
    return table.plus(steps)


def is_one_name(key: Value) -> bool:
    if isinstance(key, Unknown) and key.table is None:
        return bool(key.loop) or is_text(key) or seems_one_column(key)
    return isinstance(key, str)


def select_columns(m: Machine, table: Table, key: Value) -> Table:
    if isinstance(key, Slice) and (key.is_everything or _is_up_to_width(m, table, key)):
        return table.copy()
    names = constants_in(key)
    if names is not None and all(map(is_known, names)):
        chosen = table.select(names)
        if isinstance(key, str):
            chosen.form, chosen.owner = Form.SERIES, (table, key)
        if table.is_summary:
            _narrow_statistics(m, table, names)
        elif not isinstance(key, str):
            mark_aligned(m, table)
        return _chosen_by(m, chosen, key)
    if is_one_name(key):
        symbol = symbol_of(key)
        column = table.column(symbol)._replace(steps=table.steps)
        chosen = table.holding(None, {symbol: column}).shaped(Form.SERIES)
        chosen.owner = (table, symbol)
        return chosen
    if isinstance(key, ColumnNames):
        chosen = _select_like(table, key.table)
    elif isinstance(key, Seq) and key.items and all(isinstance(i, str) for i in key.items):
        chosen = table.select(key.items).uncertain(Retains.LISTED)
    elif isinstance(key, Slice | int) and (kept := _in_span(m, table, key)) is not None:
        chosen = kept.uncertain()
    else:
        chosen = table.uncertain()
        if table.only_column:
            chosen = chosen.recomputed()
            if type(key) is int:
                chosen = chosen.derived(lambda made: _step_of_window(made, key))
        elif type(key) is int and table.rest and not table.columns:
            chosen.rest = table.rest.made_as(_at_position(table, key))
        elif type(key) is int and (listed := _listed_at(m, table, key)):
            chosen = table.holding(
                None,
                {
                    listed: table.blended()._replace(
                        made=table.columns[listed].made, identity=object()
                    )
                },
            )
            chosen = chosen.uncertain()
    if not isinstance(key, Slice | int | Loop):
        mark_aligned(m, table, key)
    return _chosen_by(m, chosen, key)


def _in_span(m: Machine, table: Table, key: Slice | int) -> Table | None:
    """`df.iloc[:, :2]` of listed columns, or `df.loc[:, "a":"c"]`, which ends before added ones."""
    if table.form is not Form.FRAME or table.only_column or table.is_row:
        return None
    if isinstance(key, Slice) and isinstance(key.stop, str):
        is_loaded = table.rest is not None and key.stop not in table.columns
        added = [k for k, c in table.columns.items() if is_known(k) and k not in c.origins]
        return table.drop(k for k in added if k != key.start) if is_loaded else None
    span = key.as_constant() if isinstance(key, Slice) else slice(key, key + 1 or None)
    if (
        span is None
        or _listed_at(m, table, 0) is None
        or table.steps & m.ledger.mask_of(*_WIDENING)
    ):
        return None
    names = [*table.columns][span]
    return table.select(names) if names else None


def _is_up_to_width(m: Machine, table: Table, key: Slice) -> bool:
    """`df.iloc[:, 0 : len(df.columns)]`."""
    counted = m.notes.get((ColumnNames, key.stop)) if isinstance(key.stop, Unknown) else None
    is_same = isinstance(counted, Table) and counted.rows == table.rows
    is_same = is_same and counted.columns is table.columns and counted.dropped == table.dropped  # type: ignore[union-attr]
    return is_same and not key.start and key.step is None


def _listed_at(m: Machine, table: Table, number: int) -> Hashable:
    """The name of `df[["load", "heat"]].values[:, 1]`. Dummy columns move every position."""
    keys = [*table.columns]
    is_listed = table.exact and table.rest is None and all(map(is_known, keys))
    if not is_listed or table.is_summary or table.steps & m.ledger.mask_of(Kind.DUMMIES):
        return None
    return keys[number] if -len(keys) <= number < len(keys) else None


def _step_of_window(made: Derivation, number: int) -> Mix:
    """`x[:, 0]` of a single column is that column, unless each row is a window of it."""
    step = Mix((made,))
    step.name = Position(number, frozenset())
    return step


def _at_position(table: Table, number: int) -> Pick:
    assert table.rest is not None
    made = table.rest.made if table.exact else Veil((table.rest.made,))
    return Pick(made, Position(number, table.dropped))


def _select_like(table: Table, model: Table) -> Table:
    if model.rest is None and model.columns and all(map(is_known, model.columns)):
        chosen = table.select(model.columns).drop(model.dropped.difference(model.columns))
        chosen = chosen.uncertain(model.retained)
        chosen.added = model.added
        return chosen
    added_since = [
        key
        for key, column in table.columns.items()
        if is_known(key) and key not in model.columns and key not in column.origins
    ]
    chosen = table.drop([*model.dropped, *added_since]).uncertain(model.retained)
    chosen.added = model.added
    return chosen


def _narrow_statistics(m: Machine, table: Table, names: list[str | int]) -> None:
    """A statistic of every column is, once one is picked, a statistic of that one."""
    for step in m.ledger.steps_in(table.steps & m.unapplied):
        if not step.of and step.kind is not Kind.FREQUENCY:
            step.of = frozenset(names)
            if step.learner.name == "corr":
                m.ledger.reclassify(step, Kind.SELECT)


def mark_aligned(m: Machine, table: Table, names: Value = None) -> None:
    """Dummy columns that are then picked by name no longer depend on which categories occur."""
    if isinstance(names, ColumnNames) and names.table.rows == table.rows:
        return
    for step in m.ledger.steps_in(table.steps & m.ledger.mask_of(Kind.DUMMIES)):
        step.traits.add(Trait.ALIGNED)


def drop_columns(m: Machine, table: Table, key: Value) -> Table:
    keys = keys_in(key)
    if not all(map(is_known, keys)):
        mark_aligned(m, table)
    return _chosen_by(m, table.drop(keys), key)
