"""Moving a step that writes some columns of a table to below the split."""

import ast

from leaklint.domain.steps import Kind, Step
from leaklint.fixes.change import Change, Doubt, Inapplicable, Line, applies_if, require
from leaklint.fixes.code.column_history import is_as_parsed
from leaklint.fixes.code.columns import (
    FRAME_ATTRIBUTES,
    column_names,
    is_column_key,
    positions_picked,
)
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.row_wise import NOT_ROW_WISE, RowWise, as_value, target_and_value
from leaklint.fixes.code.syntax import (
    alike,
    called,
    is_constant,
    is_everything,
    is_unpacking,
    keyword,
    name_of,
    receiver,
    root,
)
from leaklint.fixes.code.variables import definition, is_steady
from leaklint.fixes.code.views import shares_memory
from leaklint.fixes.edits.layout import move, move_unchanged
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.column_loops import column_loop, moved_in_loop
from leaklint.fixes.steps.column_path import CARRIED, ColumnPath
from leaklint.fixes.steps.followers import followers
from leaklint.fixes.steps.label_codes import label_encoding
from leaklint.fixes.steps.moved_step import MovedStep
from leaklint.fixes.steps.parts import Dividing, Parts

_OTHER_COLUMNS = "the step reads other columns than it writes"


def move_columns(program: Program, change: Change, step: MovedStep, divided: Dividing) -> Parts:
    target, last, written = step.target, step.statements[-1], root(step.target)
    if written is None or not _is_own_or_copy(program, step, written):
        raise Inapplicable(NOT_ROW_WISE)
    own = _written_key(program, step, written)
    position = None if is_column_key(program, own) else own
    step.require_row_wise()
    is_shared = position is not None and shares_memory(program, written.id, step.statements[0])
    require(not is_shared, "the table also goes by another name")
    table, columns = written.id, column_names(program, own)
    names = {table, name_of(step.table)}
    mentions = [n for one in step.statements for n in program.names_in(one) if n.id in names]
    keys = [_key(program, name) for name in mentions]
    is_in_own = all(
        alike(_bare(key), _bare(own)) or (columns and column_names(program, key) == columns)
        for key in keys
    )
    if not is_in_own:
        _copy_to_new_column(program, change, step, keys)
    is_same = is_steady(program, names, step.statements[0], last)
    require(is_same, "the table changes before the step is applied")
    is_numeric = all(map(_holds_numbers, step.steps))
    in_loop = column_loop(program, step.statements, table)
    loop = in_loop and in_loop.loop
    # A fitted object also takes numbers that are written as text, which `mean` refuses.
    may_be_text = learning.is_fitted(step.steps[0]) and not (
        columns and is_as_parsed(program, table, loop or step.statements[0], columns)
    )
    path = ColumnPath(program, change, columns, is_numeric, may_be_text, position)
    parts = divided(*path.to_split_with_others(table, loop or last))
    wholes = path.needed_below(parts.splits[0].statement, parts.last.statement)
    require(parts.rebound.isdisjoint(wholes), "the transformed table is also used elsewhere")
    is_refused = wholes and path.picks_rows and learning.is_fitted(step.steps[0])
    require(not is_refused, "the transformed table is also used elsewhere")
    step.require_undisturbed(parts.last.statement, parts.rebound)
    moving = [*step.statements, *(in_loop.reporting if in_loop else ())]
    following = followers(program, step.state_users, moving, parts)
    require(not any(table in program.ids_in(one) for one in following), "the table is shown")
    tables = [name for name in program.names_in(target) if name.id in names]
    code, _ = step.code_for(
        parts._replace(others=[*parts.others, *wholes]),
        lambda part: program.quote(target, dict.fromkeys(tables, part)),
    )
    if in_loop:
        require(not following and is_in_own, NOT_ROW_WISE)
        code = moved_in_loop(program, change, in_loop, code, parts)
    code += (line for one in path.recodings for line in _for_each(program, change, one, parts))
    lines = [line for one in following for line in move_unchanged(program, change, one)]
    change.insert_after(parts.last.statement, *code, *lines)
    return parts


def _is_own_or_copy(program: Program, step: MovedStep, written: ast.Name) -> bool:
    """`scaled = df.copy()`, and then `scaled[columns] = scaler.fit_transform(df[columns])`."""
    if alike(written, step.table):
        return True
    first = step.statements[0]
    given = definition(program, written.id, first)
    made = getattr(given, "value", None)
    if given is None or called(made) != "copy" or not alike(receiver(made), step.table):
        return False
    is_read = written.id in program.ids_in(step.value)
    return not is_read and is_steady(program, [written.id, name_of(step.table)], given, first)


def _written_key(program: Program, step: MovedStep, written: ast.Name) -> ast.expr:
    """The `"a"` of `df["a"] = ...` and of `df.loc[df["a"] < 0, "a"] = ...`, or a position."""
    key, target = _key(program, written), step.target
    picked = getattr(target, "value", None)
    is_indexer = getattr(picked, "attr", "") in ("loc", "iloc")
    if key is None or (getattr(picked, "value", None) if is_indexer else picked) is not written:
        raise Inapplicable(NOT_ROW_WISE)
    match target:
        case ast.Subscript(slice=ast.Tuple(elts=[rows, _])) if not is_everything(rows):
            is_mask = isinstance(rows, ast.Compare) or called(rows) in ("isnull", "isna")
            is_mask &= written.id in program.ids_in(rows) and getattr(picked, "attr", "") == "loc"
            is_scalar = name_of(step.value) in step.state or any(
                learning.whole_statistic(program, one) is step.value for one in step.steps
            )
            is_own = is_mask and is_scalar and RowWise(program, written, target).holds_for(rows)
            applies_if(is_own and all(map(learning.is_statistic, step.steps)), NOT_ROW_WISE)
    is_by_place = isinstance(getattr(target, "slice", None), ast.Tuple)
    is_by_place &= bool(positions_picked(key)) and getattr(picked, "attr", "") != "loc"
    applies_if(is_by_place or is_column_key(program, key), NOT_ROW_WISE)
    return key


def _key(program: Program, table: ast.Name) -> ast.expr | None:
    """The `"a"` of `df["a"]`, `df.a` or `df.loc[:, "a"]`, and the `1:3` of `X[:, 1:3]`."""
    column = program.parents[table]
    if isinstance(column, ast.Attribute) and column.attr not in FRAME_ATTRIBUTES:
        return ast.Constant(column.attr)
    is_indexer = getattr(column, "attr", "") in ("loc", "iloc")
    match getattr(program.parents[column] if is_indexer else column, "slice", None):
        case ast.Tuple(elts=[_, key]):
            return key
        case key:
            return None if is_indexer else key


def _bare(key: ast.expr | None) -> ast.expr | None:
    """The `column` of `df[[column]]`."""
    return key.elts[0] if isinstance(key, ast.List) and len(key.elts) == 1 else key


def _holds_numbers(step: Step) -> bool:
    """Whether it refuses words. It may still take numbers that are written as text."""
    if step.learner.name == "SimpleImputer":
        built = step.learner.built and step.learner.built.node
        is_known = isinstance(built, ast.Call) and not (built.args or is_unpacking(built))
        how = keyword(built, "strategy") if isinstance(built, ast.Call) else None
        return is_known and (how is None or is_constant(how, "mean", "median"))
    return step.kind in (Kind.SCALE, Kind.STATISTIC, Kind.IMPUTE) and step.learner.name != "mode"


def _for_each(program: Program, change: Change, statement: ast.stmt, parts: Parts) -> list[Line]:
    """A statement about columns of the whole table, once for each part."""
    target, value = target_and_value(statement)
    table = name_of(root(target))
    others = program.ids_in(statement) - {table}
    is_same = is_steady(program, others, statement, parts.last.statement)
    require(is_same and others.isdisjoint(parts.rebound), "code before the split cannot move")
    mentions = [name for name in program.names_in(statement) if name.id == table]
    lines, applied = [], {}
    if call := label_encoding(program, statement):
        encoder = program.quote(learning.subject_of(call))
        change.insert_before(statement, f"{encoder}.fit({program.quote(target)}.dropna())")
        applied[call.func] = f"{encoder}.transform"
    for part in (parts.training, *parts.others):
        on: dict[ast.expr, str] = {**dict.fromkeys(mentions, part), **applied}
        lines.append(f"{program.quote(target, on)} = {as_value(program, value, on)}")
    return move(program, change, statement, lines)


def _copy_to_new_column(
    program: Program, change: Change, step: MovedStep, keys: list[ast.expr | None]
) -> None:
    """`df["z"] = f(df["a"])`: the new column takes the raw values to the split."""
    target = step.target
    is_indexed = all(hasattr(key, "lineno") for key in keys)
    if not (isinstance(target, ast.Subscript) and is_indexed and alike(target.value, step.table)):
        raise Doubt(_OTHER_COLUMNS)
    read = [key for key in keys if key is not target.slice]
    literals = list(map(_bare, read))
    is_one = all(isinstance(one, ast.Constant) and alike(one, literals[0]) for one in literals)
    require(is_one and isinstance(target.slice, ast.Constant), _OTHER_COLUMNS)
    # A fitted object remembers the name of its column.
    last = step.statements[-1]
    is_private = not any(learning.is_read_before_refit(program, one, last) for one in step.state)
    require(is_private, _OTHER_COLUMNS)
    sources = [one for one in literals if one]
    step.renamed = dict.fromkeys(sources, program.text(target.slice))
    raw = f"{program.text(target.value)}[{program.text(sources[0])}]"
    change.insert_before(step.statements[-1], f"{program.text(target)} = {raw}{CARRIED}")
