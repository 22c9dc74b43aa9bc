"""Steps that other code needs stay above a loop over folds, which fits copies of them."""

import ast
import re

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Kind
from leaklint.fixes.change import Aspect, Change, Doubt, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.spreading import weights_read
from leaklint.fixes.code.syntax import (
    FITTING,
    assigned_name,
    called,
    holds,
    name_of,
    receiver,
    start,
)
from leaklint.fixes.code.table_types import DENSE_STEPS, type_of
from leaklint.fixes.code.variables import may_change, readers, value_of
from leaklint.fixes.edits.naming import fresh_name, imported
from leaklint.fixes.steps.folds.before_folds import Chain, RawNames
from leaklint.fixes.steps.folds.fold_loops import (
    FoldLoop,
    RowPick,
    by_position,
    experiments_by_loop,
)
from leaklint.fixes.steps.folds.model_needs import has_numbered_columns
from leaklint.fixes.steps.folds.tracing import chain_behind
from leaklint.fixes.steps.folds.within_folds import kinds_in

_OTHER_ROWS = "each fold's model is also given rows that the step above the loop has transformed"


def chain_of_loop(
    program: Program, change: Change, loop: FoldLoop, learners: set[ast.stmt], by_column: bool
) -> Chain:
    """Of the one table, among those that the loop takes rows from, that the steps have made."""
    tables = {one.table.id: one for one in loop.picks if one.rows.id == loop.train}
    doubt = Doubt("the features are not in sight")
    for at, (name, pick) in enumerate(tables.items()):
        labels = next((one.source for other, one in tables.items() if other != name), None)
        try:
            chain_behind(
                program, Change(), (pick.table, labels), loop.statement, learners, by_column
            )
        except Doubt as error:
            doubt = doubt if at else error
        else:
            return chain_behind(
                program, change, (pick.table, labels), loop.statement, learners, by_column
            )
    raise doubt


def refit_in_each_turn(
    program: Program,
    change: Change,
    detection: Detection,
    loop: FoldLoop,
    chain: Chain,
    raw_names: RawNames,
) -> None:
    table, statement = name_of(chain.features), loop.statement
    picks = [one for one in loop.of(table) if not _is_one_column(one)]
    applies_if(picks and not chain.resamples, "the rows are resampled above the loop")
    uses = (one for one in program.names_in(statement) if one.id == table)
    require(not any(may_change(program, one) for one in uses), "the table changes")
    kinds = kinds_in(program, detection, chain)
    require(Kind.TARGET not in kinds, "a training row's own label would stay in its encoding")
    if kinds - {Kind.IMPUTE}:
        _require_folds_alone(program, detection, loop)
        if not _keeps_no_model(program, statement):
            require(kinds <= {Kind.SCALE, Kind.IMPUTE}, "each fold would have other columns")
            is_saved = any(name.startswith(("dump", "save")) for name in program.calls_by_name)
            change.is_unsafe_unless(not is_saved, "a fold's model may be saved without its step")
    chain.is_needed = True
    raw = chain.raw_features(change, raw_names)
    steps = list(chain.steps(change, statement).values())
    if chain.trail and not chain.links:
        rows = f"{raw}.{picks[0].indexer or 'iloc'}[{loop.train}]"
        code = f"{_joined(program, change, steps, statement)}.fit({rows}).transform({raw})"
        code += "" if chain.columns and chain.columns.layout else f"[{raw}.columns]"
        is_named = chain.origin[2] or not has_numbered_columns(program, statement, True)
        change.is_unsafe_unless(is_named, "a column may be named by a number, or like another")
        if chain.origin[2]:
            require(
                type_of(program, chain.features) == "array", f"the type of `{table}` is not known"
            )
            code += "" if chain.columns and chain.columns.layout else ".to_numpy()"
        elif any(found.recodings or not found.columns for found in chain.trail):
            # An imputer makes floats of whole numbers.
            code += f".astype({table}.dtypes)"
    else:
        code = _whole_table(program, change, loop, chain, raw, steps)
        code = _like_the_table(program, change, chain, picks, code, kinds)
    _require_same_in_each_turn(program, loop, code)
    name = fresh_name(program, change, table, "fold")
    change.insert_before(statement.body[0], f"{name} = {code}")
    change.replaced |= {pick.table: name for pick in picks}
    for one in [one for one in change.altered if one.node is chain.features]:
        is_read = one.aspects & Aspect.COLUMNS and weights_read(program, statement)
        require(not is_read, "each fold would have other columns")
        change.altered.remove(one)
        change.altered += (one._replace(node=pick.node, goes_on=True) for pick in picks)


def _require_same_in_each_turn(program: Program, loop: FoldLoop, code: str) -> None:
    names = set(re.findall(r"(?<![\w.])\w+", code)) - {loop.train}
    for use in (one for one in program.names_in(loop.statement) if one.id in names):
        is_fitted = getattr(program.parents[use], "attr", "") in FITTING
        require(is_fitted or not may_change(program, use), f"`{use.id}` changes in the loop")


def _is_one_column(pick: RowPick) -> bool:
    """`df["target"].iloc[rows]`."""
    keys = getattr(pick.source, "slice", None), *getattr(pick.node.slice, "elts", ())
    return any(isinstance(key, ast.Constant) for key in keys)


def _joined(program: Program, change: Change, steps: list[str], user: ast.stmt) -> str:
    if not steps[1:]:
        return steps[0]
    maker = imported(program, change, "sklearn.pipeline.make_pipeline", user)
    return f"{maker}({', '.join(steps)})"


def _whole_table(
    program: Program, change: Change, loop: FoldLoop, chain: Chain, raw: str, steps: list[str]
) -> str:
    user = loop.statement
    require(not chain.picks, "the step's result is changed before the folds")
    fitted = _joined(program, change, steps, user)
    if any(one.isidentifier() for one in steps):  # other code needs it as it was fitted
        fitted = f"{imported(program, change, 'sklearn.base.clone', user)}({fitted})"
    if chain.columns:
        rows = f"{raw}.iloc"
    else:
        first = chain.links[0]
        is_dense = program.text(value_of(program, first.subject)).endswith(DENSE_STEPS)
        rows = by_position(program, change, first.data, raw, is_dense, user)
    given = [f"{rows}[{loop.train}]"]
    if any(link.taught for link in chain.links):
        labels = (one for one in loop.picks if one.source is chain.labels)
        given.append(program.quote(next(labels).node))
    return f"{fitted}.fit({', '.join(given)}).transform({rows.removesuffix('.iloc')})"


def _like_the_table(
    program: Program,
    change: Change,
    chain: Chain,
    picks: list[RowPick],
    code: str,
    kinds: set[Kind],
) -> str:
    """The steps give a bare matrix, of which the code may have made a frame."""
    table = name_of(chain.features)
    is_set = not program.calls_by_name.keys().isdisjoint(("set_output", "set_config"))
    require(not is_set, f"the type of `{table}` is not known")
    if type_of(program, chain.features) != "frame":
        is_bare = all(one.source is one.table and not one.indexer for one in picks)
        require(
            is_bare and not any(link.stand_in for link in chain.links[-1:]),
            f"the type of `{table}` is not known",
        )
        return code
    require(kinds <= {Kind.SCALE, Kind.IMPUTE}, "each fold would have other columns")
    maker = imported(program, change, "pandas.DataFrame", program.statement(chain.features))
    require(not chain.columns, "the step's result is changed before the folds")
    return f"{maker}({code}, index={table}.index, columns={table}.columns)"


def _require_folds_alone(program: Program, detection: Detection, loop: FoldLoop) -> None:
    """Other rows may have another fill than the training ones, but not another scale."""
    for record in dict.fromkeys(fault.record for fault in detection.faults):
        for experiment in experiments_by_loop(program, record).get(loop, ()):
            paths = experiment.used.rows
            require(all(one.cut and one.cut.is_folds for one in paths), _OTHER_ROWS)


def _keeps_no_model(program: Program, loop: ast.For) -> bool:
    """Whether each turn fits its own models, and nothing but that turn uses them."""
    fits = [one for one in program.calls_in(loop) if called(one) == "fit"]
    for fit in fits:
        statement, up = program.statement(fit), program.parents[fit]
        if not isinstance(up, ast.Expr | ast.Attribute) and not assigned_name(up):
            return False
        for model in {name_of(receiver(fit)), assigned_name(up)} - {""}:
            for use in readers(program, model, statement):
                method = getattr(program.parents[use], "attr", "")
                if method == "fit" and start(use) > start(fit):
                    break
                if not (method and holds(loop, use)):
                    return False
    return bool(fits)
