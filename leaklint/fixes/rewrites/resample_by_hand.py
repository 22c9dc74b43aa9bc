"""LKL105: a class that `resample` and `concat` enlarge is enlarged on the training side only."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.columns import column_names, dropped_columns
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import only_shows
from leaklint.fixes.code.syntax import (
    alike,
    assigned_name,
    called,
    is_constant,
    keyword,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import is_steady, readers, value_of
from leaklint.fixes.code.written_sizes import written_number
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.splits import Split, as_split

_NOT_PLAIN = "the rows are not one class that is drawn again and stacked with the other"
_ELSEWHERE = "the balanced table is changed or used before the split"


def resample_by_hand(program: Program, detection: Detection) -> Change:
    change = Change()
    change.is_complete = learning.has_one_cut(detection)
    draw = learning.call_of(learning.steps_of(program, detection, change)[0])
    is_plain = called(draw) == "resample" and package_of(program, draw) == "sklearn"
    applies_if(is_plain and len(draw.args) == 1, "the rows are not resampled by `resample`")
    require(
        not keyword(draw, "stratify") and not is_constant(keyword(draw, "replace"), False),
        _NOT_PLAIN,
    )
    table, column, rare = _one_class(program, draw.args[0])
    stack, stacked = _stack(program, draw, table, column, rare)
    since, real = program.statement(draw), fresh_name(program, change, table, "unbalanced")
    split = _split_of(program, change, stacked, real, column)
    is_same = is_steady(program, program.ids_in(draw.args[0]), since, stacked)
    require(is_same and assigned_name(since) not in program.ids_in(draw.args[0]), _NOT_PLAIN)
    drawn = (one for one in program.names_in(stack) if one.id == assigned_name(since))
    as_it_was = program.quote(stack, dict.fromkeys(drawn, program.quote(draw.args[0])))
    change.insert_before(stacked, f"{real} = {as_it_was}")

    paths = (path for fault in detection.faults for path in fault.experiment.fit.features.rows)
    sides = {side for path in paths for cut, side in path.sides if cut.site.node is split.call}
    require(sides == {0}, "the model does not train on the split's first side")
    features, labels = (split.parts(position, 0)[0] for position in (0, 1))
    mask, more, more_labels = (
        fresh_name(program, change, *words)
        for words in (["is_minority"], [features, "drawn"], [labels, "drawn"])
    )
    options = [f"{features}[{mask}]", f"{labels}[{mask}]", f"n_samples=(~{mask}).sum()"]
    if seed := keyword(draw, "random_state"):
        require(is_steady(program, program.ids_in(seed), since, split.statement), _NOT_PLAIN)
        options.append(f"random_state={program.quote(seed)}")
    concat = program.quote(stack.func)
    change.insert_after(
        split.statement,
        "# Balance the training rows alone.",
        f"{mask} = {labels} == {program.quote(rare)}",
        f"{more}, {more_labels} = {program.quote(draw.func)}({', '.join(options)})",
        f"{features} = {concat}([{features}[~{mask}], {more}])",
        f"{labels} = {concat}([{labels}[~{mask}], {more_labels}])",
    )
    change.alters(Aspect.LENGTH | Aspect.INDEX, *split.results)
    return change


def _one_class(program: Program, rows: ast.expr) -> tuple[str, ast.expr, ast.expr]:
    """The `df`, the `"left"` and the `1` of `df[df["left"] == 1]`."""
    match value_of(program, rows):
        case ast.Subscript(
            value=ast.Name(id=table),
            slice=ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant() as value]),
        ) if name_of(getattr(left, "value", None)) == table and (key := _key(left)):
            return table, key, value
    raise Inapplicable(_NOT_PLAIN)


def _key(column: ast.expr) -> ast.expr | None:
    if isinstance(column, ast.Attribute):
        return ast.Constant(column.attr)
    key = getattr(column, "slice", None)
    return key if isinstance(key, ast.Constant) else None


def _stack(
    program: Program, draw: ast.Call, table: str, column: ast.expr, rare: ast.expr
) -> tuple[ast.Call, ast.stmt]:
    drawn = program.statement(draw)
    for user in readers(program, assigned_name(drawn), drawn):
        match statement := program.statement(user):
            case ast.Assign(value=ast.Call(args=[ast.List(elts=[one, two])]) as stack) if (
                called(stack) == "concat" and user in (one, two) and assigned_name(statement)
            ):
                whole, key, common = _one_class(program, two if user is one else one)
                is_other = whole == table and alike(key, column) and not alike(common, rare)
                require(is_other and not keyword(stack, "axis"), _NOT_PLAIN)
                return stack, statement
    raise Doubt(_NOT_PLAIN)


def _split_of(
    program: Program, change: Change, stacked: ast.stmt, table: str, column: ast.expr
) -> Split:
    """The features and the labels are taken from `table`. Plots keep the balanced stack."""
    name, splits = assigned_name(stacked), set()
    for user in readers(program, name, stacked):
        statement = program.statement(user)
        if only_shows(program, statement, True):
            continue
        part, value = assigned_name(statement), getattr(statement, "value", None)
        require(part and program.are_siblings(statement, stacked), _ELSEWHERE)
        is_label = getattr(value, "value", None) is user and alike(_key(value), column)  # type: ignore[arg-type]
        is_rest = isinstance(value, ast.Call) and receiver(value) is user
        is_rest = is_rest and column_names(program, dropped_columns(value)) is not None  # type: ignore[arg-type]
        require(is_label or is_rest, _ELSEWHERE)
        change.replaced[user] = table
        for reader in readers(program, part, statement):
            below = program.statement(reader)
            if split := as_split(program, below):
                is_ours = len(split.call.args) == 2 and name_of(split.call.args[is_label]) == part
                require(is_ours and program.are_siblings(below, stacked), _ELSEWHERE)
                splits.add(below)
            else:
                is_layout = getattr(program.parents[reader], "attr", "") == "columns"
                require(is_layout or only_shows(program, below, True), _ELSEWHERE)
                change.alters(Aspect.LENGTH | Aspect.INDEX, *[reader] * (not is_layout))
    split = as_split(program, splits.pop()) if len(splits) == 1 else None
    if split is None or len(change.replaced) != 2:
        raise Doubt(_ELSEWHERE)
    sizes = (keyword(split.call, size) for size in ("train_size", "test_size"))
    require(
        not any(written_number(program, size) for size in sizes),
        "the split asks for a number of rows, and there would be fewer",
    )
    strata = keyword(split.call, "stratify")
    require(not strata or alike(strata, split.call.args[1]), _ELSEWHERE)
    return split
