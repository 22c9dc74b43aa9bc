"""What the interpreter asks of the library models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from leaklint.domain.site import Site
    from leaklint.domain.symbols import Loop, Value
    from leaklint.domain.tables import Table
    from leaklint.flow.arguments import Call
    from leaklint.flow.machine import Machine
    from leaklint.flow.values import Function, Instance, Unknown


class Library(Protocol):
    def qualify(self, name: str, stars: tuple[str, ...]) -> str | None:
        """The library name that an unbound name stands for, given the star imports."""

    def is_declared(self, qualified: str) -> bool:
        """Whether the settings describe this name, so that its code is not to be read."""

    def call(self, call: Call, qualified: str) -> Value: ...

    def table_method(self, call: Call, table: Table, name: str) -> Value: ...

    def table_attribute(self, m: Machine, table: Table, name: str, site: Site) -> Value: ...

    def table_item(self, m: Machine, table: Table, key: Value, site: Site) -> Value: ...

    def store_item(
        self, m: Machine, table: Table, key: Value, value: Value, site: Site
    ) -> None: ...

    def store_attribute(
        self, m: Machine, table: Table, name: str, value: Value, site: Site
    ) -> None: ...

    def table_each(self, m: Machine, table: Table, loop: Loop) -> Value:
        """What one pass of a loop over a table receives."""

    def is_of_class(self, table: Table, class_names: set[str]) -> bool | None: ...

    def summarise(self, call: Call, table: Table, statistic: str) -> Value:
        """A built-in such as `max`, on a table."""

    def distinct(self, m: Machine, values: Value, site: Site) -> Value:
        """The set of some values."""

    def tally(self, m: Machine, table: Table, site: Site, summed: Table | None = None) -> int:
        """The step that counts or numbers the values of a table, or sums another by them."""

    def unknown_attribute(self, m: Machine, holder: Unknown, name: str, site: Site) -> Value:
        """None unless the attribute shows the value to be a table or an estimator."""

    def unknown_method(self, call: Call, receiver: Unknown, name: str) -> Value: ...

    def unknown_call(self, call: Call, callee: Unknown) -> Value: ...

    def decorated(self, m: Machine, function: Function) -> Value:
        """What its name is bound to, where a framework's decorator changes how it is called."""

    def run_as_framework(self, m: Machine, function: Function | None) -> None:
        """The module, or a function that nothing calls, has run. Go on as a framework would."""

    def instance_method(
        self, call: Call, instance: Instance, name: str, function: Function | None
    ) -> Value:
        """Call a method of a user's class; `function` is None where a library base supplies it."""
