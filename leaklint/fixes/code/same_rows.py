"""Following a table forwards, through code that provably keeps its rows and their order."""

import ast

from leaklint.fixes.code.columns import dropped_columns, is_column_key
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import (
    argument,
    called,
    calls_in,
    is_constant,
    is_everything,
    is_in_place,
    keyword,
    name_of,
    receiver,
    root,
)

_METHODS = frozenset(
    """copy fillna replace astype to_numpy toarray todense tocsr tolist reset_index set_index rename
    map apply select_dtypes assign clip round abs insert pop to_frame""".split()  # noqa: SIM905
)
_TRANSFORMS = frozenset(
    {"transform", "fit_transform", "texts_to_sequences", "texts_to_matrix", "pad_sequences"}
)
_FUNCTIONS = frozenset(
    """DataFrame Series get_dummies array asarray list log log1p sqrt abs clip nan_to_num csr_matrix
    """.split()  # noqa: SIM905
)
_LIST_CHANGES = frozenset({"sort", "append", "extend", "reverse", "remove"})
_NOT_BY_ROW = frozenset("T columns dtypes shape size axes loc iloc at iat flat str dt cat".split())  # noqa: SIM905


class SameRows:
    """The variables that hold the rows of one table, as the statements after it run."""

    def __init__(self, program: Program, table: str) -> None:
        self._program = program
        self.tables = {table}

    def keeps_rows(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Name(id=name):
                return name in self.tables
            case ast.Attribute(value=table, attr=name):
                return self.keeps_rows(table) and name not in _NOT_BY_ROW
            case ast.Subscript(value=table, slice=ast.Tuple(elts=[rows, *_])):
                is_indexer = isinstance(table, ast.Attribute) and table.attr in ("loc", "iloc")
                table = getattr(table, "value") if is_indexer else table  # noqa: B009
                return is_everything(rows) and self.keeps_rows(table)
            case ast.Subscript(value=table, slice=key):
                return self.keeps_rows(table) and is_column_key(self._program, key)
            case ast.BinOp(left=left, op=ast.Sub() | ast.Div()):
                return self.keeps_rows(left)
            case ast.Call():
                return self._call_keeps_rows(node)
        return False

    def _call_keeps_rows(self, call: ast.Call) -> bool:
        name, first = called(call), argument(call, 0, "data", "X")
        if self.keeps_rows(receiver(call)):
            if name == "reshape":
                return ast.unparse(ast.Tuple(call.args)).strip("()") == "-1, 1"
            return name in _METHODS or dropped_columns(call) is not None
        if name in _TRANSFORMS:
            return self.keeps_rows(first)
        if not is_library_function(self._program, call):
            return False
        if isinstance(first, ast.List | ast.Tuple) and first.elts:
            is_sideways = is_constant(keyword(call, "axis"), 1, "columns")
            if name in ("hstack", "column_stack") or (name == "concatenate" and is_sideways):
                return any(map(self.keeps_rows, first.elts))
            is_plain = name == "concat" and is_sideways and len(call.keywords) == 1
            return is_plain and self.keeps_rows(first.elts[0])
        return name in _FUNCTIONS and self.keeps_rows(first)

    def run(self, statement: ast.stmt, *, surely: bool) -> None:
        """`surely` is false within a branch or a loop, where a variable may keep its old value."""
        program = self._program
        if hasattr(statement, "body"):
            target = getattr(statement, "target", None)
            self.tables -= program.ids_in(target) if target else set()
            return
        names = program.names_in(statement)
        kept = set()
        if isinstance(statement, ast.Assign):
            kept = {name for name, value in assignments(statement) if self.keeps_rows(value)}
        if isinstance(statement, ast.Expr) and self._reorders(statement.value):
            # Any of the others may be the same object.
            self.tables.clear()
        self.tables -= {n.id for n in names if not isinstance(n.ctx, ast.Load)} - kept
        self.tables |= kept if surely else {name for name in kept if self._is_bound_once(name)}

    def _is_bound_once(self, name: str) -> bool:
        return sum(isinstance(n.ctx, ast.Store) for n in self._program.mentions[name]) == 1

    def _reorders(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Call):
            return False
        if "shuffle" in called(node):
            return bool(self._program.ids_in(node) & self.tables)
        helpers = self._program.declared.get(called(node), ())
        inner = (call for helper in helpers for call in calls_in(helper))
        if any(is_in_place(call) and called(call) != "fillna" for call in inner):
            return any(name_of(given) in self.tables for given in node.args)
        changes = is_in_place(node) or called(node) in _LIST_CHANGES
        return changes and name_of(root(node)) in self.tables and not self.keeps_rows(node)


def assignments(statement: ast.Assign) -> list[tuple[str, ast.expr]]:
    """Each variable that is assigned an expression of its own."""
    pairs = [(target, statement.value) for target in statement.targets]
    match pairs:
        case [(ast.Tuple(elts=targets), ast.Tuple(elts=values))] if len(targets) == len(values):
            pairs = list(zip(targets, values, strict=True))
    return [(target.id, value) for target, value in pairs if isinstance(target, ast.Name)]
