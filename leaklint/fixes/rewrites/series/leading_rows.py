"""LKL101: a series is scaled, cut into windows, and then split in order.

The windows that train cover at least the same leading share of the series, so that is learned from.
"""

import ast

from leaklint.checks.detection import Detection
from leaklint.domain.rows import Between, CutKind
from leaklint.fixes.change import Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.columns import loop_over
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.same_rows import SameRows
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    arguments,
    called,
    end,
    is_constant,
    keyword,
    name_of,
    parameters_given,
    start,
    within,
)
from leaklint.fixes.code.variables import definition, value_of, variable
from leaklint.fixes.edits.layout import operand
from leaklint.fixes.edits.naming import fresh_name
from leaklint.fixes.steps import learning
from leaklint.fixes.steps.in_place import learn_in_place
from leaklint.fixes.steps.splits import cuts_after_step, draws_after_step, is_split_call
from leaklint.libraries.effects import METHODS

_UNKNOWN = "the share of the rows that trains is not written out"
_NOT_IN_ORDER = "the rows are not split once, in order"
_REORDERING = {"shuffle", "permutation", "groupby", "merge", "reversed", "flip", "resample"}


def leading_rows(program: Program, detection: Detection) -> Change:
    change = Change()
    cut = _cut(program, detection)
    steps = learning.steps_of(program, detection, change)
    tables = {learning.table_in(program, learning.data_of(step)).id for step in steps}
    require(len(tables) == 1, "the steps learn from several tables")
    table = tables.pop()
    first = min((program.statement(step.site.node) for step in steps), key=start)
    place = _place(program, cut, first)
    is_below = program.dominates(first, program.statement(place))
    require(is_below and not program.loops_around(first), "the split may not follow the step")
    is_moved = within(_reorderings(program), end(first), end(place))
    require(not is_moved, "the rows may change their order before the split")
    count = _count(program, cut, table, first)
    if "(" in count:
        code, count = count, fresh_name(program, change, "n_fit")
        change.insert_before(first, f"{count} = {code}")
    change.exclusive.add(cut)
    change.risks.append("the rows that train are taken to be the first of the series")

    def narrowed(data: ast.expr) -> dict[ast.expr, str]:
        require(SameRows(program, table).keeps_rows(data), "the step learns from chosen rows")
        return {data: f"{operand(program, data)}[:{count}]"}

    learn_in_place(program, change, steps, narrowed)
    return change


def _cut(program: Program, detection: Detection) -> ast.expr:
    """The one slice, or unshuffled split, that ends the training rows."""
    found = set()
    for cuts in cuts_after_step(detection):
        # A window has no row for the first few of the series.
        ending = [(c, s) for c, s in cuts if not (isinstance(s, Between) and s.stop is None)]
        applies_if(ending and not draws_after_step(detection), _NOT_IN_ORDER)
        cut, side = ending[0]
        node = cut.sites.get(side, cut.site).node
        is_leading = side.start in (None, 0) if isinstance(side, Between) else side == 0
        is_leading |= node in program.parents and _counted_up_to(program, node) is not None
        is_in_order = cut.kind in (CutKind.RANGE, CutKind.FLAG) and not cut.columns
        applies_if(is_leading and is_in_order, _NOT_IN_ORDER)
        found.add(node)
    match list(found):
        case [ast.Subscript() | ast.Call() as node] if node in program.parents:
            return node
    raise Inapplicable(_NOT_IN_ORDER)


def _counted_up_to(program: Program, cut: ast.AST) -> ast.expr | None:
    """The `n` of `for i in range(60, n): y.append(series[i, 0])`."""
    key = getattr(cut, "slice", None)
    row = key.elts[0] if isinstance(key, ast.Tuple) else key
    loop = loop_over(program, row) if isinstance(row, ast.Name) else None
    match loop and loop.iter:
        case ast.Call(func=ast.Name(id="range"), args=[first, last]):
            return last if isinstance(value_of(program, first), ast.Constant) else None
    return None


def _place(program: Program, cut: ast.expr, step: ast.stmt) -> ast.expr:
    """The cut, or the one call of the helper that holds it."""
    scope = program.scope(cut)
    calls = program.calls_by_name.get(getattr(scope, "name", ""), [])
    return calls[0] if scope is not program.scope(step) and len(calls) == 1 else cut


@remembered
def _reorderings(program: Program) -> list[ast.expr]:
    names = _REORDERING | {name for name, effect in METHODS.items() if not effect.keeps_order}
    found: list[ast.expr] = [c for name in names for c in program.calls_by_name.get(name, ())]
    found += (node for node in program.parents if isinstance(node, ast.Slice) and node.step)
    # Those in a helper count where it is called.
    helpers = {getattr(program.scope(node), "name", "") for node in found}
    found += (call for name in helpers - {""} for call in program.calls_by_name.get(name, ()))
    return sorted(found, key=start)


def _count(program: Program, cut: ast.expr, table: str, at: ast.stmt) -> str:
    if isinstance(cut, ast.Subscript):
        rows = cut.slice.elts[0] if isinstance(cut.slice, ast.Tuple) else cut.slice
        bound = _counted_up_to(program, cut) or getattr(rows, "upper", None)
        if bound is None:
            raise Doubt(_UNKNOWN)
        return _respelled(program, bound, table, at)
    assert isinstance(cut, ast.Call)
    require(is_split_call(program, cut) and is_constant(keyword(cut, "shuffle"), False), _UNKNOWN)
    trained, held_out = keyword(cut, "train_size"), keyword(cut, "test_size")
    size = value_of(program, trained or held_out or ast.Constant(0.25))
    if not isinstance(size, ast.Constant) or not isinstance(size.value, float):
        raise Doubt(_UNKNOWN)
    return f"int(len({table}) * {size.value if trained else round(1 - size.value, 6)})"


def _given(program: Program, name: ast.Name, at: ast.stmt) -> ast.expr:
    """What a variable was assigned, or what the helper's one call passes for it."""
    helper, call = program.scope(name), _place(program, name, at)
    if isinstance(helper, FUNCTIONS) and isinstance(call, ast.Call):
        for given in arguments(call):
            is_ours = parameters_given(helper, call, given) == [name.id]
            if is_ours and not variable(program, name.id, name).stores.names:
                return given
    return value_of(program, name)


def _respelled(program: Program, node: ast.expr, table: str, at: ast.stmt) -> str:
    """The bound of a slice, about the whole series and with what is known above the step."""
    parts: list[ast.expr] = []
    match node:
        case ast.Name():
            value = _given(program, node, at)
            require(value is not node, _UNKNOWN)
            is_known = definition(program, node.id, at) is program.statement(value)
            is_number = isinstance(value, ast.Constant)
            return node.id if is_known and is_number else _respelled(program, value, table, at)
        case (
            ast.Call(args=[ast.Name() as counted], func=ast.Name(id="len"))
            | ast.Subscript(
                value=ast.Attribute(value=counted, attr="shape"), slice=ast.Constant(value=0)
            )
        ):
            # `len(train)` is about a part that was taken above the step.
            given = definition(program, name_of(counted), program.statement(node))
            is_older = given is not None and given is definition(program, name_of(counted), at)
            return f"len({name_of(counted) if is_older else table})"
        case ast.Call(args=[inner]) if called(node) in ("int", "round", "floor", "ceil"):
            require(name_of(node.func) in ("int", "round") or "." in program.text(node), _UNKNOWN)
            parts = [inner]
        case ast.BinOp(left=left, op=ast.Mult() | ast.Sub() | ast.Div(), right=right):
            parts = [left, right]
        case ast.UnaryOp(operand=inner):
            parts = [inner]
        case _:
            require(isinstance(node, ast.Constant), _UNKNOWN)
    return program.quote(node, {part: _respelled(program, part, table, at) for part in parts})
