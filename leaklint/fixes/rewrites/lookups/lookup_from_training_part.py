"""LKL101, LKL102, LKL104: statistics of all the rows, which each part looks up for itself."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Doubt, applies_if, require
from leaklint.fixes.code.column_history import history
from leaklint.fixes.code.columns import concerning
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import assigned_name, name_of
from leaklint.fixes.code.variables import changes, readers
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.lookups import Lookup, lookups_of, target_encoder, training_labels
from leaklint.fixes.steps.splits import as_split, training_side
from leaklint.fixes.steps.training_table import training_origin

_CHANGED = "the parts may not hold the columns that the statistics are learned from"


def lookup_from_training_part(program: Program, detection: Detection) -> Change:
    change = Change()
    change.is_complete = learning.has_one_cut(detection)
    step, *others = learning.distinct_steps(program, detection)
    first, *rest = uses = lookups_of(program, step)
    named = first.named
    applies_if(named and rest and not others, "the statistics do not go to each part")
    assert named is not None
    statement, train = program.statement(first.node), first.rows.id
    require(all(program.are_siblings(named, program.statement(u.node)) for u in uses), _CHANGED)
    labels = _require_training_part(program, detection, first)
    if detection.code != "LKL104":
        change.replaced[named.value] = first.learned_from(program, train)
        for use in uses:
            change.replaced[use.node] = use.applied_to(program, use.rows.id, assigned_name(named))
            use.note_effects(change)
        return change
    require(len(readers(program, assigned_name(named), named)) == len(uses), "code shows the means")
    require(train not in (use.rows.id for use in rest), "the training rows look them up twice")
    encoder, setup = target_encoder(program, change, first)
    change.removed.append(named)
    change.insert_before(statement, named, setup)
    for use in uses:
        user = program.statement(use.node)
        is_column = program.parents[use.node] is user and not assigned_name(user)
        require(is_column, "the statement does more than give a column the statistic")
        keys = f"{use.rows.id}[[{program.quote(use.key)}]].astype(str)"
        call = f"fit_transform({keys}, {labels})" if use is first else f"transform({keys})"
        change.replaced[use.node] = f"{encoder}.{call}"
    return change


def _require_training_part(program: Program, detection: Detection, use: Lookup) -> str:
    """The first table to look them up trains, and is as it was. For LKL104, also its labels."""
    assert use.named is not None
    train, statement = use.rows.id, program.statement(use.node)
    is_target = detection.code == "LKL104"
    columns = use._replace(column=None).columns(program) if is_target else use.columns(program)
    read = concerning(program, train, statement, columns)
    require(not any(changes(program, train, use.named, statement, read)), _CHANGED)
    if use.stacked:
        past = history(program, train, use.named, columns)
        is_first = train == use.table.id and past and past.table == training_origin(detection)
        require(is_first, "the training table does not come first")
        return f"{train}[{program.quote(use.column or use.key)}]"
    past = history(program, train, use.named, columns)
    split = as_split(program, past.origin) if past and not past.writes else None
    if past is None or split is None:
        raise Doubt(_CHANGED)
    position, side = divmod(split.targets.index(past.table), 2)
    require(side == training_side(detection), "the training table does not come first")
    whole = history(program, name_of(split.call.args[position]), split.statement, columns)
    require(whole and whole == history(program, use.table.id, use.named, columns), _CHANGED)
    if not is_target:
        return ""
    labels = training_labels(program, use, split, position, side)
    kept = ast.parse(labels).body[0]
    for name in {node.id for node in ast.walk(kept) if isinstance(node, ast.Name)} - {train}:
        require(not any(changes(program, name, split.statement, statement)), _CHANGED)
    require(train == past.table or not labels.startswith(past.table), _CHANGED)
    return labels
