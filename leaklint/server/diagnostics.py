"""From a result to the protocol's diagnostics, and the rule's page for one of them."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from leaklint.catalogue import entry as catalogue_entry
from leaklint.findings import Problem
from leaklint.registry import RULES
from leaklint.reports.text import printable
from leaklint.results import Entry, Excerpt
from leaklint.server.checking import Checked
from leaklint.server.texts import Text

SOURCE = "leaklint"
NOT_CHECKED = "LKL000"


class Shown(NamedTuple):
    """A diagnostic, the text that it stands in, and the position of its entry if it has one."""

    text: Text
    diagnostic: types.Diagnostic
    entry: int | None = None

    def touches(self, span: types.Range) -> bool:
        """Whether it is a finding that a selection, or the cursor, is in or beside."""
        own = self.diagnostic.range
        return self.entry is not None and own.start <= span.end and span.start <= own.end


class Presenter(NamedTuple):
    checked: Checked
    modules: Mapping[str, Text]
    """Those that are open, by real path."""
    codec: PositionCodec

    def by_uri(self) -> dict[str, list[Shown]]:
        result, texts = self.checked.result, self.checked.document.texts
        shown = [self._finding(entry, position) for position, entry in enumerate(result.entries)]
        shown += map(self._problem, result.problems if texts else ())
        grouped: dict[str, list[Shown]] = defaultdict(list, {t.uri: [] for t in texts.values()})
        for each in shown:
            grouped[each.text.uri].append(each)
        return dict(grouped)

    def _finding(self, entry: Entry, position: int) -> Shown:
        finding = entry.finding
        (text, span), *others = map(self._locate, entry.excerpts)
        related = [
            types.DiagnosticRelatedInformation(types.Location(other.uri, at), label.message)
            for (other, at), label in zip(others, finding.related, strict=True)
        ]
        is_grave = finding.impact in ("large", "catastrophic")
        advice = f"; {finding.help}" if finding.help else ""
        message = f"{finding.message} [{finding.impact}]{advice}"
        if text in self.checked.document.texts.values() and self._is_unmarkable(span):
            span = self._next_best(text, span, [at for other, at in others if other is text])
            message = f"in a cell or a line with a magic, {message}"
        diagnostic = types.Diagnostic(
            range=span,
            message=printable(message),
            severity=types.DiagnosticSeverity["Error" if is_grave else "Warning"],
            code=finding.code,
            source=SOURCE,
            related_information=related,
        )
        return Shown(text, diagnostic, position)

    def _is_unmarkable(self, span: types.Range) -> bool:
        return span.start.line + 1 in self.checked.document.unmarkable

    def _next_best(self, text: Text, span: types.Range, related: list[types.Range]) -> types.Range:
        """The split or the score, or else the nearest line of code."""
        lines = sorted(range(len(text.lines)), key=lambda index: abs(index - span.start.line))
        near = (text.whole_line(index + 1) for index in lines if text.lines[index].strip())
        return next((at for at in chain(related, near) if not self._is_unmarkable(at)), span)

    def _locate(self, excerpt: Excerpt) -> tuple[Text, types.Range]:
        at, document = excerpt.location, self.checked.document
        if at.path == document.given.path:
            text = document.texts[at.cell]
        elif (module := self.modules.get(os.path.realpath(at.path))) is not None:
            text = module
        else:
            # Of a file that is not open, only the place's first line is at hand.
            uri = from_fs_path(os.path.abspath(at.path)) or at.path
            text = Text(uri, None, "\n" * (at.line - 1) + excerpt.text, self.codec)
            if at.cell is not None:  # no URI leads to a cell of a notebook that is closed
                at = at._replace(line=1, column=1, end_line=1, end_column=1)
            elif at.end_line > at.line:
                at = at._replace(end_line=at.line, end_column=len(excerpt.text) + 1)
        return text, text.range(at)

    def _problem(self, problem: Problem) -> Shown:
        texts, line = self.checked.document.texts, problem.line or 1
        text = texts.get(problem.cell) or next(iter(texts.values()))
        is_error = problem.level == "error"
        diagnostic = types.Diagnostic(
            text.whole_line(line),
            message=printable("not checked for leakage: " * is_error + problem.message),
            severity=types.DiagnosticSeverity["Warning" if is_error else "Information"],
            code=NOT_CHECKED if is_error else None,
            source=SOURCE,
        )
        return Shown(text, diagnostic)


def rule_pages(text: Text, shown: list[Shown], position: types.Position) -> types.Hover | None:
    """For the findings at a position, or for the code there, as in `# noqa: LKL101`."""
    line = position.line + 1
    spans = {
        str(each.diagnostic.code): each.diagnostic.range
        for each in shown
        if each.touches(types.Range(position, position))
    }
    for code in re.finditer(r"\bLKL\d{3}\b", text.line(line)):
        start, end = (text.position(line, offset + 1) for offset in code.span())
        if code[0] in RULES and start <= position <= end:
            spans[code[0]] = types.Range(start, end)
    if not spans:
        return None
    pages = "\n---\n\n".join(catalogue_entry(code).readme for code in spans)
    content = types.MarkupContent(types.MarkupKind.Markdown, pages)
    return types.Hover(content, next(iter(spans.values())))
