"""For a step that learns from held-out rows, the one that did the same for the training rows."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.overlap import overlap
from leaklint.domain.steps import Step
from leaklint.fixes.change import require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import shape
from leaklint.fixes.steps import learning


def counterparts_of(program: Program, detection: Detection, step: Step) -> list[Step]:
    """The steps of its kind in the features of the models that it feeds, one for each place."""
    counterparts: dict[ast.AST, Step] = {}
    for fault in detection.faults:
        if fault.step.site.node is not step.site.node:
            continue
        require(fault.step.calls == step.calls, "the step is in a helper that is called twice")
        features = fault.experiment.fit.features
        require(not fault.step.bit & features.steps, "the step also shapes the training rows")
        for other in fault.record.ledger.steps_in(features.steps):
            if other.learner.name == fault.step.learner.name and overlap(other.rows, features.rows):
                require(other.site.node is not step.site.node, "one piece of code fits both sides")
                if other.site.source is program.source and isinstance(other.site.node, ast.Call):
                    counterparts[other.site.node] = other
    return list(counterparts.values())


def parts_of(detection: Detection, step: Step) -> list[Step]:
    """Every step that the same call fits, as a pipeline's call does."""
    records = {fault.record for fault in detection.faults}
    return [
        part
        for record in records
        for part in record.ledger.steps_in(record.ledger.next_bit - 1)
        if part.site == step.site
    ]


def _picks_rows(node: ast.Subscript) -> bool:
    """As an earlier fix does, with `.iloc[train_rows]` or `[:n]`."""
    is_by_position = getattr(node.value, "attr", "") == "iloc" and isinstance(node.slice, ast.Name)
    return is_by_position or isinstance(node.slice, ast.Slice)


def selection(program: Program, step: Step) -> set[str]:
    """The columns that a step's data picks from its table, however they are spelled."""
    data = learning.data_of(step)
    picked: set[str] = set()
    for node in ast.walk(data):
        if isinstance(node, ast.Subscript) and not _picks_rows(node):
            picked.update(map(shape, getattr(node.slice, "elts", [node.slice])))
        elif isinstance(node, ast.Attribute) and node.attr not in ("values", "iloc"):
            is_called = getattr(program.parents[node], "func", None) is node
            picked.add("" if is_called else shape(ast.Constant(node.attr)))
    return picked - {""}
