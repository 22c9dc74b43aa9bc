"""Reading and writing the attributes and items of any value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.amounts import Amount, loop_of
from leaklint.domain.marks import MarkKind
from leaklint.domain.site import Site
from leaklint.domain.symbols import Loop, Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.arguments import Call
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.cutting import some_of
from leaklint.flow.data.formulas import note_item
from leaklint.flow.guesses.sides import is_side_key
from leaklint.flow.python import containers, imports
from leaklint.flow.values import (
    Class,
    External,
    Function,
    Instance,
    LibraryObject,
    Mapping,
    Method,
    Module,
    Seq,
    Slice,
    Super,
    Unknown,
    symbol_of,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def attribute_of(m: Machine, holder: Value, name: str, site: Site) -> Value:
    if type(holder) is External:
        return External(f"{holder.name}.{name}")
    if type(holder) is Table:
        return m.library.table_attribute(m, holder, name, site)
    if isinstance(holder, LibraryObject):
        return holder.attribute(m, name, site)
    if type(holder) is Unknown:
        if holder.members and name in holder.members:
            return holder.members[name]
        known = m.library.unknown_attribute(m, holder, name, site)
        return member_of(holder, name) if known is None else known
    if type(holder) is Instance:
        return _instance_attribute(m, holder, name, site)
    if type(holder) is Class:
        owner = holder.holder_of(name)
        if owner is None:
            return holder.name if name == "__name__" else m.derived(name, holder)
        value = owner.attributes[name]
        is_bound = isinstance(value, Function) and value.style == "classmethod"
        return Method(holder, name) if is_bound else value
    if type(holder) is Module:
        return imports.member_of_module(m, holder, name, site)
    if isinstance(holder, Super | Seq | Mapping | str):
        return Method(holder, name)
    return m.derived(name, holder)


def _instance_attribute(m: Machine, instance: Instance, name: str, site: Site) -> Value:
    if instance.waiting:
        from leaklint.flow.skipping.deferral import is_wanted

        if is_wanted(m):
            instance.catch_up()
        elif not instance.of.holder_of(name):
            return Unknown(name)
    if name in instance.attributes:
        return instance.attributes[name]
    if owner := instance.of.holder_of(name):
        value = owner.attributes[name]
        if not isinstance(value, Function):
            return value
        if value.style == "property":
            return m.call_method(Call(m, site, []), instance, name)
        return Method(instance, name)
    if instance.stand_in is not None:
        return instance.stand_in.attribute(m, name, site)
    missing = instance.attributes[name] = Unknown(name)
    return missing


def member_of(holder: Unknown, key: Value) -> Value:
    """The same unknown each time for the same attribute or item."""
    if holder.members is None:
        holder.members = {}
    symbol = symbol_of(key)
    if symbol not in holder.members:
        name = key if isinstance(key, str) else ""
        member = Unknown(name, holder, key, loop_of(holder) or loop_of(key))
        member.from_data = holder.from_data
        holder.members[symbol] = member
    return holder.members[symbol]


def store_attribute(m: Machine, holder: Value, name: str, value: Value, site: Site) -> None:
    if isinstance(holder, Instance | Class):
        if type(holder) is Instance and holder.waiting:
            holder.catch_up()
        holder.attributes[name] = value
    elif isinstance(holder, LibraryObject):
        holder.store_attribute(Call(m, site, []), name, value)
    elif isinstance(holder, Module) and holder.scope:
        holder.scope.bind(name, value)
    elif isinstance(holder, Unknown) and not (holder.table and type(value) is Table):
        holder.members = {**(holder.members or {}), name: value}
    elif isinstance(holder, Table | Unknown) and (table := m.as_table(holder)):
        m.library.store_attribute(m, table, name, value, site)


def item_of(m: Machine, holder: Value, key: Value, site: Site) -> Value:
    if type(holder) is Table:
        return m.library.table_item(m, holder, key, site)
    if isinstance(holder, LibraryObject):
        return holder.item(m, key, site)
    if type(holder) is Seq:
        return containers.list_item(m, holder, key, site)
    if type(holder) is Mapping:
        return containers.entry_of(m, holder, key)
    if type(holder) is Unknown:
        return _unknown_item(m, holder, key, site)
    if type(holder) is Instance and holder.of.holder_of("__getitem__"):
        return m.call_method(Call(m, site, [key]), holder, "__getitem__")
    if type(holder) is External:
        keys = key.items if isinstance(key, Seq) and key.is_tuple else [key]
        return m.library.call(Call(m, site, [Seq(keys)]), f"{holder.name}[]")
    return m.derived("item", holder, key)


def _unknown_item(m: Machine, holder: Unknown, key: Value, site: Site) -> Value:
    if holder.members and symbol_of(key) in holder.members and holder.table is None:
        return holder.members[symbol_of(key)]
    if (
        isinstance(key, Table)
        and key.is_row
        and key.form is not Form.INDEX
        and holder.table is None
    ):
        return key.merged(m.mark(MarkKind.UNSEEN, site))
    starts_a_side = is_side_key(key) and not holder.table
    picks_data = isinstance(key, Slice | Seq | Table | LibraryObject | Loop | Amount)
    if not starts_a_side and (picks_data or (holder.table and not isinstance(key, int))):
        table = m.as_table(holder)
        assert table is not None
        return m.library.table_item(m, table, key, site)
    item = member_of(holder, key)
    if type(key) is str and not starts_a_side:
        note_item(m, item)
    return item


def store_item(m: Machine, holder: Value, key: Value, value: Value, site: Site) -> None:
    if isinstance(holder, LibraryObject):
        holder.store(m, key, value, site)
    elif type(holder) is Mapping:
        containers.store_entry(m, holder, key, value, site)
    elif type(holder) is Seq:
        containers.store_list_item(m, holder, key, value)
    elif type(holder) is Unknown and holder.table is None and not _is_column(m, key, value):
        holder.members = {**(holder.members or {}), symbol_of(key): value}
    elif isinstance(holder, Table | Unknown) and (table := m.as_table(holder)):
        m.library.store_item(m, table, key, value, site)


def _is_column(m: Machine, key: Value, value: Value) -> bool:
    return peek(m, value) is not None and not is_side_key(key)


def delete_item(m: Machine, holder: Value, key: Value, site: Site) -> None:
    if isinstance(key, Slice) and isinstance(holder, Table | Unknown):
        if table := peek(m, holder):
            table.become(some_of(m, table, site))
        return
    if isinstance(holder, Unknown):
        holder = m.as_table(holder) if isinstance(key, str) else None
    if isinstance(holder, Table | Mapping | Seq | LibraryObject):
        m.call_method(Call(m, site, [key]), holder, "pop")


def note_tally(m: Machine, counts: Mapping, key: Value, added: Value, site: Site) -> None:
    """`counts[word] += 1`, for each word of some rows."""
    table = peek(m, key)
    if table is not None and table.is_row and containers.gathers_rows(counts, table):
        counts.steps |= m.library.tally(m, table, site, peek(m, added))


def note_discarded(m: Machine, result: Unknown, site: Site) -> None:
    """An unseen call whose result is thrown away may have changed its tables in place."""
    for table in result.inputs:
        if table.holds_rows:
            table.become(table.plus(m.mark(MarkKind.UNSEEN, site)).uncertain())
