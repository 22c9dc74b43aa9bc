"""Edits that turn one line of IPython into Python."""

import re
from collections.abc import Iterator

from leaklint.sources.ipython import magic_names
from leaklint.sources.positions import Edit
from leaklint.sources.stand_ins import UNKNOWN

ESCAPE = re.compile(
    r"(?P<targets>(?:[\w.,() \t]|\[[^\[\]\n]*\]){1,200}=[ \t]*)?"
    r"(?P<escape>!(?!=)|\?|%%?(?P<magic>[A-Za-z_]\w*| ))"
)
"""The start of a line that IPython does not pass on to Python."""

_OPTION = r"-[nrpi][ \t]*[\d.]+|-[slTDfu][ \t]*[\w./]+|--?[A-Za-z][\w-]*"
_OPTIONS = re.compile(rf"(?:[ \t]+(?:{_OPTION}))*(?:\s|\\\n)*")
_HELP = re.compile(r"[^\s?]+ ?\?\??")
_AUTOMAGIC = re.compile(r"(\w+)[ \t]+(?![=(,:]|[-+*/|&]=)")


def code_prefix(text: str) -> Edit | None:
    """The edit that leaves just the Python of a line such as `x = %time fit()`, if it has any."""
    escape = ESCAPE.match(text)
    if not escape or escape["escape"].startswith("%%"):
        return None
    # `x = %timeit -o fit()` binds the timings, not the result.
    runs_code = {"time"} if escape["targets"] else magic_names.RUN_CODE | magic_names.RUN_CODE_APART
    options = _OPTIONS.match(text, escape.end())
    if escape["magic"] in runs_code and options and text[options.end() :].strip("?"):
        return Edit(escape.start("escape"), options.end(), "")
    return None


def runs_code_apart(text: str) -> bool:
    escape = ESCAPE.match(text)
    return bool(escape and escape["magic"] in magic_names.RUN_CODE_APART and code_prefix(text))


def neutralising_edits(text: str) -> list[Edit]:
    """For a line such as `%cd data` or `files = !ls`, which must still bind `files`."""
    escape = ESCAPE.match(text)
    if escape and escape["targets"]:
        return [Edit(escape.end("targets"), len(text), UNKNOWN)]
    return [Edit(0, len(text), "pass")]


def bare_edits(text: str) -> Iterator[list[Edit]]:
    """Ways to read a line such as `fit?` or `pip install x`, which has failed as Python."""
    command = _AUTOMAGIC.match(text)
    if command and command[1] == "time":
        yield [Edit(0, command.end(), "")]
    elif _HELP.fullmatch(text) or (command and command[1] in magic_names.AUTOMAGICS):
        yield [Edit(0, len(text), "pass")]
