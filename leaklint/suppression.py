"""`# noqa` comments, markers for a whole file, and cell tags."""

import re
from collections import defaultdict

from leaklint.checks.detection import Detection
from leaklint.domain.site import Site
from leaklint.errors import ConfigurationError
from leaklint.findings import Problem
from leaklint.selection import parse_selectors
from leaklint.sources import Source

CELL_TAG = "leaklint-noqa"

# These accept all that flake8's own patterns do, so that the command and the plugin agree.
_INLINE = r"(?i)#\s*noqa(?::\s?(?P<codes>(?:[A-Z]+[0-9]+[,\s]*)+))?"
_FLAKE8_FILE = r"(?i)# flake8[:=]\s*noqa(?::\s?(?P<codes>(?:[A-Z]+[0-9]+[,\s]*)+))?"
_OWN_FILE = r"(?i)#\s*leaklint\s*:\s*noqa(?P<rest>.*)"

_EVERY_CODE = ("",)


class Suppressions:
    """The markers in a linted file, and in the modules that its findings pass through."""

    def __init__(self, linted: Source) -> None:
        self._linted = linted
        self._markers = {linted: _Markers(linted)}

    @property
    def problems(self) -> list[Problem]:
        """Mistyped markers of the linted file. A module's are for its own check to report."""
        return self._markers[self._linted].problems

    def silence(self, found: Detection) -> bool:
        codes = (found.code, *(code for code, _ in found.formerly))
        for source in {self._linted, *(site.source for site in found.way)}:
            markers = self._of(source)
            # flake8's marker turns a file's own findings off, and says nothing of its callers'.
            is_own = source in (self._linted, found.at.site.source)
            prefixes = markers.in_file + (markers.for_flake8 if is_own else ())
            if any(code.startswith(prefixes) for code in codes):
                return True
        return self.silence_on_the_way(found)

    def silence_on_the_way(self, found: Detection) -> bool:
        codes = (found.code, *(code for code, _ in found.formerly))
        places = [(code, site) for code in codes for site in found.way] + list(found.formerly)
        return any(self._of(site.source).at(site, code) for code, site in places)

    def _of(self, source: Source) -> "_Markers":
        if source not in self._markers:
            self._markers[source] = _Markers(source)
        return self._markers[source]


class _Markers:
    """Those of one file, as prefixes of the codes that they silence."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.in_file: tuple[str, ...] = ()
        self.for_flake8: tuple[str, ...] = ()
        self._in_cell: dict[int, tuple[str, ...]] = {}
        self._on_line: dict[tuple[int | None, int], tuple[str, ...]] = defaultdict(tuple)
        self.problems: list[Problem] = []
        if any("noqa" in cell.text.lower() for cell in source.cells.values()):
            for cell, line, text in source.comments():
                if "noqa" in text.lower():
                    self._read_comment(cell, line, text)

    def at(self, site: Site, code: str) -> bool:
        if self._source.is_notebook:
            cell = self._source.span(site.node).cell
            if cell is not None and code.startswith(self._tagged(cell)):
                return True
        if not self._on_line:
            return False
        span = self._source.statement_span(site.node)
        return any(
            code.startswith(self._on_line.get((span.cell, line), ()))
            for line in range(span.line, span.end_line + 1)
        )

    def _read_comment(self, cell: int | None, line: int, text: str) -> None:
        alone = self._source.line_text(cell, line).lstrip().startswith("#")
        if marker := re.match(_OWN_FILE, text):
            if alone:
                # A reason may follow a second `#` or a dash.
                rest = re.split(r"#|\s-+\s", marker["rest"])[0]
                self.in_file += self._own_rules(rest, cell, line, "`# leaklint: noqa`")
            else:
                advice = "`# leaklint: noqa` needs a line of its own; after code, use `# noqa`"
                self._warn(cell, line, advice)
        elif alone and (marker := re.match(_FLAKE8_FILE, text)):
            self.for_flake8 += _listed_codes(marker)
        for marker in re.finditer(_INLINE, text):
            self._on_line[cell, line] += _listed_codes(marker)

    def _tagged(self, cell: int) -> tuple[str, ...]:
        if cell not in self._in_cell:
            self._in_cell[cell] = tuple(
                prefix
                for tag in self._source.cell_tags(cell)
                if tag.startswith(CELL_TAG)
                for prefix in self._own_rules(tag[len(CELL_TAG) :], cell, None, f"the tag `{tag}`")
            )
        return self._in_cell[cell]

    def _own_rules(
        self, rest: str, cell: int | None, line: int | None, origin: str
    ) -> tuple[str, ...]:
        """What follows one of our own markers. A mistyped rule must not silence every rule."""
        if not rest.strip():
            return _EVERY_CODE
        try:
            return parse_selectors(rest.strip().removeprefix(":"), origin)
        except ConfigurationError as error:
            self._warn(cell, line, str(error))
            return ()

    def _warn(self, cell: int | None, line: int | None, message: str) -> None:
        self.problems.append(Problem(self._source.path, cell, line, "warning", message))


def _listed_codes(marker: re.Match[str]) -> tuple[str, ...]:
    return tuple(re.findall(r"[A-Z]+[0-9]+", (marker["codes"] or "").upper())) or _EVERY_CODE
