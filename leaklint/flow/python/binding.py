"""Assigning to names, attributes, items and patterns of them."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.domain.basis import Ground, Guess
from leaklint.domain.rows import CutKind, Role, role_of_rows
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Form, Table
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.combining import out_of_sight
from leaklint.flow.data.cutting import split
from leaklint.flow.guesses.sides import side_of_target
from leaklint.flow.guesses.variables import note_name
from leaklint.flow.python import access
from leaklint.flow.python.iteration import each_of, items_of
from leaklint.flow.values import Instance, LibraryObject, Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_NAMED = (Table, LibraryObject)


def assign(m: Machine, target: ast.expr, value: Value) -> None:
    if type(target) is ast.Name:
        scope = m.frame.scope
        if type(value) is Table and value.owner and value.owner[0].form is Form.FRAME:
            # pandas copies on write: after `shown = df["a"]`, a change to `shown` stays there.
            value.owner = None
        scope.bind(target.id, value)
        note_name(m, scope, target.id, value)
    elif type(target) is ast.Subscript:
        holder, key = m.evaluate(target.value), m.evaluate(target.slice)
        access.store_item(m, holder, key, value, m.site(target))
        if isinstance(key, str) and type(holder) is not Table and isinstance(value, _NAMED):
            note_name(m, holder, key, value)
    elif type(target) is ast.Attribute:
        holder = m.evaluate(target.value)
        access.store_attribute(m, holder, target.attr, value, m.site(target))
        if type(holder) is Instance:
            note_name(m, holder, target.attr, value)
    elif isinstance(target, ast.Tuple | ast.List):
        for element, part in zip(target.elts, _unpack(m, target, value), strict=True):
            assign(m, element.value if isinstance(element, ast.Starred) else element, part)


def _unpack(m: Machine, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    count = len(target.elts)
    if isinstance(value, LibraryObject) and (parts := value.unpack(m, count)):
        return parts
    if isinstance(value, Instance) and value.of.fields:
        value = Seq([value.attributes.get(name) for name in value.of.fields])
    items = items_of(value)
    if items is not None:
        star = next((i for i, e in enumerate(target.elts) if isinstance(e, ast.Starred)), None)
        if star is not None and len(items) >= count - 1:
            end = len(items) - (count - 1 - star)
            return [*items[:star], Seq(items[star:end]), *items[end:]]
        if len(items) == count:
            return items
        value = _misread(m, target, items)
    if isinstance(value, Unknown):
        return _unpack_unknown(m, target, value)
    if isinstance(value, Table):
        return [value.uncertain() for _ in range(count)]
    return [each_of(m, value)[0] if isinstance(value, Seq) else Unknown() for _ in range(count)]


def _misread(m: Machine, target: ast.expr, items: list[Value]) -> Unknown:
    """Too many or too few results: the callee only shares its name with a known splitter."""
    result, first = Unknown(), next(iter(items), None)
    if isinstance(first, Table) and first.rows and (cut := first.rows[0].cut) and cut.whole:
        result.table = out_of_sight(m, first.on_rows(cut.whole), m.site(target))
    return result


def _unpack_unknown(m: Machine, target: ast.Tuple | ast.List, value: Unknown) -> list[Value]:
    """With nothing else to go by, the targets' names say which results share rows."""
    roles = [side_of_target(element) for element in target.elts]
    site = m.site(target)
    inputs = [table for table in value.inputs if table.holds_rows]
    whole = peek(m, value)
    sides: dict[Role | None, Table | None] = dict.fromkeys(roles, whole)
    if whole is not None and whole.holds_rows and {"train", "test"} <= set(roles):
        cut, rows = m.cut(CutKind.FLAG, None, site), whole.copy()
        cut.guess = Guess(Ground.NAME, site)
        cut.is_folds, rows.loop = rows.is_row, None
        sides["train"], sides["test"] = split(rows, cut)
    elif whole is None:
        for role in sides:
            match = next((t for t in inputs if role and role_of_rows(t.rows) == role), None)
            sides[role] = match and out_of_sight(m, match, site)
    groups = {role: Unknown(role or "", loop=value.loop) for role in sides}
    for group in groups.values():
        group.provenance = value.provenance
    parts: list[Value] = []
    for position, role in enumerate(roles):
        side = sides[role]
        part = Unknown(parent=None if side else groups[role], key=position, loop=value.loop)
        part.from_data = value.from_data
        if side is not None:
            is_first = roles.index(role) == position
            part.table = side.copy() if is_first else side.merged()
            part.inputs = value.inputs
        elif role is None and value.parent is not None:
            part.parent = value
        parts.append(part)
    return parts
