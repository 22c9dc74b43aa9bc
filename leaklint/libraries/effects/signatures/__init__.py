"""The parameters of each call, from the text files beside this one.

A row is `names: parameters`. Those before `*` can be given by position, or once could, and `**`
stands for keywords that are data. `~name` is not in the installed version, and `!name` changes the
result in a way that the analysis does not follow.
"""

import os
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

# What older versions and look-alike libraries add to a call, with no effect on rows or learning.
HARMLESS = frozenset(
    """copy dtype device keepdim keepdims verbose n_jobs name errors downcast try_cast meta sort
    numeric_only skipna squeeze engine convert convert_dtype raise_on_error non_blocking encoding
    memory_format output_type split_every""".split()  # noqa: SIM905
)


class Signature(NamedTuple):
    parameters: tuple[str, ...]
    """Those that can be given by position, or once could."""
    known: frozenset[str]
    unfollowed: tuple[str, ...]
    takes_any: bool
    """Further keywords are data, or are handed on to a function."""

    def knows(self, keywords: Iterable[str]) -> bool:
        return self.takes_any or self.known.issuperset(keywords)


@cache
def listed(sort: str) -> dict[str, str]:
    """The rows of one file, which is not read until a call of its sort is met."""
    with open(os.path.join(os.path.dirname(__file__), f"{sort}.txt"), encoding="utf-8") as lines:
        rows = (line.split(": ") for line in lines if line[0] not in "#\n")
        return {name: words for names, words in rows for name in names.split()}


@cache
def signature_of(key: str) -> Signature | None:
    """For a method's bare name, or for `package.name`."""
    package, _, name = key.rpartition(".")
    sort = "methods" if not package else "classes" if name[:1].isupper() else "functions"
    words = listed(sort).get(key, "").split()
    if not words:
        return None
    names = [word.lstrip("!~") for word in words]
    positional = names[: names.index("*")] if "*" in names else names
    unfollowed = tuple(word.lstrip("!~") for word in words if word[0] == "!")
    return Signature(tuple(positional), HARMLESS.union(names), unfollowed, "**" in names)
