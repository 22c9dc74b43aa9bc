"""The variables that hold rows, for messages that name them as the user does."""

from __future__ import annotations

import ast
from typing import NamedTuple

from leaklint.domain.rows import Rows
from leaklint.domain.site import Site
from leaklint.domain.symbols import CLOCK


class Binding:
    """One variable, for as long as it holds the same rows."""

    __slots__ = (
        "born",
        "calls",
        "is_repeated",
        "name",
        "previous",
        "rows",
        "since",
        "site",
        "until",
    )

    def __init__(
        self, name: str, rows: Rows, site: Site, calls: tuple[Site, ...] | None, since: int
    ) -> None:
        self.born = next(CLOCK)
        self.name = name
        self.rows = rows
        self.site = site
        self.calls = calls
        """Those that lead into its function; None for a module's variable."""
        self.since = since
        """Time is the number of steps and marks made so far."""
        self.until: int | None = None
        self.previous: Binding | None = None
        self.is_repeated = False


class Standpoint(NamedTuple):
    """Where a finding stands, and when the run came by there."""

    site: Site
    calls: tuple[Site, ...]
    time: int | None = None
    """None for some time after the tables were made."""

    def sees(self, binding: Binding) -> bool:
        if binding.site.source is not self.site.source:
            return False
        if binding.calls is not None and binding.calls != self.calls:
            return False
        return not binding.is_repeated or self._is_in_loop_of(binding.site.node)

    def _is_in_loop_of(self, statement: ast.AST) -> bool:
        """`X_fold`, of a later loop, means nothing outside that loop."""
        return all(
            _holds(node, self.site.node)
            for node in _around(self.site.source.tree, statement)
            if isinstance(node, ast.For | ast.While)
        )

    def is_current(self, binding: Binding) -> bool:
        if self.time is None:
            return True
        return binding.since <= self.time and (binding.until is None or self.time < binding.until)


def _holds(outer: ast.AST, inner: ast.AST) -> bool:
    first, last = getattr(outer, "lineno", 0), getattr(outer, "end_lineno", 0)
    return first <= getattr(inner, "lineno", 0) <= last


def _around(tree: ast.AST, statement: ast.AST) -> list[ast.AST]:
    """The nodes whose lines hold the statement, and the statement itself."""
    found = [child for child in ast.iter_child_nodes(tree) if _holds(child, statement)]
    return found + [node for child in found for node in _around(child, statement)]
