"""The way of some columns to a split, where no other code depends on their values."""

import ast
import re
from collections.abc import Collection

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.columns import (
    column_names,
    concerning,
    dropped_columns,
    picks_text_columns,
)
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_shown_as_it_is, only_shows
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    is_constant,
    is_in_place,
    keyword,
    start,
)
from leaklint.fixes.code.variables import readers, value_of
from leaklint.fixes.steps.splits import Split, as_split

CARRIED = "  # transformed below the split"
"""The comment on a new column that holds raw values until then."""
_ABOUT_LAYOUT = frozenset({"columns", "shape", "index"})
_NEEDING_NUMBERS = frozenset({"mean", "std", "min", "max", "round", "format", "sorted", "bincount"})


class ColumnPath:
    """`columns` is None where nobody can say which they are, so that any column may be one."""

    def __init__(
        self,
        program: Program,
        change: Change,
        columns: frozenset[str] | None,
        is_numeric: bool,
        is_fitted: bool = False,
    ) -> None:
        self._program = program
        self._change = change
        self._columns = columns
        self._is_numeric = is_numeric
        """Whether they hold numbers even before the step."""
        self._is_fitted = is_fitted
        self._only_fills = False
        self._ends: set[ast.expr | None] = set()
        self._arrivals: set[tuple[ast.stmt, int]] = set()

    def to_split(self, table: str, statement: ast.stmt) -> tuple[Split, int]:
        """The split, and the position of the argument that carries the columns."""
        self._only_fills = "fillna" in map(called, self._program.calls_in(statement))
        self._follow(table, statement)
        require(len(self._arrivals) == 1, "the columns do not go to one `train_test_split`")
        [(arrival, position)] = self._arrivals
        split = as_split(self._program, arrival)
        assert split is not None
        return split, position

    def only_to(self, table: str, statement: ast.stmt, ends: Collection[ast.expr | None]) -> None:
        """Require that these arguments get the columns, and nothing else does."""
        self._ends = set(ends)
        self._follow(table, statement)
        require(not self._arrivals and not self._ends, "other code needs the step's result")

    def _follow(self, table: str, since: ast.stmt) -> None:
        program = self._program
        among = concerning(program, table, since, self._columns)
        for mention in readers(program, table, since, among):
            statement = program.statement(mention)
            carrier = self._carrier(mention)
            if carrier is not None and carrier in self._ends:
                self._ends.remove(carrier)
                continue
            if carrier is None or self._is_only_shown(statement, mention):
                continue
            is_next = program.are_siblings(statement, since) and start(statement) > start(since)
            split = as_split(program, statement)
            is_whole = is_next and program.parents[carrier] is statement
            if is_next and split and carrier in split.call.args:
                self._arrivals.add((statement, split.call.args.index(carrier)))
            elif is_whole and (name := assigned_name(statement)):
                self._follow(name, statement)
            elif not (is_whole and isinstance(carrier, ast.Call) and is_in_place(carrier)):
                code = program.text(statement).partition("\n")[0]
                raise Doubt(f"`{code[:57] + '...' * (len(code) > 57)}` needs the step's result")

    def _is_only_shown(self, statement: ast.stmt, table: ast.Name) -> bool:
        """It will show the raw columns. Also a count that is given a name before it is printed."""
        program = self._program
        if not self._is_numeric:
            is_formatted = any(getattr(node, "format_spec", None) for node in ast.walk(statement))
            if is_formatted or _NEEDING_NUMBERS.intersection(
                map(called, program.calls_in(statement))
            ):
                return False
            if not is_shown_as_it_is(program, table):
                return False
        if only_shows(program, statement, False):
            return True
        is_plot = self._is_numeric and only_shows(program, statement, True)
        # seaborn and pandas pass over gaps, so a plot of a column hardly shows that it is unfilled.
        is_alike = self._only_fills and not re.search(
            r"\b(plt|ax\w*)\b[.[]", program.text(statement)
        )
        self._change.is_unsafe_unless(not is_plot or is_alike, "a plot would show the raw columns")
        return is_plot

    def _carrier(self, node: ast.expr) -> ast.expr | None:
        """The largest expression around a table that still holds the columns, untouched."""
        program = self._program
        up = program.parents[node]
        call = program.parents.get(up)
        if isinstance(up, ast.Subscript) and up.value is node:
            if self._are_others(up.slice):
                return None
            key, named = value_of(program, up.slice), column_names(program, up.slice)
            is_list = isinstance(key, ast.List | ast.BinOp)
            has_all = is_list and named and self._columns and named >= self._columns
            is_mask = isinstance(key, ast.Compare) or called(key) in ("notna", "notnull", "isin")
            is_mask |= isinstance(key, ast.BinOp) and isinstance(key.op, ast.BitAnd | ast.BitOr)
            return (
                self._carrier(up) if isinstance(up.ctx, ast.Load) and (has_all or is_mask) else node
            )
        if isinstance(up, ast.Attribute) and isinstance(call, ast.Call) and call.func is up:
            if called(call) == "pop" and self._are_others(argument(call, 0)):
                return None
            if self._drops_them(call) or (
                picks_text_columns(program, call) and self._holds_no_text()
            ):
                return None
            return self._carrier(call) if self._passes_them_on(call) else node
        if isinstance(up, ast.Attribute):
            return None if up.attr in _ABOUT_LAYOUT and isinstance(up.ctx, ast.Load) else node
        if isinstance(up, ast.List) and isinstance(call, ast.Call) and called(call) == "concat":
            is_sideways = is_constant(keyword(call, "axis"), 1) and len(call.keywords) == 1
            return self._carrier(call) if is_sideways else node
        if isinstance(up, ast.Call) and up.args == [node]:
            listed = keyword(up, "columns")
            if called(up) == "get_dummies" and (
                self._are_others(listed) if listed else self._holds_no_text()
            ):
                return self._carrier(up)
            return None if called(up) == "len" else node
        return node

    def _holds_no_text(self) -> bool:
        """A scaler also takes numbers that are written as text, which `mean` refuses."""
        is_sure = not self._is_numeric or not self._is_fitted
        self._change.is_unsafe_unless(is_sure, "the columns may hold their numbers as text")
        return self._is_numeric

    def _drops_them(self, call: ast.Call) -> bool:
        named = column_names(self._program, dropped_columns(call))
        return bool(named and self._columns and named >= self._columns and not is_in_place(call))

    def _passes_them_on(self, call: ast.Call) -> bool:
        """It may drop or sort rows, if their values in these columns have no say."""
        name = called(call)
        if name == "drop_duplicates" and not call.args and not keyword(call, "subset"):
            self._change.risks.append("other rows may count as duplicates")
            return True
        if name == "replace" and self._is_numeric:  # `df.replace("n/a", "No")`
            old = argument(call, 0, "to_replace")
            words = ast.List([k for k in old.keys if k]) if isinstance(old, ast.Dict) else old
            return self._are_others(words)
        if name in ("dropna", "drop_duplicates"):
            return self._are_others(keyword(call, "subset")) and keyword(call, "axis") is None
        if name == "sort_values":
            return self._are_others(argument(call, 0, "by"))
        if name == "drop" and (dropped := dropped_columns(call)):
            return self._are_others(dropped)
        return name in ("copy", "reset_index", "sort_index", "sample", "drop")

    def _are_others(self, key: ast.expr | None) -> bool:
        if picks_text_columns(self._program, key) and self._holds_no_text():
            return True
        named = column_names(self._program, key)
        return named is not None and self._columns is not None and named.isdisjoint(self._columns)
