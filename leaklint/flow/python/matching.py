"""Running a `match`, as a chain of conditions on its subject."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from leaklint.domain.symbols import Thing, Value
from leaklint.flow.blocks import matters
from leaklint.flow.call_stack import Signal
from leaklint.flow.python import operators
from leaklint.flow.python.conditions import note_flags, settled_by_flags
from leaklint.flow.values import Seq, Unknown

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def run_match(m: Machine, node: ast.Match) -> Signal | None:
    subject = m.evaluate(node.subject)
    depth = len(m.exploration.enclosing)
    case = next((case for case in node.cases if _is_taken(m, node, case, subject)), None)
    signal = m.run_arm((), case.body) if case else None
    del m.exploration.enclosing[depth:]
    return signal


def _is_taken(m: Machine, node: ast.Match, case: ast.match_case, subject: Value) -> bool:
    """Its answers stay among the enclosing choices, since the later cases rest on them."""

    def holds(place: ast.AST, test: Value, spelled: ast.expr) -> bool:
        truth = operators.truth_of(test)
        if truth is not None:
            m.exploration.enclosing += settled_by_flags(m, place, spelled, truth)
            return truth
        later = node.cases[node.cases.index(case) + 1 :]
        arm = m.choose(place, test, True, any(matters(other.body) for other in later))
        note_flags(m, node, arm, case.body)
        m.exploration.enclosing += arm.way
        return arm.truth

    options = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
    for option in options:
        if all(holds(part, test, node.subject) for part, test in _tests(m, option, subject)):
            return case.guard is None or holds(case.guard, m.evaluate(case.guard), case.guard)
    return False


def _tests(m: Machine, pattern: ast.pattern, subject: Value) -> Iterator[tuple[ast.AST, Value]]:
    """What must hold for the pattern to match. Its names are bound on the way."""
    scope, site = m.frame.scope, m.site(m.statement)
    if isinstance(pattern, ast.MatchValue):
        yield pattern, operators.compare(m, ast.Eq(), subject, m.evaluate(pattern.value), site)
    elif isinstance(pattern, ast.MatchSingleton):
        yield pattern, operators.compare(m, ast.Is(), subject, pattern.value, site)
    elif isinstance(pattern, ast.MatchAs):
        if pattern.pattern:
            yield from _tests(m, pattern.pattern, subject)
        if pattern.name:
            scope.bind(pattern.name, subject)
    elif (
        isinstance(pattern, ast.MatchSequence) and type(subject) is Seq and _fits(pattern, subject)
    ):
        for part, item in zip(pattern.patterns, subject.items, strict=True):
            yield from _tests(m, part, item)
    else:
        can_match = isinstance(subject, Thing) or isinstance(pattern, ast.MatchClass | ast.MatchOr)
        yield pattern, can_match and m.derived(pattern, subject)
        for inner in ast.walk(pattern):
            if name := getattr(inner, "name", None):
                scope.bind(name, Unknown(name))


def _fits(pattern: ast.MatchSequence, subject: Seq) -> bool:
    has_star = any(isinstance(part, ast.MatchStar) for part in pattern.patterns)
    return subject.exact and len(subject.items) == len(pattern.patterns) and not has_star
