"""Calls of `train_test_split`, and which of their sides trains."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.domain.rows import Cut, CutKind, Side
from leaklint.fixes.change import Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.imports import imports_of, is_imported_by
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import alike, called, holds, is_unpacking, name_of, root
from leaklint.fixes.edits.naming import imported

SPLITTER = "train_test_split"


class Split(NamedTuple):
    statement: ast.Assign
    call: ast.Call
    targets: list[str]

    def parts(self, position: int, training_side: int) -> tuple[str, str]:
        """The names of the training and the held-out part of one argument."""
        pair = self.targets[2 * position : 2 * position + 2]
        require(all(self.targets.count(name) == 1 for name in pair), "a part has no name")
        return pair[training_side], pair[1 - training_side]

    def position_of(self, table: ast.expr) -> int:
        found = [at for at, given in enumerate(self.call.args) if alike(given, table)]
        applies_if(len(found) == 1, f"`{ast.unparse(table)}` is not what is split")
        return found[0]

    @property
    def results(self) -> list[ast.Name]:
        return list(getattr(self.statement.targets[0], "elts", ()))


def is_split_call(program: Program, node: ast.AST) -> bool:
    name = called(node)
    declared = program.declared.get(name, ())
    if not declared or not isinstance(getattr(node, "func", None), ast.Name):
        return name == SPLITTER
    sources = [source for source, _ in imports_of(program, name)]
    is_library = all(s.startswith("sklearn.") and s.endswith(f".{SPLITTER}") for s in sources)
    return is_library and len(sources) == len(declared)


def as_split(program: Program, statement: ast.stmt | None) -> Split | None:
    match statement:
        case ast.Assign(
            targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)], value=ast.Call() as call
        ) if is_split_call(program, call) and not is_unpacking(call):
            names = [name_of(target) for target in targets]
            if all(names) and len(names) == 2 * len(call.args):
                return Split(statement, call, names)
    return None


def splitter_at(program: Program, change: Change, call: ast.Call, earlier: ast.stmt) -> str:
    """How to call a split's function further up, where it may not be imported yet."""
    caught = (one for up in program.enclosing(earlier) for one in getattr(up, "handlers", ()))
    read = {name for one in caught for line in one.body for name in program.ids_in(line)}
    tables = {name for given in call.args for name in program.ids_in(given)}
    require(read.isdisjoint(tables), "the split may fail, and its handler needs the step's result")
    name = name_of(root(call.func))
    sources = [source for source, _ in imports_of(program, name)]
    if not sources or is_imported_by(program, name, earlier):
        return program.quote(call.func)
    is_function = sources[0].endswith(SPLITTER)
    qualified = sources[0] if is_function else f"sklearn.model_selection.{SPLITTER}"
    return imported(program, change, qualified, earlier)


def split_that_reads(
    program: Program, users: Iterable[ast.Name], above: ast.stmt, *, nested: bool = False
) -> tuple[Split, int, ast.Name]:
    """The first split of one of `users`, below a statement in its block, and that argument."""
    for user in users:
        statement = program.statement(user)
        split = as_split(program, statement)
        is_below = split and program.dominates(above, statement)
        if split and is_below and (nested or program.are_siblings(statement, above)):
            for position, given in enumerate(split.call.args):
                if holds(given, user):
                    return split, position, user
    raise Doubt("the result does not go straight to `train_test_split`")


def cuts_after_step(detection: Detection) -> list[tuple[tuple[Cut, Side], ...]]:
    """For each fault, how the step's rows were narrowed to those that the model trains on."""
    return [
        path.sides[min(learned.depth for learned in fault.step.rows) :]
        for fault in detection.faults
        for path in fault.experiment.fit.features.rows[:1]
        if fault.step.rows
    ]


def draws_after_step(detection: Detection) -> set[Cut]:
    """The splits and the folds. A `sample` of the training rows holds none out."""
    cuts = (cut for each in cuts_after_step(detection) for cut, _ in each)
    return {cut for cut in cuts if cut.is_folds or (cut.by_chance and cut.whole)}


def training_side(detection: Detection, beside_folds: bool = False) -> int:
    """0 unless the model trains on what `train_test_split` returns second.

    With `beside_folds`, the whole table may be cross-validated too, which is left to a second fix.
    """
    sides = {
        next((side for cut, side in cuts if _is_split(cut)), None)
        for cuts in cuts_after_step(detection)
        if not (beside_folds and cuts and cuts[0][0].is_folds)
    }
    side = sides.pop() if len(sides) == 1 else None
    if side not in (0, 1) or not isinstance(side, int):
        raise Inapplicable("the rows are not divided by one `train_test_split`")
    return side


def second_draw(detection: Detection) -> tuple[ast.AST | None, int]:
    """The one split that divides the training rows again, if any does, and its training side."""
    draws = ([step for step in cuts if _is_split(step[0])] for cuts in cuts_after_step(detection))
    found = {(cut.site.node, side) for each in draws for cut, side in each[1:]}
    call, side = found.pop() if len(found) == 1 else (None, 0)
    return (call, side) if isinstance(side, int) else (None, 0)


def has_no_folds(detection: Detection) -> bool:
    return not any(cut.is_folds for cuts in cuts_after_step(detection) for cut, _ in cuts)


def _is_split(cut: Cut) -> bool:
    return cut.kind in (CutKind.RANDOM, CutKind.FLAG) and bool(cut.whole)
