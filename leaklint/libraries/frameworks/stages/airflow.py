"""Airflow's operators, ordered by `>>` and joined by XComs.

A function under `@task` needs nothing here: to call it passes its result on, as Airflow does.
"""

from __future__ import annotations

import ast
from itertools import pairwise

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.python.iteration import items_of
from leaklint.flow.values import Function, LibraryObject, Mapping, Unknown
from leaklint.libraries.frameworks.graphs import Graph
from leaklint.libraries.frameworks.stages.running import handed_over, in_order, run_stage
from leaklint.libraries.handlers import FunctionHandler

_RESULT = "return_value"


class Task(LibraryObject):
    def __init__(self, call: Call) -> None:
        self.options = call.kwargs
        self.upstream: list[Task] = []
        dag = call.m.notes.get(Dag)
        if not isinstance(dag, Dag) or dag.has_run:
            dag = call.m.notes[Dag] = Dag(call)
        dag.tasks.append(self)
        for value in self.arguments()[0] + list(self.arguments()[1].values()):
            if isinstance(value, _Output):
                self.upstream.append(value.task)

    def arguments(self) -> tuple[list[Value], dict[str, Value]]:
        by_name = self.options.get("op_kwargs")
        entries = by_name.entries.values() if isinstance(by_name, Mapping) else ()
        by_position = items_of(self.options.get("op_args")) or []
        return by_position, {key: value for key, value in entries if isinstance(key, str)}

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        return _Output(self) if name == "output" else self.options.get(name) or Unknown(name)

    def operate(self, m: Machine, node: ast.AST, operands: list[Value], site: Site) -> Value:
        if isinstance(node, ast.RShift | ast.LShift):
            _follow(*(operands if isinstance(node, ast.RShift) else operands[::-1]))
        return operands[-1]

    def method(self, call: Call, name: str) -> Value:
        if name == "set_downstream":
            _follow(self, call.arg(0))
        elif name == "set_upstream":
            _follow(call.arg(0), self)
        return None


class _Output(LibraryObject):
    def __init__(self, task: Task) -> None:
        self.task = task


def _follow(earlier: Value, later: Value) -> None:
    def tasks(value: Value) -> list[Task]:
        return [task for task in getattr(value, "items", [value]) if isinstance(task, Task)]

    for task in tasks(later):
        task.upstream += tasks(earlier)


class _TaskInstance(LibraryObject):
    def __init__(self, pushed: dict[tuple[Value, Value], Value], task_id: Value) -> None:
        self._pushed, self._task_id = pushed, task_id

    def method(self, call: Call, name: str) -> Value:
        if name == "xcom_push":
            self._pushed[self._task_id, call.arg(0, "key")] = handed_over(
                call, call.arg(1, "value")
            )
        elif name == "xcom_pull":
            wanted, key = call.arg(0, "task_ids"), call.arg(2, "key", default=_RESULT)
            found = [v for (by, k), v in self._pushed.items() if k == key and wanted in (None, by)]
            if len(found) == 1:
                return handed_over(call, found[0])
        return Unknown()


class Dag(Graph):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.tasks: list[Task] = []
        self.has_run = False

    def run(self, call: Call) -> None:
        self.has_run = True
        pushed: dict[tuple[Value, Value], Value] = {}

        def rendered(value: Value) -> Value:
            if not isinstance(value, _Output):
                return Unknown() if isinstance(value, str) and "{{" in value else value
            key = (value.task.options.get("task_id"), _RESULT)
            return handed_over(call, pushed.get(key, Unknown()))

        for task in in_order({task: task.upstream for task in self.tasks}):
            function, task_id = task.options.get("python_callable"), task.options.get("task_id")
            if isinstance(function, Function):
                args, kwargs = task.arguments()
                context = dict.fromkeys(("ti", "task_instance"), _TaskInstance(pushed, task_id))
                kwargs = {**context, **{name: rendered(value) for name, value in kwargs.items()}}
                result = run_stage(call, function, list(map(rendered, args)), kwargs)
                pushed[task_id, _RESULT] = result


def _chain(call: Call) -> Value:
    for earlier, later in pairwise(call.args):
        _follow(earlier, later)
    return None


def handler_for(parts: list[str]) -> FunctionHandler | None:
    if parts[-1].endswith(("Operator", "Sensor")):
        return Task
    return _chain if parts[-1] in ("chain", "cross_downstream") else None
