"""The statements of a file that may be part of an experiment, going by their text."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, NamedTuple

from leaklint.flow.guesses.sides import is_side_key
from leaklint.project import signs
from leaklint.project.outline import Mentions, outline_of

if TYPE_CHECKING:
    from leaklint.project.relevance import Imports, Relevance
    from leaklint.sources import Source

Dotted = tuple[str, ...]


class Statement(NamedTuple):
    """A simple statement, or the head of a compound one."""

    node: ast.stmt
    mentions: Mentions
    reads: frozenset[str]
    writes: frozenset[str]
    changes: frozenset[str]
    """Those of `writes` whose objects it may change in place."""
    calls: list[ast.Call]


class Experiments(NamedTuple):
    evaluating: list[Statement]
    """They split, score or store rows, or use an object whose class does."""
    training: list[Statement]
    naming: list[Statement]
    """They name a side of a split, which implies an experiment where there is no other."""


def experiments_among(
    statements: list[Statement], imports: Imports, source: Source, relevance: Relevance
) -> Experiments:
    known = {*imports, *outline_of(source.tree).definitions}
    names = {name for statement in statements for name in statement.mentions.reads}
    meanings = {
        name: relevance.definitions_of(name, imports)
        for name in sorted(names)
        if name[0] in known or "*" in imports
    }
    evaluators = {
        name
        for name, parts in meanings.items()
        if any(relevance.reaches(signs.of_an_evaluation, part) for part in parts)
    }
    evaluating = [s for s in statements if not evaluators.isdisjoint(s.mentions.reads)]
    holders = {name for statement in evaluating for name in statement.writes}
    # A class that has a `fit`, and never predicts, trains no model.
    fitters = {
        name
        for name, parts in meanings.items()
        if any(relevance.has_method(part, "fit") for part in parts)
    }
    untrained = fitters | _only_bound_to(fitters, statements)
    # `p_val` is no held-out table where nothing speaks of training rows.
    has_sides = any(signs.of_a_split(word) for s in statements for word in s.mentions.words)
    evaluating += [
        statement
        for statement in statements
        if _evaluates(statement.mentions)
        or relevance.is_declared(statement.mentions.words)
        or not holders.isdisjoint(statement.reads)
    ]
    naming = [s for s in statements if has_sides and any(map(is_side_key, s.writes))]
    training = [s for s in statements if any(_trains(call, untrained) for call in s.calls)]
    return Experiments(evaluating, training, naming)


def _evaluates(mentions: Mentions) -> bool:
    called = (word for word in mentions.words if word[:1] == "." or word in mentions.called)
    return any(map(signs.of_an_evaluation, called))


def _trains(call: ast.Call, untrained: set[Dotted]) -> bool:
    """`scaler.fit(X)` has no labels. `model.fit()` was given them earlier."""
    if not (isinstance(call.func, ast.Attribute) and signs.of_a_fit(f".{call.func.attr}")):
        return False
    is_model = _made_from(call.func.value) not in untrained
    return is_model and len(call.args) + len(call.keywords) != 1


def _only_bound_to(classes: set[Dotted], statements: list[Statement]) -> set[Dotted]:
    """The variables that hold nothing but instances of these."""
    made, others = set(), set()
    for statement in statements:
        match statement.node:
            case ast.Assign([ast.Name(name)], value) if _made_from(value) in classes:
                made.add(name)
            case ast.Assign([ast.Name(name)], value) if _made_from(value) == (name,):
                pass
            case _:
                others |= statement.mentions.stores
    return {(name,) for name in made - others}


def _made_from(node: ast.expr) -> Dotted:
    """`Masker`, of `Masker(size).fit(X)`, and `it`, of `it.fit(X)`."""
    match node:
        case ast.Call(ast.Attribute(receiver, "fit")):
            return _made_from(receiver)
        case ast.Call(callee):
            return _dotted(callee)
    return _dotted(node)


def _dotted(node: ast.expr) -> Dotted:
    if isinstance(node, ast.Attribute):
        return (*_dotted(node.value), node.attr)
    return (getattr(node, "id", ""),)
