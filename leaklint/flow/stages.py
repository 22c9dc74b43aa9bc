"""Running the programs of the project that write what this one reads."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from leaklint.domain.record import Record
from leaklint.flow.call_stack import Frame
from leaklint.flow.exploration import Exploration
from leaklint.flow.limits import Budget, OutOfBudgetError
from leaklint.flow.machine import Machine
from leaklint.flow.python.imports import run_module

if TYPE_CHECKING:
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source


class Stage(NamedTuple):
    """A program, and the way through it on which it writes some file."""

    source: Source
    finder: ModuleFinder
    choices: dict[Hashable, bool]
    inputs: tuple[Link, ...]


class Link(NamedTuple):
    """One file, as its reader and its writer spell it."""

    read: str
    written: str
    writer: Stage


def run_writers(m: Machine, links: tuple[Link, ...], done: dict[int, Record]) -> None:
    """Fill `m.linked`. Each stage runs once, so the files that it writes belong together."""
    linked, m.has_stages = {}, m.has_stages or bool(links)
    for link in links:
        if id(link.writer) not in done:
            run_writers(m, link.writer.inputs, done)
            done[id(link.writer)] = _run_stage(m, link.writer)
        if write := done[id(link.writer)].writes.get(link.written):
            linked[link.read] = write.value
    m.linked = linked


def _run_stage(m: Machine, stage: Stage) -> Record:
    """What a stage gets wrong by itself is for its own check, so its record is kept apart."""
    outer = m.record, m.frame, m.finder, m.exploration, m.budget, m.statement
    record = m.record = Record(m.ledger)
    m.frame, m.finder = Frame(m.main_scope(stage.source, stage.finder)), stage.finder
    m.exploration, m.budget = Exploration(stage.choices), Budget.for_code(stage.source.tree)
    with suppress(OutOfBudgetError, RecursionError):
        run_module(m, stage.source.tree.body)
        m.library.run_as_framework(m, None)
    m.record, m.frame, m.finder, m.exploration, m.budget, m.statement = outer
    m.start_process()
    return record
