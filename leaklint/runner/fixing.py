"""`--fix` and `--diff` for one file."""

from leaklint.analysis import analyse
from leaklint.checks.detection import Detection
from leaklint.errors import describe_failure
from leaklint.findings import Problem
from leaklint.fixes.engine.mending import Judged, Mender, counterparts_in
from leaklint.fixes.output.diffs import diff_lines
from leaklint.fixes.output.writing import NotWrittenError, holds, write
from leaklint.results import FileResult, Mended
from leaklint.runner.linter import Input, Linter, Verdict
from leaklint.selection import DEFAULT_CODES
from leaklint.sources import Source


def fix_file(linter: Linter, given: Input, source: Source, verdict: Verdict) -> FileResult:
    """The findings are those of the file as it will be left. `write_fix` does the writing."""
    unchanged = linter.result(source, verdict)
    try:
        mender, first = _mender(linter, given, source, verdict, linter.details.unsafe_fixes)
        last = mender.mend(first)
        reasons = [mender.why_not(last, detection) for detection in last.live]
    except Exception as error:
        return _not_fixed(unchanged, source.path, describe_failure(error))
    mended = Mended(len(first.live) - len(last.live))
    if last is first or linter.details.fixing == "diff":
        result, left = unchanged, counterparts_in(first, last)
        findings = dict(zip(map(id, first.live), (e.finding for e in result.entries), strict=False))
        shown = [findings[id(detection)] for detection in left]
        mended = mended._replace(
            diff=tuple(diff_lines(source, last.source)) if last is not first else ()
        )
    else:
        result = linter.result(last.source, linter.judge(last.source, given.has_path))
        shown = [entry.finding for entry in result.entries]
        unwritten = (source.content, unchanged) if given.content is None else None
        mended = mended._replace(content=last.source.content, unwritten=unwritten)
    withheld = tuple(zip(shown, reasons, strict=False))
    return result._replace(mended=mended._replace(withheld=withheld))


def fixed_source(
    linter: Linter,
    given: Input,
    source: Source,
    verdict: Verdict,
    only: Detection | None = None,
    unsafe: bool = False,
) -> Source:
    """With every fix, or with that of one finding. The same source if none holds."""
    mender, first = _mender(linter, given, source, verdict, unsafe)
    return mender.mend(first, only).source


def write_fix(path: str, result: FileResult, written: dict[str, int]) -> FileResult:
    mended = result.mended
    assert mended and mended.unwritten and mended.content is not None
    original, unchanged = mended.unwritten
    try:
        write(path, original, mended.content)
        written[path] = mended.findings
    except NotWrittenError as error:
        return _not_fixed(unchanged, path, str(error))
    except KeyboardInterrupt:
        if holds(path, mended.content):
            written[path] = mended.findings
        raise
    return result._replace(mended=mended._replace(content=None, unwritten=None))


def _not_fixed(unchanged: FileResult, path: str, reason: str) -> FileResult:
    problem = Problem(path, None, None, "error", f"not fixed: {reason}")
    return unchanged._replace(problems=(*unchanged.problems, problem), mended=Mended(0))


def _mender(
    linter: Linter, given: Input, source: Source, verdict: Verdict, unsafe: bool
) -> tuple[Mender, Judged]:
    def judge(version: Source) -> Judged:
        seen = verdict if version is source else linter.judge(version, given.has_path)
        return Judged(version, seen.live, _every(linter, given, version, seen), len(seen.problems))

    return Mender(judge, unsafe), judge(source)


def _every(linter: Linter, given: Input, source: Source, seen: Verdict) -> list[Detection]:
    """A fix must not cause a finding of a default rule, even one that this run leaves out."""
    settings = linter.finder.for_file(source.path)
    codes = settings.codes_for(source.path)
    if codes >= DEFAULT_CODES and seen.analysis is not None:
        return seen.analysis.detections
    root = linter.finder.root_of(source.path) if given.has_path else None
    codes |= DEFAULT_CODES
    return analyse(source, codes, settings.extensions, root, linter.project).detections
