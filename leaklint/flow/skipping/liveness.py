"""Which statements of a file can hand something on to an experiment, going by its variables.

Scopes and order are left aside, so the answer errs towards yes.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from leaklint.flow.blocks import aborts, leaves
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.guesses.sides import is_side_key
from leaklint.flow.skipping.experiments import Statement, experiments_among
from leaklint.flow.skipping.plain_code import PARTS, blocks_of, head_of, parameters_of
from leaklint.project.outline import Mentions, nodes_in

if TYPE_CHECKING:
    from leaklint.project.relevance import Relevance
    from leaklint.sources import Source

_ONLY_LOOKS = ("print", "display", "fit", "score", "predict", "plot", "scatter", "hist", "imshow")
_HOLDERS = ("dict", "list", "tuple", "get")


@lru_cache(maxsize=1)
def liveness_of(relevance: Relevance) -> Liveness:
    return Liveness(relevance.linted, relevance)


class Liveness:
    def __init__(self, source: Source, relevance: Relevance) -> None:
        self._statements: set[ast.stmt] = set()
        self._names: set[str] = set()
        self._calls: set[ast.AST] = set()
        self._used: set[str] = set()
        """Unlike `model` in `model.fit(X, y)`, which is only told to do something."""
        self._shared: set[str] = set()
        """The live names, and any others that may stand for the same objects."""
        self._parameters: dict[str, set[str]] = defaultdict(set)
        """By function or class."""
        self._takers: dict[str, set[str]] = defaultdict(set)
        """The other way round."""
        self._writers: dict[str, list[Statement]] = defaultdict(list)
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._readers: dict[str, list[Statement]] = defaultdict(list)
        self._imports: list[ast.stmt] = []
        self._heads: dict[ast.stmt, Statement] = {}
        """Of the condition or loop that each statement stands in."""
        self._homes: dict[ast.stmt, str] = {}
        self._guards: dict[str, list[Statement]] = defaultdict(list)
        """By function. One decides whether all that follows it there is run."""
        statements = list(self._read(source.tree.body, "", ""))
        self._imported = Mentions(self._imports).imports
        found = experiments_among(statements, self._imported, source, relevance)
        self.has_an_evaluation = bool(found.evaluating or found.naming)
        self._to_models: frozenset[ast.stmt] = frozenset()
        if any(found):
            self._index(statements)
            self._spread(found.evaluating + found.training + self._guards.pop("", []))
            self._to_models = frozenset(self._statements)
            self._spread(found.naming)

    @property
    def has_experiments(self) -> bool:
        return bool(self._statements)

    def of_statement(self, statement: ast.AST, *, by_names: bool = True) -> bool:
        """`by_names` counts the experiments that only names such as `X_test` imply."""
        return statement in (self._statements if by_names else self._to_models)

    def of_call(self, call: ast.AST) -> bool:
        """Whether what it returns, or leaves in the object that it is a method of, is wanted."""
        receiver = getattr(getattr(call, "func", None), "value", None)
        if isinstance(receiver, ast.Name) and receiver.id not in self._used:
            return False
        return call in self._calls or not isinstance(call, ast.Call)

    def of_argument(self, argument: ast.expr) -> bool:
        """Whether a change to it in place would be seen."""
        return not self._shared.isdisjoint(holders_of(argument))

    def _read(self, block: list[ast.stmt], function: str, owner: str) -> Iterator[Statement]:
        for node in block:
            if type(node) is ast.ClassDef:
                yield from self._read(node.body, "", node.name)
            elif type(node) is ast.FunctionDef or type(node) is ast.AsyncFunctionDef:
                name = owner if node.name.startswith("__") and owner else node.name
                spec = node.args
                for parameter in parameters_of(node):
                    self._parameters[name].add(parameter)
                    self._takers[parameter].add(name)
                defaults = [*spec.defaults, *filter(None, spec.kw_defaults)]
                yield _statement(node, [*defaults], {name})
                yield from self._read(node.body, name, "")
            elif type(node) in (ast.Import, ast.ImportFrom):
                self._imports.append(node)
            else:
                head = _statement(node, head_of(node), {function} if _gives(node) else set())
                self._homes[node] = function
                if _is_a_guard(node):
                    self._guards[function].append(head)
                yield head
                for inner in blocks_of(node):
                    self._heads.update(dict.fromkeys(inner, head))
                    yield from self._read(inner, function, owner)

    def _index(self, statements: list[Statement]) -> None:
        imported = frozenset(self._imported)
        for statement in statements:
            for name in statement.writes - imported:
                self._writers[name].append(statement)
            for name in statement.changes - imported:
                self._changers[name].append(statement)
            for name in statement.reads:
                self._readers[name].append(statement)

    def _spread(self, pending: list[Statement]) -> None:
        for statement in pending:
            if statement.node in self._statements:
                continue
            self._statements.add(statement.node)
            pending += filter(None, [self._heads.get(statement.node)])
            pending += self._guards.pop(self._homes.get(statement.node, ""), ())
            self._calls.update(statement.calls)
            self._used |= statement.reads - {self._told_by(statement.node)}
            for name in statement.reads - self._names:
                self._names.add(name)
                pending += self._writers[name]
                for function in self._takers.pop(name, ()):
                    pending += self._readers[function]
                for alias in self._new_aliases(name):
                    pending += self._changers[alias]

    def _told_by(self, node: ast.stmt) -> str:
        """`chart`, of `chart.show()`, and of `axes = chart.show()` if nothing reads `axes`."""
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                return name
            case ast.Assign([ast.Name(kept)], ast.Call(ast.Attribute(ast.Name(name)), [], [])):
                return "" if self._readers[kept] or is_side_key(kept) else name
        return ""

    def _new_aliases(self, name: str) -> list[str]:
        """`for table in (train, test):` and `tidy(train)` give one object further names."""
        found = [] if name in self._shared else [name]
        self._shared.add(name)
        for known in found:
            for statement in self._readers[known]:
                names = set(statement.mentions.stores if may_alias(statement.node) else ())
                for called in statement.reads:
                    names.update(self._parameters.get(called, ()))
                found += names - self._shared
                self._shared |= names
        return found


def _statement(node: ast.stmt, parts: list[ast.AST], gives: set[str]) -> Statement:
    mentions = Mentions(parts)
    reads = {word.lstrip(".") for word in mentions.words if word[:1] == "."}
    reads.update(names[0] for names in mentions.reads)
    changes = set(mentions.stores if isinstance(node, ast.AugAssign) else ())
    calls = []
    for part in nodes_in(parts):
        if type(part) in PARTS and type(part.ctx) is not ast.Load:
            changes.update(holders_of(part))
        elif type(part) is ast.Call:
            calls.append(part)
    # `rows.append(row)`, `scaler.fit(X)` and `fill(table, means)` are there to change something.
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        changed = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        if not called_name(call).startswith(_ONLY_LOOKS):
            changed += (*call.args, *(word.value for word in call.keywords))
        changes.update(name for holder in changed for name in holders_of(holder))
    writes = frozenset(gives | mentions.stores | changes)
    return Statement(node, mentions, frozenset(reads - {"self"}), writes, frozenset(changes), calls)


def may_alias(node: ast.stmt) -> bool:
    """A loop's items, a part of a holder, or an instance that keeps its arguments."""
    value = getattr(node, "value", None)
    if isinstance(value, ast.Call):
        return called_name(value)[:1].isupper() or called_name(value) in _HOLDERS
    return not isinstance(value, ast.BinOp | ast.Compare)


def holders_of(node: ast.AST) -> list[str]:
    """`data` of `data["a"].b`, and `rows` of `self.rows[0]`."""
    attribute = ""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        attribute, node = getattr(node, "attr", attribute), node.value
    if isinstance(node, ast.List | ast.Tuple):
        return [name for item in node.elts for name in holders_of(item)]
    name = getattr(node, "id", "")
    return [attribute if name == "self" else name] if name else []


def _is_a_guard(node: ast.stmt) -> bool:
    blocks = blocks_of(node) if type(node) in (ast.If, ast.Try, ast.Match) else ()
    return any(leaves(block) and not aborts(block) for block in blocks)


def _gives(node: ast.stmt) -> bool:
    value = getattr(node, "value", None)
    return type(node) is ast.Return or type(value) in (ast.Yield, ast.YieldFrom)
