"""`--fix` and `--diff` for one file."""

from leaklint.analysis import analyse
from leaklint.checks.detection import Detection
from leaklint.errors import describe_failure
from leaklint.findings import Problem
from leaklint.fixes.engine.mending import Judged, mend
from leaklint.fixes.output.diffs import diff_lines
from leaklint.fixes.output.writing import NotWrittenError, write
from leaklint.registry import RULES
from leaklint.results import FileResult, Mended
from leaklint.runner.linter import Input, Linter, Verdict
from leaklint.sources import Source


def fix_file(linter: Linter, given: Input, source: Source, verdict: Verdict) -> FileResult:
    """The findings are those of the file as it is left."""

    def judge(version: Source) -> Judged:
        seen = verdict if version is source else linter.judge(version, given.has_path)
        return Judged(version, seen.live, _every(linter, given, version), len(seen.problems))

    def unfixed(reason: str) -> FileResult:
        problem = Problem(source.path, None, None, "error", f"not fixed: {reason}")
        failed = verdict._replace(problems=[*verdict.problems, problem])
        return linter.result(source, failed)._replace(mended=Mended(0))

    try:
        mended = mend(judge(source), judge)
    except Exception as error:
        return unfixed(describe_failure(error))
    count = len(verdict.live) - len(mended.live)
    if mended.source is source:
        return linter.result(source, verdict)
    if linter.details.fixing == "diff":
        diff = tuple(diff_lines(source, mended.source))
        return linter.result(source, verdict)._replace(mended=Mended(count, diff=diff))
    content = None if given.content is None else mended.source.content
    if content is None:
        try:
            write(source, mended.source.content)
        except NotWrittenError as error:
            return unfixed(str(error))
    result = linter.result(mended.source, linter.judge(mended.source, given.has_path))
    return result._replace(mended=Mended(count, content=content))


def _every(linter: Linter, given: Input, source: Source) -> list[Detection]:
    """A fix must not cause a finding of a default rule, even one that this run leaves out."""
    settings = linter.finder.for_file(source.path)
    codes = settings.codes_for(source.path) | {code for code in RULES if RULES[code].default}
    root = linter.finder.root_of(source.path) if given.has_path else None
    return analyse(source, codes, settings.extensions, root).detections
