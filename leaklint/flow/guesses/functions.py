"""What one of the project's own functions is for, going by its name.

An entry is a call of the function, or its definition where nothing calls it.
"""

import ast
import os

from leaklint.flow.guesses.names import words_of
from leaklint.flow.guesses.scores import called_name


def _words(entry: ast.AST) -> tuple[str, ...]:
    return words_of(getattr(entry, "name", None) or called_name(entry))


def seems_to_plot(entry: ast.AST) -> bool:
    return _words(entry)[:1] == ("plot",)


def seems_to_simulate(entry: ast.AST) -> bool:
    """`make_synthetic_data`. Synthetic samples, on the other hand, are made from real rows."""
    words = _words(entry)
    return "synthetic" in words and words[-1] in ("data", "dataset")


def seems_a_bundled_loader(entry: ast.AST, path: str) -> bool:
    """`load_census`, in a package's `datasets`, as scikit-learn lays them out."""
    holders = os.path.splitext(path)[0].split(os.sep)[-2:]
    return _words(entry)[:1] in (("load",), ("fetch",)) and "datasets" in holders
