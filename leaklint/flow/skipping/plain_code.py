"""What the text of a function shows of each statement: what it reads, binds and calls."""

from __future__ import annotations

import ast
from typing import NamedTuple
from weakref import WeakKeyDictionary

from leaklint.project import signs
from leaklint.project.outline import nodes_in

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
_REPORTING = frozenset({"print", "warn", "debug", "info", "warning", "error", "exception"})
_ASKING = frozenset((*dir(str), *dir(frozenset), "get", "keys", "values", "items", "any", "all"))
_ASKING |= {"min", "max", "sum", "astype", "tolist", "unique", "isna", "isnull", "exists", "is_dir"}
_GROWING = frozenset({"append", "extend", "add", "update"})
_FRESH = (ast.Constant, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_ACTING = frozenset({ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr})
_COMPARING = (ast.Compare, ast.BinOp)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
PARTS = (ast.Attribute, ast.Subscript)
IN_PLACE = ("inplace", "out", "copy")
_SEE_EVERY_LOCAL = frozenset({"locals", "vars", "eval", "exec"})


class Line(NamedTuple):
    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]
    is_plain: bool
    """It changes nothing but local variables, if its `callees` do not."""
    may_score: bool
    callees: tuple[tuple[ast.expr, bool], ...]
    """Each with whether its result is thrown away."""
    head: int
    """The position of the compound statement that it stands in, or -1."""


_lines: WeakKeyDictionary[FunctionNode, list[Line]] = WeakKeyDictionary()


def lines_of(function: FunctionNode) -> list[Line]:
    lines = _lines.get(function)
    if lines is None:
        lines = _lines[function] = _Reader(function).lines
    return lines


def parameters_of(function: FunctionNode) -> list[str]:
    spec = function.args
    every = (*spec.posonlyargs, *spec.args, *spec.kwonlyargs, spec.vararg, spec.kwarg)
    return [parameter.arg for parameter in every if parameter]


class _Reader:
    def __init__(self, function: FunctionNode) -> None:
        self.lines: list[Line] = []
        self._fresh: set[str] = set()
        """Numbers, lists and dicts that the function has made itself."""
        self._others = set(parameters_of(function))
        self._read(function.body, -1)
        if self._fresh & self._others:  # in a loop, a later binding reaches an earlier line
            self.lines = []
            self._read(function.body, -1)
        is_open = any(not _SEE_EVERY_LOCAL.isdisjoint(line.reads) for line in self.lines)
        if is_open or any(type(line.node) in (ast.Global, ast.Nonlocal) for line in self.lines):
            self.lines = [line._replace(is_plain=False) for line in self.lines]

    def _read(self, block: list[ast.stmt], head: int) -> None:
        for node in block:
            position = len(self.lines)
            self.lines.append(self._line(node, head))
            if type(node) not in _DEFINITIONS:
                for inner in blocks_of(node):
                    self._read(inner, position)

    def _line(self, node: ast.stmt, head: int) -> Line:
        reads: set[str] = set()
        binds: set[str] = set()
        filled: set[str] = set()
        callees = []
        kind = type(node)
        is_plain = kind in _PLAIN_STATEMENTS
        may_score = False
        pending: list[ast.AST] = [node] if kind in _DEFINITIONS else head_of(node)
        if kind is ast.Raise or kind is ast.Assert:
            pending = []  # they are never evaluated
        elif type(node) is ast.Import or type(node) is ast.ImportFrom:
            binds.update((alias.asname or alias.name).partition(".")[0] for alias in node.names)
        for part in nodes_in(pending):
            if type(part) is ast.Name:
                (reads if type(part.ctx) is ast.Load else binds).add(part.id)
                continue
            if type(part) is ast.Call:
                is_discarded = type(node) is ast.Expr and node.value is part
                if grown := is_discarded and self._grown_by(part):
                    filled.add(grown)
                elif any(word.arg in IN_PLACE for word in part.keywords):
                    is_plain = False
                elif not _is_harmless_by_name(part.func, is_discarded):
                    callees.append((part.func, is_discarded))
            elif type(part) in PARTS and type(part.ctx) is not ast.Load:
                holder = getattr(part.value, "id", "")
                filled.add(holder)
                is_plain = is_plain and self._is_fresh(holder)
            elif type(part) in _ACTING:
                is_plain = False
            elif type(part) in _COMPARING and _may_compare(part):
                may_score = may_score or not (kind is ast.If or kind is ast.While)
        if type(node) is ast.AugAssign:
            reads |= binds
            is_plain = is_plain and (_is_text(node.value) or all(map(self._is_fresh, binds)))
            # `if guess == label: hits += 1`
            may_score = may_score or (head >= 0 and isinstance(self.lines[head].node, ast.If))
        elif kind in (ast.Assign, ast.AnnAssign) and type(getattr(node, "value", 0)) in _FRESH:
            self._fresh |= binds
        else:
            self._others |= binds
        binds |= filled
        names = frozenset(reads), frozenset(binds)
        return Line(node, *names, is_plain, may_score, tuple(callees), head)

    def _is_fresh(self, name: str) -> bool:
        return name in self._fresh and name not in self._others

    def _grown_by(self, call: ast.Call) -> str:
        match call.func:
            case ast.Attribute(ast.Name(name), method) if method in _GROWING:
                return name if self._is_fresh(name) else ""
        return ""


_PLAIN_STATEMENTS = (
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Pass, ast.Assert, ast.Raise),
    *(ast.If, ast.For, ast.While, ast.Try, ast.Return, ast.Break, ast.Continue),
    *(ast.Delete, ast.Import, ast.ImportFrom),
)


def _is_harmless_by_name(callee: ast.expr, is_discarded: bool) -> bool:
    if not isinstance(callee, ast.Attribute) or signs.of_a_write(f".{callee.attr}"):
        return False
    if is_discarded:
        return callee.attr in _REPORTING
    return callee.attr in _ASKING and callee.attr != "split"


def _may_compare(node: ast.AST) -> bool:
    """`(guesses == y).mean()` and `guesses - y` are scores, even if they are only printed."""
    if isinstance(node, ast.Compare):
        is_equality = isinstance(node.ops[0], ast.Eq | ast.NotEq)
        return is_equality and not isinstance(node.comparators[0], ast.Constant)
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)):
        return False
    is_a_set = getattr(getattr(node.left, "func", None), "id", "") == "set"
    return not (is_a_set or isinstance(node.right, ast.Constant))


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str)


_BLOCKS = frozenset({"body", "orelse", "finalbody", "handlers", "cases"})


def head_of(node: ast.stmt) -> list[ast.AST]:
    """A simple statement's parts, or those of a compound one that stand before its blocks."""
    if type(node) is ast.Assign:
        return [*node.targets, node.value]
    if type(node) is ast.Expr:
        return [node.value]
    parts = []
    for name in node._fields:
        if name not in _BLOCKS and name != "annotation":
            value = getattr(node, name)
            parts += value if type(value) is list else [value]
    return [part for part in parts if isinstance(part, ast.AST)]


def blocks_of(node: ast.stmt) -> list[list[ast.stmt]]:
    if _BLOCKS.isdisjoint(node._fields):
        return []
    blocks = [getattr(node, name) for name in node._fields if name in _BLOCKS]
    arms = (*getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    own = [block for block in blocks if block and isinstance(block[0], ast.stmt)]
    return own + [arm.body for arm in arms]
