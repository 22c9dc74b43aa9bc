"""Checking many inputs, each from the cache where it can be."""

import os
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

from leaklint.project.facts import Fact
from leaklint.results import FileResult
from leaklint.runner.cache import Cache, Kept
from leaklint.runner.linter import Input, Linter
from leaklint.runner.one_file import check_file
from leaklint.runner.scheduling import check_all

Progress = Callable[[int, int], None]


def check_files(
    linter: Linter,
    inputs: list[Input],
    cache: Cache,
    jobs: int | None,
    progress: Progress | None,
    written: dict[str, int] | None = None,
) -> dict[str, FileResult]:
    results = {}
    with closing(_outcomes(linter, inputs, cache, jobs)) as outcomes:
        for done, (given, result) in enumerate(outcomes, 1):
            if result.mended and result.mended.unwritten:
                from leaklint.runner.fixing import write_fix

                # Only this process writes, so a worker can be killed at any moment.
                result = write_fix(given.path, result, {} if written is None else written)
            results[given.path] = result
            if progress is not None:
                progress(done, len(inputs))
    return results


def check_again_after_fixes(
    linter: Linter, inputs: list[Input], results: dict[str, FileResult]
) -> dict[str, FileResult]:
    """A file may have been checked before a module that it imports was fixed."""
    fixed = {
        os.path.realpath(path): path
        for path, r in results.items()
        if r.mended and r.mended.findings
    }
    again = {}
    for given in inputs:
        result = results[given.path]
        read = (fixed.get(fact.path) for fact in result.dependencies if fact.question == "content")
        is_sound = all(problem.level != "error" for problem in result.problems)
        if is_sound and set(read) - {None, given.path}:
            again[given.path] = check_file(linter, given)._replace(mended=result.mended)
    return again


def _outcomes(
    linter: Linter, inputs: list[Input], cache: Cache, jobs: int | None
) -> Generator[tuple[Input, FileResult], None, None]:
    details = linter.details
    left = []
    for given in inputs:
        if kept := None if details.fixing else cache.get(tuple(details), given.path):
            yield given, kept.value._replace(dependencies=kept.facts)
        else:
            left.append(given)
    shared: dict[Fact, Fact] = {}
    with closing(check_all(partial(check_file, linter), left, jobs)) as outcomes:
        for given, result in outcomes:
            # Each result from a worker brings its own copy of the facts.
            facts = tuple(map(shared.setdefault, result.dependencies, result.dependencies))
            # An error may be the machine's, such as a lack of memory.
            if not details.fixing and all(problem.level != "error" for problem in result.problems):
                cache.put(tuple(details), given.path, Kept(result._replace(dependencies=()), facts))
            yield given, result._replace(dependencies=facts)
