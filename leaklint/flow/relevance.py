"""Telling from the text alone that a file can hold no finding, so that it need not be run."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from leaklint.flow.finder import ModuleFinder
    from leaklint.sources import Source

# Every finding needs a fit, a split, a name for one side of a split, or one of a few steps.
_SIGNS = (
    *("fit", "train", "trn", "_tr", "tr_", "xtr", "backward", "predict", "evaluate", "score"),
    *("cross_val", "_curve", "cv(", "fold", "shufflesplit", "random_split", "leave", "seriessplit"),
    *("transformer", "quantile", "percentile", "iqr"),
)
_IMPORT = r"(?m)^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*|.*)|import[ \t]+(.*))"


def may_hold_findings(source: Source, finder: ModuleFinder | None) -> bool:
    """Whether the file, or any of the user's modules that it leads to, shows a sign."""
    pending, seen = [source], {source.path}
    while pending:
        current = pending.pop()
        text = "\n".join(cell.text for cell in current.cells.values())
        if _shows_a_sign(text):
            return True
        for level, name in _imports_in(text) if finder else ():
            path = finder and finder.locate(name, level, current.path)
            if finder and path and path not in seen:
                seen.add(path)
                pending += filter(None, [finder.read(path)])
    return False


def _shows_a_sign(text: str) -> bool:
    lowered = text.lower()
    return any(sign in lowered for sign in _SIGNS)


@lru_cache(maxsize=256)
def _imports_in(text: str) -> list[tuple[int, str]]:
    """Every module that the text may import, and some names that are no modules."""
    found = []
    for dots, package, members, modules in re.findall(_IMPORT, text):
        names = re.findall(r"[\w.]+", members or modules)
        found += [(len(dots), f"{package}.{name}" if package else name) for name in names]
        found += [(len(dots), package)] if members else []
    return found
