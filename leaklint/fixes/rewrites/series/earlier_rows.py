"""LKL307, LKL501: a window or a fill reads earlier rows only."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Aspect, Change, Doubt, Inapplicable, applies_if, require
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.showing import only_shows
from leaklint.fixes.code.syntax import (
    argument,
    assigned_name,
    called,
    is_constant,
    is_in_place,
    is_unpacking,
    keyword,
    name_of,
    receiver,
    root,
)
from leaklint.fixes.code.variables import readers, value_of
from leaklint.fixes.edits.layout import operand, with_keyword, without_keywords

_WINDOWS = ("rolling", "expanding", "ewm")
_GAPS = "the first rows would have no value, and nothing is seen to drop or fill them"


def shift_window(program: Program, detection: Detection) -> Change:
    change, window = Change(), _window(detection)
    series = receiver(window)
    assert series is not None
    require(not keyword(window, "center") and not keyword(window, "closed"), "it has its own ends")
    require(not keyword(window, "on") and not keyword(window, "axis"), "it runs along a column")
    width = value_of(program, argument(window, 0, "window") or window)
    is_by_time = isinstance(width, ast.Constant) and isinstance(width.value, str)
    source = value_of(program, series)
    if is_by_time or "groupby" in map(called, program.calls_in(source)):
        # `shift` would count rows and not time, or lose the groups.
        require(called(window) == "rolling", "a shift would lose the groups")
        change.replaced[window] = with_keyword(program.quote(window), 'closed="left"')
    else:
        change.replaced[series] = f"{operand(program, series)}.shift(1)"
    _require_gaps_handled(program, change, window, has_gaps=not is_by_time)
    return change


def trailing_window(program: Program, detection: Detection) -> Change:
    change, window = Change(), _window(detection)
    applies_if(is_constant(keyword(window, "center"), True), "the window is not centred")
    change.replaced[window] = without_keywords(program, window, "center")
    if not is_constant(keyword(window, "min_periods"), 1):
        _require_gaps_handled(program, change, window, has_gaps=True)
    return change


def fill_forwards(program: Program, detection: Detection) -> Change:
    change, call = Change(), detection.at.site.node
    series = receiver(call)
    if not isinstance(call, ast.Call) or series is None or is_unpacking(call):
        raise Inapplicable("only a centred window or a fill has a plain mend")
    name, options = called(call), {given.arg for given in call.keywords}
    is_back = name == "bfill" or is_constant(keyword(call, "method"), "bfill", "backfill")
    applies_if(is_back or name == "interpolate", "only a centred window or a fill has a plain mend")
    require(options <= {"method", "inplace"} and not call.args, "the fill has limits of its own")
    if not is_back:
        # By default both leave the first gaps, and give the last ones the last value.
        is_plain = "method" not in options or is_constant(keyword(call, "method"), "linear", "time")
        require(is_plain, "the fill has limits of its own")
        flag = f"inplace={program.quote(given)}" if (given := keyword(call, "inplace")) else ""
        change.replaced[call] = f"{operand(program, series)}.ffill({flag})"
        return change
    require(not is_in_place(call), "the fill works in place")
    change.replaced[call] = f"{operand(program, series)}.ffill().bfill()"
    is_filled_anyway = getattr(program.parents[call], "attr", "") == "ffill"
    change.is_unsafe_unless(is_filled_anyway, "gaps in the last rows would be filled too")
    return change


def _window(detection: Detection) -> ast.Call:
    """The `x.rolling(3)` of `x.rolling(3).mean()`."""
    node = detection.at.site.node
    for call in (receiver(node), node):
        if isinstance(call, ast.Call) and called(call) in _WINDOWS and not is_unpacking(call):
            if receiver(call):
                return call
    raise Inapplicable("only a pandas window or fill has a plain mend")


def _require_gaps_handled(
    program: Program, change: Change, window: ast.Call, has_gaps: bool
) -> None:
    """More of the first rows have no value now."""
    statement = program.statement(window)
    for up in program.ancestors(window):
        if up is statement:
            break
        if _fills_every_gap(up):
            return
        require(called(up) != "astype", _GAPS)
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    if len(targets) != 1 or not isinstance(targets[0], ast.Subscript) or not root(targets[0]):
        raise Doubt(_GAPS)
    cleaning = _cleaning(program, name_of(root(targets[0])), statement)
    if called(cleaning) == "dropna":
        has_gaps &= called(window) == "rolling" and not keyword(window, "min_periods")
        change.is_unsafe_unless(has_gaps, "rows would be dropped that were not before")
        change.alters(Aspect.LENGTH, root(cleaning) or cleaning)
        if is_in_place(cleaning):
            table = name_of(root(cleaning))
            change.alters(Aspect.LENGTH, *readers(program, table, program.statement(cleaning)))


def _fills_every_gap(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and called(node) == "fillna":
        return isinstance(argument(node, 0, "value"), ast.Constant)
    return called(node) == "bfill"


def _cleaning(program: Program, table: str, statement: ast.stmt) -> ast.Call:
    """The `df.dropna()` that comes before anything is taken from the table."""
    for user in readers(program, table, statement):
        below = program.statement(user)
        call = program.parents[program.parents[user]]
        if isinstance(call, ast.Call) and receiver(call) is user:
            is_drop = called(call) == "dropna" and all(k.arg == "inplace" for k in call.keywords)
            if (is_drop and not call.args) or _fills_every_gap(call):
                is_kept = is_in_place(call) or assigned_name(below) == table
                if is_kept and program.scope(below) is program.scope(statement):
                    return call
        written = next(iter(getattr(below, "targets", ())), None)
        is_column_write = isinstance(written, ast.Subscript) and name_of(written.value) == table
        is_column_write &= "astype" not in map(called, program.calls_in(below))
        require(is_column_write or only_shows(program, below, True), _GAPS)
    raise Doubt(_GAPS)
