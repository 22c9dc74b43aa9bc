"""LKL103, LKL104: a step on some columns, which only cross-validation needs, joins its model."""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.columns import column_names, loop_over
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    alike,
    argument,
    arguments,
    called,
    is_in_place,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import is_steady, readers, value_of
from leaklint.fixes.edits.layout import take_code
from leaklint.fixes.edits.naming import imported
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.column_path import ColumnPath
from leaklint.fixes.steps.folds.column_steps import BY_COLUMN
from leaklint.fixes.steps.folds.column_trail import column_trail
from leaklint.fixes.steps.folds.model_needs import needs_column_order, needs_frame
from leaklint.fixes.steps.folds.pipeline_members import fits_in_pipeline
from leaklint.fixes.steps.folds.stand_ins import whole_fill
from leaklint.fixes.steps.folds.validators import VALIDATORS, model_of, require_portable_options
from leaklint.fixes.steps.lookups import require_plain_mean, the_lookup

_NOT_COLUMNS = "the statement does more than replace some columns by the step's result"


def columns_into_pipeline(program: Program, detection: Detection) -> Change:
    change = Change()
    step, *others = learning.distinct_steps(program, detection)
    statement = program.statement(step.site.node)
    target, value = _target_and_value(statement)
    table, columns = name_of(target.value), column_names(program, target.slice)
    applies_if(
        table and columns and not others and not program.loops_around(statement), _NOT_COLUMNS
    )
    sites = dict.fromkeys(fault.experiment.fit.site.node for fault in detection.faults)
    calls = [call for call in sites if isinstance(call, ast.Call) and called(call) in VALIDATORS]
    applies_if(len(calls) == len(sites), "the folds are not those of `cross_val_score`")
    applies_if("validation_curve" not in map(called, calls), "a parameter is named")
    require(not has_other_name(program, table, statement), "the table also goes by another name")
    features = [argument(call, 1, "X") for call in calls]
    is_near = all(program.scope(call) is program.scope(statement) for call in calls)
    keys = (name for one in features if one for name in program.names_in(one))
    is_fixed = is_near and not any(loop_over(program, name) for name in keys)
    applies_if(is_fixed, "the folds may be given other columns each time")
    trails = (column_trail(program, one, program.statement(one)) for one in features if one)
    is_alone = detection.code == "LKL104" or not any(f.recodings for one in trails for f in one)
    applies_if(is_alone, "the folds also need other columns as they were")
    is_numeric = step.learner.name in ("mean", "median") and detection.code != "LKL104"
    ColumnPath(program, change, columns, is_numeric).only_to(table, statement, features)
    if detection.code == "LKL104":
        member = _target_encoder(program, change, detection, target, calls)
    else:
        learning.steps_of(program, detection, change)
        member = _member(program, change, step, target, value)
        change.removed.append(statement)
    key = program.quote(target.slice)
    is_list = isinstance(value_of(program, target.slice), ast.List | ast.BinOp)
    for call in calls:
        names = program.ids_in(target.slice) | program.ids_in(receiver(value) or value) - {table}
        is_same = is_steady(program, names, statement, program.statement(call))
        require(is_same, "the step or its columns change before the folds")
        require_portable_options(program, call, resamples=False)
        _wrap(program, change, call, f"({member}, {key if is_list else f'[{key}]'})", columns)
        change.exclusive.add(call)
    return change


def _target_and_value(statement: ast.stmt) -> tuple[ast.Subscript, ast.expr]:
    match statement:
        case ast.Assign(targets=[ast.Subscript() as target], value=value):
            return target, value
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Subscript() as target)) as call):
            if is_in_place(call):
                return target, call
    raise Inapplicable(_NOT_COLUMNS)


def _member(
    program: Program, change: Change, step: Step, target: ast.Subscript, value: ast.expr
) -> str:
    """The code of an estimator that does what the statement did."""
    statement, call = program.statement(value), learning.call_of(step)
    if isinstance(value, ast.Call) and (
        imputer := whole_fill(program, value, lambda one: alike(one, target))
    ):
        require(program.statement(call) is statement, _NOT_COLUMNS)
        return imputer.code(program, change, statement)
    data, subject = learning.data_of(step), learning.subject_of(call)
    is_same = isinstance(data, ast.Subscript) and alike(data.value, target.value)
    is_same &= column_names(program, getattr(data, "slice", None)) == column_names(
        program, target.slice
    )
    is_whole = call is value and called(call) == "fit_transform" and arguments(call) == [data]
    require(is_same and is_whole, _NOT_COLUMNS)
    require(fits_in_pipeline(program, subject), "a step may not work in a pipeline")
    if name := name_of(subject):
        is_private = not readers(program, name, statement)
        require(is_private and not has_other_name(program, name, statement), f"code needs `{name}`")
    return name or take_code(program, change, subject)


def _target_encoder(
    program: Program,
    change: Change,
    detection: Detection,
    target: ast.Subscript,
    calls: list[ast.Call],
) -> str:
    _, lookup = the_lookup(program, detection)
    require_plain_mean(program, lookup)
    statement, table = program.statement(lookup.node), lookup.table.id
    is_plain = program.parents[lookup.node] is statement and lookup.rows.id == table
    require(is_plain and name_of(target.value) == table, _NOT_COLUMNS)
    label = column_names(program, lookup.column) or frozenset()
    for call in calls:
        labels = value_of(program, argument(call, 2, "y") or call)
        if not isinstance(labels, ast.Subscript) or not alike(labels.slice, lookup.column):
            raise Doubt("the step learns from other labels than the model")
        now = history(program, name_of(labels.value), program.statement(labels), label)
        require(now and now == history(program, table, statement, label), "the labels change")
    change.replaced[lookup.node] = f"{table}[{program.quote(lookup.key)}].astype(str)"
    maker = imported(program, change, "sklearn.preprocessing.TargetEncoder", statement)
    return f'{maker}(target_type="continuous")'


def _wrap(
    program: Program, change: Change, call: ast.Call, entry: str, columns: frozenset[str] | None
) -> None:
    model, user = model_of(call), program.statement(call)
    match model:
        case ast.Call(args=[ast.Call(args=[ast.Tuple() as first, *_]) as earlier, _]) if called(
            earlier
        ) == BY_COLUMN and keyword(earlier, "remainder"):  # an earlier fix made it
            taken = [
                column_names(program, getattr(one, "elts", [None])[-1]) for one in earlier.args
            ]
            is_free = all(one and columns and one.isdisjoint(columns) for one in taken)
            require(is_free and "passthrough" in program.text(earlier), "a column has two steps")
            change.replaced[earlier] = program.quote(earlier).replace(
                program.text(first), f"{entry}, {program.text(first)}", 1
            )
            return
    is_free = not (needs_column_order(program) or needs_frame(program))
    require(is_free, "the model may need the order of its columns")
    by_column = imported(program, change, f"sklearn.compose.{BY_COLUMN}", user)
    maker = imported(program, change, "sklearn.pipeline.make_pipeline", user)
    first_step = f'{by_column}({entry}, remainder="passthrough")'
    change.replaced[model] = f"{maker}({first_step}, {program.quote(model)})"
