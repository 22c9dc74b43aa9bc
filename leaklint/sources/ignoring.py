"""Exclude patterns and ignore files, both in gitignore syntax. All paths here are absolute."""

import contextlib
import os
import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any

# Later ones take precedence.
_IGNORE_FILES = (os.path.join(".git", "info", "exclude"), ".gitignore", ".ignore")


class _Pattern:
    """Matches a file or folder itself, where pathspec's patterns also match all that it holds."""

    def __init__(self, line: str) -> None:
        self.excludes = not line.startswith("!")
        glob = line.removeprefix("!")
        glob = glob if glob.endswith("\\ ") else glob.rstrip()
        self._folders_only = glob.endswith("/")
        glob = glob.rstrip("/")
        is_anchored = "/" in glob
        glob = glob.removeprefix("./").removeprefix("/")
        self._slashes = None if "**" in glob else glob.count("/")
        self._name = glob.rpartition("/")[2]
        self._path = glob if is_anchored else None
        self._suffix = re.split(r"[][*?\\]", self._name)[-1]

    def matches(self, relative: str, is_folder: bool) -> bool:
        # Most of a long .gitignore is ruled out here, and is never compiled.
        if not relative.endswith(self._suffix) or (self._folders_only and not is_folder):
            return False
        if self._path is not None and not (
            self._slashes in (None, relative.count("/")) and _matches(self._path, relative)
        ):
            return False
        name = relative.rpartition("/")[2]
        return name == self._name if self._name == self._suffix else _matches(self._name, name)


class Patterns:
    """Patterns that are relative to one folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self._patterns = [
            _Pattern(line) for line in lines if line.strip("!/ \t") and not line.startswith("#")
        ]

    def holds(self, path: str) -> bool:
        return path.startswith(self._prefix)

    def folders_above(self, path: str) -> list[str]:
        """The folders that hold a path, below this one."""
        names = path[len(self._prefix) :].split(os.sep) if self.holds(path) else []
        return [self._prefix + os.sep.join(names[:count]) for count in range(1, len(names))]

    def verdict(self, path: str, is_folder: bool) -> bool:
        """Whether the path, or a folder that holds it, is excluded."""
        return bool(self.own_verdict(path, is_folder)) or any(
            self.own_verdict(folder, is_folder=True) for folder in self.folders_above(path)
        )

    def own_verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the path itself is excluded, False if a `!` pattern takes it back, else None."""
        if not self._patterns:
            return None
        # Outside the folder, a pattern can still match a name.
        relative = path[len(self._prefix) :] if self.holds(path) else f"../{os.path.basename(path)}"
        relative = relative.replace(os.sep, "/")
        for pattern in reversed(self._patterns):
            if pattern.matches(relative, is_folder):
                return pattern.excludes
        return None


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
    return ignores


def is_ignored(ignores: list[Patterns], path: str, is_folder: bool) -> bool:
    for patterns in reversed(ignores):
        if (verdict := patterns.own_verdict(path, is_folder)) is not None:
            return verdict
    return False


def _matches(glob: str, relative: str) -> bool:
    return any(pattern.match_file(relative) for pattern in _compile(glob))


@lru_cache(maxsize=4096)
def _compile(glob: str) -> list[Any]:
    """Empty for a malformed pattern, which git also passes over."""
    from pathspec import GitIgnoreSpec

    try:
        return list(GitIgnoreSpec.from_lines(["/" + glob]).patterns)
    except (ValueError, re.error):
        return []
