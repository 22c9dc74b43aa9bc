"""Runs that pass over most imported code, to find out whether there is anything to judge."""

from __future__ import annotations

import ast
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from leaklint.domain.record import Record
    from leaklint.project.relevance import Relevance


class Scouting:
    """For the runs of one entry: a function or class that nothing calls, or else the top level."""

    def __init__(self, relevance: Relevance, function: ast.AST | None) -> None:
        self.relevance = relevance
        self.has_passed_over = False
        self._function = function
        self._has_found_work = False

    def goes_on(self, record: Record) -> bool:
        """It ends where the full analysis is sure to be needed, if nothing is lost by then."""
        if not self.has_passed_over and (self._has_found_work or _holds_work(record)):
            return False
        return not self._expects_work

    def is_void_after(self, records: list[Record]) -> bool:
        """Whether the entry has to be run again, with all of its calls entered."""
        self._has_found_work = self._has_found_work or any(map(_holds_work, records))
        return self._has_found_work and self.has_passed_over

    @cached_property
    def _expects_work(self) -> bool:
        return self.relevance.names_held_out_rows(self._function)


def _holds_work(record: Record) -> bool:
    return bool(record.fits or record.experiments or record.split_pairs or record.column_lists)
