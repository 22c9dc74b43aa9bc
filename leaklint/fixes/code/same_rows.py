"""Following a table forwards, through code that provably keeps its rows and their order."""

import ast

from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    argument,
    called,
    calls_in,
    is_constant,
    is_everything,
    is_in_place,
    keyword,
    name_of,
    root,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import variable

_LIST_CHANGES = frozenset({"sort", "append", "extend", "reverse", "remove"})
_BY_ROW = frozenset({"values", "index"})


class SameRows:
    """The variables that hold the rows of one table, as the statements after it run."""

    def __init__(self, program: Program, table: str) -> None:
        self._program = program
        self.tables = {table}

    def keeps_rows(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Name(id=name):
                return name in self.tables
            case ast.Attribute(value=table, attr=name):
                return self.keeps_rows(table) and (name in _BY_ROW or name not in FRAME_ATTRIBUTES)
            case ast.Subscript(value=table, slice=ast.Tuple(elts=[rows, *_])):
                is_indexer = isinstance(table, ast.Attribute) and table.attr in ("loc", "iloc")
                table = getattr(table, "value") if is_indexer else table  # noqa: B009
                return is_everything(rows) and self.keeps_rows(table)
            case ast.Subscript(value=table, slice=key):
                return self.keeps_rows(table) and is_column_key(self._program, key)
            case ast.BinOp(left=left, op=ast.Sub() | ast.Div()):
                return self.keeps_rows(left)
            case ast.Call():
                return self._call_keeps_rows(node)
        return False

    def _call_keeps_rows(self, call: ast.Call) -> bool:
        name, first = called(call), argument(call, 0, "data", "X")
        if known := effect_of(self._program, call):
            is_kept = known[1].keeps_positions or (name == "reshape" and self._counts_rows(call))
            return is_kept and self.keeps_rows(known[0])
        if name in TRANSFORMS:
            return self.keeps_rows(first)
        if not is_library_function(self._program, call):
            return False
        if isinstance(first, ast.List | ast.Tuple) and first.elts:
            is_sideways = is_constant(keyword(call, "axis"), 1, "columns")
            if name in ("hstack", "column_stack") or (name == "concatenate" and is_sideways):
                return any(map(self.keeps_rows, first.elts))
            is_plain = name == "concat" and is_sideways and len(call.keywords) == 1
            return is_plain and self.keeps_rows(first.elts[0])
        return False

    def _counts_rows(self, reshape: ast.Call) -> bool:
        """`X.reshape(len(X), 28, 28)`, or with `X.shape[0]`."""
        first = argument(reshape, 0)
        first = first.elts[0] if isinstance(first, ast.Tuple) and first.elts else first
        counts = (text for name in self.tables for text in (f"len({name})", f"{name}.shape[0]"))
        return first is not None and ast.unparse(first) in counts

    def run(self, statement: ast.stmt, *, surely: bool) -> None:
        """`surely` is false within a branch or a loop, where a variable may keep its old value."""
        program = self._program
        if hasattr(statement, "body"):
            target = getattr(statement, "target", None)
            self.tables -= program.ids_in(target) if target else set()
            return
        names = program.names_in(statement)
        kept = set()
        if isinstance(statement, ast.Assign):
            kept = {name for name, value in assignments(statement) if self.keeps_rows(value)}
            match statement.targets:  # `df["a"] = scaled` gives `df` a value for each of its rows
                case [ast.Subscript(value=ast.Name(id=table), slice=ast.Constant(value=str()))]:
                    if isinstance(statement.value, ast.Name) and self.keeps_rows(statement.value):
                        kept = {table} if type_of(program, statement.value) == "array" else set()
        if isinstance(statement, ast.Expr) and self._reorders(statement.value):
            # Any of the others may be the same object.
            self.tables.clear()
        self.tables -= {n.id for n in names if not isinstance(n.ctx, ast.Load)} - kept
        self.tables |= (
            kept if surely else {name for name in kept if self._is_bound_once(name, statement)}
        )

    def _is_bound_once(self, name: str, statement: ast.stmt) -> bool:
        return len(variable(self._program, name, statement).stores.names) == 1

    def _reorders(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Call):
            return False
        if "shuffle" in called(node):
            return bool(self._program.ids_in(node) & self.tables)
        helpers = self._program.declared.get(called(node), ())
        inner = (call for helper in helpers for call in calls_in(helper))
        if any(is_in_place(call) and called(call) != "fillna" for call in inner):
            return any(name_of(given) in self.tables for given in node.args)
        changes = is_in_place(node) or called(node) in _LIST_CHANGES
        return changes and name_of(root(node)) in self.tables and not self.keeps_rows(node)


def assignments(statement: ast.Assign) -> list[tuple[str, ast.expr]]:
    """Each variable that is assigned an expression of its own."""
    pairs = [(target, statement.value) for target in statement.targets]
    match pairs:
        case [(ast.Tuple(elts=targets), ast.Tuple(elts=values))] if len(targets) == len(values):
            pairs = list(zip(targets, values, strict=True))
    return [(target.id, value) for target, value in pairs if isinstance(target, ast.Name)]
