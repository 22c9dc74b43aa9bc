"""Naming, above a split, the rows of a table that the split will give to training."""

import ast
import builtins
from contextlib import suppress
from itertools import islice

from leaklint.checks.detection import Detection
from leaklint.domain.experiments import Fit
from leaklint.domain.overlap import overlap
from leaklint.domain.rows import Between
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt, require
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.columns import columns_picked
from leaklint.fixes.code.constants import is_whole_number
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.same_rows import SameRows
from leaklint.fixes.code.syntax import (
    assigned_name,
    called,
    end,
    holds,
    is_constant,
    keyword,
    name_of,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.table_types import PANDAS, has_pandas_columns, type_of
from leaklint.fixes.code.variables import (
    definition,
    is_steady,
    may_change,
    owning_scope,
    value_of,
    variable,
)
from leaklint.fixes.edits.layout import comments_above, move, with_keyword
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.in_place import column_or_table
from leaklint.fixes.steps.later_split import (
    LaterSplit,
    second_split_of,
    split_after,
    tables_with_same_rows,
)
from leaklint.fixes.steps.splits import (
    as_split,
    cuts_after_step,
    draws_after_step,
    is_split_call,
    second_draw,
    splitter_at,
    training_side,
)

_REMINDER = "# The training rows of the split below. Keep the arguments of the two calls the same."
_MOST_EARLIER = 8
_UNKNOWN_YET = "the split's arguments are not known yet where the step learns"


class RowsThatWillTrain:
    def __init__(
        self,
        program: Program,
        change: Change,
        detection: Detection,
        steps: list[Step],
        table: str,
        call: ast.Call | None = None,
    ) -> None:
        """`call` is that of the helper which holds the steps, if they are not in line."""
        self._program = program
        self._change = change
        self._detection = detection
        self._table = table
        self._steps = steps
        self._learners = [program.statement(call or step.site.node) for step in steps]
        cuts = {fault.cut.site.node for fault in detection.faults if fault.cut}
        self._anchor, self._split = split_after(program, self._learners, table, cuts)
        change.is_unsafe_unless(self._split.is_only_use, "the transformed table is also used whole")
        self._slice = self._split if self._split.bound is not None else None
        """The first rows, which train, or are split again."""
        is_drawn = any(not cut.is_folds for cut in draws_after_step(detection))
        for fault in detection.faults if self._slice else ():
            require(self._feeds(fault.experiment.fit), "the first rows are not those that train")
        if self._slice and is_drawn:
            sliced = self._slice.statement
            self._split = second_split_of(program, sliced, self._slice.result)
        self._second = None if self._slice else self._second_split()
        """The split that takes validation rows from the first one's training side."""
        change.is_complete = self._second is not None or _is_last_split(detection)
        # The linter cannot tie `range(31962)` to a table, so it would not see what remains.
        is_seen = not self._slice or not is_drawn  # folds of the slice itself are
        require(change.is_complete or is_seen, "the training rows are divided again")
        self._made: dict[str, str] = {}

    def _second_split(self) -> LaterSplit | None:
        program, call = self._program, second_draw(self._detection)[0]
        first, draws = as_split(program, self._split.statement), draws_after_step(self._detection)
        if first is None or call is None or len(draws) != 2 or not self._split.is_only_split:
            return None
        for position in range(len(first.call.args)):
            part = first.parts(position, training_side(self._detection))[0]
            with suppress(Doubt):
                return second_split_of(program, first.statement, part)
        return None

    def _narrowing(self, name: str) -> list[str]:
        """The line that does to the training rows what the second split does."""
        if (second := self._second) is None:
            return []
        assert isinstance(second.node, ast.Call)
        splitter = splitter_at(self._program, self._change, second.node, self._anchor)
        options = ", ".join([name, *self._options(second, name)])
        return [f"{name} = {splitter}({options})[{second_draw(self._detection)[1]}]"]

    def _second_labels(self, node: ast.expr, rows: str) -> str:
        """`stratify=y_train`, where the first split made that."""
        program, first = self._program, as_split(self._program, self._split.statement)
        assert first is not None
        is_same = definition(program, name_of(node), program.statement(node)) is first.statement
        is_same &= is_steady(program, [name_of(node)], first.statement, program.statement(node))
        require(is_same and name_of(node) in first.targets, _UNKNOWN_YET)
        position, side = divmod(first.targets.index(name_of(node)), 2)
        require(side == training_side(self._detection), _UNKNOWN_YET)
        return f"{self._labels(first.call.args[position])}.iloc[{rows}]"

    def _feeds(self, fit: Fit) -> bool:
        """Whether a model's training rows are made from the slice, and it is not just any slice."""
        program, sliced = self._program, self._split.statement
        sites = [site.node for site in (fit.site, *fit.calls) if site.source is program.source]
        user = next((n for n in sites if program.dominates(sliced, program.statement(n))), None)
        if user is None:
            return False
        needed = program.ids_in(fit.data if fit.data and user is fit.site.node else user)
        if user is not fit.site.node and fit.site.source is program.source:  # a helper's globals
            helper, read = program.scope(fit.site.node), program.ids_in(fit.site.node)
            needed |= {name for name in read if owning_scope(program, name, helper) is not helper}
        for statement in reversed(program.between(sliced, program.statement(user))):
            names = [] if hasattr(statement, "body") else program.names_in(statement)
            if any(name.id in needed and may_change(program, name) for name in names):
                needed.update(name.id for name in names)
        return self._split.result in needed

    def positions(self) -> str:
        """What `iloc` takes."""
        return self._once("rows") if self._split.bound is None else f":{self._once('bound')}"

    def narrowed(self, data: ast.expr) -> dict[ast.expr, str]:
        """The replacement that restricts a step's data to the training rows."""
        program = self._program
        table = learning.table_in(program, data)
        whole = receiver(data) if called(data) == "dropna" else data
        require(SameRows(program, table.id).keeps_rows(whole), "the step learns from chosen rows")
        column = None if (picked := column_or_table(program, table)) is table else picked
        require(
            not column or has_pandas_columns(program, table), "the table is not known to be a frame"
        )
        if column is None and _is_pandas(program, table):
            column = table
        if column is None and self._split.bound is None:
            is_plain = not (self._slice or self._second) and self._learners == [self._anchor]
            require(is_plain, "the table is not known to be a frame")
            for step in self._steps:
                learning.require_splittable(program, step, table)
            return {table: self._once("table")}
        rows = self.positions()
        if column is None:
            return {table: f"{table.id}[{rows}]"}
        return {column: f"{program.quote(column)}.iloc[{rows}]"}

    def _once(self, what: str) -> str:
        if what not in self._made:
            makers = {"bound": self._bound, "table": self._training_table, "rows": self._rows}
            self._made[what] = makers[what]()
            self._change.is_unsafe_unless(what == "bound", "it repeats the split above the step")
        return self._made[what]

    def _training_table(self) -> str:
        name = f"{self._table}_{'fit' if 'train' in self._table else 'train'}"
        name = f"{name}_raw" if name in self._program.mentions else name
        return self._split_ahead(name, self._table)

    def _rows(self) -> str:
        if self._slice is not None:
            count = self._bound()
            is_count = count.isdigit() or count.startswith("len(") or count.endswith(".shape[0]")
            require(is_count and "-" not in count, "the number of training rows is not written out")
            earlier = self._earlier_rows(count) if count.isdigit() else ""
            return earlier or self._split_ahead("train_rows", f"range({count})")
        return self._earlier_rows() or self._split_ahead("train_rows", f"range(len({self._table}))")

    def _split_ahead(self, name: str, rows: str) -> str:
        program, change, call = self._program, self._change, self._split.node
        assert isinstance(call, ast.Call)
        options = ", ".join([rows, *self._options(self._split)])
        splitter = splitter_at(program, change, call, self._anchor)
        name = fresh_name(program, change, name)
        change.exclusive.add(call)
        side = training_side(self._detection)
        line = f"{name} = {splitter}({options})[{side}]"
        change.insert_before(self._anchor, _REMINDER, line, *self._narrowing(name))
        return name

    def _earlier_rows(self, count: str = "") -> str:
        """The variable of an earlier fix, if it draws from as many rows in the same way."""
        program, call = self._program, self._split.node
        assert isinstance(call, ast.Call)
        above = within(program.calls_by_name.get(called(call), []), (0, 0), start(self._anchor))
        for statement in map(program.statement, reversed(above[-_MOST_EARLIER:])):
            match statement:
                case ast.Assign(
                    targets=[ast.Name(id=name)],
                    value=ast.Subscript(
                        value=ast.Call(args=[ast.Call(args=[size]) as numbers]) as earlier,
                        slice=side,
                    ),
                ) if is_split_call(program, earlier) and called(numbers) == "range":
                    options = [f"{k.arg}={program.text(k.value)}" for k in earlier.keywords]
                    used = {name}.union(*(program.ids_in(k.value) for k in earlier.keywords))
                    below = [*islice(program.following(statement), bool(self._second))]
                    if (
                        (program.text(size) == count if count else self._is_as_many(size))
                        and program.dominates(statement, self._anchor)
                        and options == self._options(self._split)
                        and list(map(program.text, below)) == self._narrowing(name)
                        and is_constant(side, training_side(self._detection))
                        and is_steady(
                            program, used - {self._table}, [statement, *below][-1], self._anchor
                        )
                    ):
                        return name
        return ""

    def _is_as_many(self, size: ast.expr) -> bool:
        """An earlier fix has shown that its rows are those of the next split, if that is ours."""
        program, statement = self._program, self._program.statement(size)
        splits = program.calls_by_name[called(self._split.node)]
        between = within(splits, end(statement), start(self._split.node))
        is_next = len(between) <= bool(self._second)
        is_ours = is_next and _REMINDER in comments_above(program, statement)
        return is_ours or self._counts_table(size)

    def _counts_table(self, size: ast.expr) -> bool:
        """Whether it is the `len` of a table whose rows this one has kept since."""
        program = self._program
        if not isinstance(size, ast.Call) or called(size) != "len" or not size.args:
            return False
        counted, since = name_of(size.args[0]), program.statement(size)
        return self._table in tables_with_same_rows(program, counted, since, self._anchor)

    def _options(self, split: LaterSplit, rows: str = "") -> list[str]:
        """`rows` names the first split's training rows, for a second split."""
        program, call = self._program, split.node
        assert isinstance(call, ast.Call)
        seed = keyword(call, "random_state")
        is_seeded = seed is not None and is_whole_number(program, seed)
        options = []
        if not is_seeded and not is_constant(keyword(call, "shuffle"), False):
            # Two calls draw the same rows only from the same seed.
            is_once = split.is_only_split and not program.loops_around(split.statement)
            require(seed is None and is_once, "the split has no fixed seed")
            self._change.replaced[call] = with_keyword(program.quote(call), "random_state=0")
            options.append("random_state=0")
        for given in call.keywords:
            require(given.arg, _UNKNOWN_YET)
            if given.arg == "stratify" and not self._is_known(given.value):
                labels = (
                    self._second_labels(given.value, rows) if rows else self._labels(given.value)
                )
                options.append(f"stratify={labels}")
            else:
                value = (
                    given.value if self._is_known(given.value) else value_of(program, given.value)
                )
                require(value is given.value or isinstance(value, ast.Constant), _UNKNOWN_YET)
                require(self._is_known(value), _UNKNOWN_YET)
                options.append(f"{given.arg}={program.quote(value)}")
        return (
            sorted(options, key="random_state=0".__eq__)
            if call in self._change.replaced
            else options
        )

    def _is_known(self, node: ast.expr) -> bool:
        """Whether it has the same value above the step as at the split."""
        program, split = self._program, self._split.statement
        if self._second and holds(self._second.statement, node):
            split = self._second.statement
        for name in program.ids_in(node):
            touched = any(name == n.id for n in self._stores(self._anchor))
            if touched or not is_steady(program, [name], self._anchor, split):
                return False
        return self._table not in program.ids_in(node)

    def _stores(self, statement: ast.stmt) -> list[ast.Name]:
        return [n for n in self._program.names_in(statement) if not isinstance(n.ctx, ast.Load)]

    def _labels(self, node: ast.expr) -> str:
        """The column that the split stratifies by, as it is spelled above the step."""
        program, split = self._program, self._split.statement
        column = value_of(program, node)
        column = (
            column.value
            if isinstance(column, ast.Attribute) and column.attr == "values"
            else column
        )
        owner = getattr(column, "value", None)
        names = columns_picked(program, owner) if isinstance(owner, ast.Name) else None
        if self._slice or names is None or len(names) != 1:
            raise Doubt(_UNKNOWN_YET)
        taken = program.statement(column)
        now = history(program, name_of(owner), taken, names)
        is_same = now is not None and now == history(program, self._table, self._anchor, names)
        is_same &= taken is split or is_steady(program, [name_of(node)], taken, split)
        is_same &= name_of(owner) in tables_with_same_rows(
            program, self._table, self._anchor, taken
        )
        require(is_same, _UNKNOWN_YET)
        is_literal = isinstance(column, ast.Subscript) and isinstance(column.slice, ast.Constant)
        key = program.text(column.slice) if is_literal else repr(min(names))  # type: ignore[attr-defined]
        return f"{self._table}[{key}]"

    def _bound(self) -> str:
        bound = self._slice and self._slice.bound
        assert isinstance(bound, ast.expr)
        require(self._trains_on_first_rows(), "the training rows are not one leading slice")
        return self._program.quote(bound, self._lengths(bound))

    def _trains_on_first_rows(self) -> bool:
        sides = [cuts[0][1] for cuts in cuts_after_step(self._detection) if cuts]
        ranges = [side for side in sides if isinstance(side, Between)]
        faults = self._detection.faults
        if ranges:
            return all(side.start in (None, 0) for side in ranges)
        return all(overlap(f.step.rows[:1], f.experiment.fit.features.rows) for f in faults)

    def _lengths(self, node: ast.expr) -> dict[ast.expr, str]:
        """What makes a bound valid above the step. Variables that it needs move up there."""
        program, anchor = self._program, self._anchor
        replacements: dict[ast.expr, str] = {}
        for name in program.names_in(node):
            up = program.parents[name]
            is_length = called(up) == "len" or getattr(up, "attr", "") == "shape"
            if is_length and self._slice and name in self._slice.same_rows:
                require(called(up) == "len" or "shape[0]" in program.text(node), _UNKNOWN_YET)
                replacements |= {name: self._table} if name.id != self._table else {}
            elif not hasattr(builtins, name.id) and not self._is_known(name):
                given = definition(program, name.id, program.statement(name))
                stores = variable(program, name.id, name).stores.names
                if not isinstance(given, ast.Assign) or not assigned_name(given) or stores[1:]:
                    raise Doubt(_UNKNOWN_YET)
                require(
                    program.are_siblings(given, anchor) and start(given) > start(anchor),
                    _UNKNOWN_YET,
                )
                if given not in self._change.moved:
                    code = program.quote(given, self._lengths(given.value))
                    self._change.insert_before(anchor, *move(program, self._change, given, [code]))
        return replacements


def _is_pandas(program: Program, table: ast.Name) -> bool:
    is_used_so = getattr(program.parents[table], "attr", "") in ("iloc", "loc", "median", "mode")
    return is_used_so or type_of(program, table) in PANDAS


def _is_last_split(detection: Detection) -> bool:
    """Whether no second draw, such as that of folds, divides the training rows again."""
    draws = draws_after_step(detection)
    return len(draws) <= 1 and not any(cut.is_folds for cut in draws)
