"""Finding the one split that a step's result goes to, with its rows still in their order."""

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.same_rows import SameRows, assignments, moves_rows
from leaklint.fixes.code.syntax import (
    called,
    calls_in,
    end,
    flattened,
    is_constant,
    name_of,
    receiver,
    root,
    shape,
    start,
    within,
)
from leaklint.fixes.code.variables import Mentions, may_change, variable
from leaklint.fixes.steps.splits import is_split_call

_CONSUMERS = frozenset(
    """fit fit_predict fit_resample fit_sample predict predict_proba score evaluate split cv train
    cross_val_score cross_val_predict cross_validate learning_curve DMatrix Dataset to_csv to_excel
    to_parquet to_pickle to_sql to_json dump save savez savetxt""".split()  # noqa: SIM905
)


class LaterSplit(NamedTuple):
    statement: ast.stmt
    node: ast.expr
    """A call of `train_test_split`, or the slice that takes the first rows."""
    bound: ast.expr | None
    same_rows: set[ast.Name]
    """The occurrences, from the step on, of tables that have the step's rows."""
    result: str = ""
    """The variable that a slice is assigned to."""
    is_only_use: bool = True
    """False if the step's result is also modelled whole, saved or returned."""
    is_only_split: bool = True


def split_after(
    program: Program, learners: list[ast.stmt], table: str, cuts: Collection[ast.AST] = ()
) -> tuple[ast.stmt, LaterSplit]:
    """The split, and the statement above it in whose place the rows can be named.

    `cuts` are splits that count even if they get the raw table, and the step comes to their parts.
    """
    for anchor in program.enclosing(learners[0]):
        search = _Search(program, table, learners, cuts)
        found = search.run(anchor)
        if found:
            require(not search.is_changed_by_helper, "a helper may change the table's rows")
            rebound = [n for n in program.names_in(anchor) if not isinstance(n.ctx, ast.Load)]
            is_steady = anchor is learners[0] or table not in map(name_of, rebound)
            require(is_steady, "the table is another in each turn of the loop")
            require(len({_options(one) for one in found}) == 1, "the table is split in two ways")
            return anchor, found[0]._replace(
                is_only_use=not search.elsewhere, is_only_split=len(found) == 1
            )
    raise Doubt("no split is known to get the same rows in the same order")


def second_split_of(program: Program, statement: ast.stmt, part: str) -> LaterSplit:
    """The `train_test_split` that divides a part again, which `statement` has just made."""
    found = _Search(program, part, [], ()).run_after(statement)
    is_one = len(set(map(_options, found))) == 1 and found[0].bound is None
    require(is_one, "no split is known to get the same rows in the same order")
    return found[0]._replace(is_only_split=len(found) == 1)


def _options(split: LaterSplit) -> object:
    keywords = getattr(split.node, "keywords", ())
    return shape(split.bound), frozenset(map(shape, keywords))


@remembered
def _notable(program: Program, table: Mentions) -> list[ast.Name]:
    """Without the statements that only give the table a column, which leaves its rows alone."""

    def is_column_write(name: ast.Name) -> bool:
        match program.statement(name):
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name.id))]):
                return True
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Subscript())) as call):
                return called(call) == "fillna" and name_of(root(call)) == name.id
        return False

    return [name for name in table.names if not is_column_write(name)]


class _Search:
    def __init__(
        self, program: Program, table: str, learners: list[ast.stmt], cuts: Collection[ast.AST]
    ) -> None:
        self._cuts = cuts
        self._program = program
        self._learners = learners
        self._rows = SameRows(program, table)
        self._affected: set[str] = set()
        """The variables whose values the step may have shaped."""
        self._same_rows: set[ast.Name] = set()
        self._found: list[LaterSplit] = []
        self.elsewhere = False

    @property
    def is_changed_by_helper(self) -> bool:
        """A call of it does not mention the table, so the search has passed over it."""
        program = self._program
        tables = {variable(program, name.id, name): name for name in self._same_rows}
        return any(
            moves_rows(program, getattr(scope, "name", ""), frozenset({name.id}))
            for table, name in tables.items()
            for scope in table.changing.by_scope
            if scope is not program.scope(name)
        )

    def run(self, anchor: ast.stmt) -> list[LaterSplit]:
        return self._run(chain([anchor], self._following(anchor)))

    def run_after(self, statement: ast.stmt) -> list[LaterSplit]:
        self._affected |= self._rows.tables
        return self._run(self._following(statement))

    def _following(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """Those of its block that have to do with a variable which is being followed."""
        program = self._program
        block, at = program.place(statement)
        while True:
            places = [start(one) for one in self._learners if start(one) >= end(block[at])]
            # Once the step has reached every table, it does not matter what else it reaches.
            is_settled = self._affected >= self._rows.tables
            for name in self._rows.tables if is_settled else self._rows.tables | self._affected:
                mentions = variable(program, name, statement)
                names = _notable(program, mentions) if is_settled else mentions.names
                first = bisect_left(names, end(block[at]), key=start)
                places += map(start, names[first : first + 1])
            if not places or min(places) >= end(block[-1]):
                return
            at = bisect_right(block, min(places), key=end)
            yield block[at]

    def _run(self, top: Iterable[ast.stmt]) -> list[LaterSplit]:
        for outermost in top:
            for statement in flattened([outermost]):
                surely = statement is outermost
                if statement in self._learners:
                    require(self._rows.tables, "the rows change between the steps")
                if not hasattr(statement, "body") and not hasattr(statement, "cases"):
                    self._visit(statement, surely)
                self._rows.run(statement, surely=surely)
                if not self._rows.tables:
                    return self._found
        return self._found

    def _visit(self, statement: ast.stmt, surely: bool) -> None:
        program = self._program
        names = program.names_in(statement)
        tables = [name for name in names if name.id in self._rows.tables]
        self._same_rows.update(tables)
        reads = any(n.id in self._affected and isinstance(n.ctx, ast.Load) for n in names)
        is_learner = statement in self._learners
        if isinstance(statement, ast.Expr) and not reads and not is_learner:
            return
        if reads and tables and not is_learner:
            self._note_uses(statement)
        elif (call := getattr(statement, "value", None)) in self._cuts and isinstance(
            call, ast.Call
        ):
            if is_split_call(program, call) and any(map(self._rows.keeps_rows, call.args)):
                self._found.append(LaterSplit(statement, call, None, self._same_rows))
        if reads or is_learner:
            fresh = (name for name in names if name.id not in self._affected)
            self._affected.update([name.id for name in fresh if may_change(program, name)])
        elif surely:
            self._affected -= {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def _is_result(self, node: ast.expr | None) -> bool:
        if node is None or not self._rows.keeps_rows(node):
            return False
        return bool(self._program.ids_in(node) & self._affected)

    def _note_uses(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Return) and statement.value:
            values = getattr(statement.value, "elts", [statement.value])
            self.elsewhere |= any(map(self._is_result, values))
        for call in self._program.calls_in(statement):
            given = [*call.args, *(one.value for one in call.keywords), receiver(call)]
            if is_split_call(self._program, call) and any(map(self._is_result, call.args)):
                self._found.append(LaterSplit(statement, call, None, self._same_rows))
            elif self._consumes(call):
                self.elsewhere |= any(map(self._is_result, given))
        for name, value in assignments(statement) if isinstance(statement, ast.Assign) else ():
            self._note_slice(statement, name, value)

    def _consumes(self, call: ast.Call) -> bool:
        """A transformer's `fit` only prepares the table further."""
        program, name = self._program, called(call)
        if name == "fit":
            return len(call.args) + len(call.keywords) > 1 or not self._transforms(call)
        helpers = program.functions(name)
        inner = (called(inner) for helper in helpers for inner in calls_in(helper))
        return name in _CONSUMERS or not _CONSUMERS.isdisjoint(inner)

    def _transforms(self, call: ast.Call) -> bool:
        program = self._program
        uses = [call, *program.mentions.get(name_of(root(call)), ())]
        return any(getattr(program.parents[use], "attr", "") == "transform" for use in uses)

    def _note_slice(self, statement: ast.stmt, name: str, value: ast.expr) -> None:
        node = receiver(value) if called(value) == "copy" else value
        if not isinstance(node, ast.Subscript):
            return
        rows = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) else node.slice
        table = node.value
        if isinstance(table, ast.Attribute) and table.attr == "iloc":
            table = table.value
        if isinstance(rows, ast.Slice) and rows.upper and not rows.step and self._is_result(table):
            if rows.lower is None or is_constant(rows.lower, 0):
                self._found.append(LaterSplit(statement, node, rows.upper, self._same_rows, name))


def tables_with_same_rows(
    program: Program, table: str, since: ast.stmt, until: ast.stmt
) -> set[str]:
    """The variables that hold, at `until`, the rows that a table had at `since`."""
    rows, done = SameRows(program, table), end(since)
    while True:
        notable = (_notable(program, variable(program, name, since)) for name in rows.tables)
        nearest = (name for names in notable for name in within(names, done, start(until))[:1])
        if (mention := min(nearest, key=start, default=None)) is None:
            return rows.tables
        statement = program.statement(mention)
        rows.run(statement, surely=program.dominates(statement, until))
        done = end(mention) if hasattr(statement, "body") else end(statement)
