"""Imports. The user's own modules are interpreted; any other is known by its name."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from leaklint.flow.frames import Frame
from leaklint.flow.limits import DEEPEST_CALL
from leaklint.flow.site import Site
from leaklint.flow.values import External, Module, Scope, Unknown, Value

if TYPE_CHECKING:
    from leaklint.flow.machine import Machine


def run_import(m: Machine, node: ast.Import) -> None:
    for alias in node.names:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        module = _import(m, name, 0, m.site(node))
        m.frame.scope.bind(alias.asname or name, module or External(name))


def run_import_from(m: Machine, node: ast.ImportFrom) -> None:
    scope, site, name = m.frame.scope, m.site(node), node.module or ""
    module = _import(m, name, node.level, site)
    for alias in node.names:
        if alias.name != "*":
            outside = External(f"{name or 'local'}.{alias.name}")
            value = member_of_module(m, module, alias.name, site) if module else outside
            scope.bind(alias.asname or alias.name, value)
        elif module is None:
            scope.module.stars += (name,)
        elif module.scope is not None:
            scope.module.stars += module.scope.stars
            for key, value in list(module.scope.names.items()):
                if not key.startswith("_"):
                    scope.bind(key, value)


def member_of_module(m: Machine, module: Module, name: str, site: Site) -> Value:
    qualified = f"{module.name}.{name}"
    if m.library.is_declared(qualified):
        return External(qualified)
    if module.scope is not None and name in module.scope.names:
        return module.scope.names[name]
    path = m.finder and m.finder.submodule(module.path, name)
    if path:
        return _load(m, qualified, path, site)
    starred = module.scope and m.library.qualify(name, module.scope.stars)
    return External(starred or qualified) if name != "__file__" else Unknown()


def _import(m: Machine, name: str, level: int, site: Site) -> Module | None:
    path = m.finder and m.finder.locate(name, level, site.source.path)
    return _load(m, name, path, site) if path else None


def _load(m: Machine, name: str, path: str, site: Site) -> Module:
    if path in m.modules:
        return m.modules[path]
    assert m.finder is not None
    source = m.finder.read(path)
    module = m.modules[path] = Module(name, path, Scope(source) if source else None)
    if len(m.calls) >= DEEPEST_CALL:
        m.budget.warn(f"imports nested more than {DEEPEST_CALL} deep were not followed")
    elif source is not None and module.scope is not None:
        module.scope.names["__name__"] = name
        outer = m.frame, m.calls, m.loops, m.repeats
        m.frame, m.calls, m.loops, m.repeats = Frame(module.scope), (*m.calls, site), 0, 0
        run_module(m, source.tree)
        m.frame, m.calls, m.loops, m.repeats = outer
    return module


def run_module(m: Machine, tree: ast.Module) -> None:
    for statement in tree.body:
        # In a notebook, a cell that raises does not stop the next from being run.
        m.run_block([statement])
