"""Linting paths or a string. The command and the two public functions all end in `run`."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from leaklint.errors import ConfigurationError
from leaklint.findings import Impact, Report
from leaklint.results import Details, Entry, FileResult, Run
from leaklint.runner.inputs import find_inputs, is_excluded
from leaklint.runner.linter import Input, Linter
from leaklint.runner.one_file import check_file
from leaklint.runner.scheduling import check_all
from leaklint.selection import Selection, parse_selectors
from leaklint.settings import Options, SettingsFinder
from leaklint.settings.files import parse_impact
from leaklint.settings.patterns import parse_globs

StrPath = str | os.PathLike[str]


def lint_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    select: Iterable[str] | None = None,
    extend_select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    min_impact: Impact | None = None,
    exclude: Iterable[str] | None = None,
    config: StrPath | None = None,
    baseline: StrPath | None = None,
    jobs: int | None = 1,
) -> Report:
    """Lint files and folders, as `leaklint check` does with the flags of the same names.

    A path that is missing or unreadable is one of the report's problems. Only a wrong argument,
    settings file or baseline raises, with `ConfigurationError`. With `jobs` other than 1 (None
    chooses a number), the calling script needs an `if __name__ == "__main__"` guard.
    """
    if jobs is not None and jobs < 1:
        raise ConfigurationError(f"`jobs` must be at least 1, not {jobs}")
    options = _options(select, extend_select, ignore, min_impact, config, baseline)
    if exclude is not None:
        globs = [exclude] if isinstance(exclude, str) else list(exclude)
        options = options._replace(exclude=parse_globs(globs, os.curdir, "`exclude`"))
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    return run([os.fspath(path) for path in named], options, jobs=jobs).report()


def lint_text(
    text: str | bytes,
    path: StrPath | None = None,
    *,
    select: Iterable[str] | None = None,
    extend_select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    min_impact: Impact | None = None,
    config: StrPath | None = None,
    baseline: StrPath | None = None,
) -> Report:
    """Lint a script, or a notebook's JSON, as if it were the file at `path`, which need not exist.

    Without a path, no settings file is looked for and no import is followed.
    """
    options = _options(select, extend_select, ignore, min_impact, config, baseline)
    if path is None:
        given = Input("<string>", text, has_path=False)
        return run([], options._replace(find_settings=False), given).report()
    return run([], options, Input(os.fspath(path), text)).report()


def run(
    paths: Iterable[str],
    options: Options,
    text: Input | None = None,
    *,
    details: Details = Details(fixable=True),  # noqa: B008 (immutable)
    jobs: int | None = 1,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Check `paths` and `text`. `progress` is told how many files are done, and of how many."""
    finder = SettingsFinder(options)
    linter = Linter(finder, details)
    inputs, problems = find_inputs(paths, finder, options.force_exclude)
    results: dict[str, FileResult] = {}
    if text is not None:
        exclude = finder.for_file(text.path).exclude
        if not (options.force_exclude and is_excluded(text.path, exclude)):
            results[text.path] = check_file(linter, text)
            inputs = [given for given in inputs if given.path != text.path]
    with closing(check_all(partial(check_file, linter), inputs, jobs)) as outcomes:
        for done, (given, result) in enumerate(outcomes, 1):
            results[given.path] = result
            if progress is not None:
                progress(done, len(inputs))
    checked = {}
    entries: list[Entry] = []
    for path in sorted(results):
        result = results[path]
        entries += result.entries
        problems += result.problems
        # A fix that could not be written is an error too, but its file was checked.
        if result.mended or not any(problem.level == "error" for problem in result.problems):
            checked[path] = finder.for_file(path).codes_for(path)
    problems.sort(key=lambda problem: problem.path)
    baselined = sum(result.baselined for result in results.values())
    mended = tuple((path, fixes) for path in checked if (fixes := results[path].mended))
    return Run(checked, entries, problems, baselined, mended)


def _options(
    select: Iterable[str] | None,
    extend_select: Iterable[str],
    ignore: Iterable[str],
    min_impact: str | None,
    config: StrPath | None,
    baseline: StrPath | None,
) -> Options:
    return Options(
        selection=Selection(
            None if select is None else parse_selectors(select, "`select`"),
            parse_selectors(extend_select, "`extend_select`"),
            parse_selectors(ignore, "`ignore`"),
        ),
        min_impact=None if min_impact is None else parse_impact(min_impact, "`min_impact`"),
        config=None if config is None else os.fspath(config),
        baseline=None if baseline is None else os.fspath(baseline),
    )
