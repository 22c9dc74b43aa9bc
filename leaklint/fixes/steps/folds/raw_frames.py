"""A copy of a frame that keeps some columns as their steps found them, and its way to the folds."""

import ast
import json

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import column_names, concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_labels import labels_of
from leaklint.fixes.code.syntax import called, name_of, receiver
from leaklint.fixes.code.variables import changes, variable
from leaklint.fixes.edits.layout import operand
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps.folds.column_trail import Found
from leaklint.fixes.steps.folds.column_writes import ColumnWrite
from leaklint.fixes.steps.folds.frame_sources import RENUMBERING, RowChange

_LONGEST_LINE = 100
_REPEATING_LABELS = ("concat", "explode", "resample", "set_index", "melt", "stack", "append")
_NO_LABELS = "the rows may not have labels of their own"


class RawFrames:
    def __init__(self, program: Program, change: Change) -> None:
        self._program = program
        self._change = change
        self._copies: dict[object, str] = {}

    def write(
        self, trail: list[Found], features: ast.expr, user: ast.stmt, as_objects: list[Found]
    ) -> tuple[str, str, list[str]]:
        """The names of the copy and of the raw features, and the lines that make the latter."""
        copy, raw, lines = self._write(trail, features, user)
        if names := [name for found in as_objects for name in found.columns or ()]:
            key = _listed(list(dict.fromkeys(names)))
            lines.insert(0, f"{copy}[{key}] = {copy}[{key}].astype(object)")
        return copy, raw, lines

    def _write(
        self, trail: list[Found], features: ast.expr, user: ast.stmt
    ) -> tuple[str, str, list[str]]:
        first = trail[0]
        repeated = self._repeated(first, user)
        copy = self._copy(trail, repeated)
        has_other_rows = len(repeated) < len(first.row_changes)
        if not (has_other_rows or first.is_below_other_columns or first.is_below_other_writes):
            return copy, copy, []
        program = self._program
        raw = fresh_name(program, self._change, name_of(features) or "features", "raw")
        table = operand(program, features)
        if not first.is_below_other_writes:
            rows = f".loc[{table}.index, " if has_other_rows else "["
            columns = f"{table}.columns"
            match receiver(features) if called(features) == "copy" else features:
                case ast.Subscript(value=ast.Name(), slice=key) if column_names(program, key):
                    columns = program.text(key)
            return copy, raw, [f"{raw} = {copy}{rows}{columns}]"]
        return copy, raw, self._put_back(trail, raw, table, copy)

    def _repeated(self, first: Found, user: ast.stmt) -> tuple[RowChange, ...]:
        """What has to be done to the copy's rows too. Past that, the labels tell them apart."""
        program, each = self._program, first.row_changes
        count = max((at + 1 for at, one in enumerate(each) if one.again == RENUMBERING), default=0)
        has_labels = bool(each and labels_of(program, _read_of(program, first.write)))
        is_stacked = any(name in program.calls_by_name for name in _REPEATING_LABELS)
        if not (count or has_labels) and is_stacked:
            count = len(each)
        for one in each[:count]:
            is_once = program.are_siblings(one.statement, first.write.statement)
            require(one.again and is_once and one.statement is not user, _NO_LABELS)
            if one.is_by_label and not has_labels:
                require(not is_stacked, _NO_LABELS)
                self._change.risks.append("two rows may have the same label")
            has_labels |= one.again == RENUMBERING
        is_sure = has_labels or count == len(each)
        self._change.is_unsafe_unless(is_sure, "two rows may have the same label")
        return each[:count]

    def _copy(self, trail: list[Found], repeated: tuple[RowChange, ...]) -> str:
        """A frame that has each column as its first step found it."""
        program, change, first = self._program, self._change, trail[0].write
        key = repeated, *((one.write.statement, one.columns, one.recodings) for one in trail)
        if key in self._copies:
            return self._copies[key]
        copy = self._copies[key] = fresh_name(program, change, first.table.id, "raw")
        change.insert_before(first.statement, f"{copy} = {first.table.id}.copy()")
        for statement in dict.fromkeys(one.statement for one in repeated):
            own = [one for one in repeated if one.statement is statement]
            insert = change.insert_after if own[0].is_after else change.insert_before
            insert(statement, f"{copy} = {copy}{''.join(one.again for one in own)}")
        seen: set[str] = set()
        for found in trail:
            write, columns = found.write, list(found.columns or ())
            new = [name for name in columns if name not in seen]
            seen.update(new)
            is_changed = trail[0].is_below_other_writes and self._may_differ(first, write, new)
            if write.source or (new and is_changed):
                given = program.text(write.source) if write.source else _listed(new)
                line = f"{copy}[{_listed(new)}] = {write.table.id}[{given}]"
                change.insert_before(write.statement, line)
            for name in quoted(columns) if found.recodings else ():
                # The column has its new codes, and its old gaps.
                last, column = found.recodings[0], f"{copy}[{name}]"
                line = f"{column} = {last.table}[{name}].where({column}.notna())"
                change.insert_after(last.statement, line)
        return copy

    def _may_differ(self, first: ColumnWrite, write: ColumnWrite, columns: list[str]) -> bool:
        program, table = self._program, write.table.id
        if write.statement is first.statement:
            return False
        among = concerning(program, table, write.statement, frozenset(columns))
        since = changes(program, table, first.statement, write.statement, among)
        uses = variable(program, table, write.statement).changing.names
        is_listed = any(
            isinstance(program.parents[one], ast.List | ast.Tuple) and isinstance(one.ctx, ast.Load)
            for one in uses
        )
        return table != first.table.id or is_listed or any(since)

    def _put_back(self, trail: list[Found], raw: str, table: str, copy: str) -> list[str]:
        is_named = all(one.columns for one in trail)
        require(is_named, "the step's result is changed before the folds")
        names = list(dict.fromkeys(name for one in trail for name in one.columns or ()))
        lines, key = [f"{raw} = {table}.copy()"], _listed(names)
        if len(key) > _LONGEST_LINE // 3:
            listed = fresh_name(self._program, self._change, "raw_columns")
            lines, key = [*wrapped(f"{listed} = [", quoted(names), "]"), *lines], listed
        lines.append(f"{raw}[{key}] = {copy}[{key}]")
        return lines + [f"{raw} = {raw}[{table}.columns]"] * trail[0].may_be_dropped


def require_own_labels(program: Program, change: Change, frame: ast.expr) -> None:
    """Each of its rows is to be found by its label."""
    if not labels_of(program, frame):
        require(not any(name in program.calls_by_name for name in _REPEATING_LABELS), _NO_LABELS)
        change.risks.append("two rows may have the same label")


def _read_of(program: Program, write: ColumnWrite) -> ast.Name:
    """The frame, as the statement finds it."""
    names = program.names_in(program.statement(write.table))
    return [name for name in names if name.id == write.table.id][-1]


def quoted(names: list[str]) -> list[str]:
    return [json.dumps(name, ensure_ascii=False) for name in names]


def _listed(names: list[str]) -> str:
    return quoted(names)[0] if len(names) == 1 else f"[{', '.join(quoted(names))}]"


def wrapped(opening: str, items: list[str], ending: str, one_a_line: bool = False) -> list[str]:
    if len(whole := f"{opening}{', '.join(items)}{ending}") <= _LONGEST_LINE:
        return [whole]
    lines: list[str] = []
    for item in items:
        if lines and not one_a_line and len(lines[-1]) + len(item) + 2 <= _LONGEST_LINE:
            lines[-1] += f" {item},"
        else:
            lines.append(f"    {item},")
    return [opening, *lines, ending]
