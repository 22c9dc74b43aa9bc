"""Metaflow: each step names the next, and each branch has its own copy of `self`."""

from __future__ import annotations

import ast
from typing import NamedTuple

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.python.iteration import each_of, items_of, symbolic_pass
from leaklint.flow.values import Class, Function, Instance, LibraryObject, Method, Seq, Unknown
from leaklint.libraries.frameworks.graphs import run_stage
from leaklint.libraries.frameworks.stages.running import handed_over

MOST_STEPS = 200


class _Branch(NamedTuple):
    """A task that has finished, and the step that it leads to."""

    state: Instance
    step: str
    leads_to: str


class _Task(LibraryObject):
    """What `FlowSpec` supplies to `self`."""

    def __init__(self, state: Instance) -> None:
        self._state = state
        self.transition: Call | None = None

    def method(self, call: Call, name: str) -> Value:
        if name == "next":
            self.transition = call
        elif name == "merge_artifacts":
            for branch in _states_in(call.arg(0, "inputs")):
                self._state.attributes = branch.attributes | self._state.attributes
        return Unknown()


def _states_in(inputs: Value) -> list[Instance]:
    listed = items_of(inputs) or (getattr(inputs, "members", None) or {}).values()
    return [state for state in listed if isinstance(state, Instance)]


class _Flow:
    def __init__(self, call: Call, flow: Class) -> None:
        self._call, self._class, self._steps_left = call, flow, MOST_STEPS

    def _function(self, step: str) -> Function | None:
        holder = self._class.holder_of(step)
        found = holder.attributes[step] if holder else None
        return found if isinstance(found, Function) else None

    def _copy_of(self, state: Instance) -> Instance:
        twin = Instance(self._class)
        twin.attributes = {k: handed_over(self._call, v) for k, v in state.attributes.items()}
        return twin

    def run_from(self, step: str, state: Instance, inputs: list[_Branch]) -> _Branch | None:
        """Up to the join that closes the enclosing split, if there is one."""
        function, self._steps_left = self._function(step), self._steps_left - 1
        if function is None or self._steps_left < 0:
            return None
        task = state.stand_in = _Task(state)
        arguments = [state, _inputs_for(function, inputs)] if inputs else [state]
        run_stage(self._call, function, [*arguments], {})
        if task.transition is None:
            return None
        targets = [target.name for target in task.transition.args if isinstance(target, Method)]
        over = task.transition.arg(None, "foreach")
        if over is None and len(targets) == 1:
            return self._go_to(targets[0], state, step)
        if isinstance(over, str) and targets:
            with symbolic_pass(self._call.m) as loop:
                each = self._copy_of(state)
                each.attributes["input"] = each_of(self._call.m, state.attributes.get(over), loop)[
                    0
                ]
                ends = [self._go_to(targets[0], each, step)]
        else:
            ends = [self._go_to(target, self._copy_of(state), step) for target in targets]
        branches = [end for end in ends if end]
        if not branches:
            return None
        return self.run_from(branches[0].leads_to, Instance(self._class), branches)

    def _go_to(self, target: str, state: Instance, step: str) -> _Branch | None:
        function = self._function(target)
        if function is not None and len(function.node.args.args) > 1:
            return _Branch(state, step, target)
        return self.run_from(target, state, [])


def _inputs_for(join: Function, branches: list[_Branch]) -> Value:
    """A join reads them as a list, or by the names of their steps: `inputs.forest.score`."""
    steps = {branch.step for branch in branches}
    if not any(isinstance(n, ast.Attribute) and n.attr in steps for n in ast.walk(join.node)):
        return Seq([branch.state for branch in branches])
    inputs = Unknown("inputs")
    inputs.members = {branch.step: branch.state for branch in branches}
    inputs.members |= {position: branch.state for position, branch in enumerate(branches)}
    return inputs


def run_class(call: Call, start: Function) -> None:
    assert start.owner is not None
    _Flow(call, start.owner).run_from("start", Instance(start.owner), [])
