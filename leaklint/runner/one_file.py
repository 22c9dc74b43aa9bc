"""Checking one input: reading it, judging it and, if asked, fixing it."""

from leaklint.errors import describe_failure
from leaklint.project.index import Project
from leaklint.results import FileResult
from leaklint.runner.linter import Input, Linter
from leaklint.sources.reading import parse_source
from leaklint.sources.refusals import UnreadableFileError


def check_file(linter: Linter, given: Input) -> FileResult:
    """Never raises: whatever goes wrong is a problem of this one file."""
    project = linter.project or Project()
    with project.noting() as facts:
        result = _check(linter, project, given)
    return result._replace(dependencies=tuple(facts))


def _check(linter: Linter, project: Project, given: Input) -> FileResult:
    try:
        if given.content is None:
            if linter.skips_unparsed(given.path, project):
                return FileResult()
            source = project.source(given.path)
        else:
            source = parse_source(given.content, given.path)
        verdict = linter.judge(source, given.has_path)
        if linter.details.fixing and verdict.live:
            from leaklint.runner.fixing import fix_file

            return fix_file(linter, given, source, verdict)
        return linter.result(source, verdict)
    except UnreadableFileError as error:
        return FileResult.failure(given.path, str(error))
    except Exception as error:
        return FileResult.failure(given.path, describe_failure(error))
