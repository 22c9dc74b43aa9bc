"""Checking one open document, as the command would check its file."""

from typing import NamedTuple

from leaklint.errors import ConfigurationError, describe_failure
from leaklint.results import FileResult
from leaklint.runner.inputs import is_excluded
from leaklint.runner.linter import Linter, Verdict
from leaklint.server.documents import Document
from leaklint.settings import Options, SettingsFinder
from leaklint.sources import Source, UnreadableFileError, parse_source
from leaklint.sources.refusals import NothingReadError


class Grounds(NamedTuple):
    """What a fix starts from. The verdict's detections are in the order of the result's entries."""

    linter: Linter
    source: Source
    verdict: Verdict


class Checked(NamedTuple):
    document: Document
    result: FileResult = FileResult()
    grounds: Grounds | None = None
    """Kept only while there is a finding."""


def check(document: Document, unsaved: dict[str, str]) -> Checked:
    """Never raises. `unsaved` holds the text of the open modules, by path."""
    path, content, has_path = document.given
    try:
        # Made each time, so that a change to the settings or the baseline needs no restart.
        finder = SettingsFinder(Options())
        if has_path and is_excluded(path, finder.for_file(path).exclude):
            return Checked(document)
        linter = Linter(finder)
        source = parse_source(content or "", path)
        verdict = linter.judge(source, has_path)
        # Half-typed statements are the usual state of things here, and other tools mark them.
        problems = [problem for problem in verdict.problems if problem not in source.problems]
        result = linter.result(source, verdict._replace(problems=problems))
        return Checked(document, result, Grounds(linter, source, verdict) if verdict.live else None)
    except NothingReadError:
        return Checked(document)
    except (ConfigurationError, UnreadableFileError) as error:
        return Checked(document, FileResult.failure(path, str(error)))
    except Exception as error:
        return Checked(document, FileResult.failure(path, describe_failure(error)))
