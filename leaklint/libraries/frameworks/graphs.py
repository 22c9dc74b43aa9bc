"""Graphs of stages, which a framework runs once the code that declares them has finished."""

from __future__ import annotations

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.values import Function, LibraryObject, Partial, Seq


class Decorating(LibraryObject):
    """An object whose methods serve as decorators that matter, as in `@app.command()`."""


class Graph(LibraryObject):
    def __init__(self, call: Call) -> None:
        self.is_part = False
        """It is run as a part of a larger one."""
        self._declared = call
        pending = call.m.notes.setdefault(Graph, Seq([]))
        assert isinstance(pending, Seq)
        pending.items.append(self)

    def run(self, call: Call) -> None:
        raise NotImplementedError


def run_graphs(m: Machine) -> None:
    for graph in getattr(m.notes.pop(Graph, None), "items", ()):
        if not graph.is_part:
            graph.run(graph._declared)


def run_stage(call: Call, function: Value, args: list[Value], kwargs: dict[str, Value]) -> Value:
    """A finding then stands in the stage's own code, and not where the graph is declared."""
    m, inner = call.m, function.function if isinstance(function, Partial) else function
    site = Site(inner.scope.source, inner.node) if isinstance(inner, Function) else call.site
    outer, m.calls = m.calls, ()
    result = m.call(Call(m, site, args, kwargs), function)
    m.calls = outer
    return result
