"""Linting paths or a string. The command and the public functions all end in `run`."""

import os
from collections.abc import Iterable

from leaklint.errors import ConfigurationError
from leaklint.findings import Impact, Report
from leaklint.project.index import Project
from leaklint.results import Details, FileResult, Run
from leaklint.runner.cache import Cache
from leaklint.runner.gathering import gather
from leaklint.runner.inputs import find_inputs
from leaklint.runner.linter import Input, Linter
from leaklint.runner.many_files import Progress, check_again_after_fixes, check_files
from leaklint.runner.one_file import check_file
from leaklint.scores import Audit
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
    options = _options(select, extend_select, ignore, min_impact, config, baseline)
    return _run_on(paths, options, exclude, jobs, Details(fixable=True)).report()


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


def audit_paths(
    paths: StrPath | Iterable[StrPath],
    *,
    extend_select: Iterable[str] = (),
    exclude: Iterable[str] | None = None,
    config: StrPath | None = None,
    baseline: StrPath | None = None,
    jobs: int | None = 1,
) -> Audit:
    """Give each score a verdict, as `leaklint audit` does. The arguments are `lint_paths`'s."""
    options = _options(None, extend_select, (), None, config, baseline)
    return _run_on(paths, options, exclude, jobs, Details(scores="explain")).audit()


def _run_on(
    paths: StrPath | Iterable[StrPath],
    options: Options,
    exclude: Iterable[str] | None,
    jobs: int | None,
    details: Details,
) -> Run:
    if jobs is not None and jobs < 1:
        raise ConfigurationError(f"`jobs` must be at least 1, not {jobs}")
    if exclude is not None:
        globs = [exclude] if isinstance(exclude, str) else list(exclude)
        options = options._replace(exclude=parse_globs(globs, os.curdir, "`exclude`"))
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    return run([os.fspath(path) for path in named], options, details=details, jobs=jobs)


def run(
    paths: list[str],
    options: Options,
    text: Input | None = None,
    *,
    details: Details = Details(fixable=True),  # noqa: B008 (immutable)
    jobs: int | None = 1,
    progress: Progress | None = None,
    cache_folder: str | None = None,
    written: dict[str, int] | None = None,
) -> Run:
    """Check `paths` and `text`. `progress` is told how many files are done, and of how many.

    `written` gains each file as it is fixed, with its count, for a caller that is interrupted.
    """
    finder, project = SettingsFinder(options), Project()
    linter = Linter(finder, details, project=project)
    cache = Cache(project, finder, cache_folder)
    inputs, problems = find_inputs(paths, finder, options.force_exclude)
    results: dict[str, FileResult] = {}
    if text is not None and not (
        options.force_exclude and finder.for_file(text.path).excludes(text.path)
    ):
        results[text.path] = check_file(linter, text)
        inputs = [given for given in inputs if given.path != text.path]
    results |= check_files(linter, inputs, cache, jobs, progress, written)
    if details.fixing:
        project = Project()
        linter = Linter(finder, details._replace(fixing=None), project=project)
        cache = Cache(project, finder, None)
    if details.fixing == "write":
        results |= check_again_after_fixes(linter, inputs, results)
    if options.with_dependents:
        from leaklint.runner.dependents import Dependents

        dependents = Dependents(paths, project, finder, cache)
        others = check_files(linter, dependents.candidates(), cache, jobs, progress)
        for path, result in others.items():
            if dependents.include(result):
                results.setdefault(path, result)
    cache.save()
    return gather(results, problems, finder, details.scores is not None)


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
