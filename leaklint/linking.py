"""Links a file that a program reads to the one program of the project that writes it."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from typing import NamedTuple

from leaklint.domain.record import UNKNOWN_FOLDER, Record
from leaklint.domain.tables import Table
from leaklint.flow.stages import Link, Stage
from leaklint.project.index import Project
from leaklint.project.links.places import place_of
from leaklint.project.modules import ModuleFinder
from leaklint.project.unit_tests import is_unit_test
from leaklint.sources import Source

MOST_CANDIDATES = 16
LONGEST_CHAIN = 8


class _Output(NamedTuple):
    spelled: str
    choices: dict[Hashable, bool] | None
    """The way to the write. None where it is in a function that nothing calls."""
    reads: frozenset[str]
    through: frozenset[str]
    """The files of the calls that lead to it."""
    is_table: bool


class _Program(NamedTuple):
    source: Source
    finder: ModuleFinder
    outputs: dict[str, _Output]
    """By place. A file in a folder that is out of sight is there by its name alone."""


def _program(source: Source, finder: ModuleFinder, records: list[Record]) -> _Program:
    outputs: dict[str, _Output] = {}
    for record in records:
        for spelled, write in record.writes.items():
            is_placed = not spelled.startswith(UNKNOWN_FOLDER)
            through = frozenset(site.source.path for site in write.way)
            reads, is_table = frozenset(record.reads), type(write.value) is Table
            outputs.setdefault(
                place_of(finder, spelled) if is_placed else os.path.basename(spelled),
                _Output(spelled, record.choices, reads, through, is_table),
            )
    return _Program(source, finder, outputs)


class Linker:
    """`run` interprets a program by itself. `key` is all else that its result depends on."""

    def __init__(
        self,
        project: Project,
        run: Callable[[Source], tuple[ModuleFinder, list[Record]]],
        key: Hashable,
    ) -> None:
        self._project = project
        self._run = run
        self._key = key
        self._stages: dict[Hashable, Stage] = {}
        self._unlinked: dict[str, list[str]] = {}

    def links_of(
        self, source: Source, finder: ModuleFinder, records: list[Record]
    ) -> tuple[Link, ...]:
        reads = frozenset().union(*(record.reads for record in records))
        links = self._links(_program(source, finder, records), reads, ())
        for record in records:
            record.unlinked, record.is_superseded = self._unlinked, bool(links)
        return links

    def _links(
        self, reader: _Program, reads: frozenset[str], later: tuple[str, ...]
    ) -> tuple[Link, ...]:
        links, own = [], reader.finder.entry_path
        for spelled in sorted(reads) if len(later) < LONGEST_CHAIN else ():
            place = place_of(reader.finder, spelled)
            writers = self._writers(reader, place)
            writer = writers[0] if len(writers) == 1 else None
            output = writer and writer.outputs.get(place)
            if not (writer and output and output.choices is not None):
                if others := [w.finder.entry_path for w in writers if w is not reader]:
                    self._unlinked[os.path.basename(place)] = others
                continue
            path = writer.finder.entry_path
            # One mode of a script may load the model that another saves. Its tables are a cache.
            is_circular = path == own and (output.is_table or spelled in output.reads)
            if not is_circular and not (later and path in (own, *later)):
                key = (path, *output.choices.items())
                if key not in self._stages:
                    inputs = self._links(writer, output.reads, (*later, own))
                    self._stages[key] = Stage(writer.source, writer.finder, output.choices, inputs)
                links.append(Link(spelled, output.spelled, self._stages[key]))
        return tuple(links)

    def _writers(self, reader: _Program, place: str) -> list[_Program]:
        name, own = os.path.basename(place), reader.finder.entry_path
        paths = [path for path in self._project.may_write(reader.finder.root, name) if path != own]
        if len(paths) > MOST_CANDIDATES:
            return []
        paths = [path for path in paths if not self._places_of(path).isdisjoint((place, name))]
        programs = [reader, *filter(None, map(self._summary, paths))]
        writers = [(p, out) for p in programs if (out := p.outputs.get(place, p.outputs.get(name)))]
        # `main.py` that only calls `prepare.run()` is no second writer, nor is `run` itself.
        return [
            program
            for program, output in writers
            if not any(
                _stands_in_for(other, theirs, program, output)
                for other, theirs in writers
                if other is not program
            )
        ]

    def _places_of(self, path: str) -> frozenset[str]:
        """Most candidates write something else, which the server need not work out again."""

        def places() -> frozenset[str]:
            program = self._summary(path)
            return frozenset(program.outputs if program else ())

        return self._project.lasting(("places", path, self._key), places)

    def _summary(self, path: str) -> _Program | None:
        def summarise() -> _Program | None:
            source = self._project.module(path)
            if source is None or is_unit_test(source):
                return None
            return _program(source, *self._run(source))

        return self._project.once(("outputs", path, self._key), summarise)


def _stands_in_for(one: _Program, its: _Output, other: _Program, theirs: _Output) -> bool:
    if theirs.choices is None:
        return other.finder.entry_path in its.through
    return its.choices is not None and one.finder.entry_path in theirs.through
