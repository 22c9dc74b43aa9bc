"""The flake8 plugin. flake8 imports this on every run, so the linter is imported on first use."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from leaklint import __version__

if TYPE_CHECKING:
    from argparse import Namespace

    from leaklint.findings import Finding

NOT_CHECKED = "LKL000"


class Plugin:
    name = "leaklint"
    version = __version__

    def __init__(self, tree: ast.Module, lines: list[str], filename: str, options: Namespace):
        self._tree = tree
        self._lines = lines
        self._filename = filename
        self._options = options

    @staticmethod
    def add_options(parser: Any) -> None:
        parser.add_option(
            "--leaklint-config",
            metavar="FILE",
            parse_from_config=True,
            normalize_paths=True,
            help="The settings file for leaklint. (Default: the nearest one)",
        )

    def run(self) -> Iterator[tuple[int, int, str, type[Plugin]]]:
        from leaklint.errors import ConfigurationError, describe_failure
        from leaklint.reports.text import printable
        from leaklint.sources import UnreadableFileError

        # An exception here would end flake8, and with it the user's other checks.
        try:
            messages = [(found.line, found.column - 1, _text(found)) for found in self._findings()]
        except Exception as error:
            expected = isinstance(error, ConfigurationError | UnreadableFileError)
            cause = str(error) if expected else describe_failure(error)
            messages = [(1, 0, f"{NOT_CHECKED} not checked for leakage: {cause}")]
        for line, column, message in messages:
            yield line, column, printable(message), Plugin

    def _findings(self) -> list[Finding]:
        # A notebook's JSON arrives as one dict literal. An editor sends its cells' joined Python.
        match self._tree.body:
            case [ast.Expr(ast.Dict())]:
                return []
        from leaklint.project.index import Project
        from leaklint.runner.linter import Linter
        from leaklint.selection import Selection
        from leaklint.settings import Options, SettingsFinder
        from leaklint.sources import source_from_tree

        # Made for each file: an editor's flake8 may live on while the settings change.
        selection = Selection(extend_select=self._rules_named())
        finder = SettingsFinder(Options(selection, config=self._options.leaklint_config or None))
        if finder.for_file(self._filename).exclude.match(self._filename):
            return []
        # The options last for one run of flake8, and so does what is known of the other files.
        project = vars(self._options).setdefault("leaklint_project", Project())
        obeys = not self._options.disable_noqa
        linter = Linter(finder, obey_markers=obeys, project=project, may_leave_file=False)
        source = source_from_tree(self._tree, self._lines, self._filename)
        verdict = linter.judge(source, has_path=self._filename not in ("stdin", "-"))
        return [entry.finding for entry in linter.result(source, verdict).entries]

    def _rules_named(self) -> tuple[str, ...]:
        """A whole code in flake8's selection turns a rule on. A prefix only lets it through."""
        from leaklint.registry import RULES

        selected = (*(self._options.select or ()), *(self._options.extend_select or ()))
        return tuple(code for code in selected if code in RULES)


def _text(finding: Finding) -> str:
    advice = f"; {finding.help}" if finding.help else ""
    return f"{finding.code} {finding.message} [{finding.impact}]{advice}"
