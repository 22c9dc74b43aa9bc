"""A library's own kind of table, whose methods are not those of pandas."""

from __future__ import annotations

from typing import Self

from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.values import LibraryObject


class Wrapper(LibraryObject):
    def __init__(self, table: Table) -> None:
        self.table = table

    def as_table(self, m: Machine) -> Table | None:
        return self.table

    def named(self, m: Machine, name: str) -> Table | None:
        return self.table

    def wrapped(self, result: Value) -> Self | Value:
        return type(self)(result) if isinstance(result, Table) and result.holds_rows else result

    def delegated(self, call: Call, method: str) -> Value:
        """What a plain table's method gives."""
        inner = call.passing(*map(unwrapped, call.args))
        inner.kwargs = {name: unwrapped(value) for name, value in call.kwargs.items()}
        return call.m.library.table_method(inner, self.table.copy(), method)


def unwrapped(value: Value) -> Value:
    return value.table if isinstance(value, Wrapper) else value
