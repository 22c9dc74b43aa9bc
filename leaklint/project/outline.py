"""What each top-level part of a module mentions, which is all that it can lead to."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

# The interpreter looks at none of these.
_UNREAD_FIELDS = frozenset(
    {"annotation", "returns", "decorator_list", "type_params", "type_comment", "ctx", "op", "ops"}
    | {"name", "arg", "kwd_attrs", "rest", "simple", "is_async", "conversion", "kind"}
)
_UNREAD_NODES = (ast.Raise, ast.Assert, ast.Nonlocal, ast.MatchSingleton, ast.arg, type(None))
_LINE = attrgetter("lineno")


class Import(NamedTuple):
    level: int
    module: str
    member: str = ""
    """Empty where the name stands for the module itself."""


class Mentions:
    """What some statements name, at any depth. Comments and docstrings are no part of it."""

    def __init__(self, statements: Sequence[ast.AST]) -> None:
        self.line: int = getattr(statements[0], "lineno", 0) if statements else 0
        self.is_definition = False
        self.bases: Mentions | None = None
        """Of a class that has some."""
        self.words: set[str] = set()
        """Variables and strings. Attributes too, each after a dot."""
        self.reads: set[tuple[str, ...]] = set()
        """Each variable that is read, with the attributes that follow it."""
        self.stores: set[str] = set()
        self.calls = 0
        self.called: set[str] = set()
        """The variables that are called."""
        self.imports: dict[str, list[Import]] = defaultdict(list)
        """By the name that they bind, which may be `*`."""
        self.shares_state = False
        self.signs: dict[object, bool] = {}
        """Which of them it has been found to show."""
        self._walk(list(statements))

    def _walk(self, pending: list[Any]) -> None:
        words, reads = self.words, self.reads
        for node in pending:
            kind = type(node)
            if kind is ast.Name:
                words.add(node.id)
                if type(node.ctx) is ast.Load:
                    reads.add((node.id,))
                else:
                    self.stores.add(node.id)
            elif kind is ast.Constant:
                if type(node.value) is str:
                    words.add(node.value)
            elif kind is ast.Attribute:
                chain: tuple[str, ...] = ()
                while type(node) is ast.Attribute:
                    words.add("." + node.attr)
                    chain, node = (node.attr, *chain[:8]), node.value
                if type(node) is ast.Name:
                    words.add(node.id)
                    reads.add((node.id, *chain))
                else:
                    pending.append(node)
            elif kind is ast.Call:
                self.calls += 1
                if type(node.func) is ast.Name:
                    self.called.add(node.func.id)
                pending.append(node.func)
                pending += node.args
                pending += node.keywords
            elif kind is ast.Assign:
                pending += node.targets
                pending.append(node.value)
            elif kind is ast.Expr:
                if type(node.value) is not ast.Constant:
                    pending.append(node.value)
            elif kind is ast.keyword:
                words.add(node.arg or "")
                pending.append(node.value)
            elif kind is list:
                pending += node
            elif kind is ast.Import or kind is ast.ImportFrom:
                self._add_import(node)
            elif kind is ast.Global:
                self.shares_state = True
            else:
                if kind is ast.arg:
                    words.add(node.arg)
                elif kind is ast.FunctionDef or kind is ast.ClassDef:
                    self.stores.add(node.name)
                for field in _FIELDS[kind]:
                    if part := getattr(node, field):
                        pending.append(part)

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                name = alias.asname or alias.name
                self.imports[name].append(Import(node.level, node.module or "", alias.name))
            else:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self.imports[alias.asname or module].append(Import(0, module))


class _Fields(dict[type, tuple[str, ...]]):
    def __missing__(self, kind: type) -> tuple[str, ...]:
        fields = () if issubclass(kind, _UNREAD_NODES) else getattr(kind, "_fields", ())
        self[kind] = tuple(field for field in fields if field not in _UNREAD_FIELDS)
        return self[kind]


_FIELDS = _Fields()


def nodes_in(code: Sequence[ast.AST]) -> list[Any]:
    """As `ast.walk`, but several times as fast, and only of what the interpreter looks at."""
    nodes: list[Any] = list(code)
    for node in nodes:
        kind = type(node)
        if kind is not ast.Name and kind is not ast.Constant:
            for field in _FIELDS[kind]:
                if type(value := getattr(node, field)) is list:
                    nodes += value
                elif value is not None:
                    nodes.append(value)
    return nodes


class Outline:
    """A module as its definitions and the rest of its top level. Each is read on first use."""

    def __init__(self, tree: ast.Module) -> None:
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self._in_order: list[Definition] = []
        self._others: list[ast.stmt] = []
        self._guarded: list[ast.stmt] = []
        self._mentions: dict[ast.AST, Mentions] = {}
        for node in tree.body:
            if isinstance(node, Definition):
                self.definitions[node.name].append(node)
                self._in_order.append(node)
            elif isinstance(node, ast.If) and _is_main_guard(node.test):
                self._guarded += node.body
                self._others += node.orelse
            else:
                self._others.append(node)

    @cached_property
    def on_import(self) -> Mentions:
        return Mentions(self._others)

    @cached_property
    def as_script(self) -> Mentions:
        """What stands under `if __name__ == "__main__"`."""
        return Mentions(self._guarded)

    def holder_of(self, function: ast.AST) -> Definition | None:
        """A top-level function itself, or the top-level class of a method."""
        return self._holders.get(function)

    def definition_at(self, line: int) -> Definition | None:
        after = bisect_right(self._in_order, line, key=_LINE)
        node = self._in_order[after - 1] if after else None
        return node if node and line <= (node.end_lineno or 0) else None

    @cached_property
    def _holders(self) -> dict[ast.AST, Definition]:
        return {
            node: definition
            for definitions in self.definitions.values()
            for definition in definitions
            for node in (definition.body if isinstance(definition, ast.ClassDef) else ())
        } | {node: node for nodes in self.definitions.values() for node in nodes}

    def of(self, node: ast.AST) -> Mentions:
        if node not in self._mentions:
            mentions = self._mentions[node] = Mentions([node])
            mentions.is_definition = isinstance(node, Definition)
            if isinstance(node, ast.ClassDef) and node.bases:
                mentions.bases = Mentions(node.bases)
        return self._mentions[node]


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


_outlines: WeakKeyDictionary[ast.Module, Outline] = WeakKeyDictionary()


def outline_of(tree: ast.Module) -> Outline:
    """It lasts as long as the tree."""
    outline = _outlines.get(tree)
    if outline is None:
        outline = _outlines[tree] = Outline(tree)
    return outline
