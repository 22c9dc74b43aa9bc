"""Which variable to name for some rows, of those in scope where a finding stands."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from leaklint.domain.bindings import Binding, Standpoint
from leaklint.domain.overlap import contains, overlap
from leaklint.domain.rows import Rows


def variable_for(
    rows: Rows, apart_from: Rows, at: Standpoint, *, is_present: bool = False
) -> str | None:
    """One that holds all of `rows` and none of the other side."""
    fitting = [
        binding
        for binding in _bindings_above(rows)
        if all(any(contains(whole, path) for whole in binding.rows) for path in rows)
        and not _mixes(binding.rows, rows, apart_from)
        and (at.is_current(binding) or not is_present)
        and at.sees(binding)
        and _is_plain(binding, rows, apart_from, at)
    ]
    if not fitting:
        return _given_name(rows, apart_from, at)
    visible = [path.visible for path in rows]

    def rank(binding: Binding) -> tuple[bool, bool, int]:
        is_exact = [path.visible for path in binding.rows] == visible
        return not at.is_current(binding), at.time is None and not is_exact, binding.born

    return min(fitting, key=rank).name


def variable_holding(rows: Rows, at: Standpoint) -> str | None:
    """One that holds just these rows as the run comes by."""
    found = [b for b in _bindings_above(rows) if b.rows == rows and at.is_current(b) and at.sees(b)]
    mentioned = {getattr(node, "id", None) for node in ast.walk(at.site.node)}
    best = max(found, key=lambda binding: (binding.name in mentioned, binding.born), default=None)
    return best.name if best else _given_name(rows, (), at)


def _bindings_above(rows: Rows) -> Iterator[Binding]:
    for path in rows[0].lineage() if rows else ():
        yield from (binding for binding in path.bindings if isinstance(binding, Binding))


def _mixes(held: Rows, rows: Rows, other: Rows) -> bool:
    """Where the two sides overlap, which is the fault, only the rows themselves will do."""
    return held != rows and overlap(held, other)


def _is_plain(binding: Binding, rows: Rows, other: Rows, at: Standpoint) -> bool:
    """Not `train`, where that has become the stack of both, or is yet to be cut from it."""
    if at.time is None or at.is_current(binding):
        return True
    if binding.since <= at.time:
        return False
    now = binding.previous
    while now is not None and not at.is_current(now):
        now = now.previous
    return now is None or not _mixes(now.rows, rows, other)


def _given_name(rows: Rows, other: Rows, at: Standpoint) -> str | None:
    """A parameter or an unbound name, which is a table only once the code uses it as one."""
    origin = rows[0].origin if len(rows) == 1 else None
    if origin is None or origin.guess is None or not origin.is_given or overlap((origin,), other):
        return None
    is_here = origin.guess.site.source is at.site.source and origin.name.isidentifier()
    return origin.name if is_here else None
