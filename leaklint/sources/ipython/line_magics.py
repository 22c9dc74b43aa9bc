"""Edits that turn one line of IPython into Python."""

import re
from collections.abc import Iterator

from leaklint.sources.ipython import magic_names
from leaklint.sources.ipython.rebinding import rebinding_code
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


def code_edits(text: str) -> list[Edit]:
    """The edits that leave just the Python of a line such as `x = %time fit()`, if it has any.

    The first takes away all that stands before the code.
    """
    escape = ESCAPE.match(text)
    if not escape or escape["escape"].startswith("%%"):
        return []
    targets, magic = escape["targets"], escape["magic"]
    runs_code = magic in magic_names.RUN_CODE or (
        magic in magic_names.RUN_CODE_APART and not targets
    )
    options = _OPTIONS.match(text, escape.end())
    if not (runs_code and options and text[options.end() :].strip("?")):
        return []
    if not targets or magic == "time":
        return [Edit(escape.start("escape"), options.end(), "")]
    # `stats = %prun -r fit()` binds the profile, not the result.
    return [Edit(0, options.end(), ""), Edit(len(text), len(text), f"; {targets}{UNKNOWN}")]


def runs_code_apart(text: str) -> bool:
    escape = ESCAPE.match(text)
    return bool(escape and escape["magic"] in magic_names.RUN_CODE_APART and code_edits(text))


def neutralising_edits(text: str) -> list[Edit]:
    """For a line such as `%cd data` or `files = !ls`, which must still bind `files`."""
    escape = ESCAPE.match(text)
    if escape and escape["targets"]:
        return [Edit(escape.end("targets"), len(text), UNKNOWN)]
    code = rebinding_code(escape["magic"] or "", text[escape.end() :]) if escape else ""
    return [Edit(0, len(text), code or "pass")]


def bare_edits(text: str) -> Iterator[list[Edit]]:
    """Ways to read a line such as `fit?` or `pip install x`, which has failed as Python."""
    command = _AUTOMAGIC.match(text)
    if command and command[1] == "time":
        yield [Edit(0, command.end(), "")]
    elif command and command[1] in magic_names.AUTOMAGICS:
        yield [Edit(0, len(text), rebinding_code(command[1], text[command.end(1) :]) or "pass")]
    elif _HELP.fullmatch(text):
        yield [Edit(0, len(text), "pass")]
