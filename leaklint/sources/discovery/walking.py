"""Finds the files to check, much as ruff does."""

import os
import re
from collections.abc import Iterable, Sequence

from leaklint.findings import Problem
from leaklint.sources.discovery.ignoring import (
    Patterns,
    inherited_ignores,
    is_ignored,
    read_ignores,
)

SUFFIXES = (".py", ".pyw", ".ipynb", ".qmd")
DEFAULT_EXCLUDES = {
    ".bzr", ".direnv", ".eggs", ".git", ".git-rewrite", ".hg", ".ipynb_checkpoints",
    ".mypy_cache", ".nox", ".pants.d", ".pixi", ".pyenv", ".pytest_cache", ".pytype",
    ".ruff_cache", ".svn", ".tox", ".venv", ".virtual_documents", ".vscode", "__MACOSX",
    "__pycache__", "__pypackages__", "_build", "buck-out", "dist", "node_modules",
    "site-packages", "venv",
}  # fmt: skip
# An environment may have any name, but it holds one of these.
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def find_files(
    paths: Iterable[str],
    exclude: Sequence[str] = (),
    force_exclude: bool = False,
    root: str | None = None,
) -> tuple[list[str], list[Problem]]:
    """The files to check, sorted and each once, and what could not be looked at.

    `exclude` holds gitignore-style patterns, relative to `root` (by default the working folder).
    A path that is named is taken whatever its suffix, and is excluded only with `force_exclude`.
    """
    search = _Search(os.path.abspath(root or os.curdir), exclude)
    for path in paths:
        if not (force_exclude and search.is_excluded(path)):
            search.add(path)
    files = sorted(search.files.values(), key=lambda path: path.split(os.sep))
    return files, sorted(set(search.problems), key=lambda problem: problem.path)


def is_other_file(path: str) -> bool:
    """Whether this is a file of which neither the name nor a `#!` line speaks of Python."""
    if path.lower().endswith((*SUFFIXES, ".pyt", ".tac", ".wsgi")) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return not re.match(rb"#!.*\b(?:python|pypy|uv run)", file.readline(200))
    except OSError:
        return False


class _Search:
    def __init__(self, root: str, exclude: Sequence[str]) -> None:
        self.files: dict[str, str] = {}
        """By real path."""
        self.problems: list[Problem] = []
        self._root = root
        self._excludes = Patterns(root, exclude)

    def is_excluded(self, path: str) -> bool:
        absolute, is_folder = os.path.abspath(path), os.path.isdir(path)
        if absolute == self._root:
            return False
        # The folders above the project say nothing about it, even if one is named `dist`.
        if self._excludes.holds(absolute):
            folders = self._excludes.folders_above(absolute)
        else:
            folders = [os.path.dirname(absolute)]
        names = map(os.path.basename, [*folders, absolute] if is_folder else folders)
        return not DEFAULT_EXCLUDES.isdisjoint(names) or self._excludes.verdict(absolute, is_folder)

    def add(self, path: str) -> None:
        if os.path.isdir(path):
            self._walk(path)
            return
        try:
            os.stat(path)
        except (OSError, ValueError) as error:
            self.problems.append(Problem(path, None, None, "error", _describe(error)))
        else:
            self.files.setdefault(os.path.realpath(path), _tidy(path))

    def _walk(self, top: str) -> None:
        absolute_top, real_top = os.path.abspath(top), os.path.realpath(top)
        links = []
        pending = [("", inherited_ignores(absolute_top))]
        while pending:
            below, ignores = pending.pop()
            entries = self._list(_tidy(os.path.join(top, below)))
            if below and any(mark in entries for mark in _ENVIRONMENT_MARKS):
                continue
            folder = os.path.join(absolute_top, below)
            ignores = read_ignores(folder, entries, ignores)
            for name, entry in entries.items():
                # Links to folders are not followed, so none can lead in a circle.
                is_folder = entry.is_dir(follow_symlinks=False)
                if name in DEFAULT_EXCLUDES if is_folder else not name.lower().endswith(SUFFIXES):
                    continue
                absolute, inner = os.path.join(folder, name), os.path.join(below, name)
                is_excluded = self._excludes.own_verdict(absolute, is_folder)
                if is_excluded or is_ignored(ignores, absolute, is_folder):
                    continue
                shown = _tidy(os.path.join(top, inner))
                if is_folder:
                    pending.append((inner, ignores))
                elif entry.is_symlink():
                    links.append(shown)
                elif entry.is_file():
                    self.files.setdefault(os.path.join(real_top, inner), shown)
        # Last, so that a file is reported under its own name rather than a link's.
        for link in sorted(links):
            if os.path.isfile(link):
                self.files.setdefault(os.path.realpath(link), link)
            elif not os.path.exists(link):
                self.problems.append(Problem(link, None, None, "warning", "skipped a broken link"))

    def _list(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return {entry.name: entry for entry in entries}
        except OSError as error:
            self.problems.append(Problem(folder, None, None, "error", _describe(error)))
            return {}


def _tidy(path: str) -> str:
    """`link/..` is not the same as `.`, so such a path stays as it is."""
    return path if os.pardir in path.split(os.sep)[1:] else os.path.normpath(path)


def _describe(error: OSError | ValueError) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError | ValueError):
        return "no such file or directory"
    return f"cannot be read: {(error.strerror or '').lower()}"
