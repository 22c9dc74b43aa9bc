"""What the code does to the names and the order of a table's columns.

A fitted object remembers both, and refuses a frame in which they differ.
"""

import ast
from typing import NamedTuple

from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import column_names, columns_picked
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    arguments,
    assigned_value,
    called,
    is_everything,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import changes, definition, value_of

_RENAMING = frozenset("rename add_prefix add_suffix set_axis reindex sort_index".split())  # noqa: SIM905
_ADDING = frozenset({"get_dummies", "concat", "merge", "join", "assign", "insert"})


class Layout(NamedTuple):
    named: tuple[str, ...] = ()
    """The code that picks or renames columns, the latest first."""
    added: tuple[str, ...] = ()
    is_bare: bool = False
    """An array, whose columns have no names."""

    def after(self, named: str = "", added: str = "") -> "Layout":
        return self._replace(
            named=(named,) * bool(named) + self.named, added=(added,) * bool(added) + self.added
        )


def layout_of(program: Program, node: ast.expr) -> Layout:
    match node:
        case ast.Name():
            return _of_variable(program, node)
        case ast.Attribute(attr="values"):
            return Layout(is_bare=True)
        case ast.Subscript(value=table, slice=key):
            if isinstance(key, ast.Tuple) and getattr(table, "attr", "") in ("loc", "iloc"):
                table, key = getattr(table, "value", table), key.elts[-1]
            listed = value_of(program, key)
            if isinstance(listed, ast.List | ast.BinOp) and column_names(program, listed):
                return Layout((ast.unparse(listed),))
            is_rows = isinstance(listed, ast.Slice | ast.Compare) or is_everything(key)
            return layout_of(program, table).after(added="" if is_rows else ast.unparse(key))
        case ast.Call():
            return _of_result(program, node)
    return Layout()


def _of_result(program: Program, call: ast.Call) -> Layout:
    name, known = called(call), effect_of(program, call)
    if name in TRANSFORMS or (known and known[1].returns in ("array", "list", "sparse")):
        return Layout(is_bare="set_output" not in program.calls_by_name or name not in TRANSFORMS)
    table = known[0] if known else receiver(call)
    options = [ast.unparse(value_of(program, one)) for one in arguments(call) if one is not table]
    if name == "DataFrame":
        return Layout(added=tuple(options))
    inner = layout_of(program, table) if table else Layout()
    return inner.after(f"{name}{options}" * (name in _RENAMING), name * (name in _ADDING))


def _of_variable(program: Program, name: ast.Name) -> Layout:
    statement = program.statement(name)
    given = definition(program, name.id, statement)
    if given is None:
        return Layout()
    value = assigned_value(given, name.id)
    match given:
        case ast.Assign(targets=[ast.Tuple(elts=parts)], value=ast.Call(args=tables) as call):
            names = list(map(name_of, parts))
            if called(call) == "train_test_split" and len(parts) == 2 * len(tables):
                value = tables[names.index(name.id) // 2] if name.id in names else None
    layout = layout_of(program, value) if value else Layout()
    for write in changes(program, name.id, given, statement):
        up, user = program.parents[write], program.statement(write)
        if getattr(up, "attr", "") in ("columns", *_RENAMING):
            layout = layout.after(named=ast.unparse(user).replace(name.id, ""))
        elif isinstance(user, ast.Assign) and (columns := columns_picked(program, write)):
            read = (columns_picked(program, one) for one in program.names_in(user.value))
            is_new = up in user.targets and columns not in read
            layout = layout.after(added=str(sorted(columns)) * is_new)
    return layout
