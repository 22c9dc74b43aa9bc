"""Kedro: nodes are joined by the names of the data sets that they take and give."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable
from typing import NamedTuple

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.python.imports import load_module, member_of_module
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import Function, Mapping, Seq, Unknown
from leaklint.libraries.frameworks.graphs import Graph, run_stage
from leaklint.libraries.frameworks.stages.running import handed_over, in_order
from leaklint.libraries.handlers import FunctionHandler, named

# A data set's name, with the parameter or the key that it goes by. One by position has None.
Names = tuple[tuple[str | None, str], ...]


class Node(NamedTuple):
    function: Value
    inputs: Names
    outputs: Names
    gives_one: bool


def _names(given: Value) -> Names | None:
    pairs: list[tuple[Value, Value]] = []
    if isinstance(given, Mapping):
        pairs = list(given.entries.values())
    elif given is not None:
        pairs = [(None, name) for name in items_of(given) or [given]]
    # `table@spark` and `table@pandas` are one file, read in two ways.
    names = [
        (key, name.partition("@")[0])
        for key, name in pairs
        if isinstance(key, str | None) and type(name) is str
    ]
    return tuple(names) if len(names) == len(pairs) else None


class Pipeline(Graph):
    def __init__(self, call: Call, nodes: list[Node]) -> None:
        super().__init__(call)
        self.nodes = list(dict.fromkeys(nodes))

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        is_union = isinstance(node, ast.Add | ast.BitOr)
        return _joined(Call(m, site, []), Seq(operands)) if is_union else Unknown()

    def run(self, call: Call) -> None:
        makers = {name: node for node in self.nodes for _, name in node.outputs}
        if len(makers) < sum(len(node.outputs) for node in self.nodes):
            return  # Kedro refuses two nodes that give one data set.
        catalog: dict[str, Value] = {}
        needs = {n: [makers[name] for _, name in n.inputs if name in makers] for n in self.nodes}
        for node in in_order(needs):
            given = [(key, _load(call, catalog, name)) for key, name in node.inputs]
            args = [value for key, value in given if key is None]
            result = run_stage(call, node.function, args, {k: v for k, v in given if k is not None})
            catalog |= _outputs(node, result)


def _load(call: Call, catalog: dict[str, Value], name: str) -> Value:
    if name not in catalog:
        catalog[name] = Unknown(name)
    value = catalog[name]
    if isinstance(value, Unknown) and not name.startswith("param") and not value.stand_in:
        # One node's changes in place do not reach the next, but the rows are the same.
        twin = Unknown(value.name, parent=value)
        twin.maker = value.maker
        return twin
    return handed_over(call, value)


def _outputs(node: Node, result: Value) -> dict[str, Value]:
    if node.gives_one:
        return {node.outputs[0][1]: result}
    if isinstance(result, Mapping):
        return {name: result.entries[key][1] for key, name in node.outputs if key in result.entries}
    items = items_of(result) or []
    is_whole = len(items) == len(node.outputs)
    return {name: items[n] for n, (_, name) in enumerate(node.outputs)} if is_whole else {}


def _node(call: Call) -> Value:
    given = call.arg(2, "outputs")
    inputs, outputs = _names(call.arg(1, "inputs")), _names(given)
    if inputs is None or outputs is None:
        return Unknown()
    return Pipeline(call, [Node(call.arg(0, "func"), inputs, outputs, isinstance(given, str))])


def _joined(call: Call, parts: Value, rename: Callable[[str], str] = str) -> Pipeline:
    nodes = []
    for part in parts.items if isinstance(parts, Seq) else [parts]:
        if isinstance(part, Pipeline):
            part.is_part = True
            nodes += part.nodes

    def renamed(names: Names) -> Names:
        return tuple((key, rename(name)) for key, name in names)

    return Pipeline(
        call, [n._replace(inputs=renamed(n.inputs), outputs=renamed(n.outputs)) for n in nodes]
    )


def _pipeline(call: Call) -> Value:
    namespace = call.arg(None, "namespace")
    mapped = [_names(call.arg(None, option)) for option in ("inputs", "outputs")]
    if None in mapped or not isinstance(namespace, str | None):
        # Under names that are out of sight, its data sets join no others.
        namespace, mapped = f"#{id(call.site.node)}", []
    kept = {old or new: new for names in mapped for old, new in names or ()}
    has_prefix = namespace and call.arg(None, "prefix_datasets_with_namespace") is not False

    def rename(name: str) -> str:
        prefix = f"{namespace}." if has_prefix and not name.startswith("param") else ""
        return kept.get(name, prefix + name)

    return _joined(call, call.arg(0, "nodes", "pipe"), rename)


def _find_pipelines(call: Call) -> Value:
    """Each package in `pipelines`, beside the registry. Kedro's default run joins them all."""
    m, found = call.m, Mapping()
    if m.finder is None:
        return Unknown()
    folder = os.path.join(os.path.dirname(m.finder.real_path_of(call.site.source)), "pipelines")
    for name in m.finder.project.entries(folder):
        if name.isidentifier() and (path := m.finder.submodule(folder, name)):
            module = load_module(m, f"pipelines.{name}", path, call.site)
            create = member_of_module(m, module, "create_pipeline", call.site)
            if isinstance(create, Function):
                found.entries[name] = (name, m.call(call.passing(), create))
    _joined(call, Seq(found.values()))
    return found


_FUNCTIONS: dict[str, FunctionHandler] = {
    **named("node Node", _node),
    **named("pipeline Pipeline", _pipeline),
    "find_pipelines": _find_pipelines,
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    return _FUNCTIONS.get(parts[-1])
