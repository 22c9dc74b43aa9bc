"""What these frameworks share: stages run in order, each on a copy of what it is handed."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.values import External

_Stage = TypeVar("_Stage", bound=Hashable)


def in_order(needs: Mapping[_Stage, Iterable[_Stage]]) -> list[_Stage]:
    """As declared, where the graph leaves it open. Nothing for a cycle, which is refused."""
    sorter, declared = TopologicalSorter(needs), {stage: n for n, stage in enumerate(needs)}
    ready: list[_Stage] = []
    order: list[_Stage] = []
    try:
        sorter.prepare()
    except CycleError:
        return []
    while ready := sorted([*ready, *sorter.get_ready()], key=lambda it: -declared.get(it, -1)):
        order.append(ready.pop())
        sorter.done(order[-1])
    return [stage for stage in order if stage in declared]


def handed_over(call: Call, value: Value) -> Value:
    return call.m.call(call.passing(value), External("copy.deepcopy"))
