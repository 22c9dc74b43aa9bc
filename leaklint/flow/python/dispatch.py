"""`STEPS[args.mode]`: of several functions, steps or settings, each run tries one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from leaklint.domain.symbols import Thing, Value
from leaklint.domain.tables import Table
from leaklint.flow.python.imports import Imported
from leaklint.flow.python.likeness import representatives
from leaklint.flow.values import Function, Instance, Module, Unknown, symbol_of
from leaklint.project.outline import outline_of

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

MOST_UNNAMED = 12


def is_object(value: Value) -> bool:
    return isinstance(value, Thing) and not isinstance(value, Unknown | Table)


def are_alternatives(values: list[Value]) -> bool:
    """Things to work with, or versions of one table, where other containers hold data."""
    tables = [value for value in values if isinstance(value, Table)]
    if not tables:
        return any(map(is_object, values))
    return len(tables) == len(values) and all(
        table.holds_rows and table.rows == tables[0].rows and not table.loop for table in tables
    )


def pick(m: Machine, key: Value, options: list[tuple[Value, Value]]) -> Value:
    """The choice agrees with any `if key == ...` of the same run."""
    *rivals, last = sorted(representatives([value for _, value in options]))
    m.options[m.statement] = [value for _, value in options]
    depth = len(m.exploration.enclosing)
    for position in rivals:
        name, test = options[position][0], Unknown()
        test.fact = (symbol_of(key), name if type(name) is str else ("item", position), True)
        arm = m.choose((m.statement, position), test, True, True)
        if arm.truth:
            last = position
            break
        m.exploration.enclosing += arm.way
    del m.exploration.enclosing[depth:]
    return options[last][1]


def functions_named_like(m: Machine, holder: Value, name: Value) -> list[str]:
    """What `getattr(self, f"scale_{mode}")` may find."""
    if isinstance(holder, Instance):
        members = {k: v for kind in holder.of.lineage for k, v in kind.attributes.items()}
    elif isinstance(holder, Module) and holder.scope:
        defined = outline_of(holder.scope.source.tree).definitions
        members = {
            key: value.value(m) if isinstance(value, Imported) and key in defined else value
            for key, value in list(holder.scope.names.items())
        }
    else:
        return []
    names = [k for k, v in members.items() if isinstance(v, Function) and not k.startswith("__")]
    known = name.name.split() if isinstance(name, Unknown) and name.is_text else []
    if known:
        return [n for n in names if n.startswith(known[0]) or n.endswith(known[-1])]
    return names if isinstance(holder, Module) and len(names) <= MOST_UNNAMED else []
