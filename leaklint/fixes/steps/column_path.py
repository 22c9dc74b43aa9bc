"""The way of some columns to a split, where no other code depends on their values."""

import ast
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.call_effects import effect_of
from leaklint.fixes.code.column_types import asks_for_types, picks_all_numbers, picks_text_columns
from leaklint.fixes.code.columns import (
    column_names,
    columns_consulted,
    columns_picked,
    concerning,
    dropped_columns,
    positions_picked,
)
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_wise import RowWise, target_and_value
from leaklint.fixes.code.showing import is_shown_as_it_is, only_shows, passes_over_gaps
from leaklint.fixes.code.syntax import (
    argument,
    assigned_value,
    called,
    end,
    is_constant,
    is_everything,
    is_stored,
    keyword,
    name_of,
    root,
    start,
    within,
)
from leaklint.fixes.code.variables import readers, value_of, variable
from leaklint.fixes.steps.label_codes import fills_with_mode, label_encoding
from leaklint.fixes.steps.splits import Split, as_split

CARRIED = "  # transformed below the split"
"""The comment on a new column that holds raw values until then."""
_REFUSING_GAPS = r"\b(plt|ax\w*)\b(\[[^]]*\])*\.(?!scatter|plot|.label|title|show|figure|subplot)"
_ABOUT_LAYOUT = frozenset({"columns", "shape", "index"})
_NEEDING_NUMBERS = frozenset({"mean", "std", "min", "max", "round", "format", "sorted", "bincount"})


class Holder(NamedTuple):
    """A variable that has the columns from a statement on."""

    name: str
    since: ast.stmt
    is_alias: bool = False


class ColumnPath:
    """`columns` is None where nobody can say which they are, so that any column may be one."""

    def __init__(
        self,
        program: Program,
        change: Change,
        columns: frozenset[str] | None,
        is_numeric: bool,
        may_be_text: bool = False,
        position: ast.expr | None = None,
    ) -> None:
        """`position` is the `1:3` of columns that are picked by their place."""
        self._program = program
        self._change = change
        self._columns = columns
        self._is_numeric = is_numeric
        """Whether they hold numbers even before the step."""
        self._may_be_text = may_be_text
        self._position = position
        self._only_fills = self._fills_with_mode = False
        self._may_recode = False
        self._ends: set[ast.expr | None] = set()
        self._arrivals: list[tuple[Split, int, tuple[ast.stmt, ...]]] = []
        self._needs: list[tuple[ast.stmt, tuple[Holder, ...]]] = []
        self.picks_rows = False
        """Whether a table on the way may be left with no rows."""
        self.recodings: list[ast.stmt] = []
        """The statements that go on to change only these columns, row by row. They move too."""

    def to_split(self, table: str, statement: ast.stmt) -> tuple[Split, int]:
        """The split, and the position of the argument that carries the columns."""
        found = self._arrival(table, statement)
        self._require_no_needs()
        return found

    def to_split_with_others(self, table: str, statement: ast.stmt) -> tuple[Split, int]:
        """For a caller that sees to the `recodings` and to what is `needed_below`."""
        self._may_recode = True
        return self._arrival(table, statement)

    def _arrival(self, table: str, statement: ast.stmt) -> tuple[Split, int]:
        calls = set(map(called, self._program.calls_in(statement)))
        self._only_fills = "fillna" in calls and calls.isdisjoint(("astype", "map", "apply"))
        self._fills_with_mode = fills_with_mode(statement)
        self._follow((Holder(table, statement),), ())
        if len(self._arrivals) != 1:
            self._require_no_needs()
            raise Doubt("the columns do not go to one `train_test_split`")
        [(split, position, recodings)] = self._arrivals
        require(list(recodings) == self.recodings, "the columns are recoded in two tables")
        return split, position

    def only_to(self, table: str, statement: ast.stmt, ends: Collection[ast.expr | None]) -> None:
        """Require that these arguments get the columns, and nothing else does."""
        self._ends = set(ends)
        self._follow((Holder(table, statement),), ())
        self._require_no_needs()
        require(not self._arrivals and not self._ends, "other code needs the step's result")

    def needed_below(self, first: ast.stmt, last: ast.stmt) -> list[str]:
        """The whole tables that code below one or two splits reads. None above may need them."""
        found: dict[str, None] = {}
        for statement, holders in self._needs:
            above = [one for one in holders if start(one.since) < start(last)]
            is_below = self._program.dominates(last, statement) and not self.recodings
            is_own = start(above[-1].since) < start(first) and not any(h.is_alias for h in above)
            if not (is_below and is_own):
                raise self._needed_by(statement)
            found[above[-1].name] = None
        return list(found)

    def _require_no_needs(self) -> None:
        if self._needs:
            raise self._needed_by(self._needs[0][0])

    def _needed_by(self, statement: ast.stmt) -> Doubt:
        code = self._program.text(statement).partition("\n")[0]
        return Doubt(f"`{code[:57] + '...' * (len(code) > 57)}` needs the step's result")

    def _follow(self, holders: tuple[Holder, ...], recodings: tuple[ast.stmt, ...]) -> None:
        program, (table, since, _) = self._program, holders[-1]
        among = concerning(program, table, since, self._columns)
        for mention in readers(program, table, since, among):
            statement = program.statement(mention)
            carrier = None if statement in recodings else self._carrier(mention)
            if carrier is not None and carrier in self._ends:
                self._ends.remove(carrier)
                continue
            if carrier is None or self._is_only_shown(statement, mention):
                continue
            # After `if brief: X = df[others]`, the variable may not have the columns.
            stores = variable(program, table, since).stores.names
            if within(stores, end(since), start(statement)):
                raise self._needed_by(statement)
            is_next = program.are_siblings(statement, since) and start(statement) >= end(since)
            split = as_split(program, statement)
            if self._arrivals and self._program.dominates(
                self._arrivals[0][0].statement, statement
            ):
                self._needs.append((statement, holders))  # be it only for another split
            elif is_next and split and carrier in split.call.args:
                self._arrivals.append((split, split.call.args.index(carrier), recodings))
            elif is_next and (name := _name_given_to(program, carrier)):
                self._follow((*holders, Holder(name, statement, carrier is mention)), recodings)
            elif (
                is_next and isinstance(carrier, ast.Call) and program.parents[carrier] is statement
            ):
                # `df.drop(columns="id", inplace=True)`, or the same with its result unused.
                if not isinstance(statement, ast.Expr):
                    raise self._needed_by(statement)
            elif is_next and not self._arrivals and self._recodes(statement, mention):
                self.recodings.append(statement)
                recodings = (*recodings, statement)
                # From here on, the old code had columns of another type than the new code has.
                self._is_numeric = self._only_fills = self._fills_with_mode = False
            elif self._arrivals:
                self._needs.append((statement, holders))
            else:  # which keeps planning linear
                raise self._needed_by(statement)

    def _recodes(self, statement: ast.stmt, table: ast.Name) -> bool:
        """`df["a"] = df["a"].map(codes)`."""
        program = self._program
        mentions = (name for name in program.names_in(statement) if name.id == table.id)
        picked = [columns_picked(program, name) for name in mentions]
        if self._may_recode and self._columns and all(p and p <= self._columns for p in picked):
            if label_encoding(program, statement):
                return self._fills_with_mode
            with suppress(Doubt):
                target, value = target_and_value(statement)
                is_own = name_of(getattr(target, "value", None)) == table.id
                return is_own and RowWise(program, table, target).holds_for(value)
        return False

    def _is_only_shown(self, statement: ast.stmt, table: ast.Name) -> bool:
        """It will show the raw columns. Also a count that is given a name before it is printed."""
        program = self._program
        if self._only_fills and passes_over_gaps(program, table):
            return only_shows(program, statement, True)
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
        is_alike = self._only_fills and not re.search(_REFUSING_GAPS, program.text(statement))
        self._change.is_unsafe_unless(not is_plot or is_alike, "a plot would show the raw columns")
        return is_plot

    def _carrier(self, node: ast.expr) -> ast.expr | None:
        """The largest expression around a table that still holds the columns, untouched."""
        program = self._program
        up: ast.AST | None = program.parents[node]
        call = program.parents.get(program.parents[node])
        if self._reads_only_others(node):
            return None
        if isinstance(up, ast.Subscript) and up.value is node:
            if self._are_others(up.slice):
                return None
            key, named = value_of(program, up.slice), column_names(program, up.slice)
            is_list = isinstance(key, ast.List | ast.BinOp)
            has_all = is_list and named and self._columns and named >= self._columns
            is_mask = isinstance(key, ast.Compare) or called(key) in ("notna", "notnull", "isin")
            is_mask |= isinstance(key, ast.BinOp) and isinstance(key.op, ast.BitAnd | ast.BitOr)
            self.picks_rows |= is_mask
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
        if getattr(up, "attr", "") == "loc" and self._position is None:
            return self._through_loc(node, call)
        if isinstance(up, ast.Attribute):
            return None if up.attr in _ABOUT_LAYOUT and isinstance(up.ctx, ast.Load) else node
        if self._position is not None:  # a further column may take their place
            return None if called(up) == "len" else node
        if isinstance(up, ast.List) and isinstance(call, ast.Call) and called(call) == "concat":
            is_sideways = is_constant(keyword(call, "axis"), 1) and len(call.keywords) == 1
            is_apart = all(self._lacks_them(one) for one in up.elts if one is not node)
            return self._carrier(call) if is_sideways and is_apart else node
        up = call if getattr(up, "arg", "") == "data" else up
        if isinstance(up, ast.Call) and argument(up, 0, "data") is node and not up.args[1:]:
            listed = keyword(up, "columns")
            listed = None if is_constant(listed, None) else listed
            if called(up) == "get_dummies" and (
                self._are_others(listed) if listed else self._holds_no_text()
            ):
                return self._carrier(up)
            return None if called(up) == "len" else node
        return node

    def _through_loc(self, table: ast.expr, picked: ast.AST | None) -> ast.expr | None:
        """`df.loc[:, ["a", "b"]]`, or `df.loc[:, df.columns != "label"]`."""
        match picked:
            case ast.Subscript(slice=ast.Tuple(elts=[rows, key]), ctx=ast.Load()):
                named = column_names(self._program, key)
                is_list = isinstance(value_of(self._program, key), ast.List)
                has_all = is_list and named and self._columns and named >= self._columns
                match key:
                    case ast.Compare(ast.Attribute(attr="columns"), [ast.NotEq()], [label]):
                        has_all = self._are_others(label)
                if has_all and is_everything(rows):
                    return self._carrier(picked)
        return table

    def _reads_only_others(self, table: ast.expr) -> bool:
        program = self._program
        if self._only_fills and self._is_numeric and asks_for_types(program, table):
            return True  # a column of numbers that has gaps is of floats, filled or not
        match program.parents[table]:
            case ast.Subscript(slice=ast.Tuple(elts=[_, key])) as up if self._position:
                own, other = positions_picked(self._position), positions_picked(key)
                return up.value is table and bool(own and other and own.isdisjoint(other))
        named = columns_consulted(program, table)
        return named is not None and self._columns is not None and named.isdisjoint(self._columns)

    def _lacks_them(self, table: ast.expr) -> bool:
        """Whether it is some other columns, or their dummies."""
        program = self._program
        made = value_of(program, table)
        known = effect_of(program, made) if isinstance(made, ast.Call) else None
        if called(made) != "get_dummies" and not isinstance(made, ast.Subscript):
            return False
        source = root(known[0] if known else made)
        return source is not None and self._are_others(
            getattr(program.parents[source], "slice", None)
        )

    def _holds_no_text(self) -> bool:
        return self._is_numeric and not self._may_be_text

    def _drops_them(self, call: ast.Call) -> bool:
        named = column_names(self._program, dropped_columns(call))
        is_copy = keyword(call, "inplace") is None
        return bool(named and self._columns and named >= self._columns and is_copy)

    def _passes_them_on(self, call: ast.Call) -> bool:
        """It may drop or sort rows, if their values in these columns have no say."""
        name = called(call)
        if self._position is not None:
            return name == "copy"
        if name == "drop_duplicates" and not call.args and not keyword(call, "subset"):
            self._change.risks.append("other rows may count as duplicates")
            return True
        if name == "replace" and self._is_numeric:  # `df.replace("n/a", "No")`
            old = argument(call, 0, "to_replace")
            olds = old.keys if isinstance(old, ast.Dict) else [old]
            return all(map(self._are_others, olds))
        if name == "rename" and not call.args:
            renamed = keyword(call, "columns")
            if isinstance(renamed, ast.Dict) and None not in renamed.keys:
                return self._are_others(ast.List([*filter(None, renamed.keys), *renamed.values]))
        if name in ("dropna", "drop_duplicates"):
            return self._are_others(keyword(call, "subset")) and keyword(call, "axis") is None
        if name == "sort_values":
            return self._are_others(argument(call, 0, "by"))
        if name == "drop" and (dropped := dropped_columns(call)):
            return self._are_others(dropped)
        if name == "astype":
            types = argument(call, 0, "dtype")
            return isinstance(types, ast.Dict) and all(map(self._are_others, types.keys))
        if name == "assign":  # a function would be given the whole table
            is_plain = not any(isinstance(node, ast.Lambda) for node in ast.walk(call))
            is_plain &= not any(isinstance(one.value, ast.Name) for one in call.keywords)
            return is_plain and all(self._are_others(ast.Constant(k.arg)) for k in call.keywords)
        if name == "join":
            return len(call.args) == 1 and not call.keywords and self._lacks_them(call.args[0])
        if name == "set_index":
            return self._are_others(argument(call, 0, "keys"))
        if name == "select_dtypes":
            return self._holds_no_text() and picks_all_numbers(call)
        if name == "sample":
            weights = argument(call, 3, "weights")
            return weights is None or self._are_others(weights)
        self.picks_rows |= name == "drop"
        return name in ("copy", "reset_index", "sort_index", "drop")

    def _are_others(self, key: ast.expr | None) -> bool:
        if picks_text_columns(self._program, key) and self._holds_no_text():
            return True
        named = column_names(self._program, key)
        return named is not None and self._columns is not None and named.isdisjoint(self._columns)


def _name_given_to(program: Program, value: ast.expr) -> str:
    """The one variable that it is assigned to, alone or as in `X, y = ..., ...`."""
    statement = program.statement(value)
    is_one = isinstance(statement, ast.Assign) and len(statement.targets) == 1
    names = filter(is_stored, program.names_in(statement) if is_one else ())
    return next((n.id for n in names if assigned_value(statement, n.id) is value), "")
