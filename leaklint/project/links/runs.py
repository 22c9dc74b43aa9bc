"""`%run other.ipynb`, which the reader leaves as a `pass` on that line."""

import ast
import re
from typing import NamedTuple

from leaklint.sources import Source

# nbconvert writes it as `get_ipython().run_line_magic('run', 'other.py')`.
_RUN = (
    r"""\s*(?:%run|get_ipython\(\)\.run_line_magic\(['"]run['"],)\s*['"]?"""
    r"""(?P<options>(?:-[a-ln-z]+\s+)*)(?:['"](?P<quoted>[^'"]+)|(?P<bare>[^\s'"$-][^\s'"{$]*))"""
)


class Run(NamedTuple):
    path: str
    is_interactive: bool
    """A script starts with no names of the notebook's, unless it is run with `-i`."""


def run_at(source: Source, node: ast.Pass) -> Run | None:
    span = source.span(node)
    found = re.match(_RUN, source.line_text(span.cell, span.line))
    if found is None:
        return None
    return Run(found["quoted"] or found["bare"], "i" in found["options"])


def runs_others(source: Source) -> bool:
    return any("%run" in it.text or "run_line_magic" in it.text for it in source.cells.values())
