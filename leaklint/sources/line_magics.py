"""Edits that turn one line of IPython into Python."""

import re
from collections.abc import Iterator

from leaklint.sources import magics
from leaklint.sources.lexing import ESCAPE
from leaklint.sources.positions import Edit
from leaklint.sources.stand_ins import UNKNOWN

_OPTION = r"-[nrpi][ \t]*[\d.]+|-[slTDfu][ \t]*[\w./]+|--?[A-Za-z][\w-]*"
_OPTIONS = re.compile(rf"(?:[ \t]+(?:{_OPTION}))*(?:\s|\\\n)*")
_HELP = re.compile(r"[^\s?]+ ?\?\??")
_AUTOMAGIC = re.compile(r"(\w+)[ \t]+(?![=(,:]|[-+*/|&]=)")


def magic_name(text: str) -> str | None:
    escape = ESCAPE.match(text)
    return escape["magic"] if escape else None


def escape_edits(text: str) -> Iterator[list[Edit]]:
    """Ways to read a line such as `%time fit()` or `files = !ls`, best first."""
    if not (escape := ESCAPE.match(text)):
        return
    start = escape.start("escape")
    runs_code = escape["magic"] in magics.RUN_CODE | magics.RUN_CODE_APART
    options = _OPTIONS.match(text, escape.end())
    # `x = %timeit -o f()` binds the timings, not the result.
    gives_result = escape["magic"] == "time" or not escape["targets"]
    has_code = options and options.end() < len(text) and not escape["escape"].startswith("%%")
    if runs_code and gives_result and options and has_code:
        yield [Edit(start, options.end(), "")]
        if escape["magic"] == "time":
            return
    yield [Edit(start, len(text), UNKNOWN if escape["targets"] else "pass")]


def bare_edits(text: str) -> Iterator[list[Edit]]:
    """Ways to read a line such as `fit?` or `pip install x`, which has failed as Python."""
    command = _AUTOMAGIC.match(text)
    if command and command[1] == "time":
        yield [Edit(0, command.end(), "")]
    elif _HELP.fullmatch(text) or (command and command[1] in magics.AUTOMAGICS):
        yield [Edit(0, len(text), "pass")]
