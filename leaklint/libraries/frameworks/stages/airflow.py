"""Airflow's operators and `@task` functions, ordered by `>>` and joined by XComs."""

from __future__ import annotations

import ast
from itertools import pairwise

from leaklint.domain.site import Site
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.machine import Machine
from leaklint.flow.python.access import item_of
from leaklint.flow.python.iteration import each_of, items_of
from leaklint.flow.values import Function, LibraryObject, Mapping, Seq, Unknown
from leaklint.libraries.frameworks.graphs import Graph, run_stage
from leaklint.libraries.frameworks.stages.running import handed_over, in_order
from leaklint.libraries.handlers import FunctionHandler, named

_RESULT = "return_value"


class _Ordered(LibraryObject):
    """What may stand on either side of `>>`."""

    tasks: list[Task]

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


def _tasks_in(value: Value) -> list[Task]:
    parts = value.values() if isinstance(value, Mapping) else getattr(value, "items", [value])
    return [task for part in parts if isinstance(part, _Ordered) for task in part.tasks]


def _follow(earlier: Value, later: Value) -> None:
    for task in _tasks_in(later):
        task.upstream += _tasks_in(earlier)


class Task(_Ordered):
    def __init__(self, call: Call, function: Value, task_id: Value) -> None:
        """`call` holds what the function is to be called with."""
        self.call_with, self.function, self.task_id = call, function, task_id
        self.tasks = [self]
        self.upstream = [task for value in call.values() for task in _tasks_in(value)]
        self.pushed: dict[Value, Value] = {}
        dag = _dag_of(call)
        dag.tasks.append(self)
        for group in dag.groups:
            if any(map(group.encloses, (*call.m.calls, call.site))):
                group.tasks.append(self)

    def attribute(self, m: Machine, name: str, site: Site) -> Value:
        if name == "output":
            return _Output(self)
        return self.task_id if name == "task_id" else Unknown(name)


def _operator(call: Call) -> Task:
    by_name = call.arg(None, "op_kwargs")
    entries = by_name.entries.values() if isinstance(by_name, Mapping) else ()
    inner = call.passing(*items_of(call.arg(None, "op_args")) or ())
    inner.kwargs = {key: value for key, value in entries if isinstance(key, str)}
    return Task(inner, call.arg(None, "python_callable"), call.arg(None, "task_id"))


class _Output(_Ordered):
    """Stands for a task's result, or an entry of it, while the graph is declared."""

    def __init__(self, task: Task, key: Value = None) -> None:
        self.tasks, self.key = [task], key

    def item(self, m: Machine, key: Value, site: Site) -> Value:
        return _Output(self.tasks[0], key)


class _Group(_Ordered):
    def __init__(self, call: Call) -> None:
        self.tasks = []
        self._block = call.m.site(call.m.statement)
        _dag_of(call).groups.append(self)

    def encloses(self, site: Site) -> bool:
        block = self._block.node
        is_here = site.source is self._block.source and isinstance(block, ast.With)
        return is_here and any(node is site.node for node in ast.walk(block))


class _Decorated(LibraryObject):
    """`@task(...)`, and the function under it, a call of which only declares a task."""

    def __init__(self, function: Function | None, task_id: Value) -> None:
        self._function, self._task_id = function, task_id
        self._fixed: dict[str, Value] = {}

    def call(self, call: Call) -> Value:
        function = self._function
        if function is None:
            return _task(call.passing(*call.args, task_id=self._task_id))
        inner = call.passing(*call.args, **self._fixed | call.kwargs)
        return _Output(Task(inner, function, self._task_id or getattr(function.node, "name", "")))

    def method(self, call: Call, name: str) -> Value:
        if name == "expand":
            # One of the mapped tasks stands for them all.
            kwargs = {key: each_of(call.m, value)[0] for key, value in call.kwargs.items()}
            output = self.call(call.passing(**kwargs))
            _follow(Seq(call.values()), output)
            return Seq([output], exact=False)
        if name not in ("override", "partial"):
            return Unknown()
        twin = _Decorated(self._function, call.arg(None, "task_id") or self._task_id)
        twin._fixed = self._fixed | (call.kwargs if name == "partial" else {})
        return twin


def _task(call: Call) -> Value:
    function = call.arg(0, "python_callable")
    return _Decorated(function if type(function) is Function else None, call.arg(None, "task_id"))


class _TaskInstance(LibraryObject):
    def __init__(self, dag: Dag, task: Task) -> None:
        self._dag, self._task = dag, task

    def method(self, call: Call, name: str) -> Value:
        if name == "xcom_push":
            self._task.pushed[call.arg(0, "key")] = handed_over(call, call.arg(1, "value"))
        elif name == "xcom_pull":
            wanted, key = call.arg(0, "task_ids"), call.arg(2, "key", default=_RESULT)
            listed = items_of(wanted)
            pulled = [self._pull(call, task_id, key) for task_id in listed or [wanted]]
            return pulled[0] if listed is None else Seq(pulled)
        return Unknown()

    def _pull(self, call: Call, task_id: Value, key: Value) -> Value:
        # A group puts its own name before those of its tasks.
        wanted = task_id.rpartition(".")[2] if isinstance(task_id, str) else task_id
        tasks = [task for task in self._dag.tasks if wanted in (None, task.task_id)]
        found = [task.pushed[key] for task in tasks if key in task.pushed]
        return handed_over(call, found[0]) if len(found) == 1 else Unknown()


class Dag(Graph):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.tasks: list[Task] = []
        self.groups: list[_Group] = []

    def run(self, call: Call) -> None:
        notes = call.m.notes
        del notes[Dag]
        for task in in_order({task: task.upstream for task in self.tasks}):
            if isinstance(task.function, Function):
                names = dict.fromkeys(("ti", "task_instance"), _TaskInstance(self, task))
                context = notes[_TaskInstance] = Mapping(exact=False)
                context.entries = {name: (name, value) for name, value in names.items()}
                args = [_rendered(call, value) for value in task.call_with.args]
                kwargs = {k: _rendered(call, v) for k, v in task.call_with.kwargs.items()}
                task.pushed[_RESULT] = run_stage(call, task.function, args, {**names, **kwargs})


def _dag_of(call: Call) -> Dag:
    dag = call.m.notes.get(Dag)
    if not isinstance(dag, Dag):
        dag = call.m.notes[Dag] = Dag(call)
    return dag


def _rendered(call: Call, value: Value) -> Value:
    """An argument as the task receives it."""
    if isinstance(value, _Output):
        result = handed_over(call, value.tasks[0].pushed.get(_RESULT, Unknown()))
        return result if value.key is None else item_of(call.m, result, value.key, call.site)
    if isinstance(value, Seq) and _tasks_in(value):
        items = [_rendered(call, it) if isinstance(it, _Output) else it for it in value.items]
        return Seq(items, value.exact)
    return Unknown() if isinstance(value, str) and "{{" in value else value


def _chain(call: Call) -> Value:
    for earlier, later in pairwise(call.args):
        _follow(earlier, later)
    return None


_FUNCTIONS: dict[str, FunctionHandler] = {
    **named("chain cross_downstream", _chain),
    "TaskGroup": _Group,
    "get_current_context": lambda call: call.m.notes.get(_TaskInstance) or Unknown(),
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    if parts[-1].endswith(("Operator", "Sensor")):
        return _operator
    return _task if "task" in parts[-2:] else _FUNCTIONS.get(parts[-1])
