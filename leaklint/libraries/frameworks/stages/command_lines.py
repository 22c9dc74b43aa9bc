"""The options of a script that name files: what DVC gives, or else their defaults.

An option stays an unknown. Its spelling only serves to link a reader to a writer.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.machine import Machine
from leaklint.flow.python.access import member_of
from leaklint.flow.text import path_of
from leaklint.flow.values import Function, LibraryObject, Seq, Slice, Unknown
from leaklint.libraries.frameworks.graphs import Decorating
from leaklint.libraries.handlers import FunctionHandler
from leaklint.libraries.locations import note_path, note_settings
from leaklint.project.links.dvc import UNKNOWN_ARGUMENTS, command_of


def _words(m: Machine) -> tuple[str, ...]:
    command = m.finder and command_of(m.finder)
    return command.arguments if command else ()


def _argv(call: Call) -> Value:
    """`sys.argv[1]` and `sys.argv[1:]`."""
    key = getattr(call.arg(0), "items", [None])[0]
    given: list[Value] = [Unknown()]
    for word in _words(call.m):
        given.append(note_path(unseen_call(call, "sys.argv[]"), word))
    if given[1:] and _words(call.m) != UNKNOWN_ARGUMENTS:
        if type(key) is int and -len(given) <= key < len(given):
            return given[key]
        if isinstance(key, Slice) and (bounds := key.as_constant()) is not None:
            return Seq(given[bounds])
    return unseen_call(call, "sys.argv[]")


class _CommandLine:
    def __init__(self, m: Machine) -> None:
        words = [word.split("=", 1) if word.startswith("--") else [word] for word in _words(m)]
        pairs = list(pairwise(["", *(part for word in words for part in word)]))
        self._is_known = _words(m) != UNKNOWN_ARGUMENTS
        self._after = dict(pairs)
        self._free = [word for last, word in pairs if "-" not in (last[:1], word[:1])]

    def path_for(self, flags: list[str], default: Value, position: int | None) -> str | None:
        given = [self._after[flag] for flag in flags if flag in self._after and flag[:1] == "-"]
        given += [] if position is None else self._free[position : position + 1]
        return next(iter(given), path_of(default)) if self._is_known else None


def _flags_of(declared: Call) -> list[str]:
    return [flag for flag in declared.args if isinstance(flag, str)]


def _name_for(flags: list[str]) -> str:
    return max(flags, key=len).lstrip("-").replace("-", "_")


class _Parser(LibraryObject):
    """`argparse.ArgumentParser`."""

    def __init__(self, call: Call) -> None:
        self._declared: list[Call] = []

    def method(self, call: Call, name: str) -> Value:
        if name == "add_argument" and _flags_of(call):
            self._declared.append(call)
        elif name in ("parse_args", "parse_known_args"):
            options = self._parsed(call.m)
            return options if name == "parse_args" else Seq([options, Unknown()], is_tuple=True)
        return self if name.endswith("_group") else Unknown()

    def _parsed(self, m: Machine) -> Unknown:
        line, options = _CommandLine(m), Unknown()
        by_position = [each for each in self._declared if _flags_of(each)[0][:1] != "-"]
        for declared in self._declared:
            flags = _flags_of(declared)
            position = by_position.index(declared) if declared in by_position else None
            if spelled := line.path_for(flags, declared.arg(None, "default"), position):
                name = declared.arg(None, "dest") or _name_for(flags)
                note_path(member_of(options, name), spelled)
        return options


class _Supplier(LibraryObject):
    """A decorator that supplies a function's arguments."""

    def __init__(self, supply: Callable[[Call, Function], None], declared: Call) -> None:
        self._supply, self._declared = supply, declared

    def call(self, call: Call) -> Value:
        if isinstance(function := call.arg(0), Function):
            self._supply(self._declared, function)
        return function


def _parameters(function: Function) -> list[str]:
    return [parameter.arg for parameter in function.node.args.args]


def _click_option(declared: Call, function: Function) -> None:
    flags = _flags_of(declared)
    if not flags:
        return
    name = next((flag for flag in flags if flag.isidentifier()), _name_for(flags)).lower()
    # The arguments are declared from the top, and are taken in that order.
    decorators = getattr(function.node, "decorator_list", [])
    arguments = [d for d in decorators if getattr(getattr(d, "func", 0), "attr", 0) == "argument"]
    position = arguments.index(declared.site.node) if declared.site.node in arguments else None
    if spelled := _CommandLine(declared.m).path_for(flags, declared.arg(None, "default"), position):
        function.defaults[name] = note_path(Unknown(name), spelled)


def _hydra_settings(declared: Call, function: Function) -> None:
    m, folder, name = declared.m, declared.arg(0, "config_path"), declared.arg(1, "config_name")
    if m.finder and isinstance(folder, str) and isinstance(name, str) and _parameters(function):
        here = os.path.dirname(m.finder.real_path_of(declared.site.source))
        settings = function.defaults[_parameters(function)[0]] = Unknown(_parameters(function)[0])
        note_settings(m, settings, os.path.join(here, folder, name.removesuffix(".yaml") + ".yaml"))


def _run_command(call: Call) -> Value:
    """Typer and Fire make an option of each parameter."""
    function, line = call.arg(0), _CommandLine(call.m)
    if not isinstance(function, Function):
        return unseen_call(call)
    options: dict[str, Value] = {}
    for position, name in enumerate(_parameters(function)):
        flags, default = [f"--{name}", f"--{name.replace('_', '-')}"], function.defaults.get(name)
        options[name] = note_path(Unknown(name), line.path_for(flags, default, position))
    inner = call.passing()
    inner.kwargs = options
    return call.m.call(inner, function)


class _Typer(Decorating):
    def __init__(self, call: Call) -> None:
        self._commands: list[Function] = []

    def method(self, call: Call, name: str) -> Value:
        return _Supplier(lambda _, function: self._commands.append(function), call)

    def call(self, call: Call) -> Value:
        # Of several commands, each is left to be run as a function that nothing calls.
        return _run_command(call.passing(*self._commands)) if len(self._commands) == 1 else None


def _params(call: Call) -> Value:
    params = unseen_call(call, "dvc.api.params_show")
    note_settings(call.m, params, "params.yaml")
    return params


_FUNCTIONS: dict[str, FunctionHandler] = {
    "argparse.ArgumentParser": _Parser,
    "click.argument": partial(_Supplier, _click_option),
    "click.option": partial(_Supplier, _click_option),
    "dvc.params_show": _params,
    "fire.Fire": _run_command,
    "hydra.main": partial(_Supplier, _hydra_settings),
    "sys.argv[]": _argv,
    "typer.Typer": _Typer,
    "typer.run": _run_command,
}


def handler_for(parts: list[str]) -> FunctionHandler | None:
    return _FUNCTIONS.get(f"{parts[0]}.{parts[-1]}")
