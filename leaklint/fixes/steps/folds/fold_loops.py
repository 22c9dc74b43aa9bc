"""A hand-written loop over folds, and the places where it takes a fold's rows from a table."""

import ast
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.experiments import Experiment, Fit
from leaklint.domain.record import Record
from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import called, is_everything, is_stored, name_of, root, start
from leaklint.fixes.code.table_types import PANDAS, type_of
from leaklint.fixes.code.variables import value_of
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.steps.folds.searches import is_search
from leaklint.fixes.steps.folds.validators import VALIDATORS

NO_FOLDS = "the folds are made neither by scikit-learn nor by a plain loop"


class RowPick(NamedTuple):
    """`X[rows]`, `X.values[rows, :]` or `df.loc[rows, columns]`."""

    node: ast.Subscript
    table: ast.Name
    rows: ast.Name

    @property
    def indexer(self) -> str:
        name = getattr(self.node.value, "attr", "")
        return name if name in ("loc", "iloc") else ""

    @property
    def source(self) -> ast.expr:
        """What the rows are taken from."""
        return self.node.value.value if self.indexer else self.node.value  # type: ignore[attr-defined]

    @property
    def is_whole(self) -> bool:
        """Whether it takes every column of the variable itself."""
        keys = getattr(self.node.slice, "elts", [])
        return self.source is self.table and all(map(is_everything, keys[1:]))


class FoldLoop(NamedTuple):
    statement: ast.For
    train: str
    test: str
    """The names of the row numbers."""
    picks: tuple[RowPick, ...]

    def of(self, table: str, rows: str = "") -> list[RowPick]:
        return [one for one in self.picks if one.table.id == table and rows in ("", one.rows.id)]


def loop_around(program: Program, fit: Fit) -> FoldLoop | None:
    for site in (one for one in (fit.site, *fit.calls) if one.source is program.source):
        for up in program.ancestors(site.node):
            if isinstance(up, ast.For) and (loop := _as_fold_loop(program, up)):
                return loop
    return None


def loop_behind(program: Program, fit: Fit) -> FoldLoop | None:
    """The loop around it, or the one above it whose last turn has left its rows."""
    if called(fit.site.node) in VALIDATORS or is_search(program, fit.site.node):
        return None
    if loop := loop_around(program, fit):
        return loop
    if not any(path.cut and path.cut.is_folds for path in fit.features.rows):
        return None
    for site in (one for one in (fit.site, *fit.calls[::-1]) if one.source is program.source):
        above = (
            one
            for one in _fold_loops(program)
            if program.dominates(one.statement, program.statement(site.node))
        )
        if found := max(above, key=lambda one: start(one.statement), default=None):
            return found
    return None


@remembered
def _fold_loops(program: Program) -> list[FoldLoop]:
    statements = {program.statement(call) for call in program.calls_by_name.get("split", ())}
    found = (_as_fold_loop(program, one) for one in statements if isinstance(one, ast.For))
    return list(filter(None, found))


def loops_behind(program: Program, detection: Detection) -> list[FoldLoop]:
    """Loops over the same folds show one fault between them, so the others are looked for."""
    found = {
        loop
        for record, bit in {(fault.record, fault.step.bit) for fault in detection.faults}
        for loop, each in experiments_by_loop(program, record).items()
        if any(one.fit.features.steps & bit for one in each)
    }
    return sorted(found, key=lambda loop: start(loop.statement))


@remembered
def experiments_by_loop(program: Program, record: Record) -> dict[FoldLoop, list[Experiment]]:
    found: dict[FoldLoop, list[Experiment]] = {}
    for experiment in record.experiments:
        if loop := loop_behind(program, experiment.fit):
            found.setdefault(loop, []).append(experiment)
    return found


@remembered
def _as_fold_loop(program: Program, loop: ast.For) -> FoldLoop | None:
    """`for train, test in folds.split(X):`, which may be numbered, listed or shown as a bar."""
    target, folds = loop.target, value_of(program, loop.iter)
    while called(folds) in ("enumerate", "list", "tqdm") and getattr(folds, "args", None):
        if called(folds) == "enumerate":
            target = getattr(target, "elts", [target])[-1]
        folds = value_of(program, folds.args[0])  # type: ignore[attr-defined]
    match target:
        case ast.Tuple(elts=[ast.Name(id=train), ast.Name(id=test)]) if called(folds) == "split":
            uses = [name for name in program.names_in(loop) if name.id in (train, test)]
            if sum(map(is_stored, uses)) == 2:
                picks = (_pick_by(program, use) for use in uses)
                return FoldLoop(loop, train, test, tuple(filter(None, picks)))
    return None


def _pick_by(program: Program, rows: ast.Name) -> RowPick | None:
    up = program.parents[rows]
    if isinstance(up, ast.Tuple) and up.elts[0] is rows:
        up = program.parents[up]
    if isinstance(up, ast.Subscript) and isinstance(up.ctx, ast.Load):
        table = root(up.value)
        return RowPick(up, table, rows) if table and table is not rows else None
    return None


def by_position(
    program: Program, change: Change, table: ast.expr, code: str, is_dense: bool, user: ast.stmt
) -> str:
    """What takes row numbers in square brackets. `code` has the value of `table`."""
    found = type_of(program, table)
    if found in PANDAS:
        return f"{code}.iloc"
    if found in ("array", "vector", "sparse"):
        return code
    name = name_of(table) or program.text(table)
    require(found == "list" or is_dense, f"`{name}` may be sparse, or need its columns' names")
    return f"{imported(program, change, 'numpy.asarray', user)}({code})"
