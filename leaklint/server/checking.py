"""Checking one open document, as the command would check its file."""

import os
from typing import NamedTuple

from leaklint.checks.detection import Detection
from leaklint.errors import ConfigurationError, describe_failure
from leaklint.project.index import Memory, Project
from leaklint.results import FileResult
from leaklint.runner.linter import Linter, Verdict
from leaklint.server.documents import Document
from leaklint.settings import Options, SettingsFinder
from leaklint.sources import Source, UnreadableFileError, parse_source
from leaklint.sources.refusals import NothingReadError


class Grounds(NamedTuple):
    """What a fix starts from."""

    linter: Linter
    source: Source
    verdict: Verdict

    def detection(self, entry: int) -> Detection:
        """That of the result's entry at this position."""
        return (*self.verdict.live, *self.verdict.elsewhere)[entry]


class Checked(NamedTuple):
    document: Document
    result: FileResult = FileResult()
    grounds: Grounds | None = None
    """Kept only while there is a finding."""

    def depends_on(self, real: str, text: str) -> bool:
        """Whether the check read this file, looked in vain for it or for its folder, or sought
        the writers of a file that its `text` names."""
        return any(
            fact.path == real
            or (not fact.answer and real.startswith(fact.path + os.sep))
            or (fact.question == "writers" and os.path.basename(fact.path) in text)
            for fact in self.result.dependencies
        )


def check(document: Document, unsaved: dict[str, str], lasting: Memory) -> Checked:
    """Never raises. `unsaved` holds the text of the open modules, by path."""
    project = Project(unsaved, lasting)
    with project.noting() as facts:
        checked = _check(document, project)
    return checked._replace(result=checked.result._replace(dependencies=tuple(facts)))


def _check(document: Document, project: Project) -> Checked:
    path, content, has_path = document.given
    try:
        # Made each time, so that a change to the settings or the baseline needs no restart.
        finder = SettingsFinder(Options())
        if has_path and finder.for_file(path).excludes(path):
            return Checked(document)
        linter = Linter(finder, project=project)
        source = parse_source(content or "", path)
        verdict = linter.judge(source, has_path)
        # Half-typed statements are the usual state of things here, and other tools mark them.
        problems = [problem for problem in verdict.problems if problem not in source.problems]
        result = linter.result(source, verdict._replace(problems=problems))
        return Checked(
            document, result, Grounds(linter, source, verdict) if result.entries else None
        )
    except NothingReadError:
        return Checked(document)
    except (ConfigurationError, UnreadableFileError) as error:
        return Checked(document, FileResult.failure(path, str(error)))
    except Exception as error:
        return Checked(document, FileResult.failure(path, describe_failure(error)))
