"""The code of a learning step: its object or statistic, its data, and whether it carries over."""

import ast
from collections import defaultdict

from leaklint.checks.detection import Detection
from leaklint.domain.record import Record
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Change, Doubt, applies_if, require
from leaklint.fixes.code.columns import is_column_key
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    FITTING,
    INLINE_SCOPES,
    argument,
    assigned_name,
    called,
    is_constant,
    is_unpacking,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.table_types import type_of
from leaklint.fixes.code.variables import is_inline_variable, readers
from leaklint.fixes.edits.layout import take_code
from leaklint.fixes.edits.naming import fresh_name, snake_case
from leaklint.fixes.steps.fewer_rows import note_constant_columns, prepare_for_fewer_rows
from leaklint.libraries.step_making import STATISTICS


def steps_of(program: Program, detection: Detection, change: Change) -> list[Step]:
    """One for each place that learns, provided that what it learns suits any other rows.

    The change is told what learning from fewer rows does to the results.
    """
    steps = distinct_steps(program, detection)
    for step in steps:
        for part in parts_of(program, detection, step):
            prepare_for_fewer_rows(program, change, part)
        note_constant_columns(program, change, step)
    return steps


def parts_of(program: Program, detection: Detection, step: Step) -> list[Step]:
    """Every step that the same call fits, as a pipeline's call does."""
    records = dict.fromkeys(fault.record for fault in detection.faults)
    parts = (part for record in records for part in steps_at(program, record, step.site.node))
    return list({(part.kind, part.learner): part for part in parts}.values())


def steps_at(program: Program, record: Record, call: ast.AST) -> list[Step]:
    return _by_call(program, record)[call]


@remembered
def _by_call(program: Program, record: Record) -> defaultdict[ast.AST, list[Step]]:
    found: defaultdict[ast.AST, list[Step]] = defaultdict(list)
    for step in record.ledger.steps_in(record.ledger.next_bit - 1):
        found[step.site.node].append(step)
    return found


def distinct_steps(program: Program, detection: Detection) -> list[Step]:
    require(detection.faults, "the step is not in sight")
    for step in (fault.step for fault in detection.faults):
        require(step.site.source is program.source, "the step is in another file")
        applies_if(isinstance(step.site.node, ast.Call), "the step is not a call")
    return list({fault.step.site.node: fault.step for fault in detection.faults}.values())


def picks_no_rows(program: Program, name: ast.Name) -> bool:
    """Of a name in a step's data that is not its table: it is a function, or picks columns."""
    up = program.parents[name]
    call = program.parents[up] if isinstance(up, ast.Attribute) else up
    is_function = isinstance(call, ast.Call) and is_library_function(program, call)
    return (is_function and name not in getattr(call, "args", ())) or is_column_key(program, name)


def is_fitted(step: Step) -> bool:
    return step.learner.built is not None and called(step.site.node) in FITTING


def is_statistic(step: Step) -> bool:
    name = called(step.site.node)
    # A sum grows with the number of rows, and `describe` holds their count.
    is_size_free = name not in ("sum", "nansum", "describe")
    return step.learner.built is None and STATISTICS.get(name) is Kind.STATISTIC and is_size_free


def is_correlation(step: Step) -> bool:
    """`df.corr()`, by which the code goes on to choose columns."""
    call = step.site.node
    return called(call) == "corr" and not getattr(call, "args", ()) and step.learner.built is None


def call_of(step: Step) -> ast.Call:
    node = step.site.node
    if not isinstance(node, ast.Call) or is_unpacking(node):
        raise Doubt("the step's arguments are not written out")
    return node


def subject_of(call: ast.Call) -> ast.expr:
    subject = receiver(call)
    if subject is None:
        raise Doubt("the fitted object is not in sight")
    return subject


def data_of(step: Step) -> ast.expr:
    call = call_of(step)
    data = (
        argument(call, 0, "X", "raw_documents", "texts") if is_fitted(step) else step.learner.data
    )
    if data is None:
        raise Doubt("the step's data is not in sight")
    return data


def table_in(program: Program, data: ast.expr) -> ast.Name:
    """The `df` of `np.abs(df["a"].values)`."""
    while not isinstance(data, ast.Name):
        if isinstance(data, ast.Call) and data.args and is_library_function(program, data):
            data = data.args[0]
        elif isinstance(data, ast.Call | ast.Attribute | ast.Subscript):
            data = data.func if isinstance(data, ast.Call) else data.value
        else:
            raise Doubt("the step does not learn from one table")
    require(not is_inline_variable(program, data), "the step is applied to one piece at a time")
    require(data.id != "self", "the table is an attribute")
    return data


def whole_statistic(program: Program, step: Step) -> ast.expr:
    """The call, with the `[0]` that picks one of the modes."""
    call = call_of(step)
    up = program.parents[call]
    if isinstance(up, ast.Attribute) and up.attr in ("iloc", "values", "iat"):
        up = program.parents[up]
    is_picked = (
        isinstance(up, ast.Subscript) and is_constant(up.slice, 0) and step.learner.name == "mode"
    )
    return up if is_picked and isinstance(up, ast.expr) else call


def statistic_name(program: Program, change: Change, step: Step, table: str) -> str:
    keys = [
        node.value
        for node in ast.walk(data_of(step))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    subject = snake_case(keys[0]) if len(keys) == 1 and keys[0].isascii() else table
    return fresh_name(program, change, subject, called(step.site.node))


def object_name(program: Program, change: Change, maker: str) -> str:
    return fresh_name(program, change, snake_case(maker))


def has_one_cut(detection: Detection) -> bool:
    """Whether the rows that it trains on are never divided again."""
    return len({fault.cut for fault in detection.faults}) == 1


def may_be_iterator(program: Program, step: Step, raw: ast.expr) -> bool:
    """A vectoriser takes any iterable, such as a generator or a file. A split has to index it."""
    found = type_of(program, raw)
    require(found != "stream", f"`{program.text(raw)}` cannot be indexed, so it cannot be split")
    return not found and (step.kind is Kind.VOCABULARY or step.learner.name == "DictVectorizer")


def require_splittable(program: Program, step: Step, raw: ast.expr) -> None:
    require(not may_be_iterator(program, step, raw), f"`{program.text(raw)}` may be an iterator")


def own_name(program: Program, call: ast.Call) -> str:
    """The variable that holds the object after a fit."""
    statement = program.parents[call]
    returned = assigned_name(statement) if called(call) == "fit" else ""
    subject = subject_of(call)
    require(isinstance(subject, ast.Name | ast.Call), "the fitted object is not a variable")
    require(not returned or name_of(subject) in ("", returned), "the object has two names")
    return returned or name_of(subject)


def is_read_before_refit(program: Program, subject: str, statement: ast.stmt) -> bool:
    """Whether later code may use what an object has learned by the end of a statement."""
    refits: list[ast.stmt] = []
    for user in readers(program, subject, statement):
        below = program.statement(user)
        if getattr(program.parents[user], "attr", "") in ("fit", "fit_transform"):
            refits += [below] * (start(below) > start(statement))
        elif not any(program.dominates(one, below) for one in refits):
            return True
    return False


def fitted_name(program: Program, change: Change, step: Step) -> str:
    """The variable of a fitted object. One that has none gets one."""
    call = call_of(step)
    if name := own_name(program, call):
        return name
    subject = subject_of(call)
    name = object_name(program, change, step.learner.name)
    change.insert_before(program.statement(call), f"{name} = {take_code(program, change, subject)}")
    change.replaced[subject] = name
    return name


def fit_then_transform(
    program: Program, change: Change, call: ast.Call, data: ast.expr, narrowed: dict[ast.expr, str]
) -> None:
    subject, statement = subject_of(call), program.statement(call)
    fitted = f"{take_code(program, change, subject)}.fit({program.quote(data, narrowed)})"
    if isinstance(program.parents[call], ast.Expr):
        change.replaced[call] = fitted
        return
    uses = [name for name in program.names_in(statement) if name.id == name_of(subject)]
    is_inline = any(isinstance(up, (*INLINE_SCOPES, ast.IfExp)) for up in program.ancestors(call))
    if len(uses) == 1 and isinstance(statement, ast.Assign) and not is_inline:
        change.insert_before(statement, fitted)
        fitted = name_of(subject)
    change.replaced[call] = f"{fitted}.transform({program.quote(data)})"
