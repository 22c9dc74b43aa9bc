"""Following a frame backwards, through code that may drop rows and keeps the labels of the rest."""

import ast
from typing import NamedTuple

from leaklint.fixes.code.call_effects import effect_of
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key
from leaklint.fixes.code.imports import package_of
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    FUNCTIONS,
    argument,
    assigned_value,
    called,
    end,
    is_constant,
    is_everything,
    keyword,
    name_of,
    receiver,
    start,
    within,
)
from leaklint.fixes.code.variables import Mentions, value_of, variable

_LOADING = frozenset({"read_csv", "read_excel", "read_table", "load_dataset"})
_CHOOSING = frozenset("drop dropna drop_duplicates query sort_values sort_index".split())  # noqa: SIM905
_MASKING = frozenset({"isin", "notna", "notnull", "isna", "isnull", "between", "all", "any"})


class Labels(NamedTuple):
    """Each row has a label of its own, which it was given at `origin`."""

    origin: ast.AST
    """A call that numbers the rows, or a parameter."""
    tables: tuple[ast.Name, ...] = ()
    """The occurrences of variables that the rows came through."""
    filters: tuple[ast.expr, ...] = ()
    """The code that may have dropped or reordered some."""

    def then(self, later: "Labels") -> "Labels":
        return Labels(self.origin, self.tables + later.tables, self.filters + later.filters)


def labels_of(program: Program, node: ast.expr) -> Labels | None:
    """None where a label may be repeated, or may not be the one that the row had."""
    found = _in_scope(program, node)
    if found is None or not isinstance(found.origin, ast.arg):
        return found
    helper = program.scope(found.origin)
    assert isinstance(helper, FUNCTIONS)
    match program.calls_by_name.get(helper.name, []):
        case [call] if program.scope(call) is not helper:
            given = _argument_for(helper, call, found.origin)
            before = given and labels_of(program, given)
            return before.then(found) if before else None
    return None


def _argument_for(
    helper: ast.FunctionDef | ast.AsyncFunctionDef, call: ast.Call, parameter: ast.AST
) -> ast.expr | None:
    listed = helper.args.args
    if not isinstance(parameter, ast.arg) or parameter not in listed or not name_of(call.func):
        return None
    return argument(call, listed.index(parameter), parameter.arg)


@remembered
def _in_scope(program: Program, node: ast.expr) -> Labels | None:
    program.facts[_in_scope.__wrapped__, node] = None  # type: ignore[attr-defined]  # it may recur
    if isinstance(node, ast.Name):
        found = _of_variable(program, node)
        return found and found._replace(tables=(*found.tables, node))
    if _numbers_rows(program, node):
        return Labels(node)
    if (step := _source(program, node)) is None:
        return None
    before = _in_scope(program, step[0])
    return before and before.then(step[1])


def _numbers_rows(program: Program, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or any(given.arg is None for given in node.keywords):
        return False
    if called(node) in _LOADING:
        return package_of(program, node) in ("pandas", "seaborn") and not keyword(node, "index_col")
    is_whole = called(node) == "reset_index" and not node.args and not keyword(node, "level")
    return is_whole or is_constant(keyword(node, "ignore_index"), True)


def _source(program: Program, node: ast.expr) -> tuple[ast.expr, Labels] | None:
    """The table that an expression takes its rows from, and what it does to them."""
    same, chosen = Labels(node), Labels(node, filters=(node,))
    match node:
        case ast.Subscript(value=ast.Attribute(value=table, attr="loc" | "iloc"), slice=key):
            rows = key.elts[0] if isinstance(key, ast.Tuple) else key
            if is_everything(rows):
                return table, same
            return (table, chosen) if is_mask(program, rows) else None
        case ast.Subscript(value=table, slice=key):
            if is_mask(program, key):
                return table, chosen
            return (table, same) if is_column_key(program, key) else None
        case ast.Attribute(value=table, attr=name) if name not in FRAME_ATTRIBUTES:
            return table, same
        case ast.Call(args=[ast.List(elts=[first, *rest])]) if called(node) == "concat":
            origins = {getattr(_in_scope(program, one), "origin", one) for one in (first, *rest)}
            is_sideways = is_constant(keyword(node, "axis"), 1) and len(node.keywords) == 1
            return (first, same) if is_sideways and len(origins) == 1 else None
        case ast.Call() if program.functions(called(node)):
            return _through_helper(program, node)
        case ast.Call() if known := effect_of(program, node):
            table, effect = known
            is_pandas = effect.returns in ("same", "frame", "series")
            if effect.keeps_positions and effect.keeps_index and is_pandas:
                return (table, same) if not keyword(node, "index") else None
            # With the split's own seed, `sample(100)` would pick the rows of one side alone.
            is_shuffle = called(node) == "sample" and is_constant(keyword(node, "frac"), 1)
            if (called(node) in _CHOOSING or is_shuffle) and not keyword(node, "replace"):
                return (table, chosen) if not keyword(node, "ignore_index") else None
    return None


def is_mask(program: Program, key: ast.expr) -> bool:
    match value := value_of(program, key):
        case ast.Compare() | ast.UnaryOp(op=ast.Invert()):
            return True
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return True
    return called(value) in _MASKING


def _through_helper(program: Program, call: ast.Call) -> tuple[ast.expr, Labels] | None:
    match program.functions(called(call)):
        case [ast.FunctionDef(body=[*_, ast.Return(value=ast.expr() as result)]) as helper]:
            is_only = sum(isinstance(node, ast.Return) for node in ast.walk(helper)) == 1
            inside = _in_scope(program, result) if is_only else None
            given = inside and _argument_for(helper, call, inside.origin)
            return (given, inside) if given and inside else None
    return None


@remembered
def _events(program: Program, table: Mentions) -> Mentions:
    """Its changes, without those that only write a column or rename them."""

    def is_about_columns(name: ast.Name) -> bool:
        match up := program.parents[name]:
            case ast.Subscript():
                return True
            case ast.Attribute(attr="loc"):
                key = getattr(program.parents[up], "slice", None)
                rows = key.elts[0] if isinstance(key, ast.Tuple) else None
                return rows is not None and (is_everything(rows) or is_mask(program, rows))
            case ast.Attribute(attr=attribute):
                return attribute != "index" and getattr(program.parents[up], "func", 0) is not up
        return False

    return Mentions(program, [one for one in table.changing.names if not is_about_columns(one)])


def _of_variable(program: Program, name: ast.Name) -> Labels | None:
    statement, scope = program.statement(name), program.scope(name)
    events = _events(program, variable(program, name.id, name)).by_scope
    if any(other is not scope for other in events):
        return None
    loops = program.loops_around(statement)
    later = Labels(name)
    until = end(loops[-1]) if loops else start(statement)
    for event in reversed(within(events.get(scope, []), (0, 0), until)):
        user, up = program.statement(event), program.parents[event]
        if isinstance(event.ctx, ast.Store):
            value = assigned_value(user, name.id)
        elif isinstance(up, ast.Attribute) and isinstance(user, ast.Expr):
            value = user.value if receiver(user.value) is event else None  # `inplace=True`
        elif isinstance(up, ast.Attribute) and up.attr == "pop":
            continue
        else:
            return None
        if value is None:
            return None
        if program.dominates(user, statement):
            found = _in_scope(program, value)
            return found and found.then(later)
        # In a branch or a loop, it may only take rows from itself.
        while (step := _source(program, value)) is not None:
            value, later = step[0], step[1].then(later)
        if name_of(value) != name.id:
            return None
    parameters = (one for one in program.declared.get(name.id, ()) if isinstance(one, ast.arg))
    parameter = next((one for one in parameters if program.scope(one) is scope), None)
    return Labels(parameter).then(later) if parameter else None
