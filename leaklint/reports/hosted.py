"""Places as a code host sees them: relative to the repository, and in a notebook's raw JSON."""

import os
from typing import NamedTuple

from leaklint import paths
from leaklint.findings import Finding, Impact, Problem, RelatedLocation
from leaklint.results import Excerpt

LEVELS: dict[Impact, str] = {
    "negligible": "warning",
    "small": "warning",
    "large": "error",
    "catastrophic": "error",
}


class Region(NamedTuple):
    path: str
    line: int
    end_line: int
    columns: tuple[int, int] | None
    """None in a notebook, where the whole raw lines are meant."""


class Repository:
    def __init__(self) -> None:
        self._root = paths.nearest_folder_with((".git",), os.getcwd())
        self._paths: dict[str, str] = {}

    def path(self, path: str) -> str:
        if path not in self._paths:
            folder, name = os.path.split(os.path.abspath(path))
            folder = os.path.realpath(folder)
            root = os.path.realpath(self._root_of(folder))
            self._paths[path] = paths.relative(os.path.join(folder, name), root)
        return self._paths[path]

    def region(self, excerpt: Excerpt) -> Region:
        at = excerpt.location
        if excerpt.raw_lines is not None:
            return Region(self.path(at.path), *excerpt.raw_lines, None)
        return Region(self.path(at.path), at.line, at.end_line, (at.column, at.end_column))

    def _root_of(self, folder: str) -> str:
        # The working directory's repository comes first, so that a submodule keeps its prefix.
        if self._root is not None and paths.is_below(folder, os.path.realpath(self._root)):
            return self._root
        return (
            paths.nearest_folder_with((".git",), folder)
            or os.environ.get("GITHUB_WORKSPACE")
            or os.environ.get("CI_PROJECT_DIR")
            or os.curdir
        )


def with_cell(at: Finding | RelatedLocation | Problem) -> str:
    """The message, which must name the cell, since the position no longer does."""
    if at.cell is None:
        return at.message
    return f"cell {at.cell}{'' if at.line is None else f', line {at.line}'}: {at.message}"


def describe_related(finding: Finding, repository: Repository) -> list[str]:
    """The related locations in words, such as `split here: cell 4, line 2`."""
    described = []
    for at in finding.related:
        parts = [repository.path(at.path)] if at.path != finding.path else []
        parts += [f"cell {at.cell}"] if at.cell is not None else []
        described.append(f"{at.message}: {', '.join([*parts, f'line {at.line}'])}")
    return described
