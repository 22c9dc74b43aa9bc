"""Calling functions, classes and methods."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from leaklint.domain.basis import Limit
from leaklint.domain.symbols import Value
from leaklint.domain.tables import Table
from leaklint.flow.arguments import Call
from leaklint.flow.call_stack import Frame
from leaklint.flow.data.coercion import peek
from leaklint.flow.data.copies import as_augmented
from leaklint.flow.data.handovers import hand_over
from leaklint.flow.data.scoring import note_private, note_tuning
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.guesses.copies import seems_to_augment
from leaklint.flow.guesses.objects import FITTING_METHODS
from leaklint.flow.guesses.scores import calls_that_may_learn
from leaklint.flow.guesses.variables import note_binding, note_name
from leaklint.flow.limits import DEEPEST_CALL
from leaklint.flow.python import access, containers
from leaklint.flow.python.builtin_functions import call_builtin
from leaklint.flow.python.conditions import either_value
from leaklint.flow.python.iteration import each_of, items_of
from leaklint.flow.values import (
    Class,
    External,
    Function,
    Instance,
    LibraryObject,
    Mapping,
    Method,
    Partial,
    Scope,
    Seq,
    Super,
    Unknown,
)

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def evaluate_call(m: Machine, node: ast.Call) -> Value:
    callee = node.func
    evaluate = m.evaluate
    target = evaluate(callee.value if type(callee) is ast.Attribute else callee)
    call = Call(m, m.site(node), [])
    for argument in node.args:
        value = evaluate(argument)
        if type(argument) is not ast.Starred:
            call.args.append(value)
        elif (items := items_of(value)) is not None:
            call.args += items
        else:
            call.args.append(each_of(m, value)[0])
            call.is_open = True
    for keyword in node.keywords:
        value = evaluate(keyword.value)
        if keyword.arg is not None:
            call.kwargs[keyword.arg] = value
            continue
        if isinstance(value, Mapping):
            call.kwargs.update({k: v for k, v in value.entries.values() if isinstance(k, str)})
        is_listed = type(value) is Mapping and all(type(key) is str for key in value.entries)
        if not is_listed and (batch := peek(m, value)) and batch.is_row:
            # `model(**batch)`
            call.kwargs["**"] = batch
        call.is_open = call.is_open or not (isinstance(value, Mapping) and value.exact)
    if type(callee) is ast.Attribute:
        result = call_method(m, call, target, callee.attr)
    else:
        result = call_value(m, call, target)
    return as_augmented(m, result, call.site) if m.loops and seems_to_augment(node) else result


def call_value(m: Machine, call: Call, callee: Value) -> Value:
    if type(callee) is External:
        if callee.name.startswith("builtins."):
            return call_builtin(call, callee.name[9:])
        call.callee = callee.name
        return m.library.call(call, callee.name)
    if type(callee) is Function:
        return run_function(call, callee, call.args)
    if type(callee) is Method:
        if type(callee.receiver) is Instance:
            # It was bound before `self.score = partial(self.score, ...)` took its name.
            return _instance_method(call, callee.receiver, callee.name, None)
        return call_method(m, call, callee.receiver, callee.name)
    if type(callee) is Class:
        return _instantiate(call, callee)
    if type(callee) is Instance:
        return call_method(m, call, callee, "__call__")
    if type(callee) is Partial:
        bound = call.passing(*callee.args, *call.args)
        bound.kwargs = callee.kwargs | call.kwargs
        return call_value(m, bound, callee.function)
    if isinstance(callee, LibraryObject):
        return callee.call(call)
    if type(callee) is Unknown:
        return m.library.unknown_call(call, callee)
    return unseen_call(call)


def call_method(m: Machine, call: Call, receiver: Value, name: str) -> Value:
    if type(receiver) is Table:
        return m.library.table_method(call, receiver, name)
    if type(receiver) is External:
        return call_value(m, call, External(f"{receiver.name}.{name}"))
    if type(receiver) is Unknown:
        return m.library.unknown_method(call, receiver, name)
    if type(receiver) is Seq:
        return containers.list_method(call, receiver, name)
    if type(receiver) is Mapping:
        return containers.dict_method(call, receiver, name)
    if type(receiver) is str:
        return containers.string_method(call, receiver, name)
    if type(receiver) is Instance:
        if receiver.waiting and not receiver.of.holder_of(name):
            receiver.catch_up()
        if name in receiver.attributes:
            return call_value(m, call, receiver.attributes[name])
        return _instance_method(call, receiver, name, None)
    if isinstance(receiver, LibraryObject):
        return receiver.method(call, name)
    if type(receiver) is Super:
        return _instance_method(call, receiver.instance, name, receiver.after)
    member = access.attribute_of(m, receiver, name, call.site)
    if type(receiver) is Class and (owner := receiver.holder_of(name)):
        function = owner.attributes[name]
        if isinstance(function, Function) and function.style == "classmethod":
            return run_function(call, function, [receiver, *call.args])
    return call_value(m, call, member)


def _instance_method(call: Call, instance: Instance, name: str, after: Class | None) -> Value:
    owner = instance.of.holder_of(name, after)
    member = owner.attributes[name] if owner else None
    if isinstance(member, Function) or member is None:
        return call.m.library.instance_method(call, instance, name, member)
    return call_value(call.m, call, member)


def run_method(call: Call, instance: Instance, function: Function) -> Value:
    if function.style == "staticmethod":
        return run_function(call, function, call.args)
    receiver = instance.of if function.style == "classmethod" else instance
    return run_function(call, function, [receiver, *call.args])


def _instantiate(call: Call, made: Class) -> Instance:
    instance = Instance(made)
    instance.made_with = call
    if made.holder_of("__init__") is None and made.fields:
        instance.attributes = dict(zip(made.fields, call.args, strict=False)) | call.kwargs
        if made.holder_of("__post_init__"):
            _instance_method(call.passing(), instance, "__post_init__", None)
    else:
        _instance_method(call, instance, "__init__", None)
    return instance


def run_function(call: Call, function: Function, args: list[Value]) -> Value:
    m = call.m
    source = m.frame.scope.source
    if function.scope.source is not source and m.relevance.is_linted(source):
        # A file that calls no other module of its project never loads `skipping`.
        from leaklint.flow.skipping.deferral import call_from_linted_file

        return call_from_linted_file(call, function, args, _call)
    return _call(call, function, args)


def _call(call: Call, function: Function, args: list[Value]) -> Value:
    m = call.m
    if m.budget.is_long and function.scope.source is not (m.calls or [call.site])[0].source:
        return _shortcut()(call, function, args)
    return _enter(call, function, args)


@cache
def _shortcut() -> Callable[[Call, Function, list[Value]], Value]:
    """An `import` in a function costs as much as a statement each time that it is run."""
    from leaklint.flow.skipping.idle_code import idle_statements
    from leaklint.flow.skipping.shortcuts import call_imported

    def enter(call: Call, function: Function, args: list[Value]) -> Value:
        idle = idle_statements(call.m, function, args[0] if args else 0)
        return _enter(call, function, args, idle)

    return partial(call_imported, enter)


def _enter(
    call: Call, function: Function, args: list[Value], idle: Container[ast.stmt] = ()
) -> Value:
    m, node = call.m, function.node
    under_way = m.entered.get(node, 0)
    # A second level lets a helper call itself for each table of a list; more adds nothing.
    # `if isinstance(data, list): return [centre(table) for table in data]`
    if under_way >= 2 or (under_way and not m.repeats):
        return unseen_call(call)
    if len(m.calls) >= DEEPEST_CALL:
        m.record.caps.append(m.cap(Limit.DEPTH))
        return unseen_call(call)
    frame = Frame(Scope(function.scope.source, function.scope), function)
    frame.receiver, frame.idle = args[0] if args else None, idle
    _bind_parameters(call, function, args, frame.scope)
    given = _rows_to_fit(function, frame.scope) if function.owner else None
    earlier, inner = len(m.record.experiments), len(m.record.inner_experiments)
    fitted = len(m.record.fits)
    first_bit = m.ledger.next_bit if given else 0
    outer = m.frame, m.calls
    m.frame, m.calls = frame, (*m.calls, call.site)
    m.entered[node] = under_way + 1
    if type(node) is ast.FunctionDef and node.decorator_list and not function.style:
        _note_decorators(call, node)
    if isinstance(node, ast.Lambda):
        m.budget.spend()
        frame.returned.append(m.evaluate(node.body))
    else:
        m.run_block(node.body)
    m.entered[node] = under_way
    m.frame, m.calls = outer
    if given and (table := peek(m, given)):
        note_private(m.record.experiments[earlier:], table, first_bit)
        del m.record.inner_experiments[inner:]
    has_experimented = len(m.record.experiments) > earlier
    if has_experimented and _is_inside_an_estimator(function, is_called=call.site.node is not node):
        note_tuning(m, m.record.experiments[earlier:], m.record.fits[fitted:])
    if frame.yielded is not None:
        return frame.yielded
    if len(frame.returned) < 2:
        return frame.returned[0] if frame.returned else None
    return either_value(m, frame.returned, frame.returned_on)


def _note_decorators(call: Call, node: ast.FunctionDef) -> None:
    """The function is run bare, though each decorator gets its arguments first."""
    for decorator in node.decorator_list:
        head = getattr(decorator, "func", decorator)
        wrapper = call.m.evaluate(head) if isinstance(head, ast.Name | ast.Attribute) else None
        wrapped = Call(call.m, call.m.site(decorator), call.args, call.kwargs)
        if type(wrapper) is External:
            hand_over(wrapped, wrapper.name)
        elif type(wrapper) is Function and _may_learn(wrapper.node):
            hand_over(wrapped, "")


@lru_cache(maxsize=256)
def _may_learn(decorator: ast.AST) -> bool:
    return any(calls_that_may_learn(decorator))


def _is_inside_an_estimator(function: Function, *, is_called: bool) -> bool:
    """`fit` or a private method, of a class that extends one of scikit-learn's.

    In any class with a `fit`, so is a private method that only code out of sight calls.
    A transformer or a sampler has no score to give, whichever of its methods trains a model.
    """
    owner, name = function.owner, getattr(function.node, "name", "")
    if owner and (
        owner.holder_of("fit_resample") or all(map(owner.holder_of, ("fit", "transform")))
    ):
        if not any(map(owner.holder_of, ("predict", "score", "evaluate"))):
            return True
    if owner is None or not name.startswith(("fit", "_")):
        return False
    if not is_called and not name.startswith(("fit", "__")) and owner.holder_of("fit"):
        return True
    return any(base.startswith("sklearn.") for base in owner.outside_bases)


def _rows_to_fit(function: Function, scope: Scope) -> Value:
    """The `X` of `def fit(self, X, y)`."""
    parameters = function.node.args.args
    is_fit = getattr(function.node, "name", "") in FITTING_METHODS
    return scope.names[parameters[1].arg] if is_fit and len(parameters) > 1 else None


@lru_cache(maxsize=4096)
def _parameters_of(spec: ast.arguments) -> tuple[list[str], list[str]]:
    """Those that can be given by position, and all of them."""
    positional = [parameter.arg for parameter in spec.posonlyargs + spec.args]
    return positional, positional + [parameter.arg for parameter in spec.kwonlyargs]


def _bind_parameters(call: Call, function: Function, args: list[Value], scope: Scope) -> None:
    spec, names = function.node.args, scope.names
    positional, every = _parameters_of(spec)
    names.update(zip(positional, args, strict=False))
    if spec.vararg:
        names[spec.vararg.arg] = Seq(args[len(positional) :], not call.is_open, is_tuple=True)
    extra = Mapping(not call.is_open) if spec.kwarg else None
    for name, value in call.kwargs.items():
        if name in every:
            names[name] = value
        elif extra:
            extra.entries[name] = (name, value)
    if spec.kwarg:
        names[spec.kwarg.arg] = extra
    for name in every:
        if name not in names:
            names[name] = function.defaults[name] if name in function.defaults else Unknown(name)
        elif type(names[name]) is Unknown:
            note_name(call.m, scope, name, names[name])
        elif type(table := names[name]) is Table:
            note_binding(call.m, scope, name, table, (*call.m.calls, call.site))
