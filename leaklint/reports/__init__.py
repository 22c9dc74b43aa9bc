"""The output formats: a module each, with `render(run, style)`, imported only when it is used."""

from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from leaklint.results import Details, Run


class Style(NamedTuple):
    """What the destination can show. Formats for machines are UTF-8, and never coloured."""

    colour: bool = False
    encoding: str = "utf-8"


class Format(NamedTuple):
    module: str
    for_people: bool = False
    details: Details = Details(fixable=True)

    def render(self, run: Run, style: Style) -> Iterable[str]:
        """The report, a line or more at a time, without line ends."""
        lines: Iterable[str] = import_module(f"{__name__}.{self.module}").render(run, style)
        return lines


FORMATS = {
    "full": Format("full", for_people=True),
    "concise": Format("concise", for_people=True),
    "json": Format("json_report"),
    "sarif": Format("sarif", details=Details(raw_lines=True, fixable=True)),
    "github": Format("github", details=Details(raw_lines=True, fixable=True)),
    "gitlab": Format("gitlab", details=Details(raw_lines=True, fingerprints=True, fixable=True)),
}
