"""The way of some columns to a split, where no other code depends on their values."""

import ast

from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.columns import column_names, dropped_columns, is_look
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, called, is_constant, is_in_place, keyword
from leaklint.fixes.code.variables import readers, value_of
from leaklint.fixes.steps.splits import Split, as_split

_DEPENDS = "other code uses the transformed columns"
_ABOUT_LAYOUT = frozenset({"columns", "shape", "index"})


class ColumnPath:
    """`columns` is None where nobody can say which they are, so that any column may be one."""

    def __init__(self, program: Program, columns: frozenset[str] | None, despite_looks: bool):
        self._program = program
        self._columns = columns
        self._despite_looks = despite_looks
        self._arrivals: set[tuple[ast.stmt, int]] = set()

    def to_split(self, table: str, statement: ast.stmt) -> tuple[Split, int]:
        """The split, and the position of the argument that carries the columns."""
        self._follow(table, statement, self._program.block(statement))
        require(len(self._arrivals) == 1, "the columns do not go to one `train_test_split`")
        [(arrival, position)] = self._arrivals
        split = as_split(self._program, arrival)
        assert split is not None
        return split, position

    def _follow(self, table: str, since: ast.stmt, block: list[ast.stmt]) -> None:
        program = self._program
        for mention in readers(program, table, since):
            statement = program.statement(mention)
            carrier = self._carrier(mention)
            if carrier is None or (self._despite_looks and self._is_only_shown(statement)):
                continue
            require(statement in block, _DEPENDS)
            split = as_split(program, statement)
            if split and carrier in split.call.args:
                self._arrivals.add((statement, split.call.args.index(carrier)))
            elif program.parents[carrier] is not statement:
                raise Doubt(_DEPENDS)
            elif name := assigned_name(statement):
                self._follow(name, statement, block)
            else:
                require(isinstance(carrier, ast.Call) and is_in_place(carrier), _DEPENDS)

    def _is_only_shown(self, statement: ast.stmt) -> bool:
        """Also a count, such as that of the gaps, which is given a name before it is printed."""
        name = assigned_name(statement)
        if not name or not isinstance(statement, ast.Assign):
            return is_look(statement)
        users = map(self._program.statement, readers(self._program, name, statement))
        is_count = isinstance(statement.value, ast.Call) and is_look(ast.Expr(statement.value))
        return is_count and all(map(is_look, users))

    def _carrier(self, node: ast.expr) -> ast.expr | None:
        """The largest expression around a table that still holds the columns, untouched."""
        up = self._program.parents[node]
        call = self._program.parents.get(up)
        if isinstance(up, ast.Subscript) and up.value is node:
            if self._are_others(up.slice):
                return None
            named = column_names(self._program, up.slice)
            is_list = isinstance(
                value_of(self._program, up.slice), ast.List | ast.BinOp
            ) and isinstance(up.ctx, ast.Load)
            has_all = named and self._columns and named >= self._columns
            return self._carrier(up) if is_list and has_all else node
        if isinstance(up, ast.Attribute) and isinstance(call, ast.Call) and call.func is up:
            return self._carrier(call) if self._passes_them_on(call) else node
        if isinstance(up, ast.Attribute):
            return None if up.attr in _ABOUT_LAYOUT else node
        if isinstance(up, ast.List) and isinstance(call, ast.Call) and called(call) == "concat":
            is_sideways = is_constant(keyword(call, "axis"), 1) and len(call.keywords) == 1
            return self._carrier(call) if is_sideways else node
        if isinstance(up, ast.Call) and up.args == [node]:
            if called(up) == "get_dummies" and self._are_others(keyword(up, "columns")):
                return self._carrier(up)
            return None if called(up) == "len" else node
        return node

    def _passes_them_on(self, call: ast.Call) -> bool:
        if called(call) == "dropna":
            return self._are_others(keyword(call, "subset")) and keyword(call, "axis") is None
        return called(call) in ("copy", "reset_index") or self._are_others(dropped_columns(call))

    def _are_others(self, key: ast.expr | None) -> bool:
        named = column_names(self._program, key)
        return named is not None and self._columns is not None and not named & self._columns
