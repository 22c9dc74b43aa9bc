"""What `leaklint check` does: flags to options, then a run to a report and an exit status."""

import os
import sys
from typing import NamedTuple

from leaklint import api
from leaklint.cli import console
from leaklint.cli.overwriting import refuse_to_overwrite
from leaklint.cli.progress import progress_bar
from leaklint.findings import Impact
from leaklint.reports import FORMATS, Style
from leaklint.reports.concise import problem_line
from leaklint.reports.summary import statistics, summary
from leaklint.reports.text import counted, printable
from leaklint.results import Details, Run
from leaklint.runner.cache.storage import default_folder
from leaklint.runner.linter import Input
from leaklint.selection import Selection, parse_selectors
from leaklint.settings import Options
from leaklint.settings.patterns import parse_globs
from leaklint.sources.discovery import is_other_file


class Flags(NamedTuple):
    paths: tuple[str, ...]
    format: str = "full"
    output_file: str | None = None
    statistics: bool = False
    stdin_filename: str | None = None
    select: tuple[str, ...] = ()
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    min_impact: Impact | None = None
    exclude: tuple[str, ...] = ()
    force_exclude: bool = False
    skip_other_files: bool = False
    with_dependents: bool = False
    config: str | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    fix: bool = False
    unsafe_fixes: bool = False
    diff: bool = False
    no_cache: bool = False
    strict: bool = False
    exit_zero: bool = False
    jobs: int | None = None


def run_check(flags: Flags) -> int:
    refuse_to_overwrite(flags.output_file, (*flags.paths, flags.config, flags.baseline))
    _refuse_to_combine(flags)
    if flags.write_baseline is not None:
        return _write_baseline(flags, flags.write_baseline)
    details = FORMATS[flags.format].details
    if FORMATS[flags.format].for_people or flags.output_file not in (None, "-"):
        details = details._replace(scores="count")  # for the summary
    if flags.diff:
        run = _run(flags, Details(fixing="diff", unsafe_fixes=flags.unsafe_fixes))
        _show_diff(run, flags)
    elif flags.fix:
        run = _fix(flags, details)
    else:
        run = _run(flags, details)
        _report(run, flags)
    return _failure(run, flags) or int(bool(run.entries) and not flags.exit_zero)


def _show_diff(run: Run, flags: Flags) -> None:
    from leaklint.reports.fixes import diff_lines, diff_summary, withheld_lines

    if flags.output_file is not None and flags.output_file != "-":
        console.save(diff_lines(run, Style()), flags.output_file)
    else:
        console.show(diff_lines(run, console.style_of(sys.stdout)))
    console.show([*withheld_lines(run, console.style_of(sys.stderr)), diff_summary(run)], err=True)


def _fix(flags: Flags, details: Details) -> Run:
    """Standard input comes back on standard output, fixed or not, so its report goes elsewhere."""
    from leaklint.reports.fixes import fixed_lines, interruption, withheld_lines

    text, style = _text(flags), console.style_of(sys.stderr)
    # What is still found has no fix that holds, so nothing is marked.
    details = details._replace(fixable=False, fixing="write", unsafe_fixes=flags.unsafe_fixes)
    written: dict[str, int] = {}
    try:
        run = _run(flags, details, text, written)
        if text is not None and isinstance(text.content, bytes):
            fixed = next((done.content for _, done in run.mended if done.content is not None), None)
            console.emit(fixed or text.content)
        _report(run, flags, err=text is not None)
    except KeyboardInterrupt:
        console.show([interruption(written), *fixed_lines(written, style)], err=True)
        raise
    counts = {path: mended.findings for path, mended in run.mended if mended.findings}
    console.show([*fixed_lines(counts, style), *withheld_lines(run, style)], err=True)
    return run


def _text(flags: Flags) -> Input | None:
    if "-" in flags.paths or (flags.stdin_filename is not None and not flags.paths):
        return _standard_input(flags.stdin_filename)
    return None


def _run(
    flags: Flags, details: Details, text: Input | None = None, written: dict[str, int] | None = None
) -> Run:
    options = _options(flags)
    paths = [path for path in flags.paths if path != "-"]
    text = text or _text(flags)
    if text is None and not paths:
        paths = [os.curdir]
    if flags.skip_other_files:
        paths = [path for path in paths if not is_other_file(path)]
    cache = None if flags.no_cache else default_folder()
    with progress_bar() as progress:
        run = api.run(
            paths,
            options,
            text,
            details=details,
            jobs=flags.jobs,
            progress=progress,
            cache_folder=cache,
            written=written,
        )
    style = console.style_of(sys.stderr)
    console.show((problem_line(problem, style) for problem in run.problems), err=True)
    return run


def _options(flags: Flags) -> Options:
    selection = Selection(
        parse_selectors(flags.select, "--select") if flags.select else None,
        parse_selectors(flags.extend_select, "--extend-select"),
        parse_selectors(flags.ignore, "--ignore"),
    )
    if selection.select == ():  # an unset shell variable must not turn the check off
        raise console.usage_error("--select names no rule")
    return Options(
        selection=selection,
        min_impact=flags.min_impact,
        exclude=parse_globs(list(flags.exclude), os.curdir, "--exclude") if flags.exclude else None,
        force_exclude=flags.force_exclude,
        config=flags.config,
        baseline=flags.baseline,
        with_dependents=flags.with_dependents,
        use_baseline=flags.write_baseline is None,
    )


def _standard_input(name: str | None) -> Input:
    if sys.stdin is None:
        raise console.usage_error("standard input is closed")
    return Input(name or "<stdin>", sys.stdin.buffer.read(), has_path=bool(name))


def _refuse_to_combine(flags: Flags) -> None:
    if flags.write_baseline is not None and (flags.fix or flags.diff):
        raise console.usage_error("--write-baseline cannot be used with --fix or --diff")
    if flags.diff and (flags.statistics or not FORMATS[flags.format].for_people):
        raise console.usage_error("--diff prints a diff, in place of --format or --statistics")


def _report(run: Run, flags: Flags, *, err: bool = False) -> None:
    form = FORMATS[flags.format]
    to_file = flags.output_file not in (None, "-")
    stream = sys.stderr if err else sys.stdout
    style = console.style_of(stream) if form.for_people and not to_file else Style()
    if form.for_people:
        lines = [*(statistics if flags.statistics else form.render)(run, style), summary(run)]
    else:
        lines = list(form.render(run, style))
        if flags.statistics:
            console.show(statistics(run, console.style_of(sys.stderr)), err=True)
    if flags.output_file is not None and to_file:
        console.save(lines, flags.output_file)
        console.show([summary(run)], err=True)
    else:
        console.show(lines, err=err, utf8=not form.for_people)


def _write_baseline(flags: Flags, path: str) -> int:
    from leaklint.baseline import Baseline

    baseline = Baseline.to_update(path)
    run = _run(flags, FORMATS[flags.format].details._replace(fingerprints=True))
    baseline.update(run.checked, run.entries)
    baseline.write()
    if flags.output_file is not None or flags.statistics or not FORMATS[flags.format].for_people:
        _report(run, flags)
    found, files = counted(len(run.entries), "finding"), counted(len(run.checked), "file")
    console.show([f"Recorded {found} from {files} in {printable(path)}."], err=True)
    return _failure(run, flags)


def _failure(run: Run, flags: Flags) -> int:
    return 2 if any(flags.strict or problem.level == "error" for problem in run.problems) else 0
