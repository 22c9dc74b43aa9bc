"""What a rewrite wants done to a program."""

import ast


class Doubt(Exception):
    """The rewrite might not be right here, so it is withheld. The message says why."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Doubt(reason)


class Change:
    """Edits to nodes of one tree. Code is given without its indentation."""

    def __init__(self) -> None:
        self.replaced: dict[ast.expr, str] = {}
        self.before: dict[ast.stmt, list[str]] = {}
        self.after: dict[ast.stmt, list[str]] = {}
        self.removed: list[ast.stmt] = []
        self.moved: list[ast.stmt] = []
        """Removed together with their comments, which stand in the inserted code."""
        self.new_names: set[str] = set()
        self.is_complete = True
        """False where a second finding will remain, so that it stands only if that is mended."""

    def insert_before(self, statement: ast.stmt, *code: str) -> None:
        self.before.setdefault(statement, []).extend(code)

    def insert_after(self, statement: ast.stmt, *code: str) -> None:
        self.after.setdefault(statement, []).extend(code)
