"""Paths that are no constants, and yet can be spelled: from `__file__`, options and settings.

Such a path stays an unknown. Its spelling only serves to link a reader to a writer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.unseen import unseen_call
from leaklint.flow.machine import Machine
from leaklint.flow.python.access import member_of
from leaklint.flow.text import joined_text, path_of, spelled_as
from leaklint.flow.values import LibraryObject, Unknown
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
    if name in ("open", "read_text"):
        return call.m.library.call(call.passing(path, *call.args, **call.kwargs), "io.open")
    if name in ("resolve", "absolute", "as_posix"):
        return path
    return join_path(call.passing(path, *call.args)) if name == "joinpath" else None


def join_path(call: Call) -> Value:
    return joined_text(call.m, [piece for part in call.args for piece in ("/", part)][1:])


def note_path(option: Value, spelled: str | None) -> Value:
    if isinstance(option, Unknown) and spelled and "$" not in spelled:
        # A bare word may be a folder, or a mode that conditions must stay free to test.
        option.path, option.is_text = spelled, _looks_like_a_path(spelled)
    return option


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
            if isinstance(value, str):
                note_path(member_of(holder, str(key)), value)
            elif isinstance(value, dict) and type(inner := member_of(holder, str(key))) is Unknown:
                pending.append((inner, value))


def _with_attributes(call: Call, maker: str) -> Value:
    """`Box(settings).data.path` is `settings["data"]["path"]`."""
    settings = call.arg(0)
    return (
        settings if type(settings) is Unknown and settings.is_loaded else unseen_call(call, maker)
    )


_WRAPPERS = "box.Box box.ConfigBox easydict.EasyDict munch.munchify addict.Dict omegaconf.create"

FUNCTIONS: dict[str, FunctionHandler] = {
    **{name: partial(_with_attributes, maker=name) for name in _WRAPPERS.split()},
    **named("os.join pathlib.Path pathlib.PurePath", join_path),
    **named("abspath realpath normpath fspath", lambda call: call.arg(0, "path"), "os"),
    **named("os.getcwd pathlib.cwd", lambda call: spelled_as(call.m.derived("cwd"), os.curdir)),
    "os.dirname": lambda call: _changed(call.m, call.arg(0, "p"), _parent),
}
