"""Which statements of a file can hand something on to an experiment, going by its variables.

Scopes and order are left aside, so the answer errs towards yes.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from leaklint.flow.blocks import aborts, leaves
from leaklint.flow.guesses.scores import called_name
from leaklint.flow.skipping.experiments import Statement, experiments_among
from leaklint.flow.skipping.plain_code import blocks_of, head_of
from leaklint.project.outline import Mentions, nodes_in

if TYPE_CHECKING:
    from leaklint.project.relevance import Relevance
    from leaklint.sources import Source

_ONLY_LOOKS = r"^(?:print|display|fit|score|predict|plot|scatter|hist|imshow)"
_HOLDERS = ("dict", "list", "tuple", "get")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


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
        self._imports: list[ast.stmt] = []
        self._heads: dict[ast.stmt, Statement] = {}
        """Of the condition or loop that each statement stands in."""
        statements = list(self._read(source.tree.body, "", ""))
        self._imported = Mentions(self._imports).imports
        evaluating, training = experiments_among(statements, self._imported, source, relevance)
        self.has_an_evaluation = bool(evaluating)
        if experiments := evaluating + training:
            # A guard decides whether all that follows it is run.
            self._spread(statements, experiments + [s for s in statements if _is_a_guard(s.node)])

    @property
    def has_experiments(self) -> bool:
        return bool(self._statements)

    def of_statement(self, statement: ast.AST) -> bool:
        return statement in self._statements

    def of_call(self, call: ast.AST) -> bool:
        """Whether what it returns, or leaves in the object that it is a method of, is wanted."""
        receiver = getattr(getattr(call, "func", None), "value", None)
        if isinstance(receiver, ast.Name) and receiver.id not in self._used:
            return False
        return call in self._calls or not isinstance(call, ast.Call)

    def of_argument(self, argument: ast.expr) -> bool:
        """Whether a change to it in place would be seen."""
        return not self._shared.isdisjoint(_holders(argument))

    def _read(self, block: list[ast.stmt], function: str, owner: str) -> Iterator[Statement]:
        for node in block:
            if isinstance(node, ast.ClassDef):
                yield from self._read(node.body, "", node.name)
            elif isinstance(node, _FUNCTIONS):
                name = owner if node.name.startswith("__") and owner else node.name
                spec = node.args
                for parameter in ast.walk(spec):
                    if isinstance(parameter, ast.arg):
                        self._parameters[name].add(parameter.arg)
                        self._takers[parameter.arg].add(name)
                defaults = [*spec.defaults, *filter(None, spec.kw_defaults)]
                yield _statement(node, [*defaults], {name})
                yield from self._read(node.body, name, "")
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._imports.append(node)
            else:
                head = _statement(node, head_of(node), {function} if _gives(node) else set())
                yield head
                for inner in blocks_of(node):
                    self._heads.update(dict.fromkeys(inner, head))
                    yield from self._read(inner, function, owner)

    def _spread(self, statements: list[Statement], pending: list[Statement]) -> None:
        writers, changers, readers = (defaultdict[str, list[Statement]](list) for _ in range(3))
        for statement in statements:
            for names, index in (
                (statement.writes - self._imported.keys(), writers),
                (statement.changes - self._imported.keys(), changers),
                (statement.reads, readers),
            ):
                for name in names:
                    index[name].append(statement)
        for statement in pending:
            if statement.node in self._statements:
                continue
            self._statements.add(statement.node)
            pending += filter(None, [self._heads.get(statement.node)])
            self._calls.update(statement.calls)
            self._used |= statement.reads - {_told_by(statement.node)}
            for name in statement.reads - self._names:
                self._names.add(name)
                pending += writers[name]
                for function in self._takers.pop(name, ()):
                    pending += readers[function]
                for alias in self._new_aliases(name, readers):
                    pending += changers[alias]

    def _new_aliases(self, name: str, readers: dict[str, list[Statement]]) -> list[str]:
        """`for table in (train, test):` and `tidy(train)` give one object further names."""
        found = [] if name in self._shared else [name]
        self._shared.add(name)
        for known in found:
            for statement in readers[known]:
                names = set(statement.mentions.stores if _may_alias(statement.node) else ())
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
        if isinstance(part, ast.Attribute | ast.Subscript) and type(part.ctx) is not ast.Load:
            changes.update(_holders(part))
        elif isinstance(part, ast.Call):
            calls.append(part)
    # `rows.append(row)`, `scaler.fit(X)` and `fill(table, means)` are there to change something.
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        changed = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        if not re.search(_ONLY_LOOKS, called_name(call)):
            changed += (*call.args, *(word.value for word in call.keywords))
        changes.update(name for holder in changed for name in _holders(holder))
    writes = frozenset(gives | mentions.stores | changes)
    return Statement(node, mentions, frozenset(reads - {"self"}), writes, frozenset(changes), calls)


def _may_alias(node: ast.stmt) -> bool:
    """A loop's items, a part of a holder, or an instance that keeps its arguments."""
    value = getattr(node, "value", None)
    if isinstance(value, ast.Call):
        return called_name(value)[:1].isupper() or called_name(value) in _HOLDERS
    return not isinstance(value, ast.BinOp | ast.Compare)


def _holders(node: ast.AST) -> list[str]:
    """`data` of `data["a"].b`, and `rows` of `self.rows[0]`."""
    attribute = ""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        attribute, node = getattr(node, "attr", attribute), node.value
    if isinstance(node, ast.List | ast.Tuple):
        return [name for item in node.elts for name in _holders(item)]
    name = getattr(node, "id", "")
    return [attribute if name == "self" else name] if name else []


def _is_a_guard(node: ast.stmt) -> bool:
    blocks = blocks_of(node) if isinstance(node, ast.If | ast.Try | ast.Match) else ()
    return any(leaves(block) and not aborts(block) for block in blocks)


def _told_by(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return name
    return ""


def _gives(node: ast.stmt) -> bool:
    value = getattr(node, "value", None)
    return isinstance(node, ast.Return) or isinstance(value, ast.Yield | ast.YieldFrom)
