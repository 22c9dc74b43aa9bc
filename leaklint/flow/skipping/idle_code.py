"""The statements of an imported function that only check, complain or log."""

from __future__ import annotations

import ast
import sys
from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.marks import MarkKind
from leaklint.domain.symbols import Value
from leaklint.flow.call_stack import Frame
from leaklint.flow.skipping.plain_code import FunctionNode, Line, lines_of, parameters_of
from leaklint.flow.values import Class, External, Function, Instance
from leaklint.project import signs

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine

_BUILTINS = frozenset(
    """abs all any bool callable dict enumerate float format frozenset getattr hasattr id int
    isinstance issubclass len list max min print range repr round set sorted str sum tuple type
    zip""".split()  # noqa: SIM905
)
_FAMILIAR = (
    "rich.",
    "numpy.",
    "pandas.api.",
    "scipy.sparse.",
    "sklearn.utils.",
    "sklearn.base.is_",
)
_CHECKING = ("check_", "assert_", "_check", "warn", "print")
_JUMPS = (ast.Return, ast.Break, ast.Continue)


def idle_statements(m: Machine, function: Function, receiver: Value) -> frozenset[ast.stmt]:
    node, kind = function.node, _class_of(function, receiver)
    if isinstance(node, ast.Lambda):
        return frozenset()
    key = node, kind and kind.name
    if key not in m.relevance.idle:
        # It may make predictions on its way, and score them.
        m.relevance.idle[key] = _sliced(_Judge(m, kind, may_be_scored=True), function, node)
    return m.relevance.idle[key]


def is_inert(m: Machine, function: Function, receiver: Value) -> bool:
    """Whether a call of it does nothing but give its result."""
    has_predictions = bool(m.ledger.mask_of(MarkKind.PREDICTION))
    return _Judge(m, _class_of(function, receiver), has_predictions).is_inert(function)


def _class_of(function: Function, receiver: Value) -> Class | None:
    return receiver.of if function.owner and type(receiver) is Instance else None


class _Judge(NamedTuple):
    m: Machine
    kind: Class | None
    """That of `self`."""
    may_be_scored: bool
    """Predictions may be about."""

    def is_inert(self, function: Function) -> bool:
        node, known = function.node, self.m.relevance.inert
        key = node, self.kind and self.kind.name, self.may_be_scored
        if key not in known:
            known[key] = False  # for a function that calls itself
            if not isinstance(node, ast.Lambda) and (function.style or not node.decorator_list):
                lines = lines_of(node)
                known[key] = all(map(self.is_plain, lines)) and all(
                    self.calls_nothing(function, line) for line in lines
                )
        return known[key]

    def is_plain(self, line: Line) -> bool:
        return line.is_plain and not (line.may_score and self.may_be_scored)

    def calls_nothing(self, function: Function, line: Line) -> bool:
        for node, is_discarded in line.callees:
            callee = looked_up(self.m, function, node, self.kind)
            if type(callee) is Function:
                if not (self if callee.owner else self._replace(kind=None)).is_inert(callee):
                    return False
            elif not _is_harmless(self.m, callee, is_discarded):
                return False
        return True


def _sliced(judge: _Judge, function: Function, node: FunctionNode) -> frozenset[ast.stmt]:
    lines = lines_of(node)
    binders: dict[str, list[int]] = {}
    for position, line in enumerate(lines):
        for name in line.binds:
            binders.setdefault(name, []).append(position)
    needed: set[int] = set()

    def need(first: int) -> None:
        pending = [first]
        for position in pending:
            if position >= 0 and position not in needed:
                needed.add(position)
                pending.append(lines[position].head)
                pending += (n for name in lines[position].reads for n in binders.pop(name, ()))

    for position, line in enumerate(lines):
        if not judge.is_plain(line) or _decides_the_way(line, lines):
            need(position)
    # Looking a callee up may load its module, and so comes last.
    for position, line in enumerate(lines):
        if position not in needed and not judge.calls_nothing(function, line):
            need(position)
    # Inside a statement that is run, an arm that raises still ends the call.
    return frozenset(
        line.node
        for position, line in enumerate(lines)
        if position not in needed and not isinstance(line.node, ast.Raise)
    )


def _decides_the_way(line: Line, lines: list[Line]) -> bool:
    """A `raise` does only where a handler may take over."""
    if type(line.node) is not ast.Raise:
        return type(line.node) in _JUMPS
    while line.head >= 0:
        line = lines[line.head]
        if isinstance(line.node, ast.Try):
            return True
    return False


def looked_up(m: Machine, function: Function, callee: ast.expr, kind: Class | None) -> Value:
    """None unless it is a method of `self`, or has a name in the module."""
    root = callee
    while isinstance(root, ast.Attribute):
        root = root.value
    if not isinstance(root, ast.Name) or isinstance(function.node, ast.Lambda):
        return None
    if kind and root.id == "self" and isinstance(callee, ast.Attribute) and callee.value is root:
        owner = kind.holder_of(callee.attr)
        return owner and owner.attributes[callee.attr]
    if function.scope.parent or _is_local(root.id, function.node):
        return None
    outer, m.frame = m.frame, Frame(function.scope)
    found = m.evaluate(root)
    if type(found) is not Instance and root is not callee:
        found = m.evaluate(callee)
    m.frame = outer
    return found


def _is_local(name: str, function: FunctionNode) -> bool:
    return name in parameters_of(function) or any(name in line.binds for line in lines_of(function))


def _is_harmless(m: Machine, callee: Value, is_discarded: bool) -> bool:
    if type(callee) is not External or m.library.is_declared(callee.name):
        return False
    package, name = callee.name.partition(".")[0], callee.name.rpartition(".")[2]
    if package == "builtins":
        return name in _BUILTINS
    if signs.of_a_write(f".{name}") or "random" in callee.name or name == "isclose":
        return False
    is_known = package in sys.stdlib_module_names or callee.name.startswith(_FAMILIAR)
    return is_known and (not is_discarded or name.startswith(_CHECKING))
