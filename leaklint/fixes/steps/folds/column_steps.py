"""Steps that overwrite some columns of a frame, as one `ColumnTransformer` and its raw table."""

import ast
from itertools import groupby
from typing import NamedTuple

from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.column_types import picks_text_columns
from leaklint.fixes.code.columns import column_names
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import called, end, name_of, shape, start, within
from leaklint.fixes.code.variables import is_steady, value_of, variable
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.folds.column_trail import Found, in_order
from leaklint.fixes.steps.folds.column_writes import ColumnWrite
from leaklint.fixes.steps.folds.model_needs import (
    has_numbered_columns,
    may_repeat_names,
    needs_column_order,
    needs_frame,
)
from leaklint.fixes.steps.folds.pipeline_members import changes_later, member_code
from leaklint.fixes.steps.folds.raw_frames import RawFrames, quoted, wrapped
from leaklint.fixes.steps.folds.recodings import leave_numbers
from leaklint.fixes.steps.folds.stand_ins import MODE, StandIn

BY_COLUMN = "make_column_transformer"
_Raw = tuple[str, str]
"""The names of the frame's raw copy, and of the features that are taken from it."""


class ColumnSteps(NamedTuple):
    raw: str
    """The features, with these columns as they were before the steps."""
    transformer: str
    ready: ast.stmt
    """The statement below which both names stand."""
    layout: str = ""
    """A second transformer, which gives the very columns that the features had."""


class ColumnStepsWriter:
    """The steps stay, for the code that needs their result. Folds that take one table share it."""

    def __init__(self, program: Program, change: Change, as_frame: bool) -> None:
        self._as_frame = as_frame or needs_frame(program) or needs_column_order(program)
        self._program = program
        self._change = change
        self._made: dict[tuple[ast.stmt, str], ColumnSteps] = {}
        self._frames = RawFrames(program, change)

    def write(
        self, trail: list[Found], features: ast.expr, user: ast.stmt, is_bare: bool
    ) -> ColumnSteps:
        """`is_bare`: the model was given an array of these features."""
        program, change = self._program, self._change
        ready = last_change(program, features, user)
        if (key := (ready, program.text(features))) in self._made:
            return self._made[key]
        is_named = all(one.columns for one in trail)
        require(
            is_named or not has_numbered_columns(program, user, False),
            "the columns may be named by numbers",
        )
        trail = [found._replace(write=self._as_recoded(found)) for found in trail]
        # An imputer refuses booleans, unless they are objects.
        flags = [one for one in trail if _is_mode(one.write) and one.columns]
        flags = [] if self._as_frame or not is_named else flags
        copy, raw, lines = self._frames.write(trail, features, user, flags)
        sure = MODE._replace(risk="")
        trail = [
            f._replace(write=f.write._replace(member=sure)) if f in flags else f for f in trail
        ]
        if self._as_frame or any(one.again for one in trail[0].row_changes):
            trail = [found._replace(write=_keeping_empty(found.write)) for found in trail]
        if is_bare and has_numbered_columns(program, user, True):
            lines.append(f"{raw}.columns = {raw}.columns.astype(str)")
            change.is_unsafe_unless(not may_repeat_names(program), "two columns may have one name")
        name = fresh_name(program, change, "column_steps")
        lines += self._transformers(trail, name, (copy, raw), ready)
        change.insert_after(_end_of_pair(program, ready, user), *lines)
        self._made[key] = ColumnSteps(raw, name, ready)
        return self._made[key]

    def _as_recoded(self, found: Found) -> ColumnWrite:
        """A fill is now given the column's last codes, which may be of another type."""
        write, is_text = found.write, found.write.takes_text(self._program)
        if _is_mode(write) and picks_text_columns(self._program, write.key):
            return write._replace(member=MODE._replace(risk=""))
        if not found.recodings:
            return write
        if not is_text and all(one.is_continuous for one in found.recodings):
            return write
        # A mean or a median of codes may be no code.
        is_sure = leave_numbers(found.recodings, not is_text)
        return write._replace(member=MODE._replace(risk="") if is_sure else MODE)

    def _transformers(self, trail: list[Found], name: str, raw: _Raw, at: ast.stmt) -> list[str]:
        """Where the code does not name the columns, two keys may share some, so they take turns."""
        stages = [trail]
        if not all(one.columns for one in trail):
            keys = groupby(trail, lambda one: bool(one.columns) or shape(one.write.key))
            stages = [list(stage) for _, stage in keys]
        if not stages[1:]:
            return self._transformer(trail, name, raw, at, self._as_frame)
        is_own = any(
            one.write.table.id in self._program.ids_in(one.write.key)
            for one in trail
            if one.write.key and not one.columns
        )
        require(not is_own, "the columns change")
        program, change, lines = self._program, self._change, []
        names = [fresh_name(program, change, "column_step") for _ in stages]
        for stage, own in zip(stages, names, strict=True):
            lines += self._transformer(
                stage, own, raw, at, self._as_frame or stage is not stages[-1]
            )
        maker = imported(program, change, "sklearn.pipeline.make_pipeline", at)
        return lines + wrapped(f"{name} = {maker}(", names, ")")

    def _transformer(
        self, trail: list[Found], name: str, raw: _Raw, at: ast.stmt, as_frame: bool
    ) -> list[str]:
        program, change = self._program, self._change
        maker = imported(program, change, f"sklearn.compose.{BY_COLUMN}", at)
        groups = self._groups(trail, raw, at, as_frame)
        entries = [f"({self._member(each, at)}, {key})" for each, key in groups]
        entries.append('remainder="passthrough"')
        if not as_frame:
            return wrapped(f"{name} = {maker}(", entries, ")", one_a_line=True)
        entries.append("verbose_feature_names_out=False")
        ending = ').set_output(transform="pandas")'
        return wrapped(f"{name} = {maker}(", entries, ending, one_a_line=True)

    def _member(self, writes: list[ColumnWrite], at: ast.stmt) -> str:
        program, change = self._program, self._change
        own = (write.member for write in writes if isinstance(write.member, ast.Name))
        require(not any(changes_later(program, one, at) for one in own), "the step changes")
        members = [
            write.member.code(program, change, at)
            if isinstance(write.member, StandIn)
            else member_code(program, change, write.member, write.learners[-1], at)
            for write in writes
        ]
        if len(members) == 1:
            return members[0]
        maker = imported(program, change, "sklearn.pipeline.make_pipeline", at)
        return f"{maker}({', '.join(members)})"

    def _groups(
        self, trail: list[Found], raw: _Raw, at: ast.stmt, as_frame: bool
    ) -> list[tuple[list[ColumnWrite], str]]:
        """The steps that run one after the other on the same columns, and the code of those."""
        program = self._program
        if not all(one.columns for one in trail):
            return [([one.write for one in trail], self._unnamed(trail, raw, at))]
        by_column: dict[str, list[ColumnWrite]] = {}
        for one in trail:
            for name in one.columns or ():
                by_column.setdefault(name, []).append(one.write)
        groups: dict[tuple[object, ...], tuple[list[ColumnWrite], list[str]]] = {}
        for name, writes in by_column.items():
            # In one frame with text, an imputer turns numbers into objects.
            is_alone = as_frame and writes[0].takes_text(program)
            likeness = (is_alone and name, *(_likeness(program, write) for write in writes))
            groups.setdefault(likeness, (writes, []))[1].append(name)
        for writes, names in groups.values():
            together = (column_names(program, w.key) for w in writes if not w.is_by_column(program))
            require(all(one == frozenset(names) for one in together), "a column has two steps")
        named = [(writes, self._named(writes[-1], names, at)) for writes, names in groups.values()]
        if trail[0].may_be_dropped:
            return [(each, f"[name for name in {key} if name in {raw[1]}]") for each, key in named]
        return named

    def _named(self, write: ColumnWrite, names: list[str], at: ast.stmt) -> str:
        program, key = self._program, write.key
        is_list = isinstance(key, ast.Name) and isinstance(value_of(program, key), ast.List)
        if (
            key
            and is_list
            and in_order(program, key) == names
            and not changes_later(program, key, at)
        ):
            if is_steady(program, [name_of(key)], write.statement, at):
                return name_of(key)
        return f"[{', '.join(quoted(names))}]"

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
        if any(one.is_below_other_columns for one in trail):
            return f"[name for name in {code} if name in {raw[1]}]"
        return f"list({code})" if is_looped or changes_later(program, key, at) else code


def last_change(program: Program, features: ast.expr, user: ast.stmt) -> ast.stmt:
    """From there on, the expression has the value that `user` gets."""
    names = program.ids_in(features)
    changing = (variable(program, name, user).changing.by_scope for name in names)
    earlier = (within(one.get(program.scope(user), []), (0, 0), start(user)) for one in changing)
    last = program.statement(max((each[-1] for each in earlier if each), key=start))
    for whole in program.enclosing(last):
        if program.dominates(whole, user) and is_steady(program, names, whole, user):
            return whole
    raise Doubt("the table changes")


def _keeping_empty(write: ColumnWrite) -> ColumnWrite:
    """An imputer would drop a column that has no value in a fold's rows."""
    if isinstance(write.member, StandIn) and write.member.maker == MODE.maker:
        options = f"{write.member.options}, keep_empty_features=True"
        return write._replace(member=write.member._replace(options=options))
    return write


def _is_mode(write: ColumnWrite) -> bool:
    return isinstance(write.member, StandIn) and write.member._replace(learners=()) == MODE


def _likeness(program: Program, write: ColumnWrite) -> object:
    """Equal for steps that can share an entry."""
    if isinstance(write.member, ast.expr):
        return value_of(program, write.member) if write.is_by_column(program) else write.statement
    return write.member[:2], write.member.risk


def _end_of_pair(program: Program, statement: ast.stmt, user: ast.stmt) -> ast.stmt:
    """The line that does the same to the held-out rows, or takes the labels, stays next to it."""
    below = next(program.following(statement), statement)
    calls = set(map(called, program.calls_in(below)))
    is_near = below.lineno == end(statement)[0] + 1 and isinstance(below, ast.Assign)
    is_near &= program.source.span(below).cell == program.source.span(statement).cell
    is_near &= end(below) < start(user)
    return below if is_near and calls <= {"transform", "fillna"} else statement
