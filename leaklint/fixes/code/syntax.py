"""Small questions about a piece of syntax, which need no context."""

import ast
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import TypeVar

Position = tuple[int, int]
_Node = TypeVar("_Node", bound=ast.expr | ast.stmt)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.ClassDef)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
INLINE_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FITTING = frozenset({"fit", "fit_transform", "partial_fit", "fit_on_texts", "adapt"})
SCORING = ("score", "_error", "_loss", "_report", "confusion_matrix", "evaluate", "cross_validate")
"""How the names of the calls end that judge predictions, or a model."""
COMPOSITES = frozenset(
    """Pipeline make_pipeline ColumnTransformer make_column_transformer FeatureUnion make_union
    """.split()  # noqa: SIM905
)


def called(node: ast.AST | None) -> str:
    """The last name of what a call calls; empty for anything else."""
    if type(node) is not ast.Call:
        return ""
    function = node.func
    return function.attr if type(function) is ast.Attribute else getattr(function, "id", "")


def receiver(node: ast.AST | None) -> ast.expr | None:
    match node:
        case ast.Call(func=ast.Attribute(value=value)):
            return value
    return None


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((given.value for given in call.keywords if given.arg == name), None)


def argument(call: ast.Call, position: int, *names: str) -> ast.expr | None:
    if position < len(call.args):
        return call.args[position]
    return next((given.value for given in call.keywords if given.arg in names), None)


def arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(given.value for given in call.keywords)]


def parameters_given(
    helper: ast.FunctionDef | ast.AsyncFunctionDef, call: ast.Call, given: ast.expr
) -> list[str]:
    """The parameter that takes an argument, or every one where that cannot be told."""
    signature = helper.args
    every = [one.arg for one in ast.walk(signature) if isinstance(one, ast.arg)]
    names = [one.arg for one in (*signature.posonlyargs, *signature.args) if one.arg != "self"]
    if given in call.args and not is_unpacking(call):
        return names[call.args.index(given) :][:1] or every
    return [k.arg for k in call.keywords if k.value is given and k.arg and k.arg in every] or every


def is_unpacking(call: ast.Call) -> bool:
    starred = any(isinstance(given, ast.Starred) for given in call.args)
    return starred or any(given.arg is None for given in call.keywords)


def is_constant(node: ast.AST | None, *values: object) -> bool:
    return isinstance(node, ast.Constant) and node.value in values


def is_in_place(call: ast.Call) -> bool:
    flag = keyword(call, "inplace")
    return flag is not None and not is_constant(flag, False)


def name_of(node: ast.AST | None) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def assigned_name(statement: ast.AST | None) -> str:
    """The `x` of `x = ...`."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def assigned_value(statement: ast.stmt, name: str) -> ast.expr | None:
    """The `1` for `x` of `x = 1`, or of `x, y = 1, 2`."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            pairs = zip(targets, values, strict=False) if len(targets) == len(values) else ()
            return next((value for target, value in pairs if name_of(target) == name), None)
        case ast.Assign(targets=targets, value=value) if name in map(name_of, targets):
            return value
    return None


def root(node: ast.AST | None) -> ast.Name | None:
    """The `df` of `df["a"].values.reshape(-1, 1)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node if isinstance(node, ast.Name) else None


def is_stored(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Load)


def is_everything(index: ast.expr) -> bool:
    return isinstance(index, ast.Slice) and not (index.lower or index.upper or index.step)


def alike(one: ast.AST | None, other: ast.AST | None) -> bool:
    if isinstance(one, ast.Name) and isinstance(other, ast.Name):
        return one.id == other.id
    return type(one) is type(other) and shape(one) == shape(other)


def shape(node: ast.AST | None) -> str:
    """Equal for code that differs only in layout, or in being read or assigned."""
    return "" if node is None else ast.dump(node).replace("Store()", "Load()")


start: Callable[[ast.expr | ast.stmt], Position] = attrgetter("lineno", "col_offset")


def end(node: ast.expr | ast.stmt) -> Position:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def holds(outer: ast.expr | ast.stmt, inner: ast.expr | ast.stmt) -> bool:
    return start(outer) <= start(inner) and end(inner) <= end(outer)


def within(nodes: list[_Node], first: Position, last: Position) -> list[_Node]:
    """Of nodes in the order of the file, those that start from `first` and before `last`."""
    return nodes[bisect_left(nodes, first, key=start) : bisect_left(nodes, last, key=start)]


def calls_in(node: ast.AST) -> Iterator[ast.Call]:
    return (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))


def blocks_of(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for field in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(statement, field, None), list) and block:
            yield block
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield clause.body


def flattened(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Each statement, then those in its blocks. The bodies of definitions do not run here."""
    for statement in statements:
        yield statement
        if hasattr(statement, "body") != hasattr(statement, "cases") and not isinstance(
            statement, SCOPES
        ):
            for block in blocks_of(statement):
                yield from flattened(block)
