"""What these frameworks share: a stage is called from nowhere, on a copy of what it is handed."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.values import External, Function, Partial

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


def run_stage(call: Call, function: Value, args: list[Value], kwargs: dict[str, Value]) -> Value:
    """A finding then stands in the stage's own code, and not where the graph is declared."""
    m, inner = call.m, function.function if isinstance(function, Partial) else function
    site = Site(inner.scope.source, inner.node) if isinstance(inner, Function) else call.site
    outer, m.calls = m.calls, ()
    result = m.call(Call(m, site, args, kwargs), function)
    m.calls = outer
    return result
