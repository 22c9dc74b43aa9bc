"""Imports. The user's own modules are interpreted; any other is known by its name."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from leaklint.domain.basis import Limit
from leaklint.domain.site import Site
from leaklint.domain.symbols import Thing, Value
from leaklint.flow.call_stack import Frame
from leaklint.flow.limits import DEEPEST_CALL
from leaklint.flow.values import External, Module, Scope, Unknown
from leaklint.project.links.runs import run_at, runs_others
from leaklint.project.relevance import handles_data

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


class Imported(Thing):
    """A name that is imported when it is first used, since most never are on the way to a model."""

    __slots__ = ("_calls", "_load", "_value", "is_loading")

    def __init__(self, m: Machine, load: Callable[[], Value]) -> None:
        self._load: Callable[[], Value] | None = load
        self._calls = m.calls
        self._value: Value = None
        self.is_loading = False

    def value(self, m: Machine) -> Value:
        if self._load is not None:
            # An import cycle that leads back here finds an unknown.
            load, self._load, self._value = self._load, None, Unknown()
            outer, m.calls = m.calls, self._calls
            self.is_loading = True
            self._value = load()
            m.calls, self.is_loading = outer, False
        return self._value


def _bind(m: Machine, name: str, module: str, level: int, load: Callable[[], Value]) -> None:
    scope = m.frame.scope
    waits = m.finder and m.finder.may_be_local(module, level) and scope is scope.module
    scope.bind(name, Imported(m, load) if waits and not m.undecided else load())


def run_import(m: Machine, node: ast.Import) -> None:
    for alias in node.names:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        _bind(m, alias.asname or name, name, 0, partial(_whole_module, m, name, m.site(node)))


def _whole_module(m: Machine, name: str, site: Site) -> Value:
    return _import(m, name, 0, site) or External(name)


def run_import_from(m: Machine, node: ast.ImportFrom) -> None:
    scope, site, name = m.frame.scope, m.site(node), node.module or ""
    for alias in node.names:
        if alias.name != "*":
            load = partial(_imported_name, m, name, node.level, alias.name, site)
            _bind(m, alias.asname or alias.name, name, node.level, load)
        elif (module := _import(m, name, node.level, site)) is None:
            _add_stars(scope.module, (name,))
        elif module.scope is not None:
            _add_stars(scope.module, module.scope.stars)
            scope.bind_all(module.scope.public_names())


def _add_stars(scope: Scope, names: tuple[str, ...]) -> None:
    scope.stars = tuple(dict.fromkeys(scope.stars + names))


def _imported_name(m: Machine, module_name: str, level: int, name: str, site: Site) -> Value:
    if module := _import(m, module_name, level, site):
        return member_of_module(m, module, name, site)
    return External(f"{module_name or 'local'}.{name}")


def member_of_module(m: Machine, module: Module, name: str, site: Site) -> Value:
    qualified = f"{module.name}.{name}"
    if m.library.is_declared(qualified):
        return External(qualified)
    if module.scope is not None and name in module.scope.names:
        member = module.scope.names[name]
        if not isinstance(member, Imported):
            return member
        # `from . import x` in a package leads back here, and means the submodule.
        if not member.is_loading:
            return member.value(m)
    if path := m.finder and m.finder.submodule(module.path, name):
        return load_module(m, qualified, path, site)
    starred = module.scope and m.library.qualify(name, module.scope.stars)
    return External(starred or qualified)


def _import(m: Machine, name: str, level: int, site: Site) -> Module | None:
    path = m.finder and m.finder.locate(name, level, site.source)
    return load_module(m, name, path, site) if path else None


def load_module(m: Machine, name: str, path: str, site: Site) -> Module:
    if path in m.modules:
        return m.modules[path]
    assert m.finder is not None
    source = m.finder.read(path)
    module = m.modules[path] = Module(name, path, Scope(source) if source else None)
    if len(m.calls) >= DEEPEST_CALL:
        m.record.caps.append(m.cap(Limit.DEPTH))
    elif source is not None and module.scope is not None:
        module.scope.names["__name__"] = name
        module.scope.is_explored = handles_data(source)
        from leaklint.flow.skipping.top_level import top_level_of

        scope, top_level = module.scope, top_level_of(source.tree)
        for key, block in top_level.waiting.items():
            scope.names[key] = Imported(m, partial(_bound_late, m, scope, site, key, block))
        _run_in(m, scope, site, top_level.at_once)
    return module


def _bound_late(m: Machine, scope: Scope, site: Site, name: str, block: list[ast.stmt]) -> Value:
    if len(block) == 1 and type(node := block[0]) is ast.ImportFrom:
        outer, m.calls = m.calls, (*m.calls, site)
        at, imported = Site(scope.source, node), node.names[0].name
        found = _imported_name(m, node.module or "", node.level, imported, at)
        m.calls = outer
        # Unless a function has bound the name again since a star import took it.
        if type(scope.names[name]) is Imported:
            scope.names[name] = found
        return found
    _run_in(m, scope, site, block)
    value = scope.names.get(name)
    # Its own `import` is put off in turn.
    return value.value(m) if isinstance(value, Imported) else value


def _run_in(m: Machine, scope: Scope, site: Site, block: list[ast.stmt]) -> None:
    outer = m.frame, m.calls, m.loops, m.repeats, m.undecided, m.deciding
    m.frame, m.calls = Frame(scope), (*m.calls, site)
    m.loops = m.repeats = m.undecided = m.deciding = 0
    run_module(m, block)
    m.frame, m.calls, m.loops, m.repeats, m.undecided, m.deciding = outer


def run_magic(m: Machine, node: ast.Pass) -> None:
    """`%run prepare.ipynb` leaves its names in the notebook."""
    own, finder = m.frame.scope.module, m.finder
    run = finder and runs_others(own.source) and run_at(own.source, node)
    if not (finder and run):
        return
    base = os.path.join(os.path.dirname(finder.entry_path), run.path)
    # IPython adds `.py` to a bare name, and on Databricks that names a notebook.
    paths = [finder.allowed(base + suffix) for suffix in ("", ".py", ".ipynb")]
    source = next(filter(None, map(finder.read, filter(None, paths))), None)
    if source and source not in (own.source, *(site.source for site in m.calls)):
        scope = Scope(source)
        sees_names = run.is_interactive or source.path.endswith(".ipynb")
        scope.names = own.names if sees_names else {"__name__": "__main__"}
        _run_in(m, scope, m.site(node), source.tree.body)
        own.names.update(scope.names)
        _add_stars(own, scope.stars)


def run_module(m: Machine, block: list[ast.stmt]) -> None:
    for statement in block:
        # In a notebook, a cell that raises does not stop the next from being run.
        m.run_block([statement])
