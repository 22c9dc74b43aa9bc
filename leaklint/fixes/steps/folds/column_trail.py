"""Following a table of features backwards, to the steps that overwrote some of its columns."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from leaklint.fixes.code.column_types import picks_text_columns
from leaklint.fixes.code.columns import column_names, columns_picked, dropped_columns
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.row_labels import is_mask
from leaklint.fixes.code.syntax import (
    argument,
    assigned_value,
    called,
    holds,
    is_constant,
    is_everything,
    is_in_place,
    keyword,
    name_of,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.variables import definition, is_steady, value_of, variable
from leaklint.fixes.steps.folds.column_writes import ColumnWrite, Role, column_writes
from leaklint.fixes.steps.splits import as_split

_LONGEST = 150
_CHOOSING_ROWS = frozenset({"dropna", "drop_duplicates", "query", "sort_values", "sort_index"})


class Found(NamedTuple):
    write: ColumnWrite
    columns: tuple[str, ...] | None
    """Those that become features. None where the code does not name them."""
    is_below_other_rows: bool
    """Whether rows are dropped or moved after it."""
    is_below_other_writes: bool
    """Whether code that no pipeline repeats changes the frame after it."""
    is_below_other_columns: bool
    """Whether columns are dropped after it."""


@remembered
def column_trail(program: Program, features: ast.expr, user: ast.stmt) -> list[Found]:
    """In the order of the code. Nothing else has changed these columns since, or the labels."""
    walk = _Walk(program)
    table = walk.source(features)
    while table is not None and len(walk.passed) < _LONGEST:
        table, user = walk.back(table, user)
    return walk.found[::-1]


class _Walk:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.found: list[Found] = []
        self.passed: set[ast.stmt] = set()
        self._waiting: list[Found] = []
        """Writes that only count if an earlier step has learned on their columns."""
        self._kept: frozenset[str] | None = None
        self._dropped: set[str] = set()
        self._spoiled: set[str] = set()
        self._spoils_text = False
        self._picks_rows = False
        self._picks_columns = False
        self._writes = False

    def back(self, table: ast.Name, user: ast.stmt) -> tuple[ast.Name | None, ast.stmt]:
        """One statement up: the last that changes the table before `user`."""
        program = self._program
        changing = variable(program, table.id, user).changing.by_scope.get(program.scope(user), [])
        earlier = within(changing, (0, 0), start(user))
        if not earlier or self._may_change_unseen(table, user):
            return None, user
        last = program.statement(earlier[-1])
        whole = next((up for up in program.enclosing(last) if program.dominates(up, user)), None)
        if whole is None or not is_steady(program, [table.id], whole, user):
            return None, user
        self.passed.add(whole)
        mentions = [one for one in earlier[-_LONGEST:] if holds(whole, one)]
        writes = column_writes(program, mentions[0]) if len(mentions) == 1 else []
        if writes and writes[0].statement is whole:
            return (table if all(map(self._take, reversed(writes))) else None), whole
        if whole is last and any(isinstance(one.ctx, ast.Store) for one in mentions):
            value = assigned_value(last, table.id)
            if split := as_split(program, last):
                value, self._picks_rows = split.call.args[split.targets.index(table.id) // 2], True
            return (self.source(value) if value else None), whole
        return (table if all(self._passes(one, whole) for one in mentions) else None), whole

    def _may_change_unseen(self, table: ast.Name, user: ast.stmt) -> bool:
        """`for frame in frames:`. What is written through a plain alias is seen."""
        given = definition(self._program, table.id, user)
        if given is None or name_of(assigned_value(given, table.id)):
            return False
        return has_other_name(self._program, table.id, user)

    def _is_feature(self, column: str) -> bool:
        return column not in self._dropped and (self._kept is None or column in self._kept)

    def _take(self, write: ColumnWrite) -> bool:
        """False where the code above cannot be followed."""
        program = self._program
        found = Found(write, None, self._picks_rows, self._writes, self._picks_columns)
        if (names := column_names(program, write.key)) is None:
            is_plain = not (self._writes or self._waiting) and write.role is Role.LEARNS
            if is_plain and (write.is_by_column(program) or not self._picks_columns):
                self.found.append(found)
                return True
            return self._spoil(write.key)
        wanted = [name for name in in_order(program, write.key) if self._is_feature(name)]
        later = [one for one in self._waiting if not names.isdisjoint(one.columns or ())]
        coded = {name for one in later for name in one.columns or ()}
        is_text = write.takes_text(program) and self._spoils_text and not coded.issuperset(wanted)
        is_whole = write.is_by_column(program) or len(wanted) == len(names)
        is_whole &= all(write.may_precede(program, one.write) for one in later)
        roles = {one.write.role for one in later}
        is_whole &= len(roles) < 2  # the raw column is recoded before any step
        free = tuple(name for name in wanted if name not in self._spoiled)
        if wanted and write.role is not Role.LEARNS:
            self._waiting.append(found._replace(columns=free))
            self._writes = True
        elif is_text or not is_whole or len(free) < len(wanted):
            self._spoil(write.key)
        elif wanted:
            self._add_waiting(free)
            self.found.append(found._replace(columns=free))
        return True

    def _add_waiting(self, columns: tuple[str, ...]) -> None:
        for at, one in enumerate(self._waiting):
            names = one.columns or ()
            if own := tuple(name for name in names if name in columns):
                self.found.append(one._replace(columns=own))
                self._waiting[at] = one._replace(columns=tuple(n for n in names if n not in own))

    def _spoil(self, key: ast.expr | None) -> bool:
        self._writes = True
        if (names := column_names(self._program, key)) is not None:
            self._spoiled |= names
            return True
        self._spoils_text = True
        return picks_text_columns(self._program, key)

    def _passes(self, mention: ast.Name, whole: ast.stmt) -> bool:
        """Any other change in place, which may stand in a branch or a loop."""
        program, up = self._program, self._program.parents[mention]
        if isinstance(up, ast.Assign) and up.value is mention:
            return True
        call = program.parents[up]
        if isinstance(call, ast.Call) and receiver(call) is mention:
            if program.statement(call) is not whole:
                return False
            if called(call) == "pop":
                return self._drop(argument(call, 0, "item"))
            return is_in_place(call) and self.source(call) is mention
        if isinstance(getattr(up, "ctx", None), ast.Del):
            return program.statement(up) is whole and self._drop(getattr(up, "slice", None))
        if (names := columns_picked(program, mention)) is not None:
            self._spoiled |= names
            self._writes = True
            return True
        return isinstance(up, ast.Subscript) and self._spoil(up.slice)

    def _drop(self, key: ast.expr | None) -> bool:
        names = column_names(self._program, key)
        self._dropped |= names or set()
        self._picks_columns = True
        return names is not None

    def source(self, node: ast.expr) -> ast.Name | None:
        """The frame that an expression takes its rows from, with their labels."""
        program = self._program
        inner: ast.expr | None = None
        match node:
            case ast.Name():
                return node
            case ast.Subscript(value=ast.Attribute(value=table, attr="loc" | "iloc"), slice=key):
                rows, columns = key.elts if len(getattr(key, "elts", ())) == 2 else (key, None)  # type: ignore[attr-defined]
                is_ours = name_of(rows).startswith(("train_index", "test_index"))
                is_known = is_ours or self._chooses_rows(rows)
                self._picks_rows |= not is_everything(rows)
                inner = table if is_known and (not columns or self._keep(columns)) else None
            case ast.Subscript(value=table, slice=key) if self._chooses_rows(key):
                inner, self._picks_rows = table, True
            case ast.Subscript(value=table, slice=key):
                inner = table if self._keep(key) else None
            case ast.Call() if not program.functions(called(node)):
                inner = self._given_to(node)
        return self.source(inner) if inner else None

    def _chooses_rows(self, key: ast.expr) -> bool:
        return isinstance(key, ast.Slice) or is_mask(self._program, key)

    def _keep(self, key: ast.expr) -> bool:
        program = self._program
        match key:
            case ast.Slice():
                return is_everything(key)
            case ast.Compare(left=ast.Attribute(attr="columns"), ops=[ast.NotEq()]):
                return self._drop(key.comparators[0])
        names = column_names(program, key)
        if names is None or not isinstance(value_of(program, key), ast.List | ast.BinOp):
            return False
        self._kept = names if self._kept is None else names & self._kept
        self._picks_columns = True
        return True

    def _given_to(self, call: ast.Call) -> ast.expr | None:
        name, table = called(call), receiver(call)
        if keyword(call, "ignore_index"):
            return None
        if name == "get_dummies":
            listed = keyword(call, "columns")
            self._writes, self._spoils_text = True, self._spoils_text or listed is None
            return argument(call, 0, "data") if listed is None or self._spoil(listed) else None
        if name == "concat" and is_constant(keyword(call, "axis"), 1) and len(call.keywords) == 1:
            first, *others = getattr(argument(call, 0), "elts", None) or [None]
            # The columns that it gains must not be ones that a step has overwritten.
            made = (called(value_of(self._program, one)) for one in others)
            self._writes = True
            return first if all(one == "get_dummies" for one in made) else None
        if name == "replace":  # `df.replace("n/a", "no")` leaves numbers alone
            old = argument(call, 0, "to_replace")
            words = [key or old for key in old.keys] if isinstance(old, ast.Dict) else [old]
            return table if self._replaces_text(old, words) else None
        if dropped := dropped_columns(call):
            return table if self._drop(dropped) else None
        is_shuffle = name == "sample" and not keyword(call, "replace")
        if (name in _CHOOSING_ROWS or is_shuffle or name == "drop") and not keyword(call, "axis"):
            self._picks_rows = True
            return table if not keyword(call, "columns") and len(call.args) < 2 else None
        return table if name == "copy" else None

    def _replaces_text(self, old: ast.expr | None, words: Sequence[ast.expr | None]) -> bool:
        names = [column_names(self._program, word) for word in words]
        if None in names:
            return False
        if isinstance(old, ast.Dict):  # `{"age": {0: 1}}`
            self._spoiled.update(*filter(None, names))
        self._writes = self._spoils_text = True
        return True


def in_order(program: Program, key: ast.expr | None) -> list[str]:
    """A key's columns, as the code first mentions them."""
    return sorted(column_names(program, key) or (), key=lambda n: program.strings.get(n, (0, 0)))
