"""Telling from the text alone that a file can hold no finding, so that it need not be run."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from leaklint.project.modules import ModuleFinder
    from leaklint.sources import Source

# Every finding needs a fit, a split, a name for one side of a split, or one of a few steps.
_SIGN = (
    r"\.(?:partial_)?fit[(_\s,)]|\.backward\(|\.predict|\.cv\(|cross_val_|cross_validate"
    r"|(?<![ns]s)(?<!res)[Tt]rain|TRAIN(?!T)|(?<![a-z])trn|[xXyY]_tr\b|tr_[xXyY]\b"
    r"|ning_curve|tion_curve|permutation_test|KFold|ShuffleSplit|SeriesSplit|Leave\w+Out"
    r"|random_split|[Cc]olumn_?[Tt]ransformer|quantile|percentile|iqr\("
)
_IMPORT = r"(?m)^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*|.*)|import[ \t]+(.*))"
_DATA_WORDS = ("pandas", "numpy", "sklearn", "polars", "torch", "keras", ".fit", ".mean(")


def may_hold_findings(source: Source, finder: ModuleFinder | None) -> bool:
    """Whether the file shows a sign, or a module of the user's that it takes names from does."""
    text = _text_of(source)
    if _shows_a_sign(text):
        return True
    pending, seen = [(source.path, _imports_in(text))], set()
    while finder is not None and pending:
        importer, imports = pending.pop()
        for level, name in imports:
            path = finder.locate(name, level, importer)
            if path is None or path in seen or not (version := finder.version_of(path)):
                continue
            seen.add(path)
            shows_a_sign, re_exports = _skim(path, version)
            if shows_a_sign:
                return True
            pending.append((path, re_exports))
    return False


def handles_data(source: Source) -> bool:
    text = _text_of(source)
    return any(word in text for word in _DATA_WORDS)


def _text_of(source: Source) -> str:
    return "\n".join(cell.text for cell in source.cells.values())


def _shows_a_sign(text: str) -> bool:
    return ".fit(" in text or "_train" in text or re.search(_SIGN, text) is not None


@lru_cache(maxsize=4096)
def _skim(path: str, version: tuple[int, int]) -> tuple[bool, list[tuple[int, str]]]:
    try:
        with open(path, encoding="latin-1") as file:
            text = file.read()
    except OSError:
        return False, []
    is_package = os.path.basename(path) == "__init__.py"
    return _shows_a_sign(text), _imports_in(text) if is_package else []


def _imports_in(text: str) -> list[tuple[int, str]]:
    """Every module that the text may import, and some names that are no modules."""
    found = []
    for dots, package, members, modules in re.findall(_IMPORT, text):
        names = re.findall(r"[\w.]+", members or modules)
        found += [(len(dots), f"{package}.{name}" if package else name) for name in names]
        found += [(len(dots), package)] if members else []
    return found
