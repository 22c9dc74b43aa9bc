"""Running a whole file: its top level, each arm that matters, and what nothing calls."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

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
from leaklint.flow.stages import Link, run_writers
from leaklint.flow.values import Class, Function, Instance, Seq, Unknown
from leaklint.project.relevance import Relevance

if TYPE_CHECKING:
    from leaklint.flow.library import Library
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source


class Interpreter(Machine):
    __slots__ = ()
    evaluate = expressions.evaluate
    run_block = statements.run_block
    call = calls.call_value
    call_method = calls.call_method
    as_table = coercion.as_table


def interpret(
    source: Source,
    library: Library,
    finder: ModuleFinder | None,
    links: tuple[Link, ...] = (),
    relevance: Relevance | None = None,
) -> list[Record]:
    if not source.tree.body:
        return []
    relevance = relevance or Relevance(source, finder, ())
    budget = Budget.for_code(source.tree)
    machines: list[Machine] = []

    def start(exploration: Exploration) -> Machine:
        machines.append(Interpreter(source, library, finder, relevance, budget, exploration))
        return machines[-1]

    records: list[Record] = []
    with suppress(OutOfBudgetError):
        machine, called = _run_top_level(source, start, links, records)
        _run_uncalled(machine, source, called, records)
    for machine in machines:
        machine.dismantle()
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
    source: Source,
    start: Callable[[Exploration], Machine],
    links: tuple[Link, ...],
    records: list[Record],
) -> tuple[Machine, set[ast.AST]]:
    """Returns the first run, which took the usual arms, and the functions that any run called."""
    exploration = Exploration()
    called: set[ast.AST] = set()
    first = None
    while True:
        m = start(exploration)
        first, before = first or m, m.budget.spent
        run_writers(m, links, {})
        m.frame = Frame(m.main_scope(source, m.finder))
        m.record.choices = exploration.choices
        records.append(m.record)
        with _capped(m, records):
            run_module(m, source.tree.body)
            m.library.run_as_framework(m, None)
        add_implied_experiments(m, Site(source, source.tree.body[-1]))
        called.update(m.entered)
        if not _runs_again(m, records, before):
            return first, called


def _runs_again(m: Machine, made: list[Record], spent_before: int) -> bool:
    is_worth_a_run = None
    if 2 * m.budget.spent - spent_before > THOROUGH:  # after one more run like this
        from leaklint.flow.skipping.idle_arms import Arms

        is_worth_a_run = Arms(m, made).is_worth_a_run
    if not m.exploration.plan_next(m.record, is_worth_a_run):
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


def _run_uncalled(m: Machine, source: Source, called: set[ast.AST], records: list[Record]) -> None:
    """Later functions go first, since they tend to call the earlier ones; methods go in order."""
    instances: dict[Class, Instance] = {}
    done: set[ast.AST] = set()
    by_function: dict[ast.AST, list[Record]] = {}
    try:
        while pending := [
            function
            for node, function in m.defined.items()
            if node not in done and function.scope.source is source
        ]:
            unfinished: dict[ast.AST, Iterator[None]] = {}
            for function in _entry_order(pending):
                node: ast.AST = function.node
                done.add(node)
                if node in called:
                    continue
                if not m.budget.is_long or m.relevance.of_function(source, node):
                    made = by_function[node] = []
                    runs = _runs_of(m, function, instances, called, made)
                    for _ in runs:
                        if m.budget.is_long and _may_have_a_caller(source, node):
                            unfinished[node] = runs
                            break
            for node, runs in reversed(unfinished.items()):
                if node not in called:
                    deque(runs, maxlen=0)
    finally:
        # A function that turned out to have a caller is judged in that context alone.
        # `def scale(X): ...` is not judged on unknown rows once `main` calls `scale(X_train)`.
        for node, made in by_function.items():
            records += made if node not in called else ()


def _entry_order(functions: list[Function]) -> list[Function]:
    groups: dict[object, list[Function]] = {}
    for function in functions:
        groups.setdefault(function.owner or function, []).append(function)
    return [function for group in reversed(groups.values()) for function in group]


def _may_have_a_caller(source: Source, function: ast.AST) -> bool:
    """Then its other arms wait, since a caller would make their runs needless."""
    call = f"{getattr(function, 'name', 'lambda')}("
    return sum(cell.text.count(call) for cell in source.cells.values()) > 1


def _runs_of(
    m: Machine,
    function: Function,
    instances: dict[Class, Instance],
    called: set[ast.AST],
    made: list[Record],
) -> Iterator[None]:
    """It pauses between one run and the next."""
    site, exploration = Site(function.scope.source, function.node), Exploration()
    while True:
        m.exploration = exploration
        m.statement = function.node if isinstance(function.node, ast.stmt) else m.statement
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
        if not _runs_again(m, made, before):
            return
        yield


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
