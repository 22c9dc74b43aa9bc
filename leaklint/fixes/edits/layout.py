"""The lines that a statement takes up, and the comments that belong to it."""

import ast
import builtins
import re
from collections.abc import Container
from itertools import chain
from typing import cast

from leaklint.fixes.change import Change, Line, require
from leaklint.fixes.code.program import Program, remembered
from leaklint.fixes.code.syntax import called, holds, is_stored, start

_STRING_OR_COMMENT = re.compile(
    r"""('{3}|"{3})(?s:\\.|.)*?\1 | (['"])(?:\\.|[^\r\n])*?\2 | (\#[^\r\n]*)""", re.VERBOSE
)
# Markers of cells and chunks in a script, of encodings and of tools stay where they are.
_PINNED = r"#([!|]|\s*(%%|In ?\[|COMMAND|MAGIC|-\*-|.*coding[:=]|<|[+-]$|\w+:\s*(noqa|off|on)\b))"
_OF_A_STEP = (
    r"\b(scal|normali|standardi|vectori|tf-?idf|tokeni|imput|fill|smote|(re|over)sampl|pca)"
)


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


def comments_in(code: str) -> list[str]:
    found = _STRING_OR_COMMENT.findall(code) if "#" in code else ()
    return [comment.rstrip() for *_, comment in found if comment]


def comments_above(program: Program, statement: ast.stmt) -> list[str]:
    """The comment lines right above it. Those that open the file are about the file."""
    cell, line, *_ = program.source.span(statement)
    block, position = program.place(statement)
    if not position and block is program.source.tree.body:
        return []
    previous = block[position - 1].end_lineno if position else 0
    room = statement.lineno - (previous or 0) - 1
    comments: list[str] = []
    for above in range(line - 1, max(line - 1 - room, 0), -1):
        text = program.source.line_text(cell, above).strip()
        if not text.startswith("#") or re.match(_PINNED, text):
            break
        comments.insert(0, text)
    return comments


def is_right_below(program: Program, first: ast.stmt, second: ast.stmt) -> bool:
    above, below = program.source.span(first), program.source.span(second)
    return above.cell == below.cell and above.end_line + 1 == below.line


def orphaned_comments(
    program: Program, statement: ast.stmt, gone: Container[ast.stmt]
) -> list[str]:
    """The comments above a statement, if all the code that they head goes with it."""
    comments, above = comments_above(program, statement), statement
    for below in program.following(statement) if comments else ():
        if not is_right_below(program, above, below):
            break
        if below not in gone:
            # The step goes below its split, so a comment that is about the step alone follows it.
            is_split = called(getattr(below, "value", None)) == "train_test_split"
            words = " ".join(comments).lower()
            is_about_step = is_split or re.search(_OF_A_STEP, words)
            return comments if is_about_step and "split" not in words else []
        above = below
    return comments


def move(program: Program, change: Change, statement: ast.stmt, code: list[str]) -> list[Line]:
    """Take a statement away, and give its comments to the code that stands for it elsewhere."""
    change.moved.append(statement)
    return [statement, code[0] + trailing_comment(program, statement), *code[1:]]


def move_unchanged(program: Program, change: Change, statement: ast.stmt) -> list[Line]:
    return move(program, change, statement, [take_code(program, change, statement)])


def take_code(program: Program, change: Change, node: ast.expr | ast.stmt) -> str:
    """Code that is about to stand elsewhere, with the edits that the change has made within it."""
    inside = [part for part in change.replaced if holds(node, part)]
    return program.quote(node, {part: change.replaced.pop(part) for part in inside})


def with_keyword(call: str, given: str) -> str:
    require(not comments_in(call), "a comment is in the way")
    opening = call[:-1].rstrip()
    gap = "" if opening.endswith("(") else " " if opening.endswith(",") else ", "
    return f"{opening}{gap}{given}{call[len(opening) :]}"


def without_keywords(program: Program, call: ast.Call, *names: str) -> str:
    """A call's code without some of its last arguments, and otherwise as it is laid out."""
    code = program.quote(call)
    for given in call.keywords:
        if given.arg in names:
            require(not comments_in(code), "a comment is in the way")
            written = rf"\b{given.arg}\s*=\s*{re.escape(program.text(given.value))}"
            code, count = re.subn(rf",\s*{written}(?=\s*[,)])", "", code)
            require(count == 1, "the arguments are not plainly written")
    return code


def operand(program: Program, node: ast.expr) -> str:
    """Its code, in brackets if a dot could not follow it."""
    is_tight = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
    return program.quote(node) if is_tight else f"({program.quote(node)})"


def settle_layout(program: Program, change: Change) -> None:
    """Make sure that whole lines can be added and removed, and that no comment is lost."""
    placed = {line for lines in (*change.before.values(), *change.after.values()) for line in lines}
    edited = sorted(map(program.statement, change.replaced), key=start)
    for statement in sorted(set(change.removed) - placed, key=start):
        if edited:  # its comments go to the code that now does its work
            heir = next((one for one in edited if start(one) > start(statement)), edited[-1])
            change.insert_before(heir, statement)
    for item in change.appended:
        span = program.source.span(cast(ast.expr, item))
        before = program.source.line_text(span.cell, span.line)[: span.column - 1].rstrip()
        after = program.source.line_text(span.cell, span.end_line)[span.end_column - 1 :].lstrip()
        is_bracketed = before.endswith("(") and after.startswith(")")  # `f(a, (b))`
        require(not (is_bracketed and "," in before), "the arguments are not plainly written")
    anchors = [anchor for _, anchor, _ in change.imports.values()]
    gone = {*change.removed, *change.moved}
    for statement in (*change.before, *change.after, *gone, *anchors):
        indentation(program, statement)
        trailing_comment(program, statement)
    for statement in gone - {*change.before, *change.after}:
        is_empty = all(one in gone for one in program.block(statement))
        require(not is_empty, "a block would be left empty")
    added = chain(placed, change.replaced.values(), change.appended.values())
    new = [line for line in added if isinstance(line, str)]
    kept = {comment for code in new for comment in comments_in(code)}
    old: list[ast.expr | ast.stmt] = [*gone, *change.replaced]
    for node in old:
        require(kept.issuperset(comments_in(program.text(node))), "a comment would be lost")
    for name in _rebound_builtins(program):
        word = re.compile(rf"(?<![\w.]){name}\(")
        is_new = any(map(word.search, new)) and not any(word.search(program.text(n)) for n in old)
        require(not is_new, f"the fix needs the builtin `{name}`, which the code rebinds")


@remembered
def _rebound_builtins(program: Program) -> list[str]:
    names = (name for name in (*program.mentions, *program.declared) if hasattr(builtins, name))
    return [n for n in names if n in program.declared or any(map(is_stored, program.mentions[n]))]
