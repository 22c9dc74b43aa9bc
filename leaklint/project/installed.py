"""Locating the installed packages that the settings name. Nothing is imported to find them."""

import ast
import os
import re
import sys
from collections.abc import Iterator
from functools import partial

from leaklint.domain.extensions import Extensions
from leaklint.project.index import Project


class Installed:
    def __init__(self, project: Project, root: str, extensions: Extensions) -> None:
        self.names = extensions.follow_packages
        self.key = (self.names, extensions.environment)
        self.missing: dict[str, str] = {}
        """Those that were imported and not found, each with where it was looked for."""
        self._project = project
        self._root = root
        self._environment = extensions.environment
        self._found: dict[str, tuple[str, ...]] = {}
        self._namespaces: dict[str, str] = {}

    def around(self, name: str) -> tuple[tuple[str, ...], str | None]:
        """Where the named package lies that holds this module, and the rest of its name.

        For `acme`, where `acme.features` is named: the folder above it, and None.
        """
        for package in self.names:
            if f"{name}.".startswith(f"{package}."):
                return self._locations_of(package), name[len(package) + 1 :]
        for package in self.names:
            if package.startswith(f"{name}.") and (found := self._locations_of(package)):
                above = [os.pardir] * (package.count(".") - name.count("."))
                return (os.path.normpath(os.path.join(found[0], *above)),), None
        return (), None

    def noted(self, name: str, path: str) -> str:
        if not path.endswith(".py"):
            self._namespaces[path] = name
        return path

    def namespace_at(self, folder: str) -> str | None:
        """The name of a package whose other parts may lie in other folders."""
        return self._namespaces.get(folder)

    def holds(self, real: str) -> bool:
        places = (place for found in self._found.values() for place in found)
        return any(real == place or real.startswith(place + os.sep) for place in places)

    def _locations_of(self, package: str) -> tuple[str, ...]:
        if package not in self._found:
            project, usual = self._project, os.path.join(self._root, ".venv")
            environment = self._environment or (usual if project.kind(usual) == "folder" else None)
            key = ("installed", package, environment)
            self._found[package] = project.once(
                key, partial(_locations, project, package, environment)
            )
            if not self._found[package]:
                self.missing[package] = environment or sys.prefix
        return self._found[package]


def _locations(project: Project, package: str, environment: str | None) -> tuple[str, ...]:
    """A module's file, or a package's folders: a namespace package may have several."""
    # astroid takes longer to import than most files take to check.
    from astroid import modutils

    parts, folders = package.split("."), []
    found: list[str] = []
    for site in _site_folders(project, environment):
        folders += [site, *_added_by_path_files(project, site)]
        found += _mapped_by_editable_finders(project, site, package)
    for folder in folders:
        base = os.path.join(folder, *parts)
        # These facts are what a kept result depends on, and astroid's own answers stay cached.
        if not [path for path in (base, base + ".py") if project.kind(path)]:
            continue
        try:
            located = modutils.file_info_from_modpath(parts[-1:], [os.path.dirname(base)])
        except ImportError:
            continue
        if modutils.is_namespace(located):
            found.append(base)
        # It may also name a built-in or a compiled module.
        elif located.location == os.path.join(base, "__init__.py"):
            return (project.real(base),)
        elif located.location == base + ".py":
            return (project.real(located.location),)
    return tuple(dict.fromkeys(map(project.real, found)))


def _site_folders(project: Project, environment: str | None) -> list[str]:
    if environment is None:
        return [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    library = os.path.join(environment, "lib")
    versions = [name for name in project.entries(library) if name.startswith(("python", "pypy"))]
    folders = [os.path.join(library, version, "site-packages") for version in versions]
    folders.append(os.path.join(environment, "Lib", "site-packages"))
    # The setting may also name the folder of packages itself, as `pip install --target` makes.
    return [folder for folder in folders if project.kind(folder) == "folder"] or [environment]


def _added_by_path_files(project: Project, site: str) -> Iterator[str]:
    """Most editable installs are a line in a `.pth` file. A line of code there is not run."""
    for name in project.entries(site):
        content = project.content(os.path.join(site, name)) if name.endswith(".pth") else b""
        for line in map(os.fsdecode, content.splitlines()):
            if line.strip() and not line.startswith(("#", "import ", "import\t")):
                yield os.path.normpath(os.path.join(site, line.rstrip()))


def _mapped_by_editable_finders(project: Project, site: str, package: str) -> Iterator[str]:
    """For other layouts, setuptools writes a module with `MAPPING = {"acme": "/work/acme/lib"}`."""
    for name in project.entries(site):
        if name.startswith("__editable__") and name.endswith("_finder.py"):
            text = os.fsdecode(project.content(os.path.join(site, name)))
            for top, folder in _mapping_in(text).items():
                if f"{package}.".startswith(f"{top}."):
                    path = os.path.join(str(folder), *package[len(top) :].split(".")[1:])
                    yield from (p for p in (path, path + ".py") if project.kind(p))


def _mapping_in(text: str) -> dict[str, object]:
    found = re.search(r"(?m)^MAPPING\b[^=]*= *(\{.*\})", text)
    try:
        mapping = ast.literal_eval(found[1]) if found else {}
    except (ValueError, SyntaxError, TypeError):
        return {}
    return {str(top): path for top, path in mapping.items()} if isinstance(mapping, dict) else {}
