"""The files that a change to the named ones may bear on, for the hook."""

import os
from collections import defaultdict
from contextlib import suppress

from leaklint import paths
from leaklint.project.importers import imported_names, may_import
from leaklint.project.index import Project
from leaklint.project.skimming import Mentioned, may_feed, mentioned_files
from leaklint.results import FileResult
from leaklint.runner.cache import Cache, Kept
from leaklint.runner.inputs import find_inputs
from leaklint.runner.linter import Input
from leaklint.settings import SettingsFinder
from leaklint.sources import UnreadableFileError
from leaklint.sources.discovery import SUFFIXES


class Dependents:
    """Imports and file names give the candidates. What each one's check reads then decides."""

    def __init__(
        self, named: list[str], project: Project, finder: SettingsFinder, cache: Cache
    ) -> None:
        self._project = project
        self._finder = finder
        self._cache = cache
        self._mentioned: dict[str, Mentioned] = {}
        self._named = {os.path.realpath(path) for path in named}

    def candidates(self) -> list[Input]:
        by_top = defaultdict(list)
        for real in self._named:
            if real.endswith(SUFFIXES) or os.path.isdir(real):
                by_top[self._top_of(real)].append(real)
        found: dict[str, str] = {}
        for top, changed in by_top.items():
            files = self._files_below(top)
            imports = {real: self._imports_of(real, path) for real, path in files.items()}
            if any(map(os.path.isdir, changed)):
                changed = changed + list(filter(self._is_named, files))
            found |= {real: files[real] for real in self._reached(changed, imports, files)}
        return _tracked([Input(found[real]) for real in sorted(found) if not self._is_named(real)])

    def _reached(
        self, changed: list[str], imports: dict[str, tuple[str, ...]], files: dict[str, str]
    ) -> set[str]:
        """Those that import a changed file, those that read what any of them writes, and so on."""
        reached = may_import(changed, imports)
        pending = [*reached, *filter(files.__contains__, changed)]
        while pending:
            real = pending.pop()
            writer = self._files_of(real)
            unreached = [other for other in files if other not in reached] if writer.written else []
            readers = [it for it in unreached if may_feed(writer, self._files_of(it))]
            fresh = {*readers, *may_import(readers, imports)} - reached if readers else set()
            reached |= fresh
            pending += fresh
        return reached

    def _files_of(self, real: str) -> Mentioned:
        if real not in self._mentioned:
            self._mentioned[real] = mentioned_files(self._project.content(real))
        return self._mentioned[real]

    def include(self, result: FileResult) -> bool:
        read = (fact.path for fact in result.dependencies if fact.question == "content")
        return any(map(self._is_named, read))

    def _is_named(self, real: str) -> bool:
        return not self._named.isdisjoint(paths.upwards(real))

    def _top_of(self, real: str) -> str:
        """A project of a monorepo may import from another, through `source-roots`."""
        root = self._finder.root_of(os.path.join(real, "x") if os.path.isdir(real) else real)
        return paths.nearest_folder_with((".git",), root) or root

    def _files_below(self, top: str) -> dict[str, str]:
        """By real path. What cannot be listed is no fault of the commit's."""
        inputs, _ = find_inputs([paths.shortened(top)], self._finder, force_exclude=False)
        return {os.path.realpath(given.path): given.path for given in inputs}

    def _imports_of(self, real: str, path: str) -> tuple[str, ...]:
        kept = self._cache.get("imports", path)
        if kept is None:
            names: tuple[str, ...] = ()
            with self._project.noting() as facts, suppress(UnreadableFileError, RecursionError):
                names = imported_names(self._project.source(path), real)
            self._cache.put("imports", path, kept := Kept(names, tuple(facts)))
        return tuple(kept.value)


def _tracked(inputs: list[Input]) -> list[Input]:
    """Under pre-commit, a file that git does not know is no part of the commit."""
    if not inputs or os.environ.get("PRE_COMMIT") != "1":
        return inputs
    import subprocess

    try:
        listed = subprocess.run(["git", "ls-files", "-z"], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return inputs
    known = {os.path.normpath(name) for name in os.fsdecode(listed).split("\0")}
    return [given for given in inputs if given.path in known]
