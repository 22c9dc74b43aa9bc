"""Training that adds to what a model has learned, where a plain `fit` starts afresh."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from leaklint.domain.amounts import running
from leaklint.domain.experiments import Fit
from leaklint.domain.overlap import overlap
from leaklint.domain.rows import Cut, Rows
from leaklint.domain.symbols import CLOCK, Loop
from leaklint.domain.tables import Table

_MOST_RECALLED = 4


class Memory:
    """The fits that a model has had since it last started afresh."""

    def __init__(self, earlier: Sequence[Fit] = ()) -> None:
        self.since = next(CLOCK)
        self.fits = list(earlier)

    def add(self, fit: Fit) -> None:
        fit.carried_over = _folds_since(fit.features, self.since)
        self.fits.append(fit)

    def doubt(self) -> None:
        """The model may have been set anew, and so may be on each pass of a running loop."""
        for fit in self.fits:
            if fit.carried_over and running(fit.carried_over.loop):
                fit.carried_over = None
        self.since, self.fits = next(CLOCK), []

    def earlier_on(self, rows: Rows) -> list[Fit]:
        """The fits before the last that took in any of these rows."""
        earlier = {fit.features.rows: fit for fit in self.fits[-_MOST_RECALLED - 1 : -1]}
        last = self.fits[-1].features.rows if earlier else ()
        return [
            fit for trained, fit in earlier.items() if trained != last and overlap(trained, rows)
        ]


def _folds_since(features: Table, since: int) -> Cut | None:
    for cut, _ in (side for path in features.rows for side in path.sides):
        loop = running(cut.loop)
        # Forward folds never validate on rows that an earlier fold trained on.
        if loop and loop.born > since and cut.splitter not in ("", "TimeSeriesSplit"):
            if cut.is_folds and _takes_every_pass(loop):
                return cut
    return None


def _takes_every_pass(loop: Loop) -> bool:
    """Not `next(folds)`, `if fold != wanted: continue` or a `break`, which may run one fold."""
    if loop.node is None:
        return False
    counters = {name.id for name in ast.walk(loop.node.target) if isinstance(name, ast.Name)}
    for statement in loop.node.body:
        tested = ast.walk(statement.test) if isinstance(statement, ast.If) else ()
        if isinstance(statement, ast.Break | ast.Return) or any(
            getattr(name, "id", None) in counters for name in tested
        ):
            return False
    return True
