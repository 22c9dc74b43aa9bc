"""A split of distinct keys, which is a split by group once rows are picked by those keys."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from leaklint.domain.tables import Table
from leaklint.flow.data.cutting import Condition

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def keep_groups_together(
    m: Machine, condition: Condition, members: Table, keys: Iterable[Hashable]
) -> None:
    """`df[df.patient.isin(some)]`, where `some` was drawn from a table of the patients."""
    columns = frozenset(keys)
    if columns and members.keying.distinct == columns:
        for cut, _ in condition:
            cut.columns |= columns
            m.ledger.timeline.scatters.pop(cut, None)
