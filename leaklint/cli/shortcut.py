"""The commonest forms of `leaklint check`, read without click.

To import click takes a third as long as to check a small file. It still reads every other
command line, and words every mistake in one.
"""

import os
import sys
from typing import Any

from leaklint.reports import FORMATS

_SWITCHES = ("no-cache", "force-exclude", "skip-other-files", "with-dependents", "exit-zero")
_VALUES: dict[str, dict[str, object]] = {
    "--format": {name: name for name in FORMATS},
    "--jobs": {str(count): count for count in range(1, 61)},
}


def plain_flags(arguments: list[str]) -> dict[str, Any] | None:
    """None unless these are `check`, paths and the flags above."""
    # On Windows, click expands the wildcards that the shell does not.
    if sys.platform == "win32" or "_LEAKLINT_COMPLETE" in os.environ or not arguments:
        return None
    if arguments[0] != "check" and not ("." in arguments[0] or os.sep in arguments[0]):
        return None
    flags: dict[str, Any] = {}
    paths = []
    words = iter(arguments[arguments[0] == "check" :])
    for word in words:
        if not word.startswith("-"):
            paths.append(word)
        elif word.startswith("--") and word[2:] in _SWITCHES:
            flags[word[2:].replace("-", "_")] = True
        elif (value := _VALUES.get(word, {}).get(next(words, ""))) is not None:
            flags[word[2:]] = value
        else:
            return None
    return {**flags, "paths": tuple(paths)}
