"""What must hold of rewritten code, whichever rewrite made it."""

import ast
import builtins
import json
import warnings
from collections import Counter

from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import FUNCTIONS, Position, end, start
from leaklint.fixes.edits.layout import comments_in
from leaklint.sources import Source


@remembered
def undefined_names(program: Program) -> set[str]:
    """The names that are read somewhere before anything has bound them."""
    undefined = set()
    for name, mentions in program.mentions.items():
        bindings = [*program.declared.get(name, ())]
        bindings += (mention for mention in mentions if isinstance(mention.ctx, ast.Store))
        bound_from: dict[ast.AST, Position] = {}
        for binding in bindings:
            scope, at = program.scope(binding), _bound_from(program, binding)
            bound_from[scope] = min(at, bound_from.get(scope, at))
        reads = (mention for mention in mentions if isinstance(mention.ctx, ast.Load))
        if not hasattr(builtins, name) and not all(
            _is_bound(program, r, bound_from) for r in reads
        ):
            undefined.add(name)
    return undefined


def _bound_from(program: Program, binding: ast.AST) -> Position:
    statement = program.statement(binding)
    is_target = (
        isinstance(statement, ast.Assign)
        and isinstance(binding, ast.Name)
        and end(binding) <= start(statement.value)
    )
    return end(statement) if is_target else start(statement)


def _is_bound(program: Program, read: ast.Name, bound_from: dict[ast.AST, Position]) -> bool:
    scope = program.scope(read)
    if scope in bound_from and bound_from[scope] <= start(read):
        return True
    if scope in bound_from and isinstance(scope, FUNCTIONS):
        return False  # a local that is bound further down hides the outer variable
    return any(up in bound_from for up in program.ancestors(scope))


def loses_comments(before: dict[int | None, str], after: dict[int | None, str]) -> bool:
    """Of the cells that changed. A comment may move to another, or be repeated."""
    was, now = (
        Counter(c for text in cells.values() for c in comments_in(text))
        for cells in (before, after)
    )
    return bool(was - now)


def stays_valid(before: Source, after: Source) -> bool:
    """Whether nbformat accepts the new notebook, if it accepted the old one."""
    return not before.is_notebook or _is_valid(after) or not _is_valid(before)


def _is_valid(notebook: Source) -> bool:
    import nbformat

    codec, bom = notebook.encoding
    try:
        with warnings.catch_warnings(action="ignore"):
            nbformat.validate(json.loads(notebook.content[len(bom) :].decode(codec), strict=False))
    except Exception:  # a malformed notebook can fail there in any way
        return False
    return True
