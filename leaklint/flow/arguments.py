"""One call, with its arguments evaluated."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class Call:
    __slots__ = ("args", "callee", "is_open", "kwargs", "m", "parameters", "site")

    def __init__(
        self, m: Machine, site: Site, args: list[Value], kwargs: dict[str, Value] | None = None
    ) -> None:
        self.m = m
        self.site = site
        self.args = args
        self.kwargs = kwargs or {}
        self.callee = ""
        """The qualified name, where it is a library's function."""
        self.is_open = False
        """Further arguments come from a list or a dict that is out of sight."""
        self.parameters: tuple[str, ...] = ()
        """The callee's, where they are known: an argument is then found by position or by name."""

    def passing(self, *args: Value, **kwargs: Value) -> Call:
        """A call that this one makes on the user's behalf."""
        return Call(self.m, self.site, list(args), kwargs)

    def snapshot(self) -> Call:
        """The call with its tables as they are now, to be made later."""

        def kept(value: Value) -> Value:
            return value.copy() if type(value) is Table else value

        later = Call(self.m, self.site, list(map(kept, self.args)))
        later.kwargs = {name: kept(value) for name, value in self.kwargs.items()}
        later.is_open = self.is_open
        return later

    def arg(self, position: int | None, *names: str, default: Value = None) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        for name in names:
            if name in self.kwargs:
                return self.kwargs[name]
        if parameters := self.parameters:
            for name, value in zip(parameters, self.args, strict=False):
                if name in names:
                    return value
            if position is not None and position < len(parameters):
                return self.kwargs.get(parameters[position], default)
        return default

    def by_name(self) -> dict[str, Value]:
        return dict(zip(self.parameters, self.args, strict=False)) | self.kwargs

    def table(self, position: int | None, *names: str) -> Table | None:
        """An argument that the callee takes as data, whatever is known of it."""
        return self.m.as_table(self.arg(position, *names))

    def values(self) -> list[Value]:
        return [*self.args, *self.kwargs.values()]

    def node_of(self, position: int, *names: str) -> ast.expr | None:
        """The user's spelling of an argument."""
        node = self.site.node
        if not isinstance(node, ast.Call):
            return None
        if position < len(node.args):
            return node.args[position]
        names += self.parameters[position : position + 1]
        return next((word.value for word in node.keywords if word.arg in names), None)

    @property
    def is_discarded(self) -> bool:
        """It is a statement, so that its result goes nowhere."""
        statement = self.m.statement
        return type(statement) is ast.Expr and statement.value is self.site.node

    @property
    def receiver_node(self) -> ast.expr | None:
        node = self.site.node
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            return node.func.value
        return None
