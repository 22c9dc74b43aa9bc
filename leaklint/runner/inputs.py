"""From the paths that were named to the files to check, each under its own project's excludes."""

import os
from collections import defaultdict
from collections.abc import Iterable

from leaklint.findings import Problem
from leaklint.runner.linter import Input
from leaklint.settings import SettingsFinder
from leaklint.settings.patterns import Patterns
from leaklint.sources.discovery import find_files


def find_inputs(
    paths: Iterable[str], finder: SettingsFinder, force_exclude: bool
) -> tuple[list[Input], list[Problem]]:
    """Also reads all the settings that apply, so that a mistake in them stops the run early."""
    groups: dict[Patterns, list[str]] = defaultdict(list)
    for path in paths:
        settings = finder.for_folder(path) if os.path.isdir(path) else finder.for_file(path)
        groups[settings.exclude].append(path)
    inputs: dict[str, Input] = {}
    problems: list[Problem] = []
    for exclude, named in groups.items():
        files, failures = find_files(named, exclude.globs, force_exclude, exclude.folder)
        problems += failures
        for path in files:
            nearer = finder.for_file(path).exclude
            if nearer == exclude or not nearer.match(path):
                identity = os.path.realpath(path) if len(groups) > 1 else path
                inputs.setdefault(identity, Input(path))
    return list(inputs.values()), problems
