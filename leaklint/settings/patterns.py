"""Patterns for paths, in the syntax of `.gitignore`."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from leaklint import paths
from leaklint.errors import ConfigurationError
from leaklint.sources.discovery import ignoring


class Patterns(NamedTuple):
    globs: tuple[str, ...]
    folder: str
    """What the patterns that hold a slash are relative to."""

    def match(self, path: str) -> bool:
        return bool(self.globs and _compiled(self).verdict(os.path.abspath(path), is_folder=False))


def parse_globs(globs: list[str], folder: str, origin: str) -> tuple[str, ...]:
    """Valid patterns, also from paths spelled `./old` or in full, as a shell completes them."""
    parsed = tuple(_anchored(glob, folder) for glob in globs)
    for glob in parsed:
        from pathspec import GitIgnoreSpec

        try:
            GitIgnoreSpec.from_lines([glob])
        except Exception as error:  # pathspec lets `re.error` through for a range such as [z-a]
            raise ConfigurationError(f"{origin}: `{glob}` is not a valid pattern") from error
    return parsed


def _anchored(glob: str, folder: str) -> str:
    glob = glob.replace(os.sep, "/")
    if os.path.isabs(glob) and paths.is_below(glob, folder):
        return "/" + paths.relative(glob, folder)
    return re.sub(r"^(!?)\./", r"\1/", glob)


@lru_cache(maxsize=1024)
def _compiled(patterns: Patterns) -> ignoring.Patterns:
    return ignoring.Patterns(patterns.folder, patterns.globs)
