"""Running a whole file: its top level, each arm that matters, and what nothing calls."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.basis import Limit
from leaklint.domain.record import Record
from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.call_stack import Frame
from leaklint.flow.data import coercion
from leaklint.flow.exploration import Exploration
from leaklint.flow.guesses.implied import add_implied_experiments
from leaklint.flow.guesses.variables import note_name
from leaklint.flow.idle_arms import Arms
from leaklint.flow.limits import (
    CHEAP,
    MOST_CHEAP_RUNS,
    MOST_RUNS,
    THOROUGH,
    Budget,
    OutOfBudgetError,
)
from leaklint.flow.machine import Machine
from leaklint.flow.python import calls, expressions, statements
from leaklint.flow.python.calls import run_function
from leaklint.flow.python.imports import run_module
from leaklint.flow.scouting import Scouting
from leaklint.flow.stages import Link, run_writers
from leaklint.flow.values import Class, Function, Instance, Seq, Unknown
from leaklint.project.relevance import Relevance

if TYPE_CHECKING:
    from leaklint.flow.library import Library
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source


class Interpreter(Machine):
    evaluate = expressions.evaluate
    run_block = statements.run_block
    call = calls.call_value
    call_method = calls.call_method
    as_table = coercion.as_table


class _Job(NamedTuple):
    source: Source
    library: Library
    finder: ModuleFinder | None
    links: tuple[Link, ...]
    relevance: Relevance
    may_scout: bool


def interpret(
    source: Source,
    library: Library,
    finder: ModuleFinder | None,
    links: tuple[Link, ...] = (),
    relevance: Relevance | None = None,
) -> list[Record]:
    """With `relevance`, the records may lack whatever leads to no fit and no split."""
    if not source.tree.body:
        return []
    may_scout = relevance is not None
    job = _Job(
        source, library, finder, links, relevance or Relevance(source, finder, ()), may_scout
    )
    scouting = Scouting(job.relevance, None) if may_scout else None
    records = _run_file(job, scouting)
    return _run_file(job, None) if scouting and scouting.is_void_after(records) else records


def _run_file(job: _Job, scouting: Scouting | None) -> list[Record]:
    records: list[Record] = []
    with suppress(OutOfBudgetError):
        machine, called = _run_top_level(job, scouting, records)
        if not (scouting and scouting.is_void_after(records)):
            _run_uncalled(machine, job, called, records)
    return records


@contextmanager
def _capped(m: Machine, made: list[Record]) -> Iterator[None]:
    """Where a limit ends the analysis, the machine still stands at the place."""
    try:
        yield
    except (OutOfBudgetError, RecursionError) as error:
        limit = Limit.NESTING if isinstance(error, RecursionError) else Limit.STATEMENTS
        m.record.caps.append(m.cap(limit))
        _note_untried(m, made)
        raise OutOfBudgetError from None


def _run_top_level(
    job: _Job, scouting: Scouting | None, records: list[Record]
) -> tuple[Machine, set[ast.AST]]:
    """Returns the first run, which took the usual arms, and the functions that any run called."""
    source, exploration, budget = job.source, Exploration(), Budget.for_code(job.source.tree)
    called: set[ast.AST] = set()
    first = None
    while True:
        m = Interpreter(source, job.library, job.finder, budget, exploration)
        first, m.scouting, before = first or m, scouting, budget.spent
        run_writers(m, job.links, {})
        m.frame = Frame(m.main_scope(source, job.finder))
        m.record.choices = exploration.choices
        records.append(m.record)
        with _capped(m, records):
            run_module(m, source.tree)
            job.library.run_as_framework(m, None)
        add_implied_experiments(m, Site(source, source.tree.body[-1]))
        called.update(m.entered)
        is_void = scouting and scouting.is_void_after([m.record])
        if is_void or not _runs_again(m, job, records, before):
            return first, called


def _runs_again(m: Machine, job: _Job, made: list[Record], spent_before: int) -> bool:
    is_long = 2 * m.budget.spent - spent_before > THOROUGH  # after one more run like this
    if not m.exploration.plan_next(m.record, Arms(m, job.relevance).may_learn if is_long else None):
        return False
    is_cheap = m.exploration.has_experiments and m.budget.spent < CHEAP
    if len(made) < (MOST_CHEAP_RUNS if is_cheap else MOST_RUNS) and not m.budget.is_low:
        return True
    _note_untried(m, made)
    return False


def _note_untried(m: Machine, made: list[Record]) -> None:
    untried = m.exploration.untried()
    for record in made:
        record.caps += untried


def _run_uncalled(m: Machine, job: _Job, called: set[ast.AST], records: list[Record]) -> None:
    done: set[ast.AST] = set()
    by_function: dict[ast.AST, list[Record]] = {}
    try:
        while pending := [
            function
            for node, function in m.defined.items()
            if node not in done and function.scope.source is job.source
        ]:
            done.update(function.node for function in pending)
            for group in _groups_of(pending):
                is_asked = job.may_scout and m.budget.is_long
                if not is_asked or job.relevance.of_function(job.source, group[0].node):
                    _run_group(m, job, group, called, by_function)
    finally:
        # A function that turned out to have a caller is judged in that context alone.
        # `def scale(X): ...` is not judged on unknown rows once `main` calls `scale(X_train)`.
        for node, made in by_function.items():
            records += made if node not in called else ()


def _groups_of(functions: list[Function]) -> Iterator[list[Function]]:
    """Later functions go first, since they tend to call the earlier ones; methods go in order."""
    groups: dict[object, list[Function]] = {}
    for function in functions:
        groups.setdefault(function.owner or function, []).append(function)
    return reversed(groups.values())


def _run_group(
    m: Machine,
    job: _Job,
    group: list[Function],
    called: set[ast.AST],
    by_function: dict[ast.AST, list[Record]],
) -> None:
    """A function, or the methods of a class, which share one instance."""
    instances: dict[Class, Instance] = {}
    left, called_before = m.budget.left, called & {function.node for function in group}
    m.scouting = Scouting(job.relevance, group[0].node) if job.may_scout else None
    for function in group:
        if function.node not in called:
            made = by_function[function.node] = []
            _run_entry(m, job, function, instances, called, made)
            if m.scouting and m.scouting.is_void_after(made):
                m.budget.left = left
                called -= {function.node for function in group} - called_before
                return _run_group(m, job._replace(may_scout=False), group, called, by_function)


def _run_entry(
    m: Machine,
    job: _Job,
    function: Function,
    instances: dict[Class, Instance],
    called: set[ast.AST],
    made: list[Record],
) -> None:
    site = Site(function.scope.source, function.node)
    m.exploration = Exploration()
    m.statement = function.node if isinstance(function.node, ast.stmt) else m.statement
    while True:
        before = m.budget.spent
        m.record, m.bound, m.entered, m.outcomes = Record(m.ledger), {}, {}, {}
        m.record.is_uncalled = True
        made.append(m.record)
        call = Call(m, site, [], _symbolic_arguments(function))
        with _capped(m, made):
            result = run_function(call, function, _receiver(call, function, instances))
            m.library.run_as_framework(m, function)
        for position, value in enumerate(result.items if isinstance(result, Seq) else [result]):
            if not any(value is table for table in m.bound.values()):
                note_name(m, (function, position), "", value)
        add_implied_experiments(m, site)
        called.update(node for node in m.entered if node is not function.node)
        if not _runs_again(m, job, made, before):
            return


def _symbolic_arguments(function: Function) -> dict[str, Value]:
    """A switch may be set either way, whatever its default."""
    return {
        name: Unknown(name)
        for name, default in function.defaults.items()
        if default is None or isinstance(default, bool)
    }


def _receiver(call: Call, function: Function, instances: dict[Class, Instance]) -> list[Value]:
    owner = function.owner
    if owner is None or function.style == "staticmethod":
        return []
    if function.style == "classmethod":
        return [owner]
    if owner not in instances:
        instance = instances[owner] = Instance(owner)
        holder = owner.holder_of("__init__")
        setup = holder.attributes["__init__"] if holder else None
        if isinstance(setup, Function) and setup is not function:
            run_function(Call(call.m, call.site, [], _symbolic_arguments(setup)), setup, [instance])
    return [instances[owner]]
