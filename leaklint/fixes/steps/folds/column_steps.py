"""Steps that overwrite some columns of a frame, as one `ColumnTransformer` and its raw table."""

import ast
import json
from typing import NamedTuple

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.columns import column_names, concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_labels import labels_of
from leaklint.fixes.code.syntax import called, end, name_of, start, within
from leaklint.fixes.code.variables import changes, is_steady, value_of, variable
from leaklint.fixes.edits.layout import operand
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.fewer_rows import require_negative_codes_allowed
from leaklint.fixes.steps.folds.column_trail import Found, in_order
from leaklint.fixes.steps.folds.column_writes import ORDINAL, ColumnWrite, Role
from leaklint.fixes.steps.folds.model_needs import (
    has_numbered_columns,
    needs_column_order,
    needs_frame,
)
from leaklint.fixes.steps.folds.pipeline_members import member_code
from leaklint.fixes.steps.folds.stand_ins import StandIn

BY_COLUMN = "make_column_transformer"
_LONGEST_LINE = 100
_REPEATING_LABELS = ("concat", "explode", "resample", "set_index", "melt", "stack")
_Raw = tuple[str, str]
"""The names of the frame's raw copy, and of the features that are taken from it."""


class ColumnSteps(NamedTuple):
    raw: str
    """The features, with these columns as they were before the steps."""
    transformer: str
    ready: ast.stmt
    """The statement below which both names stand."""


class ColumnStepsWriter:
    """The steps stay, for the code that needs their result. Folds that take one table share it."""

    def __init__(self, program: Program, change: Change) -> None:
        self._program = program
        self._change = change
        self._made: dict[tuple[ast.stmt, str], ColumnSteps] = {}
        self._copies: dict[tuple[tuple[ast.stmt, object], ...], str] = {}

    def write(self, trail: list[Found], features: ast.expr, user: ast.stmt) -> ColumnSteps:
        program, change = self._program, self._change
        ready = self._last_change(features, user)
        if (key := (ready, program.text(features))) in self._made:
            return self._made[key]
        require(not needs_column_order(program), "the model may need the order of its columns")
        is_named = all(one.columns for one in trail)
        require(
            is_named or not has_numbered_columns(program), "the columns may be named by numbers"
        )
        self._require_alignment(trail[0])
        copy, table = self._copy(trail), operand(program, features)
        is_whole = not (trail[0].is_below_other_columns or trail[0].is_below_other_rows)
        if is_whole and not trail[0].is_below_other_writes:
            raw, lines = copy, []
        else:
            raw = fresh_name(program, change, name_of(features) or "features", "raw")
            lines = self._raw_table(trail, raw, table, copy)
        name = fresh_name(program, change, "column_steps")
        lines += self._transformer(trail, name, (copy, raw), ready)
        change.insert_after(_end_of_pair(program, ready, user), *lines)
        self._made[key] = ColumnSteps(raw, name, ready)
        return self._made[key]

    def _last_change(self, features: ast.expr, user: ast.stmt) -> ast.stmt:
        """From there on, the expression has the value that `user` gets."""
        program, names = self._program, self._program.ids_in(features)
        changing = (variable(program, name, user).changing.by_scope for name in names)
        earlier = (
            within(one.get(program.scope(user), []), (0, 0), start(user)) for one in changing
        )
        last = program.statement(max((each[-1] for each in earlier if each), key=start))
        for whole in program.enclosing(last):
            if program.dominates(whole, user) and is_steady(program, names, whole, user):
                return whole
        raise Doubt("the table changes")

    def _require_alignment(self, first: Found) -> None:
        """The raw values find their rows by label, unless they are all there and in order."""
        program = self._program
        if first.is_below_other_rows and not labels_of(program, _read_of(program, first.write)):
            is_repeated = any(name in program.calls_by_name for name in _REPEATING_LABELS)
            require(not is_repeated, "the rows may not have labels of their own")
            self._change.risks.append("two rows may have the same label")

    def _copy(self, trail: list[Found]) -> str:
        """A frame that has each column as its first step found it."""
        program, change, first = self._program, self._change, trail[0].write
        key = tuple((one.write.statement, one.columns) for one in trail)
        if key in self._copies:
            return self._copies[key]
        copy = self._copies[key] = fresh_name(program, change, first.table.id, "raw")
        change.insert_before(first.statement, f"{copy} = {first.table.id}.copy()")
        seen: set[str] = set()
        for write, columns, *_ in trail:
            new = [name for name in columns or () if name not in seen]
            seen.update(new)
            if write.role is Role.RECODES:
                column = f"{copy}[{_listed(list(columns or ()))}]"
                change.insert_after(write.statement, f"{column} = {column}{write.recoding}")
            elif new and trail[0].is_below_other_writes and self._may_differ(first, write, new):
                line = f"{copy}[{_listed(new)}] = {write.table.id}[{_listed(new)}]"
                change.insert_before(write.statement, line)
        return copy

    def _may_differ(self, first: ColumnWrite, write: ColumnWrite, columns: list[str]) -> bool:
        program, table = self._program, write.table.id
        among = concerning(program, table, write.statement, frozenset(columns))
        since = changes(program, table, first.statement, write.statement, among)
        return write.statement is not first.statement and (table != first.table.id or any(since))

    def _raw_table(self, trail: list[Found], raw: str, table: str, copy: str) -> list[str]:
        if not trail[0].is_below_other_writes:
            rows = f".loc[{table}.index, " if trail[0].is_below_other_rows else "["
            return [f"{raw} = {copy}{rows}{table}.columns]"]
        is_named = all(one.columns for one in trail)
        require(is_named, "the step's result is changed before the folds")
        names = list(dict.fromkeys(name for one in trail for name in one.columns or ()))
        lines, key = [f"{raw} = {table}.copy()"], _listed(names)
        if len(key) > _LONGEST_LINE // 3:
            listed = fresh_name(self._program, self._change, "raw_columns")
            lines, key = [*_wrapped(f"{listed} = [", _quoted(names), "]"), *lines], listed
        return [*lines, f"{raw}[{key}] = {copy}[{key}]"]

    def _transformer(self, trail: list[Found], name: str, raw: _Raw, at: ast.stmt) -> list[str]:
        program, change = self._program, self._change
        maker = imported(program, change, f"sklearn.compose.{BY_COLUMN}", at)
        entries = [
            f"({self._member(each, at)}, {key})" for each, key in self._groups(trail, raw, at)
        ]
        entries.append('remainder="passthrough"')
        if not needs_frame(program):
            return _wrapped(f"{name} = {maker}(", entries, ")", one_a_line=True)
        entries.append("verbose_feature_names_out=False")
        ending = ').set_output(transform="pandas")'
        return _wrapped(f"{name} = {maker}(", entries, ending, one_a_line=True)

    def _member(self, writes: list[ColumnWrite], at: ast.stmt) -> str:
        program, change = self._program, self._change
        if any(write.member is ORDINAL for write in writes):
            require_negative_codes_allowed(program)
        is_recoded = any(write.role is Role.RECODES for write in writes)  # to numbers, then
        members = [
            one._replace(risk="" if is_recoded else one.risk).code(program, change, at)
            if isinstance(one, StandIn)
            else member_code(program, change, one, write.learners[-1], at)
            for write in writes
            if (one := write.member) is not None
        ]
        if len(members) == 1:
            return members[0]
        maker = imported(program, change, "sklearn.pipeline.make_pipeline", at)
        return f"{maker}({', '.join(members)})"

    def _groups(
        self, trail: list[Found], raw: _Raw, at: ast.stmt
    ) -> list[tuple[list[ColumnWrite], str]]:
        """The steps that run one after the other on the same columns, and the code of those."""
        program = self._program
        if not all(one.columns for one in trail):
            keys = {one.write.key and ast.dump(one.write.key) for one in trail}
            require(len(keys) == 1, "a column may have two steps")
            return [([one.write for one in trail], self._unnamed(trail, raw, at))]
        by_column: dict[str, list[ColumnWrite]] = {}
        for one in trail:
            for name in one.columns or ():
                by_column.setdefault(name, []).append(one.write)
        groups: dict[tuple[object, ...], tuple[list[ColumnWrite], list[str]]] = {}
        for name, writes in by_column.items():
            # In one frame with text, an imputer turns numbers into objects.
            is_alone = needs_frame(program) and writes[0].takes_text(program)
            likeness = (is_alone and name, *(_likeness(program, write) for write in writes))
            groups.setdefault(likeness, (writes, []))[1].append(name)
        for writes, names in groups.values():
            together = (column_names(program, w.key) for w in writes if not w.is_by_column(program))
            require(all(one == frozenset(names) for one in together), "a column has two steps")
        return [(writes, self._named(writes[-1], names, at)) for writes, names in groups.values()]

    def _named(self, write: ColumnWrite, names: list[str], at: ast.stmt) -> str:
        program, key = self._program, write.key
        is_list = isinstance(key, ast.Name) and isinstance(value_of(program, key), ast.List)
        if is_list and in_order(program, key) == names:
            if is_steady(program, [name_of(key)], write.statement, at):
                return name_of(key)
        return f"[{', '.join(_quoted(names))}]"

    def _unnamed(self, trail: list[Found], raw: _Raw, at: ast.stmt) -> str:
        program, first = self._program, trail[0]
        if (key := first.write.key) is None:
            maker = imported(program, self._change, "sklearn.compose.make_column_selector", at)
            return f'{maker}(dtype_include="number")'
        # `df.columns[df.isna().any()]` has to be asked of the frame as the step found it.
        tables = (name for name in program.names_in(key) if name.id == first.write.table.id)
        own: dict[ast.expr, str] = dict.fromkeys(tables, raw[0])
        names = program.ids_in(key) - {first.write.table.id}
        is_same = is_steady(program, names, first.write.statement, at)
        require(is_same and not (own and trail[1:]), "the columns change")
        listed = value_of(program, key)
        is_one = isinstance(listed, ast.JoinedStr | ast.Name) or (
            isinstance(listed, ast.Subscript)
            and isinstance(listed.slice, ast.Constant | ast.UnaryOp)
        )
        is_looped = isinstance(first.write.statement, ast.For)
        require(is_looped or not is_one, "the columns are not known to be a list")
        code = program.quote(key, own)
        if first.is_below_other_columns:
            return f"[name for name in {code} if name in {raw[1]}]"
        return f"list({code})" if is_looped else code


def _likeness(program: Program, write: ColumnWrite) -> object:
    """Equal for steps that can share an entry."""
    if isinstance(write.member, ast.expr):
        return value_of(program, write.member) if write.is_by_column(program) else write.statement
    return write.member[:2] if write.member else write.role


def _read_of(program: Program, write: ColumnWrite) -> ast.Name:
    """The frame, as the statement finds it."""
    names = program.names_in(program.statement(write.table))
    return [name for name in names if name.id == write.table.id][-1]


def _quoted(names: list[str]) -> list[str]:
    return [json.dumps(name, ensure_ascii=False) for name in names]


def _listed(names: list[str]) -> str:
    return _quoted(names)[0] if len(names) == 1 else f"[{', '.join(_quoted(names))}]"


def _wrapped(opening: str, items: list[str], ending: str, one_a_line: bool = False) -> list[str]:
    if len(whole := f"{opening}{', '.join(items)}{ending}") <= _LONGEST_LINE:
        return [whole]
    lines: list[str] = []
    for item in items:
        if lines and not one_a_line and len(lines[-1]) + len(item) + 2 <= _LONGEST_LINE:
            lines[-1] += f" {item},"
        else:
            lines.append(f"    {item},")
    return [opening, *lines, ending]


def _end_of_pair(program: Program, statement: ast.stmt, user: ast.stmt) -> ast.stmt:
    """The line that does the same to the held-out rows, or takes the labels, stays next to it."""
    below = next(program.following(statement), statement)
    calls = set(map(called, program.calls_in(below)))
    is_near = below.lineno == end(statement)[0] + 1 and isinstance(below, ast.Assign)
    is_near &= program.source.span(below).cell == program.source.span(statement).cell
    is_near &= end(below) < start(user)
    return below if is_near and calls <= {"transform", "fillna"} else statement
