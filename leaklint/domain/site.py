"""A place in the linted code."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from leaklint.sources import Source


class Site(NamedTuple):
    source: Source
    node: ast.expr | ast.stmt
