"""What a rewrite wants done to a program, and what that does to the program's values."""

import ast
from enum import Flag, auto
from typing import NamedTuple


class Doubt(Exception):
    """The rewrite might not be right here, so it is withheld. The user is shown the message."""


class Inapplicable(Doubt):
    """The rewrite is for another kind of code. Any other rewrite's doubt says more."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Doubt(reason)


def applies_if(condition: object, otherwise: str) -> None:
    if not condition:
        raise Inapplicable(otherwise)


class Aspect(Flag):
    """What a rewrite changes about a value, beyond the numbers in it."""

    LENGTH = auto()
    INDEX = auto()
    TYPE = auto()
    COLUMNS = auto()
    """Their number or their names, as with a smaller vocabulary."""
    ROWS = auto()
    """Which rows it holds, though as many as before."""
    RANGE = auto()
    """Held-out values can fall outside what was learned, as below 0 after a `MinMaxScaler`."""


class Altered(NamedTuple):
    node: ast.expr
    """An expression of the old code. A name that is assigned stands for its variable."""
    aspects: Aspect
    is_likely: bool = True
    """False if only unusual data would show it. A use that depends on it is then a risk."""
    goes_on: bool = True
    """False if only the code right around it gets the altered value."""


Line = str | ast.stmt
"""Code without its indentation, or a statement that is gone: the comments that it leaves."""


class Change:
    """Edits to nodes of one tree."""

    def __init__(self) -> None:
        self.replaced: dict[ast.expr, str] = {}
        self.before: dict[ast.stmt, list[Line]] = {}
        self.after: dict[ast.stmt, list[Line]] = {}
        self.removed: list[ast.stmt] = []
        self.moved: list[ast.stmt] = []
        """Removed too, but their code and the comments on their lines stand elsewhere."""
        self.above: dict[ast.stmt, str] = {}
        """A line that goes above a definition and its comments."""
        self.appended: dict[ast.expr | ast.arg, str] = {}
        """The last of some arguments, parameters or targets, and the code of further ones."""
        self.imports: dict[str, tuple[str, ast.stmt, bool]] = {}
        """By the name that it binds: the line, a statement, and whether it goes below that."""
        self.new_names: set[str] = set()
        self.altered: list[Altered] = []
        """Every later use of these is accounted for before the change is accepted."""
        self.risks: list[str] = []
        """Why it takes `--unsafe-fixes`."""
        self.exclusive: set[ast.AST] = set()
        """It adds something for these nodes, which a second change should find and reuse."""
        self.is_complete = True
        """False where a second finding will remain, so that it stands only if that is mended."""

    def insert_before(self, statement: ast.stmt, *code: Line) -> None:
        self.before.setdefault(statement, []).extend(code)

    def insert_after(self, statement: ast.stmt, *code: Line) -> None:
        self.after.setdefault(statement, []).extend(code)

    def alters(self, aspects: Aspect, *nodes: ast.expr, is_likely: bool = True) -> None:
        self.altered += (Altered(node, aspects, is_likely) for node in nodes)

    def is_unsafe_unless(self, condition: object, risk: str) -> None:
        if not condition:
            self.risks.append(risk)
