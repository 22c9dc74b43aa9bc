"""The first step of a pipeline whose features are still a frame: it treats columns one by one."""

import ast

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.columns import column_names
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, holds, name_of
from leaklint.fixes.code.table_types import has_pandas_columns, type_of
from leaklint.fixes.code.variables import is_steady
from leaklint.fixes.edits.layout import operand
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.folds.before_folds import Chain
from leaklint.fixes.steps.folds.column_steps import (
    BY_COLUMN,
    ColumnSteps,
    ColumnStepsWriter,
    last_change,
)
from leaklint.fixes.steps.folds.frame_sources import Dummies
from leaklint.fixes.steps.folds.model_needs import (
    has_numbered_columns,
    needs_column_order,
    needs_frame,
)
from leaklint.fixes.steps.folds.pipeline_members import changes_later
from leaklint.fixes.steps.folds.raw_frames import require_own_labels, wrapped
from leaklint.fixes.steps.folds.side_by_side import Part


class FirstStage:
    """Folds that take one table share its stage."""

    def __init__(self, program: Program, change: Change, has_loops: bool) -> None:
        self._program = program
        self._change = change
        self._columns = ColumnStepsWriter(program, change, as_frame=has_loops)
        self._for_dummies = ColumnStepsWriter(program, change, as_frame=True)
        self._made: dict[tuple[ast.stmt, str], ColumnSteps] = {}

    def write(self, chain: Chain) -> ColumnSteps:
        features, user, _ = chain.origin
        if not (chain.parts or chain.dummies or needs_column_order(self._program)):
            return self._columns.write(chain.trail, *chain.origin)
        ready = user if chain.parts else last_change(self._program, features, user)
        if chain.dummies and self._program.statement(chain.dummies.call) is user:
            ready = user
        if (key := (ready, self._program.text(features))) not in self._made:
            if chain.dummies:
                self._made[key] = self._with_dummies(chain, chain.dummies, ready)
            elif chain.parts:
                self._made[key] = self._side_by_side(chain, ready)
            else:
                self._made[key] = self._in_order(chain)
        return self._made[key]

    def _in_order(self, chain: Chain) -> ColumnSteps:
        """A `ColumnTransformer` moves its columns to the front, and the model may count them."""
        program, change = self._program, self._change
        features, user, _ = chain.origin
        require(
            not has_numbered_columns(program, user, True), "the columns may be named by numbers"
        )
        inner = self._columns.write(chain.trail, *chain.origin)
        types, name, frame = (
            fresh_name(program, change, one) for one in ("column_types", "layout", "frame")
        )
        maker = imported(program, change, "sklearn.preprocessing.FunctionTransformer", inner.ready)
        function = f"lambda {frame}: {frame}[{types}.index].astype({types}){self._as_given(chain)}"
        lines = wrapped(f"{name} = {maker}(", [function], ")")
        change.insert_after(inner.ready, f"{types} = {operand(program, features)}.dtypes", *lines)
        return inner._replace(layout=name)

    def _as_given(self, chain: Chain) -> str:
        """What makes an array of a frame, where the next step was given one."""
        if not chain.origin[2]:
            return ""
        given = chain.links[0].data if chain.links else chain.features
        require(type_of(self._program, given) == "array", "the type of the features is not known")
        return ".to_numpy()"

    def _with_dummies(self, chain: Chain, dummies: Dummies, ready: ast.stmt) -> ColumnSteps:
        """Each fold makes the dummies of its filled rows, and keeps those that the model had."""
        program, change, call = self._program, self._change, dummies.call
        features, made = chain.origin[0], program.statement(call)
        options = [one for one in call.keywords if one.arg != "drop_first"]
        names = {name for one in options for name in program.ids_in(one.value)}
        is_same = is_steady(program, names, made, chain.user) and assigned_name(made) not in names
        require(is_same, "the columns change")
        inner = self._for_dummies.write(chain.trail, dummies.data, made, False)
        table, word, raw = operand(program, features), name_of(features) or "features", inner.raw
        lines = []
        if dummies.has_other_rows:
            require_own_labels(program, change, dummies.data)
            raw = fresh_name(program, change, word, "raw")
            lines.append(f"{raw} = {inner.raw}.loc[{table}.index]")
        columns, name, frame = (
            fresh_name(program, change, one) for one in (f"{word}_columns", "dummies", "frame")
        )
        given = [frame, *(f"{one.arg}={program.quote(one.value)}" for one in options)]
        if any(found.recodings or found.write.takes_text(program) for found in chain.trail):
            # An imputer changes the types, on which the dummies and their names depend.
            types = fresh_name(program, change, "column_types")
            change.insert_before(made, f"{types} = {operand(program, dummies.data)}.dtypes")
            given[0] += f".astype({types})"
        encoded = f"{program.text(call.func)}({', '.join(given)})"
        maker = imported(program, change, "sklearn.preprocessing.FunctionTransformer", ready)
        function = f"lambda {frame}: {encoded}.reindex(columns={columns}, fill_value=0)"
        function += self._as_given(chain)
        lines += f"{columns} = {table}.columns", *wrapped(f"{name} = {maker}(", [function], ")")
        if ready is made and holds(features, call):  # the features have no variable yet
            change.insert_before(ready, *lines)
        else:
            change.insert_after(ready, *lines)
        return ColumnSteps(raw, inner.transformer, ready, name)

    def _side_by_side(self, chain: Chain, ready: ast.stmt) -> ColumnSteps:
        program, change, frame = self._program, self._change, chain.parts[0].frame.id
        require(not needs_frame(program), "the model may need the names of its columns")
        is_named = all(
            column_names(program, getattr(part.columns, "slice", None)) for part in chain.parts
        )
        require(
            is_named or not has_numbered_columns(program, ready, False),
            "the columns may be named by numbers",
        )
        require(has_pandas_columns(program, chain.parts[0].frame), f"`{frame}` may not be a frame")
        keys = (key for part in chain.parts if (key := getattr(part.columns, "slice", None)))
        held = [
            *keys,
            *(link.subject for part in chain.parts for link in part.links if name_of(link.subject)),
        ]
        require(
            not any(changes_later(program, one, ready) for one in held),
            "the step or its columns change",
        )
        entries = [f"({self._member(chain, part, ready)}, {part.key})" for part in chain.parts]
        stack = chain.origin[0]
        if not isinstance(stack, ast.Call) or package_of(program, stack) != "scipy":
            entries.append("sparse_threshold=0")
        raw, lines = frame, []
        if ready is not chain.user and (
            frame in (one.id for one in program.names_in(ready) if isinstance(one.ctx, ast.Store))
            or not is_steady(program, [frame], ready, chain.user)
        ):
            raw = fresh_name(program, change, frame, "raw")
            lines.append(f"{raw} = {frame}.copy()")
        name = fresh_name(program, change, "column_steps")
        maker = imported(program, change, f"sklearn.compose.{BY_COLUMN}", ready)
        lines += wrapped(f"{name} = {maker}(", entries, ")", one_a_line=True)
        change.insert_before(ready, *lines)
        return ColumnSteps(raw, name, ready)

    def _member(self, chain: Chain, part: Part, at: ast.stmt) -> str:
        program, change = self._program, self._change
        links = [*part.links[:-1], *(one._replace(is_densified=False) for one in part.links[-1:])]
        steps = list(Chain(program, links, part.columns, None, at).steps(change, at).values())
        if len(steps) < 2:
            return steps[0] if steps else '"passthrough"'
        maker = imported(program, change, "sklearn.pipeline.make_pipeline", at)
        return f"{maker}({', '.join(steps)})"
