"""LKL203: held-out rows get the codes of the training rows' `LabelEncoder`, and -1 if unseen."""

import ast
import re
from itertools import takewhile

from leaklint.checks.detection import Detection
from leaklint.domain.steps import Step
from leaklint.fixes.change import Aspect, Change, Doubt, applies_if, require
from leaklint.fixes.code.columns import columns_picked, loop_over
from leaklint.fixes.code.other_names import has_other_name
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import is_look
from leaklint.fixes.code.syntax import (
    FITTING,
    INLINE_SCOPES,
    alike,
    argument,
    called,
    name_of,
    receiver,
)
from leaklint.fixes.code.variables import is_steady, readers, value_of
from leaklint.fixes.edits.naming import fresh_name, imported, snake_case
from leaklint.fixes.edits.unused import remove_if_unused
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.binning import require_shared_bins
from leaklint.fixes.steps.fewer_rows import require_negative_codes_allowed
from leaklint.fixes.steps.kept_state import is_above_every_call
from leaklint.fixes.steps.training_counterparts import counterparts_of, require_same_keys, spellings


def reuse_codes(program: Program, detection: Detection) -> Change:
    change = Change()
    step, *others = learning.distinct_steps(program, detection)
    call = learning.call_of(step)
    is_plain = not others and step.learner.name == "LabelEncoder" and learning.is_fitted(step)
    applies_if(is_plain, "the step is not one `LabelEncoder`")
    applied = _applying_call(program, change, call)
    require_negative_codes_allowed(program)
    found = counterparts_of(program, detection, step)
    found = [one for one in found if one.of & step.of] if len(found) > 1 else found
    require(len(found) == 1 and learning.is_fitted(found[0]), "no one training fit matches it")
    statement, data = program.statement(call), learning.data_of(step)
    for node in (call, found[0].site.node):
        is_inline = any(isinstance(up, INLINE_SCOPES) for up in program.ancestors(node))
        require(not is_inline, "the fit runs many times")
    _require_same_values(program, change, found[0], step)
    classes, encoder = _classes(program, change, found[0], step)
    own = learning.subject_of(call)
    if isinstance(own, ast.Name):
        require(not has_other_name(program, own.id, statement), f"`{own.id}` has another name too")
        mine = [own, learning.subject_of(applied)]
        users = [one for one in readers(program, own.id, statement) if one not in mine]
        is_refit = not users or getattr(program.parents[users[0]], "attr", "") in FITTING
        is_shown = own.id == encoder and all(is_look(program.statement(one)) for one in users)
        require(is_refit or is_shown, f"later code reads what `{own.id}` learned here")
        remove_if_unused(program, change, own, mine)
    index = imported(program, change, "pandas.Index", statement)
    change.replaced[applied] = f"{index}({classes}).get_indexer({program.quote(data)})"
    change.alters(Aspect.RANGE, applied)
    return change


def _applying_call(program: Program, change: Change, call: ast.Call) -> ast.Call:
    """The fit itself, or the `transform` of the same values on the next line."""
    if called(call) == "fit_transform":
        return call
    statement = program.statement(call)
    match next(program.following(statement), None):
        case ast.Assign(value=ast.Call(args=[data]) as applied) if called(applied) == "transform":
            is_same = alike(receiver(applied), receiver(call)) and alike(data, argument(call, 0))
            if is_same and isinstance(statement, ast.Expr):
                change.removed.append(statement)
                return applied
    raise Doubt("the encoder is not applied right after its fit")


def _classes(program: Program, change: Change, counterpart: Step, step: Step) -> tuple[str, str]:
    """Code for the training rows' categories, and the encoder if it still holds them."""
    theirs, own = learning.data_of(counterpart), learning.data_of(step)
    trained, statement = program.statement(theirs), program.statement(own)
    encoder = learning.fitted_name(program, change, counterpart)
    key = _key(program, own)
    if program.dominates(trained, statement):
        require_same_keys(program, theirs, own, set())
        if is_steady(program, [encoder], trained, statement):
            return f"{encoder}.classes_", encoder
        name = fresh_name(program, change, snake_case(program.text(key)), "classes")
        change.insert_after(trained, f"{name} = {encoder}.classes_")
        return name, ""
    if is_above_every_call(program, theirs, own):
        name = fresh_name(program, change, snake_case(program.text(key)), "classes")
        change.insert_after(trained, f"{name} = {encoder}.classes_")
        return name, ""
    # Two loops over the same columns, one for each table.
    first, second = (
        loop_over(program, k) if isinstance(k, ast.Name) else None
        for k in (_key(program, theirs), key)
    )
    if first is None or second is None or not program.dominates(first, second):
        raise Doubt("the training fit may not have run yet")
    heads = [_choice_of_columns(program, *pair) for pair in ((first, theirs), (second, own))]
    require(heads[0] == heads[1], "the two loops may take other columns")
    is_same = alike(first.iter, second.iter) and not program.calls_in(first.iter)
    is_same &= is_steady(program, program.ids_in(first.iter), first, second)
    is_same &= program.parents[trained] is first
    require(is_same or "object" in "".join(heads[0]), "the two loops may take other columns")
    change.is_unsafe_unless(is_same, "a column may hold text in the held-out rows alone")
    require(
        not any(isinstance(node, ast.Continue | ast.Break) for node in ast.walk(first)),
        "the training fit may not have run yet",
    )
    name = fresh_name(program, change, "classes")
    change.insert_before(first, f"{name} = {{}}")
    change.insert_after(trained, f"{name}[{name_of(first.target)}] = {encoder}.classes_")
    return f"{name}[{name_of(key)}]", ""


def _choice_of_columns(program: Program, loop: ast.For, data: ast.expr) -> list[str]:
    """What the loop runs over and the conditions within it, whatever its table is called."""
    table = learning.table_in(program, data)
    around = takewhile(lambda up: up is not loop, program.ancestors(program.statement(data)))
    tests = [getattr(up, "test", up) for up in around]
    heads = (value_of(program, loop.iter), *tests)
    counter = rf"\b{name_of(loop.target)}\b"
    return [re.sub(counter, "", _without_table(program, head, table)) for head in heads]


def _key(program: Program, data: ast.expr) -> ast.expr:
    up = program.parents[learning.table_in(program, data)]
    if isinstance(up, ast.Subscript) and not isinstance(value_of(program, up.slice), ast.List):
        return up.slice
    if isinstance(up, ast.Attribute) and up.attr not in ("values", "iloc", "loc", "astype"):
        return up
    raise Doubt("the step does not encode one named column")


def _require_same_values(program: Program, change: Change, counterpart: Step, step: Step) -> None:
    """Codes that only happened to agree all become -1, if the values are spelled otherwise."""
    require_shared_bins(program, learning.data_of(step))
    pasts = [_past(program, learning.data_of(one)) for one in (counterpart, step)]
    spelled = [
        _without_table(program, data, learning.table_in(program, data))
        for data in map(learning.data_of, (counterpart, step))
    ]
    require(spelled[0] == spelled[1], "the two columns are prepared in other ways")
    is_same = pasts[0] is not None and pasts[0] == pasts[1]
    change.is_unsafe_unless(is_same, "the two columns may spell their categories in other ways")


def _without_table(program: Program, node: ast.AST, table: ast.Name) -> str:
    return re.sub(rf"\b{table.id}\b", "", ast.unparse(node))


def _past(program: Program, data: ast.expr) -> list[str] | None:
    table = learning.table_in(program, data)
    columns, statement = columns_picked(program, table), program.statement(table)
    before = next(reversed(program.loops_around(statement)), statement)
    return spellings(program, table.id, before, columns) if columns else None
