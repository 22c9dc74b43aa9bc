"""Following a table forwards, through code that provably keeps its rows and their order."""

import ast
from functools import partial

from leaklint.fixes.code.call_effects import TRANSFORMS, effect_of
from leaklint.fixes.code.columns import FRAME_ATTRIBUTES, is_column_key, loop_over
from leaklint.fixes.code.imports import is_library_function, package_of
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import (
    argument,
    arguments,
    called,
    flattened,
    is_constant,
    is_everything,
    is_in_place,
    keyword,
    name_of,
    parameters_given,
    receiver,
    root,
)
from leaklint.fixes.code.table_types import PANDAS, type_of
from leaklint.fixes.code.variables import changes, definition, value_of, variable, works_in_place
from leaklint.libraries.effects import FUNCTIONS

_LIST_CHANGES = frozenset({"sort", "append", "extend", "reverse", "remove"})
_BY_VALUE = frozenset({"fillna", "replace"})
_BY_ROW = frozenset({"values", "index"})


class SameRows:
    """The variables that hold the rows of one table, as the statements after it run."""

    def __init__(self, program: Program, table: str, callers: tuple[ast.AST, ...] = ()) -> None:
        self._program = program
        self._callers = callers
        self.tables = {table}

    def keeps_rows(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Name(id=name):
                return name in self.tables
            case ast.Attribute(value=table, attr=name):
                return self.keeps_rows(table) and (name in _BY_ROW or name not in FRAME_ATTRIBUTES)
            case ast.Subscript(value=table, slice=ast.Tuple(elts=[rows, *_])):
                is_indexer = isinstance(table, ast.Attribute) and table.attr in ("loc", "iloc")
                table = getattr(table, "value") if is_indexer else table  # noqa: B009
                return is_everything(rows) and self.keeps_rows(table)
            case ast.Subscript(value=table, slice=key):
                return self.keeps_rows(table) and self._picks_columns(table, key)
            case ast.BinOp(left=left, op=ast.Sub() | ast.Div()):
                return self.keeps_rows(left)
            case ast.BinOp(left=left, op=ast.Add() | ast.Mult()):  # which lengthen a list
                is_numeric = type_of(self._program, left) in (*PANDAS, "array", "vector")
                return is_numeric and self.keeps_rows(left)
            case ast.Call():
                return self._call_keeps_rows(node)
        return False

    def _picks_columns(self, table: ast.expr, key: ast.expr) -> bool:
        """Only a mask or a slice picks the rows of a frame."""
        program = self._program
        if is_column_key(program, key):
            return True
        loop = loop_over(program, key) if isinstance(key, ast.Name) else None
        listed = value_of(program, loop.iter if loop else key)
        is_names = called(listed) in ("list", "sorted") or getattr(listed, "attr", "") == "index"
        return (is_names or name_of(listed) in self.tables) and bool(
            (loop or is_names) and type_of(program, table) == "frame"
        )

    def _helper_keeps_rows(self, call: ast.Call, position: int | None = None) -> bool:
        """`df = add_features(df)`, or one of the results of `X, y = prepare(df)`."""
        program = self._program
        match program.functions(called(call)):
            case [ast.FunctionDef(body=[*body, ast.Return(value=result)]) as helper]:
                given = next(filter(self.keeps_rows, arguments(call)), None)
                parameters = parameters_given(helper, call, given) if given else []
                if len(parameters) != 1 or helper in self._callers:
                    return False
                inside = SameRows(program, parameters[0], (*self._callers, helper))
                for statement in flattened(body):
                    if isinstance(statement, ast.Return):
                        return False
                    inside.run(statement, surely=program.parents[statement] is helper)
                if position is not None:
                    result = next(iter(getattr(result, "elts", [])[position:]), None)
                return inside.keeps_rows(result)
        return False

    def _call_keeps_rows(self, call: ast.Call) -> bool:
        name, first = called(call), argument(call, 0, "data", "X")
        if self._program.functions(name):
            return self._helper_keeps_rows(call)
        if name == "Series" and called(first) in ("ravel", "flatten", "reshape"):
            return self.keeps_rows(receiver(first)) and not keyword(call, "index")
        if package_of(self._program, call) == "sklearn" and name in FUNCTIONS:  # `scale(X)`
            return FUNCTIONS[name].keeps_positions and self.keeps_rows(first)
        if known := effect_of(self._program, call):
            is_kept = known[1].keeps_positions or (name == "reshape" and self._counts_rows(call))
            return is_kept and self.keeps_rows(known[0])
        if name in TRANSFORMS:
            return self.keeps_rows(first)
        if not is_library_function(self._program, call):
            return False
        if isinstance(first, ast.List | ast.Tuple) and first.elts:
            is_sideways = is_constant(keyword(call, "axis"), 1, "columns")
            if name in ("hstack", "column_stack") or (name == "concatenate" and is_sideways):
                return any(map(self.keeps_rows, first.elts))
            is_plain = name == "concat" and is_sideways and len(call.keywords) == 1
            return is_plain and any(map(self.keeps_rows, first.elts))
        return False

    def _counts_rows(self, reshape: ast.Call) -> bool:
        """`X.reshape(len(X), 28, 28)`, or with `X.shape[0]`."""
        first = argument(reshape, 0)
        first = first.elts[0] if isinstance(first, ast.Tuple) and first.elts else first
        counts = (text for name in self.tables for text in (f"len({name})", f"{name}.shape[0]"))
        return first is not None and ast.unparse(first) in counts

    def run(self, statement: ast.stmt, *, surely: bool) -> None:
        """`surely` is false within a branch or a loop, where a variable may keep its old value."""
        program = self._program
        if hasattr(statement, "body"):
            target = getattr(statement, "target", None)
            self.tables -= program.ids_in(target) if target else set()
            if isinstance(statement, ast.For) and self._loop_reorders(statement):
                self.tables.clear()
            return
        names = program.names_in(statement)
        kept = set()
        if isinstance(statement, ast.Assign):
            kept = {name for name, value in assignments(statement) if self.keeps_rows(value)}
            match statement:
                case ast.Assign(targets=[ast.Tuple(elts=parts)], value=ast.Call() as call):
                    is_kept = partial(self._helper_keeps_rows, call)
                    kept |= {name_of(part) for at, part in enumerate(parts) if is_kept(at)} - {""}
            match statement.targets:  # `df["a"] = scaled` gives `df` a value for each of its rows
                case [ast.Subscript(value=ast.Name(id=table), slice=ast.Constant(value=str()))]:
                    given = definition(program, table, statement)
                    made = getattr(given, "value", None)
                    if called(made) == "DataFrame" and not arguments(made):  # type: ignore[arg-type]
                        is_first = not any(changes(program, table, given, statement))  # type: ignore[arg-type]
                        kept = {table} if is_first and self.keeps_rows(statement.value) else set()
                    elif isinstance(statement.value, ast.Name) and self.keeps_rows(statement.value):
                        kept = {table} if type_of(program, statement.value) == "array" else set()
        if any(map(self._reorders, program.calls_in(statement))) or self._adds_row(statement):
            # Any of the others may be the same object.
            self.tables.clear()
        self.tables -= {n.id for n in names if not isinstance(n.ctx, ast.Load)} - kept
        self.tables |= (
            kept if surely else {name for name in kept if self._is_bound_once(name, statement)}
        )

    def _is_bound_once(self, name: str, statement: ast.stmt) -> bool:
        return len(variable(self._program, name, statement).stores.names) == 1

    def _loop_reorders(self, loop: ast.For) -> bool:
        """`for table in (train, test): table.dropna(inplace=True)`."""
        program = self._program
        listed = getattr(value_of(program, loop.iter), "elts", ())
        if self.tables.isdisjoint(map(name_of, listed)):
            return False
        inside = SameRows(program, name_of(loop.target), self._callers)
        return not inside.tables or any(map(inside._reorders, program.calls_in(loop)))

    def _adds_row(self, statement: ast.stmt) -> bool:
        """`df.loc[len(df)] = values`."""
        match statement:
            case ast.Assign(targets=[ast.Subscript(value=ast.Attribute(attr="loc")) as target]):
                return name_of(root(target)) in self.tables and not isinstance(
                    target.slice, ast.Tuple | ast.Compare
                )
        return False

    def _reorders(self, call: ast.Call) -> bool:
        """Whether it may drop or move the rows of a table in place."""
        program, name = self._program, called(call)
        if program.functions(name):
            is_given = not self.tables.isdisjoint(map(name_of, arguments(call)))
            return moves_rows(program, name, frozenset(() if is_given else self.tables))
        is_result_used = "shuffle" in name and not isinstance(program.parents[call], ast.Expr)
        if works_in_place(program, call) and not is_result_used and not keyword(call, "copy"):
            return bool(program.ids_in(call) & self.tables)
        changes = is_in_place(call) or name in _LIST_CHANGES
        is_ours = name_of(root(call)) in self.tables and name not in _BY_VALUE
        is_ours &= name not in _LIST_CHANGES or isinstance(program.parents[call], ast.Expr)
        return changes and is_ours and not self.keeps_rows(call)


@remembered
def moves_rows(program: Program, helper: str, among: frozenset[str]) -> bool:
    """Whether a helper may do so to one of these globals, or with none given, to any table."""
    program.facts[moves_rows.__wrapped__, helper, among] = False  # type: ignore[attr-defined]  # it may recur
    for node in (node for one in program.functions(helper) for node in ast.walk(one)):
        if isinstance(node, ast.Global) and not among.isdisjoint(node.names):
            return True
        if not isinstance(node, ast.Call):
            continue
        if program.functions(called(node)) and moves_rows(program, called(node), among):
            return True
        if is_in_place(node) and (not among or name_of(root(node)) in among):
            known = effect_of(program, node)
            if not (known and known[1].keeps_positions):
                return True
    return False


def assignments(statement: ast.Assign) -> list[tuple[str, ast.expr]]:
    """Each variable that is assigned an expression of its own."""
    pairs = [(target, statement.value) for target in statement.targets]
    match pairs:
        case [(ast.Tuple(elts=targets), ast.Tuple(elts=values))] if len(targets) == len(values):
            pairs = list(zip(targets, values, strict=True))
    return [(target.id, value) for target, value in pairs if isinstance(target, ast.Name)]
