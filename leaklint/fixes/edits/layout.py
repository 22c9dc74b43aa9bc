"""The lines that a statement takes up, and the comments that belong to it."""

import ast
import re

from leaklint.fixes.change import Change, require
from leaklint.fixes.code.program import Program

# Markers of cells in a script, of encodings and of tools stay where they are.
_PINNED = r"#(!|\s*(%%|In ?\[|COMMAND|MAGIC|-\*-|.*coding[:=]|<|[+-]$|\w+:\s*(noqa|off|on)\b))"


def indentation(program: Program, statement: ast.stmt) -> str:
    margin = program.line(statement.lineno)[: program.source.span(statement).column - 1]
    require(not margin.strip(), "the statement shares its line")
    require(not program.text(statement).startswith("elif"), "the statement shares its line")
    return margin


def trailing_comment(program: Program, statement: ast.stmt) -> str:
    span = program.source.span(statement)
    rest = program.source.line_text(span.cell, span.end_line)[span.end_column - 1 :]
    rest = rest.lstrip().removeprefix(";") if rest.lstrip().startswith(";") else rest
    require(rest.strip()[:1] in ("", "#"), "the statement shares its line")
    return rest.rstrip()


def leading_comments(program: Program, statement: ast.stmt) -> list[str]:
    """The comment lines right above it, unless they also head the code below it."""
    cell, line, _, end_line, _ = program.source.span(statement)
    block, position = program.place(statement)
    below = program.source.line_text(cell, end_line + 1).strip()
    if not position or (below and not below.startswith("#")):
        return []
    room = statement.lineno - (block[position - 1].end_lineno or 0) - 1
    comments: list[str] = []
    for above in range(line - 1, max(line - 1 - room, 0), -1):
        text = program.source.line_text(cell, above).strip()
        if not text.startswith("#") or re.match(_PINNED, text):
            break
        comments.insert(0, text)
    return comments


def move(program: Program, change: Change, statement: ast.stmt, code: list[str]) -> list[str]:
    """Take a statement away, and give its comments to the code that stands for it elsewhere."""
    change.moved.append(statement)
    first = code[0] + trailing_comment(program, statement)
    return [*leading_comments(program, statement), first, *code[1:]]


def check_layout(program: Program, change: Change) -> None:
    """Whole lines are added and removed, so their statements must have lines of their own."""
    for statement in (*change.before, *change.after, *change.removed, *change.moved):
        indentation(program, statement)
        trailing_comment(program, statement)
    gone = {*change.removed, *change.moved}
    for statement in gone - {*change.before, *change.after}:
        require(not gone.issuperset(program.block(statement)), "a block would be left empty")
