"""Code in which each row of the result comes from one row of a table, so that it suits any part."""

import ast
from collections.abc import Callable

from leaklint.fixes.change import Inapplicable
from leaklint.fixes.code.call_effects import effect_of
from leaklint.fixes.code.columns import (
    FRAME_ATTRIBUTES,
    columns_picked,
    is_column_key,
    positions_picked,
)
from leaklint.fixes.code.imports import is_library_function
from leaklint.fixes.code.program import Program, Replacements
from leaklint.fixes.code.syntax import (
    alike,
    called,
    is_constant,
    is_everything,
    is_in_place,
    keyword,
    name_of,
    root,
)
from leaklint.fixes.code.variables import is_inline_variable, value_of

NOT_ROW_WISE = "the statement does more than apply the step"
_ABOUT_LAYOUT = frozenset({"columns", "dtype", "maxlen", "padding", "truncating", "mode", "axis"})
# A categorical type would take its categories from each part.
_PLAIN_TYPES = ("int", "float", "str", "bool", "object", "uint", "U")
_OF_ONE_VALUE = frozenset({"round", "int", "float", "abs", "log", "log1p", "sqrt", "exp"})
# They read the whole column to tell its format or its type.
_GUESSING = frozenset({"to_datetime", "infer_objects", "convert_dtypes", "select_dtypes"})


class RowWise:
    def __init__(
        self,
        program: Program,
        table: ast.expr,
        target: ast.expr,
        inputs: Callable[[ast.expr], list[ast.expr] | None] = lambda _: None,
    ) -> None:
        """`inputs` gives, for the code of a step that is being moved, what that is applied to."""
        self._program = program
        self._table = table
        self._target = target
        self._inputs = inputs

    def holds_for(self, node: ast.expr) -> bool:
        parts = self._inputs(node)
        parts = self._parts(node) if parts is None else parts
        return parts is not None and all(map(self.holds_for, parts))

    def _parts(self, node: ast.expr) -> list[ast.expr] | None:
        program = self._program
        if alike(node, self._table) or _is_written_out(value_of(program, node)):
            return []
        match node:
            case ast.BinOp(left=left, right=right) | ast.Compare(left=left, comparators=[right]):
                return [left, right]
            case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="values"):
                return [inner]
            case ast.Subscript(value=inner, slice=key) if is_column_key(program, key):
                return [inner]
            case ast.Subscript(value=inner, slice=ast.Tuple(elts=[rows, key])):
                is_indexer = getattr(inner, "attr", "") in ("loc", "iloc")
                is_named = is_column_key(program, key) or positions_picked(key) is not None
                if is_everything(rows) and (is_named or is_everything(key)):
                    return [getattr(inner, "value", inner) if is_indexer else inner]
            case ast.Attribute(value=inner, attr=name) if name not in FRAME_ATTRIBUTES:
                # `df.age`, where the step writes that column.
                written = root(self._target)
                own = columns_picked(program, written) if written else None
                return [] if alike(inner, self._table) and name in (own or ()) else None
            case ast.Dict(values=values):
                return values
            case ast.Call():
                return self._operands(node)
        return None

    def _operands(self, call: ast.Call) -> list[ast.expr] | None:
        program, name = self._program, called(call)
        given = [*call.args, *(k.value for k in call.keywords if k.arg not in _ABOUT_LAYOUT)]
        if is_library_function(program, call) and name in ("where", "round", "int", "float"):
            return given if name != "where" or len(given) == 3 else None
        if name in ("round", "int", "float") and isinstance(call.func, ast.Name):
            return given
        known = effect_of(program, call)
        if known is None or name in _GUESSING:
            return None
        table, effect = known
        if name in ("apply", "map") and len(given) == 1 and self._takes_one_value(given[0]):
            # A frame's `apply` hands over whole columns.
            is_column = isinstance(getattr(table, "slice", None), ast.Constant)
            return [table] if is_column or name == "map" else None
        # What becomes a column has as many rows as its table, so these only lay each row out anew.
        is_laid_out = name in ("ravel", "flatten", "reshape") and not name_of(self._target)
        is_laid_out &= name != "reshape" or ast.unparse(ast.Tuple(call.args)).strip("(,)") == "-1"
        if not (effect.is_row_wise and (effect.keeps_positions or is_laid_out)):
            return None
        if name == "DataFrame" and (index := keyword(call, "index")):
            return [one for one in given if one is not index] if self._is_own_index(index) else None
        if name == "astype":
            wanted = (program.text(one).strip("\"'").rpartition(".")[2] for one in call.args[:1])
            return [table] if next(wanted, "int").startswith(_PLAIN_TYPES) else None
        return [table] if name in ("reshape", "pad_sequences") else [table, *given]

    def _takes_one_value(self, function: ast.expr) -> bool:
        """`np.log1p`, or a lambda that reads nothing but its argument."""
        program = self._program
        if not isinstance(function, ast.Lambda):
            return (
                name_of(root(function)) == "np" and getattr(function, "attr", "") in _OF_ONE_VALUE
            )
        is_own = (
            is_inline_variable(program, name) or name.id in ("np", "math", *_OF_ONE_VALUE)
            for name in program.names_in(function)
        )
        return all(is_own) and all(called(c) in _OF_ONE_VALUE for c in program.calls_in(function))

    def _is_own_index(self, node: ast.expr) -> bool:
        """`index=X.index`, or `index=df.index` for `df[columns]`."""
        owners = [self._table]
        if isinstance(self._table, ast.Subscript):
            owners += [self._table.value] * is_column_key(self._program, self._table.slice)
        is_index = isinstance(node, ast.Attribute) and node.attr == "index"
        return is_index and any(alike(getattr(node, "value", None), one) for one in owners)


def _is_written_out(node: ast.expr) -> bool:
    """A constant, or the codes that `map` and `replace` take."""
    match node:
        case ast.Attribute(value=ast.Name(id="np" | "numpy"), attr="nan" | "NaN") | ast.Constant():
            return True
        case ast.UnaryOp(operand=inner):
            return _is_written_out(inner)
        case ast.Dict(keys=keys, values=values):
            return all(one is not None and _is_written_out(one) for one in (*keys, *values))
    return False


def target_and_value(statement: ast.stmt) -> tuple[ast.expr, ast.expr]:
    match statement:
        case ast.Assign(targets=[target], value=value):
            return target, value
        case ast.Expr(
            value=ast.Call(func=ast.Attribute(value=target, attr="fillna" | "replace")) as call
        ):
            if is_constant(keyword(call, "inplace"), True) and root(target):
                return target, call
    raise Inapplicable(NOT_ROW_WISE)


def as_value(program: Program, node: ast.expr, replacements: Replacements) -> str:
    """Its code, without `inplace`: on a column of a part, that would change a copy."""
    if not isinstance(node, ast.Call) or not is_in_place(node):
        return program.quote(node, replacements)
    given = [program.quote(one, replacements) for one in node.args]
    named = (one for one in node.keywords if one.arg != "inplace")
    given += (f"{one.arg}={program.quote(one.value, replacements)}" for one in named)
    return f"{program.quote(node.func, replacements)}({', '.join(given)})"
