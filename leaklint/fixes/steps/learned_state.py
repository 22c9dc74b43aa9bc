"""One piece of code that serves both sides, parted into learning a state and applying it."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Aspect, Change, Doubt, require
from leaklint.fixes.code.columns import columns_picked
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import INLINE_SCOPES, arguments, called, holds, keyword
from leaklint.fixes.code.variables import value_of, variable
from leaklint.fixes.edits.layout import take_code, without_keywords
from leaklint.fixes.edits.naming import imported, snake_case
from leaklint.fixes.steps import binning, learning
from leaklint.fixes.steps.fewer_rows import prepare_for_fewer_rows, require_negative_codes_allowed

_WORDS = {Kind.CODES: "classes", Kind.DUMMIES: "dummies"}


def state_name(program: Program, step: Step) -> str:
    """`age_median`, or `median` where a loop takes many columns."""
    table = learning.table_in(program, learning.data_of(step))
    named = columns_picked(program, table) or ()
    subject = [*named] if len(named) == 1 and min(named).isascii() else []
    word = "edges" if binning.is_binning(step) else _WORDS.get(step.kind, step.learner.name)
    return snake_case("_".join([*subject, word]))


def require_statement_of_its_own(program: Program, node: ast.expr) -> None:
    """So that a line above that statement runs just as often."""
    is_inline = any(isinstance(up, (*INLINE_SCOPES, ast.IfExp)) for up in program.ancestors(node))
    is_head = hasattr(program.statement(node), "body")
    require(not (is_inline or is_head), "the step may not always run")


def learned_and_applied(
    program: Program, change: Change, detection: Detection, step: Step, entry: str
) -> tuple[str, str]:
    """The code of the state, and what stands for the step once `entry` holds that."""
    call = learning.call_of(step)
    if binning.is_binning(step):
        return binning.edges_code(program, step), binning.binned_code(program, step, entry)
    if step.kind is Kind.DUMMIES:
        return f"{program.quote(call)}.columns", aligned_dummies(program, change, call, entry)
    for part in learning.parts_of(program, detection, step) if step.kind is not Kind.CODES else ():
        prepare_for_fewer_rows(program, change, part)
    if learning.is_statistic(step):
        return program.quote(learning.whole_statistic(program, step)), entry
    return _fitted(program, change, step, entry)


def aligned_dummies(program: Program, change: Change, call: ast.Call, columns: str) -> str:
    """A whole table's columns may differ by more than the dummies, as by the label."""
    require(called(call) == "get_dummies" and call.args, "the step's data is not in sight")
    table = learning.table_in(program, call.args[0])
    is_picked = columns_picked(program, table) and program.parents[table] is call.args[0]
    require(is_picked, "the two tables may not have the same columns")
    binning.require_shared_bins(program, call.args[0])
    change.alters(Aspect.COLUMNS, call)
    # Which category comes first depends on the rows, so the training columns decide that too.
    code = without_keywords(program, call, *["drop_first"] * bool(keyword(call, "drop_first")))
    absent = "0" if keyword(call, "dtype") else "False"
    return f"{code}.reindex(columns={columns}, fill_value={absent})"


def _fitted(program: Program, change: Change, step: Step, entry: str) -> tuple[str, str]:
    call, data = learning.call_of(step), learning.data_of(step)
    is_plain = learning.is_fitted(step) and called(call) == "fit_transform"
    require(is_plain and arguments(call) == [data], "the step is not one `fit_transform`")
    learning.require_splittable(program, step, data)
    subject, statement = learning.subject_of(call), program.statement(call)
    is_shared = False
    if isinstance(subject, ast.Name):
        own = variable(program, subject.id, subject)
        uses = [one for one in own.names if one not in own.stores.names]
        is_private = all(
            getattr(program.parents[one], "attr", "") in ("fit", "fit_transform") for one in uses
        )
        require(is_private, f"other code reads what `{subject.id}` learned")
        built = value_of(program, subject)
        loops = program.loops_around(statement)
        is_shared = (
            built is subject or uses != [subject] or not all(holds(one, built) for one in loops)
        )
    elif not isinstance(subject, ast.Call):
        raise Doubt("the fitted object is not a variable")
    code, rows = take_code(program, change, subject), program.quote(data)
    if step.kind is Kind.CODES:
        require(step.learner.name == "LabelEncoder", "an unseen category would raise an error")
        require_negative_codes_allowed(program)
        binning.require_shared_bins(program, data)
        change.alters(Aspect.RANGE, call)
        index = imported(program, change, "pandas.Index", statement)
        return f"{code}.fit({rows}).classes_", f"{index}({entry}).get_indexer({rows})"
    if is_shared:
        code = f"{imported(program, change, 'sklearn.base.clone', statement)}({code})"
    return f"{code}.fit({rows})", f"{entry}.transform({rows})"
