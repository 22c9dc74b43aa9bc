"""Paths that are no constants, and yet can be spelled: from `__file__`, options and settings.

Such a path stays an unknown. Its spelling only serves to link a reader to a writer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from itertools import pairwise

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.machine import Machine
from leaklint.flow.python.access import member_of
from leaklint.flow.text import joined_text, path_of, spelled_as
from leaklint.flow.values import LibraryObject, Seq, Unknown
from leaklint.libraries.handlers import FunctionHandler, named

_MOST_SETTINGS = 500


def _looks_like_a_path(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[^\n$]*(?:/[^\n$]*|\.[A-Za-z]\w*)", text))


def _changed(m: Machine, path: Value, change: Callable[[str], str]) -> Value:
    result, spelled = m.derived(change, path), path_of(path)
    return result if spelled is None else spelled_as(result, change(spelled))


def _parent(path: str) -> str:
    return os.path.dirname(path.rstrip("/")) if path != os.curdir else os.pardir


class _Parents(LibraryObject):
    def __init__(self, path: Value) -> None:
        self._path = path

    def item(self, m: Machine, key: Value, site: object) -> Value:
        path = self._path if type(key) is int and 0 <= key < 9 else Unknown()
        for _ in range(key + 1 if type(key) is int and path is self._path else 0):
            path = _changed(m, path, _parent)
        return path


def path_attribute(m: Machine, path: Unknown, name: str) -> Value:
    if name == "parent":
        return _changed(m, path, _parent)
    return _Parents(path) if name == "parents" else None


def path_method(call: Call, path: Value, name: str) -> Value:
    if name in ("resolve", "absolute", "as_posix"):
        return path
    return join_path(call.passing(path, *call.args)) if name == "joinpath" else None


def join_path(call: Call) -> Value:
    return joined_text(call.m, [piece for part in call.args for piece in ("/", part)][1:])


def _arguments(m: Machine) -> tuple[str, ...] | None:
    """Those that DVC runs the script with."""
    from leaklint.project.links.dvc import command_of

    command = m.finder and command_of(m.finder)
    return command.arguments if command else None


def _argument(call: Call) -> Value:
    """`sys.argv[1]`."""
    position, result = getattr(call.arg(0), "items", [None])[0], unseen_call(call, "sys.argv[]")
    given = _arguments(call.m) or ()
    if type(position) is int and 0 < position <= len(given) and "$" not in given[position - 1]:
        result.path = given[position - 1]
    return result


class _Parser(LibraryObject):
    """`argparse.ArgumentParser`. An option's path is the one that DVC gives, or its default."""

    def __init__(self, call: Call) -> None:
        self._declared: list[Call] = []

    def method(self, call: Call, name: str) -> Value:
        if name == "add_argument" and all(isinstance(flag, str) for flag in call.args):
            self._declared.append(call)
        elif name in ("parse_args", "parse_known_args"):
            options = self._parsed(call.m)
            return options if name == "parse_args" else Seq([options, Unknown()], is_tuple=True)
        return self if name.endswith("_group") else Unknown()

    def _parsed(self, m: Machine) -> Unknown:
        words = [part for word in _arguments(m) or () for part in _split_option(word)]
        free = [
            w
            for n, w in enumerate(words)
            if not any(x.startswith("-") for x in words[max(n - 1, 0) : n + 1])
        ]
        options = Unknown()
        for declared in filter(lambda each: each.args, self._declared):
            flags = [str(flag) for flag in declared.args]
            spelled = None if words == ["$"] else path_of(declared.arg(None, "default"))
            if not flags[0].startswith("-"):
                spelled = free.pop(0) if free else spelled
            for word, following in pairwise(words):
                spelled = following if word in flags else spelled
            name = declared.arg(None, "dest") or max(flags, key=len).lstrip("-").replace("-", "_")
            if isinstance(spelled, str) and "$" not in spelled:
                _note_path(member_of(options, name), spelled)
        return options


def _split_option(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


def _note_path(option: Value, spelled: str) -> None:
    if isinstance(option, Unknown):
        # A bare word may be a folder, or a mode that conditions must stay free to test.
        option.path, option.is_text = spelled, _looks_like_a_path(spelled)


def note_settings(m: Machine, loaded: Unknown, path: str) -> None:
    """The paths in a settings file that the code loads."""
    if m.finder is None or not path.endswith((".yaml", ".yml", ".json", ".toml")):
        return
    from leaklint.project.links.places import place_of
    from leaklint.project.links.settings_files import settings_in

    place = m.finder.allowed(place_of(m.finder, path))
    pending = [(loaded, settings_in(m.finder.project, place))] if place else []
    # YAML's aliases can make a small file endless.
    for count, (holder, settings) in enumerate(pending):
        for key, value in list(settings.items())[: _MOST_SETTINGS if count < _MOST_SETTINGS else 0]:
            if isinstance(value, dict) and isinstance(
                member := member_of(holder, str(key)), Unknown
            ):
                pending.append((member, value))
            elif _looks_like_a_path(value):
                _note_path(member_of(holder, str(key)), str(value))


def _params(call: Call) -> Value:
    params = unseen_call(call, "dvc.api.params_show")
    note_settings(call.m, params, "params.yaml")
    return params


FUNCTIONS: dict[str, FunctionHandler] = {
    **named("os.join pathlib.Path pathlib.PurePath", join_path),
    **named("abspath realpath normpath fspath", lambda call: call.arg(0, "path"), "os"),
    **named("os.getcwd pathlib.cwd", lambda call: spelled_as(call.m.derived("cwd"), os.curdir)),
    "argparse.ArgumentParser": _Parser,
    "dvc.params_show": _params,
    "os.dirname": lambda call: _changed(call.m, call.arg(0, "p"), _parent),
    "sys.argv[]": _argument,
}
