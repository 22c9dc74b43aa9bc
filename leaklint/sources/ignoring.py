"""Exclude patterns and ignore files, both in gitignore syntax. All paths here are absolute."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Container, Iterable
from typing import Any

# Later ones take precedence.
_IGNORE_FILES = (os.path.join(".git", "info", "exclude"), ".gitignore", ".ignore")


class Patterns:
    """Patterns that are relative to one folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self._patterns = [(line, pattern) for line in lines if (pattern := _compile(line))]

    def holds(self, path: str) -> bool:
        return os.path.join(path, "").startswith(self._prefix)

    def relative(self, path: str) -> str:
        return path[len(self._prefix) :].replace(os.sep, "/")

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the path is excluded, False if a `!` pattern takes it back, else None."""
        if not self._patterns:
            return None
        # Outside the folder, a pattern can still match a name.
        relative = self.relative(path) if self.holds(path) else f"../{os.path.basename(path)}"
        for line, pattern in reversed(self._patterns):
            if _matches(line, pattern, relative, is_folder):
                return bool(pattern.include)
        return None

    def sparing(self, folder: str) -> Patterns:
        """Without the patterns that exclude a folder, which the user has asked for by name."""
        spared = Patterns(self._prefix, ())
        relative = self.relative(folder) if self.holds(folder) else ""
        spared._patterns = [
            (line, pattern)
            for line, pattern in self._patterns
            if not (pattern.include and _matches(line, pattern, relative, is_folder=True))
        ]
        return spared


def read_ignores(folder: str, names: Container[str], outer: list[Patterns]) -> list[Patterns]:
    """The ignore files in force in a folder that holds `names`, outermost first."""
    ignores = [] if ".git" in names else outer
    for name in _IGNORE_FILES:
        path = os.path.join(folder, name)
        if name.partition(os.sep)[0] in names and os.path.isfile(path):
            # Like git, go on without an ignore file that cannot be read.
            with contextlib.suppress(OSError), open(path, "rb") as file:
                text = file.read().decode("utf-8-sig", "surrogateescape")
                ignores = [*ignores, Patterns(folder, text.replace("\r\n", "\n").split("\n"))]
    return ignores


def inherited_ignores(folder: str) -> list[Patterns]:
    """The ignore files of the folders above, as far as the top of the git repository."""
    above = []
    current = folder
    while not os.path.exists(os.path.join(current, ".git")):
        if (parent := os.path.dirname(current)) == current:
            return []
        above.append(current := parent)
    ignores: list[Patterns] = []
    for parent in reversed(above):
        names = [".gitignore", ".ignore", *([".git"] if parent == current else [])]
        ignores = read_ignores(parent, names, ignores)
    return [patterns.sparing(folder) for patterns in ignores]


def is_ignored(ignores: list[Patterns], path: str, is_folder: bool) -> bool:
    for patterns in reversed(ignores):
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
    return False


def _compile(line: str) -> Any:
    """None for a comment, and for a malformed pattern, which git also passes over."""
    if not line.strip() or line.startswith("#"):
        return None
    import re

    from pathspec import GitIgnoreSpec

    try:
        (pattern,) = GitIgnoreSpec.from_lines([line.removeprefix("./")]).patterns
    except (ValueError, re.error):
        return None
    return None if pattern.include is None else pattern


def _matches(line: str, pattern: Any, relative: str, is_folder: bool) -> bool:
    # With a slash added, `data/*` would match the folder `data` itself.
    slash = "/" if is_folder and line.rstrip().endswith("/") else ""
    return bool(relative) and pattern.match_file(relative + slash) is not None
