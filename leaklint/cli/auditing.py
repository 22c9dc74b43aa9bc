"""What `leaklint audit` does: flags to options, then a run to a report and an exit status."""

import os
import sys
from importlib import import_module
from typing import NamedTuple

from leaklint import api
from leaklint.audit.formats.wording import summary
from leaklint.cli import console
from leaklint.cli.overwriting import refuse_to_overwrite
from leaklint.cli.progress import progress_bar
from leaklint.reports import Style
from leaklint.reports.concise import problem_line
from leaklint.results import Details
from leaklint.runner.cache.storage import default_folder
from leaklint.scores import Audit
from leaklint.selection import Selection, parse_selectors
from leaklint.settings import Options
from leaklint.settings.patterns import parse_globs

_FORMATS = {"text": "text", "json": "json_report", "html": "page"}


class Flags(NamedTuple):
    paths: tuple[str, ...]
    format: str
    output_file: str | None
    require_clear: bool
    extend_select: tuple[str, ...]
    exclude: tuple[str, ...]
    config: str | None
    baseline: str | None
    no_cache: bool
    jobs: int | None


def run_audit(flags: Flags) -> int:
    refuse_to_overwrite(flags.output_file, (*flags.paths, flags.config, flags.baseline))
    audit = _run(flags)
    style = console.style_of(sys.stderr)
    console.show((problem_line(problem, style) for problem in audit.problems), err=True)
    _report(audit, flags)
    if any(problem.level == "error" for problem in audit.problems):
        return 2
    return int(flags.require_clear and not audit.is_clear)


def _run(flags: Flags) -> Audit:
    options = Options(
        selection=Selection(None, parse_selectors(flags.extend_select, "--extend-select"), ()),
        exclude=parse_globs(list(flags.exclude), os.curdir, "--exclude") if flags.exclude else None,
        config=flags.config,
        baseline=flags.baseline,
    )
    with progress_bar() as progress:
        return api.run(
            list(flags.paths or [os.curdir]),
            options,
            details=Details(scores="explain"),
            jobs=flags.jobs,
            progress=progress,
            cache_folder=None if flags.no_cache else default_folder(),
        ).audit()


def _report(audit: Audit, flags: Flags) -> None:
    render = import_module(f"leaklint.audit.formats.{_FORMATS[flags.format]}").render
    if flags.output_file not in (None, "-"):
        console.save(render(audit, Style()), str(flags.output_file))
        console.show([summary(audit)], err=True)
    elif flags.format == "text":
        console.show(render(audit, console.style_of(sys.stdout)))
    else:
        console.show(render(audit, Style()), utf8=True)
