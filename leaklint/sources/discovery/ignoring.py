"""Exclude patterns and ignore files, both in gitignore syntax. All paths here are absolute."""

import contextlib
import os
import re
import warnings
from collections.abc import Container, Iterable
from typing import NamedTuple

# Later ones take precedence.
_IGNORE_FILES = (os.path.join(".git", "info", "exclude"), ".gitignore", ".ignore")
# A pattern of pathspec's also matches all that a folder holds, so `!src` would take back
# `src/a.py`, as git does not. A last part that no name can have ties each pattern to a whole path.
_END = "/\0"


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    excludes: bool
    is_anchored: bool
    """It is matched against the whole path, and not the name alone."""
    folders_only: bool


class Patterns:
    """Patterns that are relative to one folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = os.path.join(folder, "")
        globs = (line for line in lines if line.strip("!/ ") and not line.startswith("#"))
        self._last_first = list(filter(None, map(_compile, globs)))[::-1]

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
        if not self._last_first:
            return None
        # Outside the folder, a pattern can still match a name.
        relative = path[len(self._prefix) :] if self.holds(path) else f"../{os.path.basename(path)}"
        whole = relative.replace(os.sep, "/") + _END
        name = os.path.basename(path) + _END
        for regex, excludes, is_anchored, folders_only in self._last_first:
            if (is_folder or not folders_only) and regex.match(whole if is_anchored else name):
                return excludes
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


def _compile(line: str) -> _Pattern | None:
    """None for a malformed pattern, which git also passes over."""
    from pathspec import GitIgnoreSpec

    line = re.sub(r"(\\.)| +$", r"\1", line)
    glob = line.removeprefix("!").removesuffix("/")
    # `logs/**` is all that the folder holds, and not the folder.
    rooted = "/" + glob.removeprefix("/") + ("/*" if f"/{glob}".endswith("/**") else "")
    try:
        # `re` warns of a class such as `[[:digit:]]`, which pathspec does not know.
        with warnings.catch_warnings(action="ignore"):
            (pattern,) = GitIgnoreSpec.from_lines([rooted + _END]).patterns
    except (ValueError, re.error):
        return None
    if (regex := getattr(pattern, "regex", None)) is None:
        return None
    return _Pattern(regex, not line.startswith("!"), "/" in glob, line.endswith("/"))
