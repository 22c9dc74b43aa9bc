"""What an expression does to the frame that it takes its rows from."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from leaklint.fixes.code.column_types import picks_text_columns
from leaklint.fixes.code.columns import column_names, dropped_columns, is_column_key, loop_over
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_labels import is_mask
from leaklint.fixes.code.syntax import (
    argument,
    called,
    is_constant,
    is_everything,
    is_in_place,
    is_unpacking,
    keyword,
    name_of,
    receiver,
    shape,
)
from leaklint.fixes.code.variables import value_of

_CHOOSING_ROWS = frozenset({"dropna", "drop_duplicates", "query", "sort_values", "sort_index"})
_FLOATS = ("float", "float32", "float64", "np.float32", "np.float64")
RENUMBERING = ".reset_index(drop=True)"


class RowChange(NamedTuple):
    """Code that drops, moves or renumbers rows."""

    statement: ast.stmt
    again: str
    """What does the same to another frame with these rows. Empty if nothing does."""
    is_by_label: bool = False
    is_after: bool = False
    """Whether that code has to stand below the statement."""


class Dummies(NamedTuple):
    call: ast.Call
    has_other_rows: bool

    @property
    def data(self) -> ast.expr:
        return self.call.args[0]


class Sources:
    """The sum of the expressions that have been followed, from the features upwards."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._kept: frozenset[str] | None = None
        self._dropped: set[str] = set()
        self.row_changes: list[RowChange] = []
        self.spoiled: set[str] = set()
        """The columns that do not reach the features under their names."""
        self.spoils_text = False
        self.recodes_text = False
        self.picks_columns = False
        self.unseen_picks = 0
        """How often the code does not show which columns it picks."""
        self.writes = False
        self.dummies: Dummies | None = None
        """Those of the features, if nothing but a choice of rows or columns comes after them."""

    def is_feature(self, column: str) -> bool:
        return column not in self._dropped and (self._kept is None or column in self._kept)

    def frame_of(self, node: ast.expr) -> ast.Name | None:
        program = self._program
        inner: ast.expr | None = None
        match node:
            case ast.Name():
                return node
            case ast.Subscript(value=ast.Attribute(value=table, attr="loc" | "iloc" as how)):
                rows, *columns = getattr(node.slice, "elts", None) or [node.slice]
                is_ours = name_of(rows).startswith(("train_index", "test_index"))
                if isinstance(node.slice, ast.List) or not (is_ours or self._chooses_rows(rows)):
                    return None
                self._note_rows(rows, f".{how}")
                inner = table if not columns or self._keep(columns[0]) else None
            case ast.Subscript(value=table, slice=key) if self._chooses_rows(key):
                inner = table
                self._note_rows(key, "")
            case ast.Subscript(value=table, slice=key):
                inner = table if self._keep(key) else None
            case ast.Call() if not program.functions(called(node)):
                inner = self._given_to(node)
        return self.frame_of(inner) if inner else None

    def _chooses_rows(self, key: ast.expr) -> bool:
        return isinstance(key, ast.Slice) or is_mask(self._program, key)

    def _note_rows(self, rows: ast.expr, indexer: str) -> None:
        if not is_everything(rows):
            code = self._program.text(rows)
            again = "" if "rand" in code else f"{indexer}[{code}]"
            self.row_changes.append(RowChange(self._program.statement(rows), again))

    def _names(self, key: ast.expr | None) -> frozenset[str] | None:
        """None also where they differ from one turn of a loop to the next."""
        program = self._program
        parts = (
            (one for name in program.names_in(key) for one in (name, value_of(program, name)))
            if key
            else ()
        )
        names = (name for part in parts for name in program.names_in(part))
        is_varied = any(loop_over(program, name) for name in names)
        return None if is_varied else column_names(program, key)

    def _keep(self, key: ast.expr) -> bool:
        program, value = self._program, value_of(self._program, key)
        match key:
            case ast.Slice() if is_everything(key):
                return True
            case ast.Compare(left=ast.Attribute(attr="columns"), ops=[ast.NotEq()]):
                return self.drop(key.comparators[0])
        self.picks_columns = True
        if (names := self._names(key)) is not None:
            self._kept = names if self._kept is None else names & self._kept
            return isinstance(value, ast.List | ast.BinOp)
        self.unseen_picks += 1
        is_listed = isinstance(value, ast.ListComp | ast.BinOp | ast.Call | ast.Attribute)
        is_listed |= isinstance(getattr(value, "slice", None), ast.Slice)
        return isinstance(value, ast.Slice | ast.List) or (
            is_listed and is_column_key(program, key)
        )

    def drop(self, key: ast.expr | None) -> bool:
        names = self._names(key)
        self._dropped |= names or set()
        self.picks_columns = True
        self.unseen_picks += names is None
        return True

    def _given_to(self, call: ast.Call) -> ast.expr | None:
        name, table, program = called(call), receiver(call), self._program
        if keyword(call, "ignore_index"):
            return None
        is_plain = len(call.args) == 1 and not is_unpacking(call) and not self.writes
        if (
            name == "get_dummies"
            and is_plain
            and all(one.again != RENUMBERING for one in self.row_changes)
        ):
            self.dummies = Dummies(call, bool(self.row_changes))
        if name in ("get_dummies", "concat", "join"):
            self.writes = True
            return self._widened(call)
        if name in ("replace", "rename", "fillna", "astype"):
            self.writes = True
            return table if self._leaves_numbers(call) else None
        if dropped := dropped_columns(call):
            return table if self.drop(dropped) else None
        if name == "select_dtypes":
            self.picks_columns = True
            self.unseen_picks += 1
            return table
        statement = program.statement(call)
        if name == "reset_index" and is_constant(keyword(call, "drop"), True) and not call.args:
            self.row_changes.append(RowChange(statement, RENUMBERING))
            return None if keyword(call, "level") else table
        is_shuffle = name == "sample" and not keyword(call, "replace")
        if (name in _CHOOSING_ROWS or is_shuffle or name == "drop") and not keyword(call, "axis"):
            result = table if table and is_in_place(call) else call
            again = "" if "sample(" in program.text(call) else f".loc[{program.text(result)}.index]"
            self.row_changes.append(RowChange(statement, again, True, result is table))
            return table if not keyword(call, "columns") and len(call.args) < 2 else None
        return table if name == "copy" else None

    def _widened(self, call: ast.Call) -> ast.expr | None:
        """The columns that it gains must not be ones that a step has overwritten."""
        program = self._program
        if called(call) == "get_dummies":
            listed = keyword(call, "columns")
            names = column_names(program, listed)
            self.spoiled |= names or set()
            self.spoils_text |= names is None
            is_known = listed is None or names is not None or picks_text_columns(program, listed)
            return argument(call, 0, "data") if is_known else None
        if called(call) == "join":
            parts = [receiver(call) or call, *call.args] if not call.keywords else []
        else:
            is_sideways = is_constant(keyword(call, "axis"), 1) and len(call.keywords) == 1
            parts = getattr(argument(call, 0), "elts", []) if is_sideways else []
        others = [one for one in parts if called(value_of(program, one)) != "get_dummies"]
        made = (value_of(program, one) for one in parts if one not in others)
        prefixes = [
            shape(p) for one in made if isinstance(one, ast.Call) and (p := keyword(one, "prefix"))
        ]
        return others[0] if len(others) == 1 and len(set(prefixes)) == len(prefixes) else None

    def _leaves_numbers(self, call: ast.Call) -> bool:
        """`df.replace("n/a", "no")`, or a call that leaves a column with no gaps as it is."""
        first = argument(call, 0, "to_replace", "dtype")
        match called(call):
            case "fillna":
                return True
            case "astype":
                return first is not None and ast.unparse(first).strip("'") in _FLOATS
            case "rename":
                names = keyword(call, "columns")
                if not isinstance(names, ast.Dict) or keyword(call, "index"):
                    return False
                return self._spoil([*names.keys, *names.values])
        self.recodes_text = True
        if isinstance(first, ast.Dict):  # `{"age": {0: 1}}`
            return self._spoil(first.keys)
        return column_names(self._program, first) is not None

    def _spoil(self, keys: Sequence[ast.expr | None]) -> bool:
        names = [column_names(self._program, key) for key in keys]
        self.spoiled.update(*filter(None, names))
        return None not in names
